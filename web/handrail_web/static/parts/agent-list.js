// The agents, each connected or disconnected only after its change has been shown.
import { html, useState } from "../lib/ui.js";
import { get, post, useAction } from "../lib/api.js";
import { dateAndTime } from "../lib/format.js";
import { Problem } from "./basics.js";

export function AgentList({ agents }) {
  return html`<ul class="list">${agents.map((agent) => html`<${Agent} key=${agent.agent} agent=${agent} />`)}</ul>`;
}

function Agent({ agent }) {
  const [diffs, setDiffs] = useState(null);
  const action = useAction();
  const on = !agent.connected;
  const verb = on ? "Connect" : "Disconnect";
  const review = () => action.run(async () => setDiffs(await get(`agents/${agent.agent}/change?on=${on}`)));
  const apply = () =>
    action.run(async () => {
      await post(`agents/${agent.agent}/connection`, { on });
      setDiffs(null);
    });
  return html`
    <li>
      <div class="setting">
        <div>
          <strong>${agent.title}</strong> ${agent.connected && html`<span class="tag">connected</span>`}
          <p class="muted">${describe(agent)}</p>
        </div>
        ${agent.installed && !diffs && html`
          <button onClick=${review} aria-label="${verb} ${agent.title}…">${verb}…</button>
        `}
      </div>
      ${diffs && html`
        <${Diff} text=${diffs.join("\n")} />
        <div class="row end">
          <button onClick=${() => setDiffs(null)}>Cancel</button>
          <button class="primary" disabled=${action.busy} onClick=${apply}>Make this change</button>
        </div>
      `}
      <${Problem} text=${action.error} />
    </li>
  `;
}

function describe({ installed, connected, last_event_at: lastCall }) {
  if (!installed) return "Not found on this machine.";
  if (!connected) return "Found. Its history is read, but its commands are not guarded.";
  return lastCall ? `Last called ${dateAndTime(lastCall)}.` : "It has not called yet. Start a new session.";
}

function Diff({ text }) {
  const kind = (line) => (/^(\+\+\+|---|@@)/.test(line) ? "head" : { "+": "added", "-": "removed" }[line[0]]);
  return html`
    <pre class="code diff" tabindex="0" role="region" aria-label="The change">
      ${text.split("\n").map((line) => html`<span class=${kind(line)}>${line}</span>`)}
    </pre>
  `;
}
