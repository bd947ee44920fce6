// The rows behind the totals: a day's sessions, and a session's tasks.
import { html, useState } from "../lib/ui.js";
import { useAgentTitles, useApi } from "../lib/api.js";
import { go, link, withQuery } from "../lib/route.js";
import * as format from "../lib/format.js";
import { Card, Empty, Loaded, Page, Stat } from "../parts/basics.js";
import { Chart } from "../parts/chart.js";
import { Icon } from "../parts/icons.js";
import { Sessions, Sums } from "../parts/usage.js";

const { counted, dollars, joined, whole } = format;

export function Day({ day, filter }) {
  const agentTitle = useAgentTitles();
  const scope = { agent: filter.agent, project: filter.project };
  const results = [
    useApi(withQuery("activity/summary", { ...scope, since: day, until: day })),
    useApi(withQuery(`activity/days/${encodeURIComponent(day)}`, scope)),
  ];
  const back = { href: link("activity", filter), label: "Back to the overview" };
  if (!format.isDay(day)) return html`<${Page} title="No such day" back=${back} />`;
  const step = (label, icon, count) => html`
    <button aria-label=${label} title=${label} disabled=${count > 0 && day >= format.today()}
      onClick=${() => go(`activity/day/${format.addDays(day, count)}`, filter)}><${Icon} name=${icon} /></button>
  `;
  return html`
    <${Page} title=${format.longDay(format.toDate(day))} back=${back}
      about=${joined(agentTitle(filter.agent), filter.project && format.projectName(filter.project))}
      actions=${[step("Previous day", "left", -1), step("Next day", "right", 1)]}>
      <${Loaded} from=${results}>
        ${({ totals }, sessions) =>
          sessions.length === 0
            ? html`<${Empty} icon="activity" title="No activity on this day">Step to another, or go back and pick a shaded day in the calendar.<//>`
            : html`
                <${Sums} totals=${totals}><${Stat} label="Sessions" value=${whole(sessions.length)} /><//>
                <${Sessions} title="Sessions" sessions=${sessions} />
              `}
      <//>
    <//>
  `;
}

export function Session({ id }) {
  const agentTitle = useAgentTitles();
  const [page, setPage] = useState(0);
  const result = useApi(`activity/sessions/${encodeURIComponent(id)}?page=${page}`);
  const session = result.data?.session;
  const back = session
    ? { href: link(`activity/day/${format.dayOf(session.at)}`), label: "Back to its day" }
    : { href: link("activity"), label: "Back to the overview" };
  return html`
    <${Page} title=${session ? format.projectName(session.project) : "Session"} back=${back}
      about=${session && joined(agentTitle(session.agent), format.dateAndTime(session.at), session.project)}>
      <${Loaded} from=${result}>
        ${({ totals, tasks, pages, curve, compactions, largest_context: largest }) => html`
          <${Sums} totals=${totals}>
            <${Stat} label="Largest context" value=${largest === null ? "unknown" : format.compact(largest)} note=${counted(compactions, "compaction")} />
          <//>
          ${curve.length > 1 && html`<${ContextCurve} curve=${curve} />`}
          <${Card} title="Tasks" actions=${pages > 1 && html`<${Pager} page=${page} pages=${pages} onChange=${setPage} />`}>
            ${tasks.length === 0 && html`<p class="muted">This session has no prompt of its own.</p>`}
            <ul class="list">${tasks.map((task) => html`<${Task} key=${task.id} task=${task} />`)}</ul>
          <//>
        `}
      <//>
    <//>
  `;
}

function ContextCurve({ curve }) {
  const points = curve.map(([number, at, size]) => ({
    label: format.clockTime(at),
    value: size,
    tip: [`${whole(size)} tokens of context`, `Request ${whole(number)}, ${format.dateAndTime(at)}`],
  }));
  return html`
    <${Card} title="Context size, request by request">
      <${Chart} label="Chart of context size" points=${points} line tick=${format.compact} height=${160} />
    <//>
  `;
}

function Pager({ page, pages, onChange }) {
  return html`
    <button disabled=${page === 0} onClick=${() => onChange(page - 1)}>Earlier</button>
    <span class="muted">${page + 1} of ${pages}</span>
    <button disabled=${page === pages - 1} onClick=${() => onChange(page + 1)}>Later</button>
  `;
}

function Task({ task }) {
  const { own, subagents } = task;
  const about = [
    format.clockTime(task.at),
    task.elapsed !== null && format.duration(task.elapsed),
    counted(own.requests, "request"),
    subagents.requests > 0 && `subagents ${dollars(subagents.cost_usd)} more`,
    ...task.models,
    ...task.efforts.map((level) => `${level} effort`),
  ];
  const tools = task.tools.map((tool) => {
    const ended = ["failed", "refused", "cancelled"].filter((how) => tool[how]).map((how) => `${tool[how]} ${how}`);
    return `${tool.name} × ${tool.count}${ended.length ? ` (${ended.join(", ")})` : ""}`;
  });
  return html`
    <li>
      <details class="task">
        <summary>
          <span class="one-line">${task.prompt || "No text"}</span>
          <span class="value">${dollars(own.cost_usd)}</span>
          <span class="meta">${joined(...about)}</span>
        </summary>
        <dl class="facts">
          <dt>Prompt</dt><dd>${task.prompt}</dd>
          <dt>Answer</dt><dd>${task.answer || "None was logged."}</dd>
          ${tools.length > 0 && html`<dt>Tools</dt><dd>${tools.join(", ")}</dd>`}
          ${task.skills.length > 0 && html`<dt>Skills</dt><dd>${task.skills.join(", ")}</dd>`}
        </dl>
      </details>
    </li>
  `;
}
