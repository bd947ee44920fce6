import { html } from "../lib/ui.js";
import { link } from "../lib/route.js";
import { counted, dateAndTime, dollars, percent, projectName, whole } from "../lib/format.js";
import { Card } from "../parts/basics.js";
import { Ranking } from "../parts/usage.js";

const KINDS = { main: "Main conversation", subagent: "Subagents", side: "Compaction and side calls", reflection: "Reflections" };

export function Breakdowns({ summary: { by, tools, skills, totals }, titles, filter }) {
  const priced = totals.cost_usd > 0;
  const usage = (dimension, name, linked) =>
    Object.entries(by[dimension])
      .map(([value, sums]) => ({
        name: name(value),
        title: value,
        size: priced ? (sums.cost_usd ?? 0) : sums.requests,
        note: `${counted(sums.requests, "request")} · ${percent(sums.requests / (totals.requests || 1))}`,
        value: dollars(sums.cost_usd),
        href: linked && link("activity", { ...filter, [dimension]: value }),
      }))
      .sort((one, other) => other.size - one.size); // JavaScript moves keys such as "10" to the front
  const counts = (rows) =>
    rows.map(({ name, count, failed }) => ({
      name,
      size: count,
      note: failed ? `${whole(failed)} failed` : "",
      value: whole(count),
    }));
  const none = "No requests in this period.";
  return html`
    <div class="columns">
      <${Ranking} title="Models" none=${none} rows=${usage("model", (model) => model || "unknown")} />
      <${Ranking} title="Tools" none="No tool calls in this period." rows=${counts(tools)} />
      <${Ranking} title="Projects" none=${none} rows=${usage("project", projectName, true)} />
      <${Ranking} title="Skills" none="No skill was used in this period." rows=${counts(skills)} />
      <${Ranking} title="Agents" none=${none} rows=${usage("agent", (agent) => titles[agent] ?? agent, true)} />
      <${Ranking} title="Reasoning level" none=${none} rows=${usage("effort", (level) => level || "not logged")} />
      <${Ranking} title="Who made the request" none=${none} rows=${usage("kind", (kind) => KINDS[kind])} />
      <${Ranking} title="Speed tier" none=${none} rows=${usage("tier", (tier) => tier || "standard")} />
    </div>
  `;
}

export function PlanLimits({ limits, titles }) {
  if (limits.length === 0) return null;
  const span = (minutes) => (minutes % 1440 ? `${Math.round(minutes / 6) / 10}-hour` : `${minutes / 1440}-day`);
  return html`
    <${Card} title="Plan limits">
      <ul class="ranking">
        ${limits.map(
          (limit) => html`
            <li>
              <span class="name">${titles[limit.agent]}, ${span(limit.window_minutes)} window</span>
              <span class="muted">
                as of ${dateAndTime(limit.seen_at)}${limit.resets_at && `, resets ${dateAndTime(limit.resets_at)}`}
              </span>
              <span class="value">${percent(limit.used_percent / 100)}</span>
              <span class="bar"><span style=${{ width: `${Math.min(100, limit.used_percent)}%` }}></span></span>
            </li>
          `,
        )}
      </ul>
    <//>
  `;
}
