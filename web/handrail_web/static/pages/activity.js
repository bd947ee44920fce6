import { html, useState } from "../lib/ui.js";
import { useApi, useStatus } from "../lib/api.js";
import { go, link, withQuery } from "../lib/route.js";
import * as format from "../lib/format.js";
import { Card, Empty, Loaded, Notice, Page, Segmented, Stat } from "../parts/basics.js";
import { Calendar } from "../parts/calendar.js";
import { MEASURES, Trend } from "../parts/trend.js";
import { costNote, TokenClasses } from "../parts/usage.js";
import { Breakdowns, PlanLimits } from "./activity-breakdowns.js";
import { Day, Session } from "./activity-rows.js";

const { counted, dollars, whole } = format;
const PERIODS = { 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last 365 days" };

export function Activity({ parts: [kind, id], query: { days, agent, project } }) {
  const filter = { days: Object.hasOwn(PERIODS, days) ? days : undefined, agent, project };
  if (kind === "day") return html`<${Day} key=${id} day=${id} filter=${filter} />`;
  if (kind === "session") return html`<${Session} key=${id} id=${id} />`;
  return html`<${Overview} filter=${filter} />`;
}

function Overview({ filter }) {
  const since = filter.days && format.addDays(format.today(), 1 - filter.days);
  const scope = { since, agent: filter.agent, project: filter.project };
  const sources = useApi("activity/sources");
  const results = [useApi(withQuery("activity/summary", scope)), useApi(withQuery("activity/timeline", scope)), sources];
  const filters = sources.data?.pairs.length > 0 && html`<${Filters} filter=${filter} sources=${sources.data} />`;
  return html`
    <${Page} title="Activity" actions=${filters}>
      <${Loaded} from=${results}>
        ${(summary, timeline, found) => html`
          <${Unread} ...${found} />
          ${found.pairs.length === 0 && summary.totals.tasks === 0
            ? html`<${NoHistory} />`
            : html`
                <${Headlines} totals=${summary.totals} timeline=${timeline} />
                <${OverTime} timeline=${timeline} since=${since} filter=${filter} priced=${summary.totals.cost_usd !== null} />
                <${PlanLimits} limits=${timeline.plan_limits} titles=${found.titles} />
                <${Breakdowns} summary=${summary} titles=${found.titles} filter=${filter} />
                <${Footnote} totals=${summary.totals} />
              `}
        `}
      <//>
    <//>
  `;
}

function Filters({ filter, sources: { pairs, titles } }) {
  const agents = [...new Set(pairs.map(([agent]) => agent))];
  const projects = [...new Set(pairs.map(([, project]) => project))];
  const names = projects.map(format.projectName);
  const label = (project, index) => (names.indexOf(names[index]) === names.lastIndexOf(names[index]) ? names[index] : project);
  const select = (name, title, all, options) => html`
    <select aria-label=${title}
      onChange=${({ target }) => go("activity", { ...filter, [name]: options[target.selectedIndex - 1]?.[0] })}>
      <option selected=${filter[name] === undefined}>${all}</option>
      ${options.map(([value, text]) => html`<option selected=${value === filter[name]}>${text}</option>`)}
    </select>
  `;
  const byLabel = (one, other) => one[1].localeCompare(other[1]);
  return html`
    ${select("days", "Period", "All time", Object.entries(PERIODS))}
    ${select("agent", "Agent", "All agents", agents.map((agent) => [agent, titles[agent] ?? agent]))}
    ${select("project", "Project", "All projects", projects.map((one, index) => [one, label(one, index)]).sort(byLabel))}
  `;
}

function Headlines({ totals, timeline: { peak, streaks, longest_task: longest } }) {
  const prompt = format.promptTokens(totals);
  return html`
    <${Card}>
      <dl class="stats">
        <${Stat} label="Cost" value=${dollars(totals.cost_usd)} note=${costNote(totals)} />
        <${Stat} label="Tasks" value=${whole(totals.tasks)} note=${counted(totals.requests, "request")} />
        <${Stat} label="Cache hit rate" value=${prompt ? format.percent(totals.cache_read_tokens / prompt) : "–"}
          note="of prompt tokens" />
        <${Stat} label="Peak day" value=${peak ? dollars(peak.totals.cost_usd) : "–"}
          note=${peak && format.longDay(format.toDate(peak.day))} href=${peak && link(`activity/day/${peak.day}`)} />
        <${Stat} label="Streak" value=${counted(streaks.current, "day")} note="longest ${counted(streaks.longest, "day")}" />
        <${Stat} label="Longest task" value=${longest ? format.duration(longest.elapsed) : "–"}
          note=${longest && `${format.shortDay(longest.at)}, ${format.projectName(longest.project)}`}
          href=${longest && link(`activity/session/${longest.session}`)} />
      </dl>
      <${TokenClasses} totals=${totals} />
    <//>
  `;
}

function OverTime({ timeline, since, filter, priced }) {
  const [view, setView] = useState("daily");
  const [chosen, setMeasure] = useState(null);
  const measure = chosen ?? (priced ? "cost" : "tokens");
  const linkTo = (day) => link(`activity/day/${day}`, filter);
  const views = { daily: "Daily", weekly: "Weekly", cumulative: "Cumulative" };
  const measures = { cost: "Cost", tokens: "Tokens" };
  return html`
    <${Card} title="Last 52 weeks"
      actions=${html`<${Segmented} label="Measure" options=${measures} value=${measure} onChange=${setMeasure} />`}>
      <${Calendar} days=${timeline.calendar} measure=${MEASURES[measure].of} linkTo=${linkTo} />
    <//>
    <${Card} title="${measures[measure]} over time"
      actions=${html`<${Segmented} label="View" options=${views} value=${view} onChange=${setView} />`}>
      <${Trend} days=${timeline.days} since=${since} until=${timeline.today} view=${view} measure=${measure} linkTo=${linkTo} />
    <//>
  `;
}

function NoHistory() {
  if (useStatus().work.importing !== null) return html`<${Empty} title="Reading your agents’ logs">The newest come first.<//>`;
  return html`
    <${Empty} title="No history yet">
      Use a coding agent, and its activity shows here within seconds. To look around first, run ${" "}
      <code>handrail demo</code>.
    <//>
  `;
}

function Unread({ problems, rejected_lines: lines, unreadable_files: files }) {
  if (problems.length === 0) return null;
  const what = [lines && counted(lines, "line"), files && counted(files, "file")].filter(Boolean).join(" and ");
  return html`
    <${Notice}>
      <details>
        <summary>${what} could not be read, so the totals may be low</summary>
        <ul>${problems.map(({ path, reason }) => html`<li><code>${path}</code>: ${reason}</li>`)}</ul>
      </details>
    <//>
  `;
}

function Footnote({ totals: { unpriced_requests: unpriced, unfinished_requests: unfinished } }) {
  return html`
    <p class="muted">
      Costs are estimates at API prices, not a subscription’s bill. Days are in your own time zone.
      ${unpriced > 0 && html` The cost leaves out ${counted(unpriced, "request")} to unpriced models; ${" "}
        <a href=${link("settings")}>price them in Settings</a>.`}
      ${unfinished > 0 && ` Output is a lower bound: the logs hold no final count for ${counted(unfinished, "request")}.`}
    </p>
  `;
}
