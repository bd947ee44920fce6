import { html } from "../lib/ui.js";
import { useAgentTitles } from "../lib/api.js";
import { link } from "../lib/route.js";
import { change, compact, cost, dateAndTime, daySpan, percent, percentInColumn, whole } from "../lib/format.js";
import { Card, Stat } from "../parts/basics.js";
import { useFirst } from "../parts/controls.js";
import { Table } from "../parts/table.js";
import { ExportButton } from "./activity-export.js";

const KINDS = { main: "Main conversation", subagent: "Subagents", side: "Compaction and side calls", reflection: "Reflections" };
const FILTERS = { repository: "project", branch: "branch", agent: "agent" };
const RANKS_SHOWN = 6;

export function usageColumns(isCompared) {
  const column = (title, cell, look = "muted") => ({ title, cell, look: `number ${look}` });
  const known = (figure, show) => (figure === null ? "–" : show(figure));
  const spent = (sums) => (sums.tasks && !sums.requests ? "no usage" : cost(sums));
  return isCompared
    ? [column("Before", (row) => spent(row.before)), column("Cost", spent, ""), column("Change", (row) => known(row.change, change))]
    : [column("Requests", (row) => whole(row.requests)), column("Cost", spent, ""), column("Share", (row) => known(row.share, percentInColumn), "muted optional")];
}

export function Breakdowns({ summary: { by, tools, skills, before }, scope, view }) {
  const agentTitle = useAgentTitles();
  const ranking = (title, dimension, rows, columns, none) => html`
    <${Ranking} title=${title} rows=${rows} columns=${columns} none=${none}
      action=${html`<${ExportButton} inCard by=${dimension} query=${scope} />`} />
  `;
  function usage(title, dimension, label) {
    const href = (name) => FILTERS[dimension] && link("activity", { ...view, [FILTERS[dimension]]: name });
    const rows = Object.values(by[dimension]).map((row) => ({ ...row, label: label(row.label), href: href(row.name) }));
    return ranking(title, dimension, rows, usageColumns(before), "No requests in this period.");
  }
  const counts = (rows) => rows.map((row) => ({ ...row, label: row.name, size: row.count }));
  const count = (title) => ({ title, look: "number", cell: (row) => whole(row.count) });
  const ended = (title) => ({ title, look: "number muted", cell: (row) => whole(row[title.toLowerCase()]) });
  return html`
    <div class="columns">
      ${usage("Repositories", "repository", (name) => name || "unknown")}
      ${usage("Branches", "branch", (name) => name || "not logged")}
      ${usage("Models", "model", (model) => model || "unknown")}
      ${usage("Agents", "agent", agentTitle)}
      ${ranking("Tools", "tool", counts(tools), [count("Calls"), ...["Failed", "Refused", "Cancelled"].map(ended)], "No tool calls in this period.")}
      ${ranking("Skills", "skill", counts(skills), [count("Uses")], "No skill was used in this period.")}
      ${usage("Who made the request", "kind", (kind) => KINDS[kind])}
      ${usage("Reasoning level", "effort", (level) => level || "not logged")}
      ${usage("Speed tier", "tier", (tier) => tier || "standard")}
    </div>
  `;
}

/** Each row has a `name`, a shorter `label` and a `size`, and may have an `href`. */
export function Ranking({ title, about, rows, columns, none, action, first = RANKS_SHOWN }) {
  const [most, more] = useFirst(first, rows.length);
  const ranked = [...rows].sort((one, other) => other.size - one.size); // JavaScript moves keys such as "10" to the front
  const name = ({ name, label, size, href }) => html`
    <${Bar} share=${size / (ranked[0].size || 1)} title=${name}>${href ? html`<a href=${href}>${label}</a>` : label}<//>
  `;
  return html`
    <${Card} title=${title} about=${about} actions=${html`${more}${rows.length > 0 && action}`}>
      ${rows.length === 0
        ? html`<p class="muted">${none}</p>`
        : html`<${Table} look="ranking" rows=${ranked} most=${most} columns=${[{ title: "Name", look: "wide", cell: name }, ...columns]} />`}
    <//>
  `;
}

/** The period's main figures beside those of the one before. */
export function Comparison({ totals, before: { since, until, totals: then, changes, history_starts: starts } }) {
  const figure = (label, name, show) => ({ label, now: show(totals), then: show(then), change: changes[name] });
  const rows = [
    figure("Cost", "cost_usd", cost),
    figure("Tasks", "tasks", (sums) => whole(sums.tasks)),
    figure("Requests", "requests", (sums) => whole(sums.requests)),
    figure("Tokens", "tokens", (sums) => compact(sums.tokens)),
  ];
  return html`
    <${Card} title="Compared with ${daySpan(since, until)}" about=${starts && `History starts on ${daySpan(starts, starts)}, so no change is given.`}>
      <dl class="stats">
        ${rows.map((row) => html`
          <${Stat} label="Change in ${row.label.toLowerCase()}" value=${row.change === null ? "–" : change(row.change)} note="from ${row.then} to ${row.now}" />
        `)}
      </dl>
    <//>
  `;
}

function Bar({ share, title, children }) {
  return html`<span class="bar one-line" title=${title} style=${{ "--share": `${100 * share}%` }}>${children}</span>`;
}

export function PlanLimits({ limits }) {
  const agentTitle = useAgentTitles();
  if (limits.length === 0) return null;
  const span = (minutes) => (minutes % 1440 ? `${Math.round(minutes / 6) / 10}-hour` : `${minutes / 1440}-day`);
  const used = (limit) => html`<${Bar} share=${limit.used_percent / 100}>${agentTitle(limit.agent)}, ${span(limit.window_minutes)}<//>`;
  const columns = [
    { title: "Window", look: "wide", cell: used },
    { title: "As of", look: "muted", cell: (limit) => dateAndTime(limit.seen_at) },
    { title: "Resets", look: "muted", cell: (limit) => (limit.resets_at ? dateAndTime(limit.resets_at) : "unknown") },
    { title: "Used", look: "number", cell: (limit) => percent(limit.used_percent / 100) },
  ];
  return html`<${Card} title="Plan limits"><${Table} look="ranking limits" columns=${columns} rows=${limits} /><//>`;
}
