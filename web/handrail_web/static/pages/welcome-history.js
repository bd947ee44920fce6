// The wizard's second step: what the user's own logs say.
import { html } from "../lib/ui.js";
import { useAgentTitles, useApi, useStatus } from "../lib/api.js";
import { cost, counted, dollars, fullDay, toDate, whole } from "../lib/format.js";
import { Advice } from "../parts/advice.js";
import { Card, Command, Empty, Loaded, Page, Stat } from "../parts/basics.js";
import { SettingSwitch } from "../parts/setting.js";

const SAVERS = {
  fold_history: [
    "Shorten long conversations",
    `History folding leaves old tool output out of what the model is sent. The agent may have to read a file again, and the effect on its
    answers is not measured. Your messages and its own history stay whole.`,
  ],
  cache_lifetimes: [
    "Cache more cheaply",
    "Has the provider keep a conversation’s start for an hour, and the rest for five minutes. The model is sent the same text.",
  ],
};

export function History({ next, back }) {
  const isReading = useStatus().work.importing !== null;
  const reflexes = useApi("settings").data?.values.reflexes;
  const none = isReading
    ? html`<${Empty} icon="activity" title="Reading your agents’ logs…">You need not wait for this.<//>`
    : html`<${Empty} icon="activity" title="No history yet">It shows once you use an agent. For a sample, run <${Command} words="demo" />.<//>`;
  return html`
    <${Page} title="Your history">
      <p class="muted">${isReading ? "Still reading your agents’ logs, so these figures may grow." : "Worked out on this machine, from your agents’ logs."}</p>
      <${Loaded} from=${useApi("welcome/history")}>${(found) => (found ? html`<${Found} ...${found} />` : none)}<//>
      ${reflexes && !isReading && html`<${Savers} switches=${reflexes} />`}
      <div class="row end">${back}<button class="primary" onClick=${next}>Continue</button></div>
    <//>
  `;
}

/** Those that would have gained on this history. */
function Savers({ switches }) {
  const verdicts = useApi("savings/replay").data?.replay.by_reflex;
  const offered = Object.entries(SAVERS).filter(([name]) => verdicts?.[name].gains_in.length);
  return offered.map(([name, [label, hint]]) => html`
    <${Card} key=${name}>
      <${SettingSwitch} name="reflexes.${name}" label=${label} on=${switches[name]}
        hint="${hint} On your latest sessions it would have saved ${dollars(verdicts[name].net_usd)}, losses included." />
    <//>
  `);
}

function Found({ since, until, active_days: days, totals, agents, peak, advice }) {
  const agentTitle = useAgentTitles();
  const day = (one) => fullDay(toDate(one));
  return html`
    <${Card} title=${since === until ? day(since) : `${day(since)} to ${day(until)}`}>
      <dl class="stats">
        <${Stat} label="Cost" value=${cost(totals)} note="at API prices, not your bill" />
        <${Stat} label="Tasks" value=${whole(totals.tasks)} note="on ${counted(days, "day")}" />
        <${Stat} label="Biggest day" value=${cost(peak.totals)} note=${day(peak.day)} />
      </dl>
      <ul class="list">
        ${Object.entries(agents).map(([name, own]) => html`
          <li class="setting">
            <strong>${agentTitle(name)}</strong>
            <span class="muted">${counted(own.tasks, "task")} · ${counted(own.requests, "request")} · ${cost(own)}</span>
          </li>
        `)}
      </ul>
    <//>
    ${advice.map((one) => html`<${Card} key=${one.key} title="One thing worth changing"><${Advice} advice=${one} brief /><//>`)}
  `;
}
