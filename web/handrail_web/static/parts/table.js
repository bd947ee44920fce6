import { html, useState } from "../lib/ui.js";

/**
 * Each column is `{title, cell(row), look, by(row)}`. `look` is its cells' class, and `by` makes it
 * sortable. Rows stay in the order given until a heading is pressed.
 */
export function Table({ look = "", columns, rows, most }) {
  const [order, setOrder] = useState({});
  const by = columns.find((column) => column.title === order.title)?.by;
  const sorted = by ? [...rows].sort((one, other) => compare(by(one), by(other)) * (order.down ? -1 : 1)) : rows;
  const heading = ({ title, look, by }) => {
    const isChosen = title === order.title;
    const sort = () => setOrder({ title, down: isChosen ? !order.down : typeof by(rows[0]) === "number" });
    return html`
      <th scope="col" class=${look} aria-sort=${isChosen ? (order.down ? "descending" : "ascending") : undefined}>
        ${by ? html`<button onClick=${sort}>${title}</button>` : title}
      </th>
    `;
  };
  return html`
    <table class="table ${look}">
      <thead><tr>${columns.map(heading)}</tr></thead>
      <tbody>
        ${sorted.slice(0, most).map(
          (row) => html`<tr key=${row.id}>${columns.map(({ cell, look }) => html`<td class=${look}>${cell(row)}</td>`)}</tr>`,
        )}
      </tbody>
    </table>
  `;
}

const compare = (one, other) => (typeof one === "number" ? one - other : one.localeCompare(other));
