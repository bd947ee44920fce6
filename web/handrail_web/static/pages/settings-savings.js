// The reflexes that rewrite requests: their switches, and each session's record.
import { html } from "../lib/ui.js";
import { useAgentTitles, useApi } from "../lib/api.js";
import { clockTime, compact, counted, dateAndTime, dollars, projectName } from "../lib/format.js";
import { Card, Empty, Loaded } from "../parts/basics.js";
import { useFirst } from "../parts/controls.js";
import { ReflexesCard } from "../parts/reflexes.js";

export function Savings({ values }) {
  return html`
    <${ReflexesCard} title="Cutting the bill" rewriting switches=${values.reflexes}
      about="These rewrite model requests, in the agents that allow it. Effort, exposure and dispatch come on with a verified System One model." />
    <${Card} title="By session" about="Estimates of input cost at cache prices, losses included. Output tokens are left out.">
      <${Loaded} from=${useApi("savings")}>${(found) => html`<${Accounts} ...${found} />`}<//>
    <//>
  `;
}

function Accounts({ accounts, titles }) {
  const [shown, more] = useFirst(8, accounts.length);
  if (accounts.length === 0) {
    return html`<${Empty} icon="activity" title="No request has been changed">Turn one of these on, and start a new session.<//>`;
  }
  const row = (account) => html`<${Account} key=${account.agent + account.session} ...${account} titles=${titles} />`;
  return html`<ul class="list">${accounts.slice(0, shown).map(row)}</ul>${more}`;
}

function Account({ at, agent, cwd, requests, total, by_reflex: byReflex, stood_down: stoodDown, changes, titles }) {
  const agentTitle = useAgentTitles();
  const effects = Object.entries(byReflex).map(([reflex, saving]) => `${titles[reflex]}: ${effect(saving).toLowerCase()}`);
  return html`
    <li>
      <div class="setting">
        <div>
          <strong title=${cwd}>${projectName(cwd)}</strong>
          <p class="muted">${dateAndTime(at)} · ${agentTitle(agent)} · ${counted(requests, "request")}</p>
        </div>
        <strong class="price ${total.tokens < 0 ? "warning" : total.tokens > 0 ? "good" : "muted"}">${effect(total)}</strong>
      </div>
      ${stoodDown.map((reflex) => html`<p class="meta">${titles[reflex]} stood down for this session.</p>`)}
      <details class="firings">
        <summary class="muted">${counted(changes.length, "change")}</summary>
        ${changes.map((change) => html`<p><span class="muted">${clockTime(change.at)}</span> ${change.detail}</p>`)}
        <p class="muted">${effects.join(" · ")}</p>
      </details>
    </li>
  `;
}

function effect({ tokens, usd }) {
  if (tokens === 0) return "No effect on input";
  const size = usd === null ? `${compact(Math.abs(tokens))} input tokens` : dollars(Math.abs(usd));
  return `${tokens < 0 ? "Lost" : "Saved"} ${size}`;
}
