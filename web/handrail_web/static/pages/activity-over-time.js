// The chart, the period's records and the calendar.
import { html } from "../lib/ui.js";
import { link } from "../lib/route.js";
import * as format from "../lib/format.js";
import { Card, Stat } from "../parts/basics.js";
import { Calendar, Legend } from "../parts/calendar.js";
import { Segmented } from "../parts/controls.js";
import { Trend } from "../parts/trend.js";

const { counted, dollars, isIdle, toDate } = format;
const VIEWS = { daily: "Daily", weekly: "Weekly", cumulative: "Cumulative" };
const MEASURES = { cost: "Cost", tokens: "Tokens" };

export function OverTime({ timeline, filter, totals, onChoose }) {
  const { trend, calendar } = timeline;
  const linkTo = (first, last = first) =>
    first === last ? link(`activity/day/${first}`, filter) : link("activity", { ...filter, days: first });
  const choices = html`
    <${Segmented} label="Measure" options=${MEASURES} value=${trend.measure} onChange=${(measure) => onChoose({ measure })} />
    <${Segmented} label="View" options=${VIEWS} value=${trend.view} onChange=${(view) => onChoose({ view })} />
  `;
  return html`
    ${isIdle(totals) || html`
      <${Card} title="${MEASURES[trend.measure]} over time" actions=${choices}>
        <${Trend} trend=${trend} linkTo=${linkTo} />
        <${Records} ...${timeline} linkTo=${linkTo} />
      <//>
    `}
    <${Card} title="Last ${Math.ceil(calendar.length / 7)} weeks" actions=${html`<${Legend} />`}>
      <${Calendar} days=${calendar} linkTo=${linkTo} />
    <//>
  `;
}

function Records({ days, peak, streaks, longest_task: longest, linkTo }) {
  const size = ({ cost_usd: cost, tokens }) => (cost ? dollars(cost) : `${format.compact(tokens)} tokens`);
  return html`
    <dl class="stats minor">
      <${Stat} label="Peak day" value=${peak ? size(peak) : "–"} note=${peak && format.longDay(toDate(peak.day))}
        href=${peak && linkTo(peak.day)} />
      <${Stat} label="Longest task" value=${longest ? format.duration(longest.elapsed) : "–"}
        note=${longest && `${format.shortDay(longest.at)}, ${format.projectName(longest.project)}`}
        href=${longest && link(`activity/session/${longest.session}`)} />
      <${Stat} label="Active days" value=${format.whole(days.length)} note=${days.length > 0 && `from ${format.fullDay(toDate(days[0]))}`} />
      <${Stat} label="Streak" value=${counted(streaks.current, "day")} note="longest ${counted(streaks.longest, "day")}" />
    </dl>
  `;
}
