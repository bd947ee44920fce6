// 52 weeks, a column each, from Sunday down. Arrow keys move, and Enter opens the day.
import { html, useState } from "../lib/ui.js";
import { longDay, month, toDate } from "../lib/format.js";
import { Tooltip } from "./tooltip.js";
import { describeTotals } from "./usage.js";

const STEPS = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -7, ArrowRight: 7 };

export function Calendar({ days, measure, linkTo }) {
  const [tip, setTip] = useState(null);
  const [current, setCurrent] = useState(days.length - 1);
  // Shades are quartiles of the active days, so that one huge day does not wash out the rest.
  const isActive = ({ totals }) => totals.requests > 0 || totals.tasks > 0;
  const sizes = days.filter(isActive).map((day) => measure(day.totals)).sort((one, other) => one - other);
  const shade = (day) =>
    isActive(day) ? Math.ceil((4 * (sizes.lastIndexOf(measure(day.totals)) + 1)) / sizes.length) : 0;
  const lines = ({ day, totals }) => [longDay(toDate(day)), ...describeTotals(totals)];

  function point(event, day) {
    const cell = event.target.getBoundingClientRect();
    setTip({ x: cell.left + cell.width / 2, y: cell.top, lines: lines(day) });
  }
  function move(event) {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    event.currentTarget.children[current + STEPS[event.key]]?.focus();
  }

  return html`
    <div class="calendar">
      <div class="months" aria-hidden="true">${monthLabels(days)}</div>
      <div class="weekdays" aria-hidden="true"><span>Mon</span><span>Wed</span><span>Fri</span></div>
      <div class="cells" role="group" aria-label="Last 52 weeks" onKeyDown=${move} onMouseLeave=${() => setTip(null)}>
        ${days.map(
          (day, index) => html`
            <a href=${linkTo(day.day)} class="shade-${shade(day)}" aria-label=${lines(day).join(", ")}
              tabindex=${index === current ? 0 : -1} onMouseEnter=${(event) => point(event, day)}
              onFocus=${(event) => (setCurrent(index), point(event, day))} onBlur=${() => setTip(null)}></a>
          `,
        )}
      </div>
      <${Tooltip} at=${tip} />
    </div>
  `;
}

function monthLabels(days) {
  const sundays = days.filter((_, index) => index % 7 === 0).map(({ day }) => toDate(day));
  return sundays.map((sunday, week) => html`<span>${sunday.getDate() <= 7 && week < 51 ? month(sunday) : ""}</span>`);
}
