import { html } from "../lib/ui.js";
import { useApi, useStatus } from "../lib/api.js";
import { link } from "../lib/route.js";
import { clockTime, counted, dollars, whole } from "../lib/format.js";
import { Card, Loaded, Page, Prose, Stat } from "../parts/basics.js";
import { Advice } from "../parts/advice.js";
import { Trend } from "../parts/trend.js";
import { costNote, SessionList } from "../parts/usage.js";

export function Today() {
  return html`
    <${Page} title="Today">
      <${Loaded} from=${[useApi("today"), useApi("agents")]}>
        ${(today, agents) => html`
          <${WorthChanging} ...${today} />
          <${Spend} ...${today} />
          <${Caught} ...${today} guarded=${agents.some((agent) => agent.connected)} />
          ${today.sessions.length > 0 && html`
            <${Card} title="Today’s sessions"><${SessionList} sessions=${today.sessions} /><//>
          `}
        `}
      <//>
    <//>
  `;
}

function WorthChanging({ advice, can_reflect: canReflect }) {
  const { work } = useStatus();
  const more = canReflect
    ? html`<a href=${link("findings")}>Run a reflection</a> on your recent tasks.`
    : html`<a href=${link("settings")}>Choose a reflection model</a> to have your recent tasks reviewed.`;
  const none = work.scanning || work.importing !== null ? "Looking through your history…" : html`Nothing stands out. ${more}`;
  return html`
    <${Card} title="Worth changing" actions=${html`<a href=${link("findings")}>All findings</a>`}>
      ${advice.map((one) => html`<${Advice} key=${one.key} advice=${one} brief />`)}
      ${advice.length === 0 && html`<p class="muted">${none}</p>`}
    <//>
  `;
}

function Spend({ days }) {
  const { day, totals } = days.at(-1);
  return html`
    <${Card} title="Spend">
      <div class="spend">
        <dl>
          <${Stat} label="Today" value=${dollars(totals.cost_usd)} note=${costNote(totals)} />
          <${Stat} label="Tasks" value=${whole(totals.tasks)} note=${counted(totals.requests, "request")} />
        </dl>
        <${Trend} days=${days} since=${days[0].day} until=${day} measure="cost" height=${150}
          linkTo=${(one) => link(`activity/day/${one}`)} />
      </div>
    <//>
  `;
}

function Caught({ stops, stop_count: count, guarded }) {
  const none = guarded
    ? "Nothing was stopped today."
    : html`No agent is guarded yet. <a href=${link("agents")}>Connect one.</a>`;
  return html`
    <${Card} title="What the guard caught" actions=${count > 0 && html`<a href=${link("guard")}>${whole(count)} today</a>`}>
      ${count === 0 && html`<p class="muted">${none}</p>`}
      <ul class="list">
        ${stops.map(
          (stop) => html`
            <li>
              <code class="one-line">${stop.command}</code>
              <p class="muted">${clockTime(stop.at)} · ${stop.agent} · <${Prose} text=${stop.reason} /></p>
            </li>
          `,
        )}
      </ul>
    <//>
  `;
}
