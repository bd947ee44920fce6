// One session as it happened: its tasks by day, each with its calls and changed files.
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { useAgentTitles, useApi } from "../lib/api.js";
import { backTo, link, replace, withQuery } from "../lib/route.js";
import * as format from "../lib/format.js";
import { Card, Empty, Loaded, Page, Stat } from "../parts/basics.js";
import { Chart } from "../parts/chart.js";
import { useFirst } from "../parts/controls.js";
import { Copyable } from "../parts/copyable.js";
import { Sums } from "../parts/usage.js";

const { cost, counted, joined, whole } = format;
const OUTCOMES = { failed: ["failed", "deny"], refused: ["refused", "ask"], denied: ["refused", "ask"], cancelled: ["cancelled", "plain"] };
const CALLS_SHOWN = 12;

const digits = (text) => (/^\d{1,19}$/.test(text) ? text : undefined);

/** The address may name the `page` of tasks, or a `task` or a `day` to open at. */
export function Session({ id, view, query }) {
  const agentTitle = useAgentTitles();
  const place = { page: digits(query.page), task: digits(query.task), day: format.isDay(query.day) ? query.day : undefined };
  const result = useApi(withQuery("activity/session", { id: digits(id), ...place }));
  const session = result.data?.session;
  const turnTo = (page) => replace(link(`activity/session/${id}`, { ...query, page }));
  const missing = html`
    <${Empty} icon="activity" title="There is no such session">Its project may have been forgotten. <a href=${link("activity", view)}>Go to Activity</a>.<//>
  `;
  return html`
    <${Page} title=${session?.label || "Session"} back=${backTo(link(place.day ? `activity/day/${place.day}` : "activity", view))}
      about=${session && joined(agentTitle(session.agent), format.dateAndTime(session.at), session.project)}>
      <${Loaded} from=${result}>
        ${(story) => story === null ? missing : html`
          <${Sums} totals=${story.totals} unpriced=${story.unpriced_models}>
            <${Stat} label="Largest context" value=${story.largest_context === null ? "unknown" : format.compact(story.largest_context)}
              note=${counted(story.compactions, "compaction")} />
          <//>
          <${About} ...${story} />
          <${Tasks} ...${story} chosen=${place.task} onPage=${turnTo} />
          ${story.curve.length > 1 && html`<${ContextCurve} curve=${story.curve} />`}
        `}
      <//>
    <//>
  `;
}

function About({ session, resume, branches, pull_requests: pulls }) {
  const list = (links) => links.map(([text, query], index) => html`${index > 0 && ", "}<a href=${link("activity", query)}>${text}</a>`);
  if (!resume && branches.length + pulls.length === 0) return null;
  return html`
    <${Card}>
      <dl class="facts about-session">
        ${branches.length > 0 && html`
          <dt>${branches.length > 1 ? "Branches" : "Branch"}</dt>
          <dd>${list(branches.map((branch) => [branch, { project: session.repository, branch }]))}</dd>
        `}
        ${pulls.length > 0 && html`<dt>Pull requests</dt><dd>${list(pulls.map(({ label, address }) => [label, { show: "sessions", pr: address }]))}</dd>`}
        ${resume && html`<dt>Resume</dt><dd><${Copyable} text=${resume} /></dd>`}
      </dl>
    <//>
  `;
}

function Tasks({ chapters, page, pages, outside_tasks: outside, chosen, onPage }) {
  const days = [...new Set(chapters.map((chapter) => chapter.day))];
  const ofDay = (day) => chapters.filter((chapter) => chapter.day === day);
  return html`
    <${Card} title="Tasks" actions=${pages > 1 && html`<${Pager} page=${page} pages=${pages} onChange=${onPage} />`}>
      ${chapters.length === 0 && html`<p class="muted">This session has no prompt of its own.</p>`}
      ${days.map((day) => html`
        <h3 class="meta">${format.longDay(format.toDate(day))}</h3>
        <ul class="list">${ofDay(day).map((one) => html`<${Task} key=${one.task.id} ...${one} isChosen=${one.task.id === chosen} />`)}</ul>
      `)}
      ${chapters.length > 0 && outside.requests > 0 && html`
        <p class="meta">Outside these tasks, the session made ${counted(outside.requests, "request")}, costing ${cost(outside)}.</p>
      `}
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

function Task({ task, totals, worked, files, calls, call_count: callCount, isChosen }) {
  const box = useRef();
  const [isOpen, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (!isChosen) return;
    box.current.open = true;
    box.current.scrollIntoView();
  }, [isChosen]);
  const about = [
    format.clockTime(task.at),
    worked !== null && `${format.duration(worked)} of work`,
    callCount > 0 && counted(callCount, "call"),
    files.length > 0 && `${counted(files.length, "file")} changed`,
    task.subagents.requests > 0 && `includes ${cost(task.subagents)} for subagents`,
    ...task.models,
    ...task.efforts.map((level) => `${level} effort`),
  ];
  const tools = task.tools.map((tool) => {
    const ended = ["failed", "refused", "cancelled"].filter((how) => tool[how]).map((how) => `${tool[how]} ${how}`);
    return `${tool.name} × ${tool.count}${ended.length ? ` (${ended.join(", ")})` : ""}`;
  });
  return html`
    <li>
      <details class="task" ref=${box} onToggle=${({ target }) => setOpen(target.open)}>
        <summary>
          <span class="one-line">${task.prompt || "No text"}</span>
          <span class="value">${cost(totals)}</span>
          <span class="meta">${joined(...about)}</span>
        </summary>
        <dl class="facts">
          <dt>Prompt</dt><dd>${task.prompt}</dd>
          ${tools.length > 0 && html`<dt>Tools</dt><dd>${tools.join(", ")}</dd>`}
          ${task.skills.length > 0 && html`<dt>Skills</dt><dd>${task.skills.join(", ")}</dd>`}
          ${isOpen && callCount > 0 && html`<dt>Calls</dt><dd><${Calls} calls=${calls} count=${callCount} /></dd>`}
          ${files.length > 0 && html`<dt>Changed</dt><dd><code>${files.join("\n")}</code></dd>`}
          <dt>Answer</dt><dd>${task.answer || "None was logged."}</dd>
        </dl>
      </details>
    </li>
  `;
}

function Calls({ calls, count }) {
  const [most, more] = useFirst(CALLS_SHOWN, calls.length);
  const row = ({ at, name, subject, outcome, reason, is_subagent: isSubagent }) => {
    const [ending, look] = OUTCOMES[outcome] ?? [];
    return html`
      <li>
        <span class="meta">${format.clockTime(at)}</span>
        <span>${name}</span>
        <code class="one-line" title=${subject}>${subject}</code>
        ${isSubagent && html`<span class="tag plain">subagent</span>`}
        ${ending && html`<span class="tag ${look}">${ending}</span>`}
        ${reason && html`<q class="meta">${reason}</q>`}
      </li>
    `;
  };
  return html`
    <ol class="calls">${calls.slice(0, most).map(row)}</ol>
    ${more}
    ${count > calls.length && html`<p class="meta">Only the first ${whole(calls.length)} of ${whole(count)} calls are listed.</p>`}
  `;
}
