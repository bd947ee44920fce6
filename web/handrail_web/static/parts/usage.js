// Ways to show totals: token classes, rankings and lists of sessions.
import { html, useState } from "../lib/ui.js";
import { link } from "../lib/route.js";
import { allTokens, clockTime, compact, counted, dollars, projectName, whole } from "../lib/format.js";
import { Card } from "./basics.js";

const CLASSES = {
  input_tokens: "Input",
  output_tokens: "Output",
  cache_read_tokens: "Cache read",
  cache_write_tokens: "Cache write",
};
const RANKS_SHOWN = 6;

export function describeTotals(totals) {
  if (!totals.requests && !totals.tasks) return ["No activity"];
  return [
    `${dollars(totals.cost_usd)} · ${compact(allTokens(totals))} tokens`,
    `${counted(totals.tasks, "task")} · ${counted(totals.requests, "request")}`,
  ];
}

export function costNote(totals) {
  const left = totals.unpriced_requests;
  return left && totals.cost_usd !== null ? `at API prices, ${whole(left)} unpriced left out` : "at API prices";
}

export function TokenClasses({ totals }) {
  return html`
    <dl class="tokens">
      ${Object.entries(CLASSES).map(
        ([name, label]) => html`<div><dt>${label} tokens</dt><dd>${whole(totals[name])}</dd></div>`,
      )}
    </dl>
  `;
}

/** Each row is `{name, title, size, note, value, href}`, largest first. */
export function Ranking({ title, rows, none }) {
  const [all, setAll] = useState(false);
  const largest = Math.max(...rows.map((row) => row.size)) || 1;
  const more = rows.length > RANKS_SHOWN && html`
    <button class="quiet" onClick=${() => setAll(!all)}>${all ? "Show fewer" : `Show all ${rows.length}`}</button>
  `;
  return html`
    <${Card} title=${title} actions=${more}>
      ${rows.length === 0 && html`<p class="muted">${none}</p>`}
      <ol class="ranking">
        ${rows.slice(0, all ? undefined : RANKS_SHOWN).map(
          (row) => html`
            <li>
              <span class="name" title=${row.title ?? row.name}>
                ${row.href ? html`<a href=${row.href}>${row.name}</a>` : row.name}
              </span>
              <span class="muted">${row.note}</span>
              <span class="value">${row.value}</span>
              <span class="bar"><span style=${{ width: `${(100 * row.size) / largest}%` }}></span></span>
            </li>
          `,
        )}
      </ol>
    <//>
  `;
}

export function SessionList({ sessions }) {
  return html`
    <table class="table">
      <thead>
        <tr>
          <th class="wide">Session</th><th>Project</th><th>Agent</th><th class="number">From</th>
          <th class="number">Tasks</th><th class="number">Requests</th><th class="number">Cost</th>
        </tr>
      </thead>
      <tbody>
        ${sessions.map(
          ({ id, title, project, agent, at, totals }) => html`
            <tr>
              <td class="wide"><a href=${link(`activity/session/${id}`)}>${title || "No prompt"}</a></td>
              <td title=${project}>${projectName(project)}</td>
              <td>${agent}</td>
              <td class="number">${clockTime(at)}</td>
              <td class="number">${whole(totals.tasks)}</td>
              <td class="number">${whole(totals.requests)}</td>
              <td class="number">${dollars(totals.cost_usd)}</td>
            </tr>
          `,
        )}
      </tbody>
    </table>
  `;
}
