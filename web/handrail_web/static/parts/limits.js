// How much of each plan limit and budget is used, and by whom.
import { html, useState } from "../lib/ui.js";
import { useApi, useTicks } from "../lib/api.js";
import { link } from "../lib/route.js";
import { counted, dateAndTime, percent } from "../lib/format.js";
import { Card, Loaded } from "./basics.js";
import { Dialog, useFirst } from "./controls.js";
import { Table } from "./table.js";

const SHARES_SHOWN = 5;
const MINUTE = 60_000;

export function Limits({ actions = html`<a href=${link("settings/limits")}>Budgets and warnings</a>` }) {
  const result = useApi("limits", useTicks(MINUTE)); // readings age, and windows reset
  const [chosen, choose] = useState();
  const { limits = [], budgets = [] } = result.data ?? {};
  if (!result.error && limits.length + budgets.length === 0) return null;
  return html`
    <${Card} title="Limits" actions=${actions}>
      <${Loaded} from=${result}>${() => html`
        <ul class="gauges">
          ${limits.map((one) => html`
            <${Gauge} key=${one.title} ...${one}>
              <button class="quiet" aria-label="What used the ${one.title}" onClick=${() => choose(one)}>What used it</button>
            <//>
          `)}
          ${budgets.map((one) => html`<${Gauge} key=${one.title} ...${one} />`)}
        </ul>
      `}<//>
      ${chosen && html`<${Use} limit=${chosen} onClose=${() => choose()} />`}
    <//>
  `;
}

function Gauge({ title, figure, detail, forecast, used_percent: used, level, children }) {
  return html`
    <li class="gauge level-${level}">
      <div class="row"><span>${title}</span><strong class="value">${figure}</strong></div>
      <div class="track" style=${{ "--share": `${Math.min(used ?? 100, 100)}%` }}></div>
      <p class="meta">${detail}</p>
      ${forecast && html`<p class="forecast">${forecast}</p>`}
      ${children}
    </li>
  `;
}

function Use({ limit, onClose }) {
  const query = new URLSearchParams({ agent: limit.agent, minutes: limit.window_minutes, limit: limit.limit_id });
  const session = (row) => html`<a href=${link(`activity/session/${row.session}`)} title=${row.name}>${row.name || "No prompt"}</a>`;
  const repository = (row) => html`<a href=${link("activity", { project: row.repository })} title=${row.repository}>${row.name || "unknown"}</a>`;
  return html`
    <${Dialog} wide title="What used the ${limit.title}" onClose=${onClose}>
      <${Loaded} from=${useApi(`limits/use?${query}`)}>${({ shares, times_reached: hits, days }) => html`
        <p class="muted">
          An estimate. Each share is by ${shares.weighed_by === "cost" ? "cost at API prices" : "tokens"}, of what your logs hold
          since ${dateAndTime(shares.since)}. Use on other machines or on the web counts towards the limit, but is not here.
        </p>
        ${shares.sessions.length === 0 ? html`<p>Your logs hold no request from this window.</p>` : html`
          <${Shares} title="Repository" rows=${shares.repositories} name=${repository} />
          <${Shares} title="Session" rows=${shares.sessions} name=${session} />
        `}
        ${hits > 0 && html`<p>You reached this limit ${counted(hits, "time")} in the last ${days} days.</p>`}
      `}<//>
    <//>
  `;
}

function Shares({ title, rows, name }) {
  const [most, more] = useFirst(SHARES_SHOWN, rows.length);
  const columns = [
    { title, look: "wide", cell: name },
    { title: "Estimated share", look: "number", cell: (row) => percent(row.share) },
  ];
  return html`<${Table} columns=${columns} rows=${rows} most=${most} />${more && html`<div>${more}</div>`}`;
}
