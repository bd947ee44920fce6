// Ways to show totals: in words, by token class and by session.
import { html } from "../lib/ui.js";
import { useAgentTitles } from "../lib/api.js";
import { link } from "../lib/route.js";
import { clockTime, compact, counted, dollars, isIdle, projectName, whole } from "../lib/format.js";
import { Card, Stat } from "./basics.js";
import { useFirst } from "./controls.js";
import { Table } from "./table.js";

const CLASSES = {
  input_tokens: "Input",
  output_tokens: "Output",
  cache_read_tokens: "Cache read",
  cache_write_tokens: "Cache write",
};
const SESSIONS_SHOWN = 25;

export function describeTotals(totals) {
  if (isIdle(totals)) return ["No activity"];
  return [
    `${dollars(totals.cost_usd)} · ${compact(totals.tokens)} tokens`,
    `${counted(totals.tasks, "task")} · ${counted(totals.requests, "request")}`,
  ];
}

export function CostStat({ label = "Cost", plain = "at API prices", totals, href }) {
  const left = totals.cost_usd !== null && totals.unpriced_requests;
  const note = left ? `+ ${counted(left, "unpriced request")}` : plain;
  return html`<${Stat} label=${label} value=${dollars(totals.cost_usd)} note=${note} href=${href} />`;
}

/** Cost, tasks and tokens. The child is a fourth `Stat`. */
export function Sums({ totals, children }) {
  return html`
    <${Card}>
      <dl class="stats">
        <${CostStat} totals=${totals} />
        <${Stat} label="Tasks" value=${whole(totals.tasks)} note=${counted(totals.requests, "request")} />
        <${Stat} label="Tokens" value=${compact(totals.tokens)} note="of all four classes" />
        ${children}
      </dl>
      <dl class="stats minor">
        ${Object.entries(CLASSES).map(([name, label]) => html`<${Stat} label="${label} tokens" value=${whole(totals[name])} />`)}
      </dl>
    <//>
  `;
}

export function Sessions({ title, sessions }) {
  const agentTitle = useAgentTitles();
  const [most, more] = useFirst(SESSIONS_SHOWN, sessions.length);
  const figure = (heading, name, show, look = "") => ({
    title: heading, look: `number ${look}`, cell: (row) => show(row.totals[name]), by: (row) => row.totals[name] ?? -1,
  });
  const columns = [
    { title: "Session", look: "wide", cell: (row) => html`<a href=${link(`activity/session/${row.id}`)} title=${row.title}>${row.title || (row.agent === "handrail" ? "Reflection" : "No prompt")}</a>` },
    { title: "Project", look: "muted", cell: (row) => html`<span title=${row.project}>${row.project ? projectName(row.project) : "–"}</span>`, by: (row) => projectName(row.project) },
    { title: "Agent", look: "muted", cell: (row) => agentTitle(row.agent), by: (row) => row.agent },
    { title: "From", look: "number muted", cell: (row) => clockTime(row.at), by: (row) => row.at },
    figure("Tasks", "tasks", whole, "optional"),
    figure("Requests", "requests", whole, "optional"),
    figure("Cost", "cost_usd", dollars),
  ];
  return html`<${Card} title=${title} actions=${more}><${Table} look="roomy" columns=${columns} rows=${sessions} most=${most} /><//>`;
}
