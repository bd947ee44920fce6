import { html, useLayoutEffect, useState } from "../lib/ui.js";
import { post, useAction, useAgentTitles, useApi, useStatus } from "../lib/api.js";
import { go, link, withQuery } from "../lib/route.js";
import * as format from "../lib/format.js";
import { Card, Command, Empty, Loaded, Page, Problem, Stat } from "../parts/basics.js";
import { Unread } from "../parts/unread.js";
import { Sums } from "../parts/usage.js";
import { Breakdowns, PlanLimits } from "./activity-breakdowns.js";
import { OverTime } from "./activity-over-time.js";
import { Day, Session } from "./activity-rows.js";

const { counted, toDate } = format;
const PERIODS = { 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last 365 days" };

/** In the address, `days` is a number of days up to today, or the first day of a week. */
export function Activity({ parts: [kind, id], query: { days, agent, project } }) {
  const filter = { days: Object.hasOwn(PERIODS, days) || format.isDay(days) ? days : undefined, agent, project };
  if (kind === "day") return html`<${Day} day=${id} filter=${filter} />`;
  if (kind === "session") return html`<${Session} key=${id} id=${id} />`;
  return html`<${Overview} filter=${filter} />`;
}

function bounds(days) {
  if (format.isDay(days)) return { since: days, until: format.addDays(days, 6) };
  return { since: days && format.addDays(format.today(), 1 - days) };
}

function Overview({ filter }) {
  const scope = { ...bounds(filter.days), agent: filter.agent, project: filter.project };
  const sources = useApi("activity/sources");
  const [chart, setChart] = useState({}); // its `view` and `measure`, once chosen
  const choose = (choice) => setChart((before) => ({ ...before, ...choice }));
  useLayoutEffect(() => void (scope.until && choose({ view: undefined })), [scope.until]); // a week opens to its days
  const results = [useApi(withQuery("activity/summary", scope)), useApi(withQuery("activity/timeline", { ...scope, ...chart }))];
  const filters = sources.data?.agents.length > 0 && html`<${Filters} filter=${filter} sources=${sources.data} />`;
  return html`
    <${Page} title="Activity" actions=${filters}>
      <${Loaded} from=${[...results, sources]}>
        ${(summary, timeline, found) => html`
          <${Unread} ...${found} />
          ${found.agents.length === 0 && summary.totals.tasks === 0
            ? html`<${Card}><${NoHistory} /><//>`
            : html`<${Report} summary=${summary} timeline=${timeline} filter=${filter} onChoose=${choose} />`}
        `}
      <//>
    <//>
  `;
}

function Report({ summary, ...period }) {
  const { totals } = summary;
  const isIdle = format.isIdle(totals);
  const hitRate = totals.cache_hit_rate === null ? "–" : format.percent(totals.cache_hit_rate);
  const nothing = html`
    <${Card}>
      <${Empty} icon="activity" title="No activity matches">Widen a filter, or <a href=${link("activity")}>show all history</a>.<//>
    <//>
  `;
  return html`
    ${isIdle ? nothing : html`<${Sums} totals=${totals}><${Stat} label="Cache hit rate" value=${hitRate} note="of prompt tokens" /><//>`}
    <${OverTime} ...${period} totals=${totals} />
    <${PlanLimits} limits=${period.timeline.plan_limits} />
    ${!isIdle && html`<${Breakdowns} summary=${summary} filter=${period.filter} />`}
    <${Footnote} totals=${totals} />
  `;
}

function Filters({ filter, sources }) {
  const agentTitle = useAgentTitles();
  // What the address names stays in the menu, even once it is forgotten.
  const listed = (names, chosen) => [...new Set([...names, chosen])].filter((name) => name !== undefined);
  const agents = listed(sources.agents, filter.agent);
  const projects = listed(sources.projects, filter.project);
  const names = projects.map(format.projectName);
  const label = (project, index) => (names.indexOf(names[index]) === names.lastIndexOf(names[index]) ? names[index] : project);
  const week = format.isDay(filter.days) ? [[filter.days, `Week of ${format.shortDay(toDate(filter.days))}`]] : [];
  const select = (name, title, all, options) => html`
    <select aria-label=${title}
      onChange=${({ target }) => go("activity", { ...filter, [name]: options[target.selectedIndex - 1]?.[0] })}>
      <option selected=${filter[name] === undefined}>${all}</option>
      ${options.map(([value, text]) => html`<option selected=${value === filter[name]}>${text}</option>`)}
    </select>
  `;
  const byLabel = (one, other) => one[1].localeCompare(other[1]);
  return html`
    ${select("days", "Period", "All time", [...Object.entries(PERIODS), ...week])}
    ${select("agent", "Agent", "All agents", agents.map((agent) => [agent, agentTitle(agent)]))}
    ${select("project", "Project", "All projects", projects.map((one, index) => [one, label(one, index)]).sort(byLabel))}
  `;
}

function NoHistory() {
  if (useStatus().work.importing !== null) {
    return html`<${Empty} icon="activity" title="Reading your agents’ logs">The newest come first.<//>`;
  }
  return html`
    <${Empty} icon="activity" title="No history yet">
      Use a coding agent, and its activity shows here within seconds. If its logs are elsewhere, ${" "}
      <a href=${link("settings/data")}>add that home folder</a>. To look around first, run <${Command} words="demo" />.
    <//>
  `;
}

function Footnote({ totals: { unpriced_requests: unpriced, unfinished_requests: unfinished } }) {
  const { demo, work } = useStatus();
  const action = useAction();
  const [asked, setAsked] = useState(false);
  const sync = () => action.run(() => post("activity/sync").then(() => setAsked(true)));
  return html`
    <div class="setting">
      <p class="meta">
        Costs are estimates at API prices, not a subscription’s bill. Days follow your time zone, ${new Intl.DateTimeFormat().resolvedOptions().timeZone}.
        ${unpriced > 0 && html` The cost leaves out ${counted(unpriced, "request")} to unpriced models; ${" "}
          <a href=${link("settings/data")}>price them in Settings</a>.`}
        ${unfinished > 0 && ` Output is a lower bound: the logs hold no final count for ${counted(unfinished, "request")}.`}
      </p>
      ${!demo && html`
        <div class="row">
          <span class="meta" aria-live="polite">${asked && !work.problem && (work.importing === null ? "Up to date" : "Importing…")}</span>
          <button onClick=${sync} onBlur=${() => setAsked(false)}>Import now</button>
        </div>
      `}
    </div>
    <${Problem} text=${action.error} />
  `;
}
