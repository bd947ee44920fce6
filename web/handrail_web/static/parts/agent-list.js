// The agents, each connected or disconnected only after its change has been shown.
import { html, useState } from "../lib/ui.js";
import { get, post, useAction } from "../lib/api.js";
import { dateAndTime } from "../lib/format.js";
import { Problem, Prose } from "./basics.js";

export function AgentList({ agents }) {
  return html`<ul class="list">${agents.map((agent) => html`<${Agent} key=${agent.agent} agent=${agent} />`)}</ul>`;
}

function Agent({ agent }) {
  const [review, setReview] = useState(null);
  const action = useAction();
  const show = (on) => action.run(async () => setReview({ on, changes: await get(`agents/${agent.agent}/change?on=${on}`) }));
  const apply = () =>
    action.run(async () => {
      await post(`agents/${agent.agent}/connection`, { on: review.on });
      setReview(null);
    });
  const offer = (verb, on) => html`<button onClick=${() => show(on)} aria-label="${verb} ${agent.title}…">${verb}…</button>`;
  return html`
    <li>
      <div class="setting">
        <div>
          <strong>${agent.title}</strong> ${agent.connected && html`<span class="tag">connected</span>`}
          <p class="muted">${describe(agent)}</p>
        </div>
        ${agent.installed && !review && html`
          <div class="row end">
            ${agent.outdated && offer("Repair", true)}
            ${agent.connected ? offer("Disconnect", false) : offer("Connect", true)}
          </div>
        `}
      </div>
      <${Problem} text=${action.error ?? agent.problem} />
      ${agent.notices.map((text) => html`<p class="notice"><span><${Prose} text=${text} /></span></p>`)}
      ${review && html`
        <${Changes} changes=${review.changes} />
        <div class="row end">
          <button onClick=${() => setReview(null)}>Cancel</button>
          <button class="primary" disabled=${action.busy} onClick=${apply}>Make this change</button>
        </div>
      `}
    </li>
  `;
}

function describe({ connected, last_event_at: lastCall }) {
  if (!connected) return "Found. Its history is read, but its commands are not guarded.";
  return lastCall ? `Last called ${dateAndTime(lastCall)}.` : "It has not called yet. Start a new session.";
}

/** An edit of the user's own file starts open; Handrail's files, which can be long, start shut. */
function Changes({ changes }) {
  const kind = (line) => ({ "+": "added", "-": "removed", "@": "head" })[line[0]];
  return html`
    <div class="changes" role="region" aria-label="The change">
      ${changes.map(({ summary, diff, kind: owner }) => diff
        ? html`
          <details open=${owner === "theirs"}>
            <summary>${summary}</summary>
            <pre class="code diff" tabindex="0">
              ${diff.split("\n").map((line) => html`<span class=${kind(line)}>${line}</span>`)}
            </pre>
          </details>`
        : html`<p>${summary}</p>`)}
    </div>
  `;
}
