// The chart, the period's records and the calendar.
import { html, useLayoutEffect, useState } from "../lib/ui.js";
import { useAgentTitles } from "../lib/api.js";
import { link } from "../lib/route.js";
import * as format from "../lib/format.js";
import { Card, Stat } from "../parts/basics.js";
import { Calendar, Legend } from "../parts/calendar.js";
import { Segmented } from "../parts/controls.js";
import { everyDay, LONG, MEASURES, Trend } from "../parts/trend.js";

const { counted, dollars, isIdle, toDate } = format;
const VIEWS = { daily: "Daily", weekly: "Weekly", cumulative: "Cumulative" };
const MEASURE_NAMES = { cost: "Cost", tokens: "Tokens" };

export function OverTime({ timeline, byAgent, agents, scope, filter, totals }) {
  const agentTitle = useAgentTitles();
  const [chosenView, setView] = useState(null);
  const [chosenMeasure, setMeasure] = useState(null);
  const days = everyDay(timeline.days, scope.since, scope.until ?? timeline.today);
  const view = chosenView ?? (days.length > LONG ? "weekly" : "daily");
  const measure = chosenMeasure ?? (totals.cost_usd !== null ? "cost" : "tokens");
  const linkTo = (first, last = first) =>
    first === last ? link(`activity/day/${first}`, filter) : link("activity", { ...filter, days: first });
  const choices = html`
    <${Segmented} label="Measure" options=${MEASURE_NAMES} value=${measure} onChange=${setMeasure} />
    <${Segmented} label="View" options=${VIEWS} value=${view} onChange=${setView} />
  `;
  useLayoutEffect(() => void (scope.until && setView(null)), [scope.until]); // a week opens to its days
  return html`
    ${isIdle(totals) || html`
      <${Card} title="${MEASURE_NAMES[measure]} over time" actions=${choices}>
        <${Trend} days=${days} view=${view} measure=${measure} linkTo=${linkTo}
          shares=${agents.map((agent) => [agentTitle(agent), byAgent[agent] ?? []])} />
        <${Records} ...${timeline} linkTo=${linkTo} />
      <//>
    `}
    <${Card} title="Last 52 weeks" actions=${html`<${Legend} />`}>
      <${Calendar} days=${timeline.calendar} measure=${MEASURES[measure].of} linkTo=${linkTo} />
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
