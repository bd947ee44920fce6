import { html } from "../lib/ui.js";
import { useApi, useStatus } from "../lib/api.js";
import { link } from "../lib/route.js";
import { counted, longDay, whole } from "../lib/format.js";
import { Advice, NoAdvice } from "../parts/advice.js";
import { Card, Command, Empty, Lead, Loaded, Page, Stat } from "../parts/basics.js";
import { Limits } from "../parts/limits.js";
import { OpenSessions } from "../parts/now.js";
import { BriefStop } from "../parts/stops.js";
import { Trend } from "../parts/trend.js";
import { CostStat, Sessions, Unpriced } from "../parts/usage.js";

export function Today() {
  const { demo } = useStatus();
  return html`
    <${Page} title="Today" about=${longDay(Date.now())}>
      <${OpenSessions} />
      <${Limits} />
      <${Loaded} from=${[useApi("today"), useApi("agents")]}>
        ${(today, agents) => {
          const guarded = demo || agents.some((agent) => agent.connected);
          const caught = html`<${Caught} ...${today} guarded=${guarded} />`;
          if (!today.has_history) return html`<${FirstSteps} guarded=${guarded} canReflect=${today.can_reflect} />${today.stop_count > 0 && caught}`;
          return html`
            <div class="split level">
              <${WorthChanging} ...${today} />
              <div class="stack"><${Spend} ...${today} />${caught}</div>
            </div>
            ${today.sessions.length > 0 && html`<${Sessions} title="Today’s sessions" sessions=${today.sessions} />`}
          `;
        }}
      <//>
    <//>
  `;
}

function FirstSteps({ guarded, canReflect }) {
  const isImporting = useStatus().work.importing !== null;
  const step = (done, title, text, action) => html`
    <li class="setting">
      <${Lead} icon=${done ? "good" : "waiting"} tone=${done ? "good" : "muted"} title=${title}>${text}<//>
      ${done ? html`<span class="muted">Done</span>` : action}
    </li>
  `;
  return html`
    <${Card} title="First steps">
      <ol class="list">
        ${step(guarded, "Connect an agent",
          guarded ? "It asks Handrail before it runs a command." : "No agent is guarded yet. A connected one has its commands checked.",
          html`<a class="button primary" href=${link("agents")}>Connect…</a>`)}
        ${step(false, "Work as usual", isImporting
          ? "Reading your agents’ logs…"
          : html`Your spend shows here within seconds. To look around first, run <${Command} words="demo" />.`)}
        ${step(canReflect, "Choose a reflection model", "Optional. It reviews recent tasks, and names up to three things to change.",
          html`<a class="button" href=${link("settings/reflection")}>Choose…</a>`)}
      </ol>
    <//>
  `;
}

function WorthChanging({ advice, can_reflect: canReflect }) {
  const more = canReflect
    ? html`<a href=${link("findings")}>Run a reflection</a> on your recent tasks.`
    : html`<a href=${link("settings/reflection")}>Choose a reflection model</a> to have your recent tasks reviewed.`;
  return html`
    <${Card} title="Worth changing" actions=${html`<a href=${link("findings")}>All findings</a>`}>
      ${advice.map((one) => html`<${Advice} key=${one.key} advice=${one} brief />`)}
      ${advice.length === 0 && html`<${NoAdvice} title="Nothing stands out">${more}<//>`}
    <//>
  `;
}

function Spend({ day, trend, totals, week, unpriced_models: unpriced }) {
  const linkTo = (one) => link(`activity/day/${one}`);
  return html`
    <${Card} title="Spend" actions=${html`<span class="meta">at API prices</span>`}>
      <dl class="stats">
        <${CostStat} label="Today" plain="so far" totals=${totals} href=${linkTo(day)} />
        <${CostStat} label="Last 7 days" plain="with today" totals=${week} href=${link("activity", { days: 7 })} />
        <${Stat} label="Tasks today" value=${whole(totals.tasks)} note=${counted(totals.requests, "request")} />
      </dl>
      <${Unpriced} models=${unpriced} />
      <${Trend} trend=${trend} height=${130} linkTo=${linkTo} />
    <//>
  `;
}

function Caught({ stops, stop_count: count, guarded }) {
  const none = guarded
    ? html`<${Empty} icon="guard" title="Nothing was stopped today">A command that would lose work shows here.<//>`
    : html`<${Empty} icon="unguarded" title="No agent is guarded yet"><a href=${link("agents")}>Connect one</a> to have its commands checked.<//>`;
  return html`
    <${Card} title="What the guard caught" actions=${count > 0 && html`<a href=${link("guard")}>${whole(count)} today</a>`}>
      ${count === 0 && none}
      <ul class="list">${stops.map((stop) => html`<${BriefStop} stop=${stop} />`)}</ul>
    <//>
  `;
}
