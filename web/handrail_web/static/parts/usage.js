// Ways to show totals: in words, by token class and by session.
import { html } from "../lib/ui.js";
import { useAgentTitles } from "../lib/api.js";
import { link } from "../lib/route.js";
import { clockTime, compact, cost, counted, dateAndTime, dollars, isIdle, whole } from "../lib/format.js";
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
const MODELS_NAMED = 3;

export function describeTotals(totals) {
  if (isIdle(totals)) return ["No activity"];
  return [
    `${cost(totals)} · ${compact(totals.tokens)} tokens`,
    `${counted(totals.tasks, "task")} · ${counted(totals.requests, "request")}`,
  ];
}

export function CostStat({ label = "Cost", plain = "at API prices", totals, href }) {
  const left = totals.unpriced_requests;
  const note = totals.cost_usd === null ? counted(left, "request") : left ? `+ ${counted(left, "unpriced request")}` : plain;
  return html`<${Stat} label=${label} value=${dollars(totals.cost_usd)} note=${note} href=${href} />`;
}

/** Names the models that the cost leaves out, with a link to price them. */
export function Unpriced({ models = [] }) {
  if (models.length === 0) return null;
  const named = models.slice(0, MODELS_NAMED).map((name) => name || "an unnamed model").join(", ");
  return html`
    <p class="meta">
      The cost leaves out ${named}${models.length > MODELS_NAMED && ` and ${models.length - MODELS_NAMED} more`}, for lack of a price. ${" "}
      <a href=${link("settings/data", { price: models.find(Boolean) })}>Add a price</a>
    </p>
  `;
}

/** Cost, tasks and tokens. The child is a fourth `Stat`. */
export function Sums({ totals, unpriced, children }) {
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
      <${Unpriced} models=${unpriced} />
    <//>
  `;
}

/** `query` goes with each link. `count` is given where only the dearest were sent. */
export function Sessions({ title, sessions, count, query, dated }) {
  const agentTitle = useAgentTitles();
  const [most, more] = useFirst(SESSIONS_SHOWN, sessions.length);
  const figure = (heading, name, show, look = "") => ({
    title: heading, look: `number ${look}`, cell: (row) => show(row.totals[name]), by: (row) => row.totals[name] ?? -1,
  });
  const columns = [
    { title: "Session", look: "wide", cell: (row) => html`<a href=${link(`activity/session/${row.id}`, query)} title=${row.title}>${row.title || (row.agent === "handrail" ? "Reflection" : "No prompt")}</a>` },
    { title: "Repository", look: "muted", cell: (row) => html`<span title=${row.project}>${row.label || "–"}</span>`, by: (row) => row.label },
    { title: "Agent", look: "muted", cell: (row) => agentTitle(row.agent), by: (row) => row.agent },
    { title: "From", look: "number muted", cell: (row) => (dated ? dateAndTime : clockTime)(row.at), by: (row) => row.at },
    figure("Tasks", "tasks", whole, "optional"),
    figure("Requests", "requests", whole, "optional"),
    { ...figure("Cost", "cost_usd"), cell: (row) => cost(row.totals) },
  ];
  const about = count > sessions.length && `The ${whole(sessions.length)} dearest of ${whole(count)}. The CSV has them all.`;
  return html`<${Card} title=${title} about=${about} actions=${more}><${Table} look=${dated ? "" : "roomy"} columns=${columns} rows=${sessions} most=${most} /><//>`;
}
