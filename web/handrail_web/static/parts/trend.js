// A period's cost or tokens by day, by week, or added up.
import { html } from "../lib/ui.js";
import { useAgentTitles } from "../lib/api.js";
import { addDays, compact, daySpan, dollars, longDay, month, monthAndYear, shortDay, toDate } from "../lib/format.js";
import { Chart } from "./chart.js";
import { describeTotals } from "./usage.js";

const OPENINGS = { daily: "", weekly: "Week of ", cumulative: "Up to " };
const MEASURES = {
  cost: { show: dollars, tick: (value, step) => (value && step < 1 ? dollars(value) : `$${compact(value)}`) },
  tokens: { show: compact, tick: compact },
};

/** `linkTo(first, last)` gives the address of a day or a week. */
export function Trend({ trend: { view, measure, is_long: isLong, points, layers }, linkTo, height }) {
  const agentTitle = useAgentTitles();
  const { show, tick } = MEASURES[measure];
  const named = layers.map((layer) => ({ ...layer, name: layer.agent === null ? "Others" : agentTitle(layer.agent) }));
  const parts = (index) => named.flatMap(({ name, values }) => (values[index] ? `${name}: ${show(values[index])}` : []));
  const heading = ({ day, last }) => (view === "weekly" && last !== addDays(day, 6) ? daySpan(day, last) : OPENINGS[view] + longDay(toDate(day)));
  const drawn = points.map((point, index) => ({
    label: isLong ? monthLabel(points, index) : shortDay(toDate(point.day)),
    value: point.value,
    tip: [heading(point), ...describeTotals(point), ...parts(index)],
    href: linkTo(point.day, point.last),
  }));
  return html`
    <${Chart} label="Chart of ${view} ${measure}" points=${drawn} layers=${named} line=${view === "cumulative"}
      tick=${tick} height=${height} />
  `;
}

/** Where a month begins. Its year is named in January, and always if months come round again. */
function monthLabel(points, index) {
  const [{ day }, previous] = [points[index], points[index - 1]?.day];
  if (!previous || day.slice(0, 7) === previous.slice(0, 7)) return "";
  const repeats = toDate(points.at(-1).day) - toDate(points[0].day) > 370 * 86_400_000;
  return (day.slice(5, 7) === "01" || repeats ? monthAndYear : month)(toDate(day));
}
