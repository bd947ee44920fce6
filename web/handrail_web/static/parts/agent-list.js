// The agents, each connected or disconnected only after its change has been shown.
import { html, useState } from "../lib/ui.js";
import { get, post, useAction } from "../lib/api.js";
import { dateAndTime } from "../lib/format.js";
import { Lead, Notice, Problem, Prose } from "./basics.js";
import { Dialog } from "./controls.js";

export function AgentList({ agents }) {
  return html`<ul class="list">${agents.map((agent) => html`<${Agent} key=${agent.agent} agent=${agent} />`)}</ul>`;
}

export const plan = ({ agent }, on) => get(`agents/${agent}/change?on=${on}`);

function Agent({ agent }) {
  const [review, setReview] = useState(null);
  const action = useAction();
  const show = (verb, on) => action.run(async () => setReview({ verb, on, first: await plan(agent, on) }));
  const offer = (verb, on) => html`
    <button class=${on ? "primary" : ""} onClick=${() => show(verb, on)} aria-label="${verb} ${agent.title}…">${verb}…</button>
  `;
  const [icon, tone] = agent.problem ? ["unguarded", "warning"] : agent.connected ? ["guard", "good"] : ["unguarded", "muted"];
  return html`
    <li>
      <div class="setting">
        <${Lead} icon=${icon} tone=${tone} title=${agent.title}>${describe(agent)}<//>
        ${agent.installed && html`
          <div class="row">
            ${agent.outdated && offer("Repair", true)}
            ${offer(agent.connected ? "Disconnect" : "Connect", !agent.connected)}
          </div>
        `}
      </div>
      <${Problem} text=${action.error ?? (!agent.connected && agent.problem)} />
      ${agent.connected && agent.problem && html`<${Notice} tone="warning"><p><${Prose} text=${agent.problem} /></p><//>`}
      ${agent.notices.map((text) => html`<${Notice}><p><${Prose} text=${text} /></p><//>`)}
      ${review && html`<${Review} agent=${agent} ...${review} onClose=${() => setReview(null)} />`}
    </li>
  `;
}

function describe({ connected, last_event_at: lastCall }) {
  if (!connected) return "Not connected. Its history is read, but its commands are not guarded.";
  return `Connected. ${lastCall ? `Last called ${dateAndTime(lastCall)}.` : "It has not called yet. Start a new session."}`;
}

/** An edit of the user's own file starts open; Handrail's files, which can be long, start shut. */
export function Review({ agent, verb, on, first, onDone, onClose }) {
  const [changes, setChanges] = useState(first);
  const action = useAction();
  async function showAgain(error) {
    setChanges(await plan(agent, on));
    throw error;
  }
  const shown = changes.map(({ stamp }) => stamp);
  const apply = () => action.run(() => post(`agents/${agent.agent}/connection`, { on, shown }).then(() => (onDone?.(), onClose()), showAgain));
  const kind = (line) => ({ "+": "added", "-": "removed", "@": "head" })[line[0]];
  return html`
    <${Dialog} wide title="${verb} ${agent.title}" isBusy=${action.busy} onClose=${onClose}
      buttons=${html`<button class="primary" disabled=${action.busy} onClick=${apply}>Make this change</button>`}>
      <p class="muted">${on ? "This is all that changes, and disconnecting takes it out again." : "This is all that changes. Its history stays."}</p>
      <div class="stack" role="region" aria-label="The change">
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
      <${Problem} text=${action.error} />
    <//>
  `;
}
