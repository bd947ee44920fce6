import { html, useLayoutEffect, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { go, link, rememberView, withQuery } from "../lib/route.js";
import { counted, isIdle, percent, timeZone, today } from "../lib/format.js";
import { Card, Command, Empty, Loaded, Page, Problem, Stat } from "../parts/basics.js";
import { Segmented } from "../parts/controls.js";
import { Filters, readFilter } from "../parts/filters.js";
import { Unread } from "../parts/unread.js";
import { Sums } from "../parts/usage.js";
import { Breakdowns, Comparison, PlanLimits } from "./activity-breakdowns.js";
import { Day } from "./activity-day.js";
import { ExportButton } from "./activity-export.js";
import { NoMatch, PullRequests, SessionList } from "./activity-lists.js";
import { MEASURES, OverTime, VIEWS } from "./activity-over-time.js";
import { Session } from "./activity-session.js";

const TABS = {
  overview: { title: "Overview", Shown: Overview, rows: "day" },
  sessions: { title: "Sessions", Shown: SessionList, rows: "session" },
  pulls: { title: "Pull requests", Shown: PullRequests, rows: "pr" },
};
const TAB_TITLES = Object.fromEntries(Object.entries(TABS).map(([name, { title }]) => [name, title]));

const oneOf = (options, value) => (Object.hasOwn(options, value) ? value : undefined);
const hasPeriodBefore = ({ days, since }) => Boolean(days) || since <= today();

/** The view is all that was chosen. It is kept in the address, and goes along to a day and a session. */
export function Activity({ parts: [kind, id], query }) {
  const filter = readFilter(query);
  const choices = {
    show: oneOf(TABS, query.show),
    pr: query.show === "sessions" ? query.pr : undefined,
    compare: query.compare && hasPeriodBefore(filter) ? 1 : undefined,
    chart: oneOf(VIEWS, query.chart),
    measure: oneOf(MEASURES, query.measure),
  };
  const view = { ...filter, ...choices };
  if (kind === "day") return html`<${Day} day=${id} view=${view} />`;
  if (kind === "session") return html`<${Session} key=${id} id=${id} view=${view} query=${query} />`;
  return html`<${Period} filter=${filter} choices=${choices} />`;
}

function Period({ filter, choices }) {
  const { show = "overview", pr, compare } = choices;
  const { Shown, rows } = TABS[show];
  const [view, scope] = [{ ...filter, ...choices }, { ...filter, pr, compare }];
  useLayoutEffect(() => rememberView("activity", view), [withQuery("", view)]);
  const sources = useApi("activity/sources").data;
  const actions = sources?.has_history && html`
    <${Segmented} label="Show" options=${TAB_TITLES} value=${show} onChange=${(one) => go("activity", { ...view, show: one, pr: null })} />
    <${ExportButton} by=${rows} query=${scope} />
  `;
  // The key drops the old figures as soon as the filters say something else.
  return html`
    <${Page} title="Activity" actions=${actions}>
      <div class="row filters">
        <${Filters} filter=${filter} onChange=${(chosen) => go("activity", { ...chosen, ...choices })} />
        ${hasPeriodBefore(filter) && show !== "sessions" && html`
          <label>
            <input type="checkbox" checked=${Boolean(compare)} onChange=${() => go("activity", { ...view, compare: compare ? null : 1 })} />
            Compare with the days before
          </label>
        `}
      </div>
      ${sources && html`<${Unread} ...${sources} />`}
      ${sources?.has_history === false
        ? html`<${Card}><${NoHistory} /><//>`
        : html`<${Shown} key=${withQuery(show, scope)} scope=${scope} view=${view} />`}
    <//>
  `;
}

function Overview({ scope, view }) {
  const chart = { ...scope, view: view.chart, measure: view.measure };
  return html`
    <${Loaded} from=${[useApi(withQuery("activity/summary", scope)), useApi(withQuery("activity/timeline", chart))]}>
      ${(summary, timeline) => {
        const { totals, before, unpriced_models: unpriced } = summary;
        const hitRate = totals.cache_hit_rate === null ? "–" : percent(totals.cache_hit_rate);
        return html`
          ${isIdle(totals)
            ? html`<${NoMatch} />`
            : html`<${Sums} totals=${totals} unpriced=${unpriced}><${Stat} label="Cache hit rate" value=${hitRate} note="of prompt tokens" /><//>`}
          ${before && html`<${Comparison} totals=${totals} before=${before} />`}
          <${OverTime} timeline=${timeline} view=${view} totals=${totals} />
          <${PlanLimits} limits=${timeline.plan_limits} />
          ${!isIdle(totals) && html`<${Breakdowns} summary=${summary} scope=${scope} view=${view} />`}
          <${Footnote} totals=${totals} />
        `;
      }}
    <//>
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

function Footnote({ totals: { unfinished_requests: unfinished } }) {
  const { demo, work } = useStatus();
  const action = useAction();
  const [asked, setAsked] = useState(false);
  const sync = () => action.run(() => post("activity/sync").then(() => setAsked(true)));
  return html`
    <div class="setting">
      <p class="meta">
        Costs are estimates at API prices, not a subscription’s bill. Days follow the app’s time zone, ${timeZone()}.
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
