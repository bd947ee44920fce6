// A column for each week, from Sunday down. Arrow keys move, and Enter opens the day.
import { html, useMemo, useState } from "../lib/ui.js";
import { longDay, month, toDate } from "../lib/format.js";
import { Tooltip } from "./tooltip.js";
import { describeTotals } from "./usage.js";

const STEPS = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -7, ArrowRight: 7 };

export function Calendar({ days, linkTo }) {
  const [tip, setTip] = useState(null);
  const [chosen, setChosen] = useState(Infinity);
  const current = Math.min(chosen, days.length - 1);
  const cells = useMemo(() => days.map((one) => ({ ...one, lines: [longDay(toDate(one.day)), ...describeTotals(one)] })), [days]);

  function point(event, lines) {
    const cell = event.target.getBoundingClientRect();
    setTip({ x: cell.left + cell.width / 2, y: cell.top, lines });
  }
  function move(event) {
    const to = { Home: 0, End: days.length - 1 }[event.key] ?? current + STEPS[event.key];
    if (isNaN(to) || event.altKey) return;
    event.preventDefault();
    event.currentTarget.children[to]?.focus();
  }

  return html`
    <div class="calendar">
      <div class="months" aria-hidden="true">${monthLabels(days)}</div>
      <div class="weekdays" aria-hidden="true"><span>Mon</span><span>Wed</span><span>Fri</span></div>
      <div class="cells" role="group" aria-label="Days" onKeyDown=${move} onMouseLeave=${() => setTip(null)}>
        ${cells.map(
          ({ day, shade, lines }, index) => html`
            <a href=${linkTo(day)} class="shade-${shade}" aria-label=${lines.join(", ")}
              tabindex=${index === current ? 0 : -1} onMouseEnter=${(event) => point(event, lines)}
              onFocus=${(event) => (setChosen(index), point(event, lines))} onBlur=${() => setTip(null)}></a>
          `,
        )}
      </div>
      <${Tooltip} at=${tip} />
    </div>
  `;
}

export function Legend() {
  return html`<span class="legend" aria-hidden="true">Less ${[0, 1, 2, 3, 4].map((shade) => html`<i class="shade-${shade}"></i>`)} More</span>`;
}

function monthLabels(days) {
  const sundays = days.filter((_, index) => index % 7 === 0).map(({ day }) => toDate(day));
  return sundays.map((sunday, week) => html`<span>${sunday.getDate() <= 7 && week < sundays.length - 1 ? month(sunday) : ""}</span>`);
}
