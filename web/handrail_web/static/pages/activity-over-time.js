// The chart, the period's records and the calendar.
import { html } from "../lib/ui.js";
import { link, replace } from "../lib/route.js";
import * as format from "../lib/format.js";
import { Card, Stat } from "../parts/basics.js";
import { Calendar, Legend } from "../parts/calendar.js";
import { Segmented } from "../parts/controls.js";
import { Trend } from "../parts/trend.js";

const { cost, counted, isIdle, toDate } = format;
export const VIEWS = { daily: "Daily", weekly: "Weekly", cumulative: "Cumulative" };
export const MEASURES = { cost: "Cost", tokens: "Tokens" };

export function OverTime({ timeline, view, totals }) {
  const { trend, calendar } = timeline;
  const linkTo = (since, until = since) =>
    since === until ? link(`activity/day/${since}`, view) : link("activity", { ...view, days: null, since, until, chart: null });
  const choose = (choice) => replace(link("activity", { ...view, ...choice }));
  const choices = html`
    <${Segmented} label="Measure" options=${MEASURES} value=${trend.measure} onChange=${(measure) => choose({ measure })} />
    <${Segmented} label="View" options=${VIEWS} value=${trend.view} onChange=${(chart) => choose({ chart })} />
  `;
  return html`
    ${isIdle(totals) || html`
      <${Card} title="${MEASURES[trend.measure]} over time" actions=${choices}>
        <${Trend} trend=${trend} linkTo=${linkTo} />
        <${Records} ...${timeline} view=${view} linkTo=${linkTo} />
      <//>
    `}
    <${Card} title="Last ${Math.ceil(calendar.length / 7)} weeks" actions=${html`<${Legend} />`}>
      <${Calendar} days=${calendar} linkTo=${linkTo} />
    <//>
  `;
}

function Records({ days, peak, streaks, longest_task: longest, view, linkTo }) {
  const size = (day) => (day.cost_usd ? cost(day) : `${format.compact(day.tokens)} tokens`);
  return html`
    <dl class="stats minor">
      <${Stat} label="Peak day" value=${peak ? size(peak) : "–"} note=${peak && format.longDay(toDate(peak.day))}
        href=${peak && linkTo(peak.day)} />
      <${Stat} label="Longest task" value=${longest ? format.duration(longest.elapsed) : "–"}
        note=${longest && format.joined(`of work, ${format.shortDay(longest.at)}`, longest.label)}
        href=${longest && link(`activity/session/${longest.session}`, { ...view, task: longest.task })} />
      <${Stat} label="Active days" value=${format.whole(days.length)} note=${days.length > 0 && `from ${format.fullDay(toDate(days[0]))}`} />
      <${Stat} label="Streak" value=${counted(streaks.current, "day")} note="longest ${counted(streaks.longest, "day")}" />
    </dl>
  `;
}
