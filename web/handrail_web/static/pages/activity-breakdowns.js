import { html } from "../lib/ui.js";
import { useAgentTitles } from "../lib/api.js";
import { link } from "../lib/route.js";
import { dateAndTime, dollars, percent, percentInColumn, projectName, whole } from "../lib/format.js";
import { Card } from "../parts/basics.js";
import { useFirst } from "../parts/controls.js";
import { Table } from "../parts/table.js";

const KINDS = { main: "Main conversation", subagent: "Subagents", side: "Compaction and side calls", reflection: "Reflections" };
const RANKS_SHOWN = 6;

export function Breakdowns({ summary: { by, tools, skills }, filter }) {
  const agentTitle = useAgentTitles();
  const usageColumns = [
    { title: "Requests", look: "number muted", cell: (row) => whole(row.requests) },
    { title: "Share", look: "number muted optional", cell: (row) => percentInColumn(row.share) },
    { title: "Cost", look: "number", cell: (row) => dollars(row.cost_usd) },
  ];
  function usage(title, dimension, name) {
    const rows = Object.entries(by[dimension]).map(([value, sums]) => ({
      ...sums, name: name(value), full: value,
      href: dimension in filter && link("activity", { ...filter, [dimension]: value }),
    }));
    return html`<${Ranking} title=${title} rows=${rows} columns=${usageColumns} none="No requests in this period." />`;
  }
  const counts = (rows) => rows.map((row) => ({ ...row, size: row.count }));
  const count = (title) => ({ title, look: "number", cell: (row) => whole(row.count) });
  const ended = (title) => ({ title, look: "number muted", cell: (row) => whole(row[title.toLowerCase()]) });
  return html`
    <div class="columns">
      ${usage("Models", "model", (model) => model || "unknown")}
      ${usage("Projects", "project", projectName)}
      <${Ranking} title="Tools" none="No tool calls in this period." rows=${counts(tools)} columns=${[...["Failed", "Refused", "Cancelled"].map(ended), count("Calls")]} />
      <${Ranking} title="Skills" none="No skill was used in this period." rows=${counts(skills)} columns=${[count("Uses")]} />
      ${usage("Agents", "agent", agentTitle)}
      ${usage("Reasoning level", "effort", (level) => level || "not logged")}
      ${usage("Who made the request", "kind", (kind) => KINDS[kind])}
      ${usage("Speed tier", "tier", (tier) => tier || "standard")}
    </div>
  `;
}

/** Each row has a `name` and a `size`, and may have a `full` name and an `href`. */
function Ranking({ title, rows, columns, none }) {
  const [most, more] = useFirst(RANKS_SHOWN, rows.length);
  const ranked = [...rows].sort((one, other) => other.size - one.size); // JavaScript moves keys such as "10" to the front
  const name = ({ name, full, size, href }) => html`
    <${Bar} share=${size / (ranked[0].size || 1)} title=${full || name}>${href ? html`<a href=${href}>${name}</a>` : name}<//>
  `;
  return html`
    <${Card} title=${title} actions=${more}>
      ${rows.length === 0
        ? html`<p class="muted">${none}</p>`
        : html`<${Table} look="ranking" rows=${ranked} most=${most} columns=${[{ title: "Name", look: "wide", cell: name }, ...columns]} />`}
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
