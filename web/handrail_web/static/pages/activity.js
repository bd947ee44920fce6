import { html, useLayoutEffect, useState } from "../lib/ui.js";
import { post, useAction, useAgentTitles, useApi, useStatus } from "../lib/api.js";
import { go, link, withQuery } from "../lib/route.js";
import * as format from "../lib/format.js";
import { Card, Empty, Loaded, Notice, Page, Problem, Stat } from "../parts/basics.js";
import { Calendar, Legend } from "../parts/calendar.js";
import { Segmented } from "../parts/controls.js";
import { everyDay, LONG, MEASURES, Trend } from "../parts/trend.js";
import { Sums } from "../parts/usage.js";
import { Breakdowns, PlanLimits } from "./activity-breakdowns.js";
import { Day, Session } from "./activity-rows.js";

const { counted, dollars, toDate } = format;
const PERIODS = { 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last 365 days" };
const VIEWS = { daily: "Daily", weekly: "Weekly", cumulative: "Cumulative" };
const MEASURE_NAMES = { cost: "Cost", tokens: "Tokens" };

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
  const results = ["summary", "timeline", "by-agent"].map((route) => useApi(withQuery(`activity/${route}`, scope)));
  const filters = sources.data?.pairs.length > 0 && html`<${Filters} filter=${filter} sources=${sources.data} />`;
  return html`
    <${Page} title="Activity" actions=${filters}>
      <${Loaded} from=${[...results, sources]}>
        ${(summary, timeline, byAgent, found) => html`
          <${Unread} ...${found} />
          ${found.pairs.length === 0 && summary.totals.tasks === 0
            ? html`<${NoHistory} />`
            : html`
                <${Sums} totals=${summary.totals}><${HitRate} totals=${summary.totals} /><//>
                <${OverTime} timeline=${timeline} byAgent=${byAgent} scope=${scope} filter=${filter} priced=${summary.totals.cost_usd !== null} />
                <${PlanLimits} limits=${timeline.plan_limits} />
                <${Breakdowns} summary=${summary} filter=${filter} />
                <${Footnote} totals=${summary.totals} />
              `}
        `}
      <//>
    <//>
  `;
}

function Filters({ filter, sources: { pairs } }) {
  const agentTitle = useAgentTitles();
  const agents = [...new Set(pairs.map(([agent]) => agent))];
  const projects = [...new Set(pairs.map(([, project]) => project))];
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

function HitRate({ totals }) {
  const prompt = format.promptTokens(totals);
  const rate = prompt ? format.percent(totals.cache_read_tokens / prompt) : "–";
  return html`<${Stat} label="Cache hit rate" value=${rate} note="of prompt tokens" />`;
}

function OverTime({ timeline, byAgent, scope, filter, priced }) {
  const agentTitle = useAgentTitles();
  const [chosenView, setView] = useState(null);
  const [chosenMeasure, setMeasure] = useState(null);
  const days = everyDay(timeline.days, scope.since, scope.until ?? timeline.today);
  const view = chosenView ?? (days.length > LONG ? "weekly" : "daily");
  const measure = chosenMeasure ?? (priced ? "cost" : "tokens");
  const linkTo = (first, last = first) =>
    first === last ? link(`activity/day/${first}`, filter) : link("activity", { ...filter, days: first });
  const choices = html`
    <${Segmented} label="Measure" options=${MEASURE_NAMES} value=${measure} onChange=${setMeasure} />
    <${Segmented} label="View" options=${VIEWS} value=${view} onChange=${setView} />
  `;
  useLayoutEffect(() => void (scope.until && setView(null)), [scope.until]); // a week opens to its days
  return html`
    <${Card} title="${MEASURE_NAMES[measure]} over time" actions=${choices}>
      <${Trend} days=${days} view=${view} measure=${measure} linkTo=${linkTo}
        shares=${Object.entries(byAgent).map(([agent, own]) => [agentTitle(agent), own])} />
    <//>
    <${Card} title="Last 52 weeks" actions=${html`<${Legend} />`}>
      <${Calendar} days=${timeline.calendar} measure=${MEASURES[measure].of} linkTo=${linkTo} />
      <${Records} ...${timeline} linkTo=${linkTo} />
    <//>
  `;
}

function Records({ days, peak, streaks, longest_task: longest, linkTo }) {
  const size = ({ totals }) => (totals.cost_usd ? dollars(totals.cost_usd) : `${format.compact(format.allTokens(totals))} tokens`);
  return html`
    <dl class="stats minor">
      <${Stat} label="Peak day" value=${peak ? size(peak) : "–"} note=${peak && format.longDay(toDate(peak.day))}
        href=${peak && linkTo(peak.day)} />
      <${Stat} label="Longest task" value=${longest ? format.duration(longest.elapsed) : "–"}
        note=${longest && `${format.shortDay(longest.at)}, ${format.projectName(longest.project)}`}
        href=${longest && link(`activity/session/${longest.session}`)} />
      <${Stat} label="Active days" value=${format.whole(days.length)} note=${days.length > 0 && `from ${format.fullDay(toDate(days[0].day))}`} />
      <${Stat} label="Streak" value=${counted(streaks.current, "day")} note="longest ${counted(streaks.longest, "day")}" />
    </dl>
  `;
}

function NoHistory() {
  if (useStatus().work.importing !== null) {
    return html`<${Empty} icon="activity" title="Reading your agents’ logs">The newest come first.<//>`;
  }
  return html`
    <${Empty} icon="activity" title="No history yet">
      Use a coding agent, and its activity shows here within seconds. If its logs are elsewhere, ${" "}
      <a href=${link("settings/data")}>add that home folder</a>. To look around first, run <code>handrail demo</code>.
    <//>
  `;
}

function Unread({ problems, rejected_lines: lines, unreadable_files: files }) {
  if (problems.length === 0) return null;
  const what = [lines && counted(lines, "line"), files && counted(files, "file")].filter(Boolean).join(" and ");
  return html`
    <${Notice} tone="warning">
      <details>
        <summary>${what} could not be read, so the totals may be low</summary>
        <ul>${problems.map(({ path, reason }) => html`<li><code>${path}</code>: ${reason}</li>`)}</ul>
      </details>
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
