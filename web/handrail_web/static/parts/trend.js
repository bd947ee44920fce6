// A period's cost or tokens by day, by Sunday-keyed week, or added up.
import { html } from "../lib/ui.js";
import { addDays, allTokens, compact, dollars, longDay, month, monthAndYear, shortDay, sum, toDate } from "../lib/format.js";
import { Chart } from "./chart.js";
import { describeTotals } from "./usage.js";

export const LONG = 120; // days, past which single days are too thin to read
const MOST_LAYERS = 4;
const FEWEST_DAYS = 14;
const MOST_DAYS = 3660;
const NOTHING = {
  requests: 0, tasks: 0, cost_usd: 0, unpriced_requests: 0,
  input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0,
};

export const MEASURES = {
  cost: { of: (totals) => totals.cost_usd ?? 0, show: dollars, tick: (value, step) => (value && step < 1 ? dollars(value) : `$${compact(value)}`) },
  tokens: { of: allTokens, show: compact, tick: compact },
};

/**
 * `days` has no gaps. `linkTo(first, last)` gives the address of a day or a week. `shares`, a list
 * of `[name, days]`, splits the bars.
 */
export function Trend({ days, shares = [], view = "daily", measure, linkTo, height }) {
  const { of, show, tick } = MEASURES[measure];
  const line = view === "cumulative";
  const layers = line ? [] : layersOf(shares, (own) => VIEWS[view](everyDay(own, days[0].day, days.at(-1).day)).map(({ totals }) => of(totals)));
  const points = VIEWS[view](days).map(({ day, last = day, totals, title }, index, all) => ({
    label: days.length > LONG ? monthLabel(day, all[index - 1]?.day, days.length) : shortDay(toDate(day)),
    value: of(totals),
    parts: layers.map(({ values }) => values[index]),
    tip: [title, ...describeTotals(totals), ...layers.flatMap(({ name, values }) => (values[index] ? `${name}: ${show(values[index])}` : []))],
    href: linkTo(day, last),
  }));
  return html`
    <${Chart} label="Chart of ${view} ${measure}" points=${points} layers=${layers} line=${line}
      tick=${tick} height=${height} />
  `;
}

/** A few shares keep their colours from period to period. Of many, the smallest are shown as one. */
function layersOf(shares, valuesOf) {
  const active = shares
    .map(([name, days], colour) => ({ name, colour, values: valuesOf(days) }))
    .filter(({ values }) => values.some(Boolean));
  if (active.length < 2) return [];
  if (active.at(-1).colour < MOST_LAYERS) return active;
  active.sort((one, other) => sum(other.values) - sum(one.values));
  if (active.length > MOST_LAYERS) {
    const rest = active.splice(MOST_LAYERS - 1);
    active.push({ name: "Others", values: rest[0].values.map((_, index) => sum(rest.map(({ values }) => values[index]))) });
  }
  return active.map((layer, colour) => ({ ...layer, colour }));
}

function monthLabel(day, previous, span) {
  if (!previous || day.slice(0, 7) === previous.slice(0, 7)) return "";
  return (day.slice(5, 7) === "01" || span > 370 ? monthAndYear : month)(toDate(day));
}

const VIEWS = {
  daily: (days) => days.map((one) => ({ ...one, title: longDay(toDate(one.day)) })),
  weekly(days) {
    const weeks = new Map();
    for (const { day, totals } of days) {
      const sunday = addDays(day, -toDate(day).getDay());
      weeks.set(sunday, add(weeks.get(sunday) ?? NOTHING, totals));
    }
    return [...weeks].map(([day, totals]) => ({ day, last: addDays(day, 6), totals, title: `Week of ${longDay(toDate(day))}` }));
  },
  cumulative(days) {
    let totals = NOTHING;
    return days.map(({ day, totals: own }) => {
      totals = add(totals, own);
      return { day, totals, title: `Up to ${longDay(toDate(day))}` };
    });
  },
};

/** With no start given, from the first active day: a short history should still fill the chart. */
export function everyDay(days, since, until) {
  const known = new Map(days.map(({ day, totals }) => [day, totals]));
  const start = since ?? [days[0]?.day ?? until, addDays(until, 1 - FEWEST_DAYS)].sort()[0];
  const filled = [];
  for (let day = until; day >= start && filled.length < MOST_DAYS; day = addDays(day, -1)) {
    filled.push({ day, totals: known.get(day) ?? NOTHING });
  }
  return filled.reverse();
}

function add(one, other) {
  const both = Object.fromEntries(Object.keys(NOTHING).map((name) => [name, one[name] + other[name]]));
  return both.requests && both.requests === both.unpriced_requests ? { ...both, cost_usd: null } : both;
}
