// The rows behind the totals: a day's sessions, and a session's tasks.
import { html, useState } from "../lib/ui.js";
import { useApi } from "../lib/api.js";
import { link, withQuery } from "../lib/route.js";
import * as format from "../lib/format.js";
import { Card, Empty, Loaded, Page, Stat } from "../parts/basics.js";
import { Chart } from "../parts/chart.js";
import { costNote, SessionList, TokenClasses } from "../parts/usage.js";

const { counted, dollars, whole } = format;

export function Day({ day, filter }) {
  const scope = { agent: filter.agent, project: filter.project };
  const results = [
    useApi(withQuery("activity/summary", { ...scope, since: day, until: day })),
    useApi(withQuery(`activity/days/${encodeURIComponent(day)}`, scope)),
  ];
  const date = format.toDate(day);
  const back = { href: link("activity", filter), label: "Activity" };
  return html`
    <${Page} title=${isNaN(date) ? "No such day" : format.longDay(date)} back=${back}>
      <${Loaded} from=${results}>
        ${({ totals }, sessions) =>
          sessions.length === 0
            ? html`<${Empty} title="No activity on this day">Go back, and pick a shaded day in the calendar.<//>`
            : html`
                <${Sums} totals=${totals}><${Stat} label="Sessions" value=${whole(sessions.length)} /><//>
                <${Card} title="Sessions"><${SessionList} sessions=${sessions} /><//>
              `}
      <//>
    <//>
  `;
}

export function Session({ id }) {
  const [page, setPage] = useState(0);
  const result = useApi(`activity/sessions/${encodeURIComponent(id)}?page=${page}`);
  const session = result.data?.session;
  const title = session ? `${format.projectName(session.project)}, ${format.dateAndTime(session.at)}` : "Session";
  return html`
    <${Page} title=${title} back=${{ href: link("activity"), label: "Activity" }}>
      <${Loaded} from=${result}>
        ${({ tasks, pages, curve, compactions }) => html`
          <${Sums} totals=${session.totals}>
            <${Stat} label="Agent" value=${session.agent} note=${counted(compactions, "compaction")} />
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

function Sums({ totals, children }) {
  return html`
    <${Card}>
      <dl class="stats four">
        <${Stat} label="Cost" value=${dollars(totals.cost_usd)} note=${costNote(totals)} />
        <${Stat} label="Tasks" value=${whole(totals.tasks)} />
        <${Stat} label="Requests" value=${whole(totals.requests)} />
        ${children}
      </dl>
      <${TokenClasses} totals=${totals} />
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
      <${Chart} label="Chart of context size" points=${points} line tick=${format.compact} />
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
  const tools = task.tools.map(({ name, count, failed }) => `${name} × ${count}${failed ? ` (${failed} failed)` : ""}`);
  return html`
    <li>
      <details class="task">
        <summary>
          <span class="one-line">${task.prompt || "No text"}</span>
          <span class="value">${dollars(own.cost_usd)}</span>
          <span class="muted">${about.filter(Boolean).join(" · ")}</span>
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
