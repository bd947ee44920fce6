// What the guard stopped: in brief on Today, and in full on the Guard page.
import { html, useState } from "../lib/ui.js";
import { post, useAction, useAgentTitles } from "../lib/api.js";
import { clockTime, dateAndTime, joined } from "../lib/format.js";
import { Notice, Problem, Prose } from "./basics.js";
import { Dialog } from "./controls.js";

const OUTCOMES = { ask: "Asked", deny: "Refused", pass: "Let through" };

const Outcome = ({ verdict }) => html`<span class="tag ${verdict}">${OUTCOMES[verdict]}</span>`;

export function BriefStop({ stop }) {
  const agentTitle = useAgentTitles();
  return html`
    <li class="stop brief">
      <header><code class="one-line" title=${stop.command}>${stop.command}</code><${Outcome} verdict=${stop.verdict} /></header>
      <p class="meta">${joined(clockTime(stop.at), agentTitle(stop.agent))} · <${Prose} text=${stop.stake} /> ${stop.warning && html`<strong>${stop.warning}</strong>`}</p>
    </li>
  `;
}

export function Stop({ stop }) {
  const agentTitle = useAgentTitles();
  const action = useAction();
  const [asking, setAsking] = useState(false);
  const [undone, setUndone] = useState();
  const send = (verb) => action.run(() => post(`guard/stops/${stop.id}/${verb}`));
  const undo = (id) => {
    setAsking(false);
    action.run(async () => setUndone(await post(`guard/stops/${id}/undo`)));
  };
  const button = (label, onClick) => html`<button disabled=${action.busy} onClick=${onClick}>${label}</button>`;
  return html`
    <li class="stop">
      <header>
        <${Outcome} verdict=${stop.verdict} />
        <span class="meta one-line" title=${stop.folder}>${joined(dateAndTime(stop.at), agentTitle(stop.agent), stop.folder)}</span>
        ${stop.can_undo && html`<button class="quiet" disabled=${action.busy} onClick=${() => setAsking(true)}>Undo…</button>`}
        ${stop.can_allow && !stop.allowed && html`<button class="quiet" disabled=${action.busy} onClick=${() => send("allow")}>Allow once</button>`}
      </header>
      <pre class="code" tabindex="0">${stop.command}</pre>
      <p><${Prose} text=${stop.stake} /> ${stop.warning && html`<strong>${stop.warning}</strong>`}</p>
      ${stop.advice && html`<details class="meta"><summary>What else the agent was told</summary><p><${Prose} text=${stop.advice} /></p></details>`}
      ${stop.allowed && html`
        <${Notice} tone="good" action=${button("Withdraw", () => send("withdraw"))}>
          Allowed once. Tell the agent to run the same command again.
        <//>
      `}
      ${undone && html`
        <${Notice} tone=${undone.is_whole ? "good" : "warning"} action=${undone.reverse && button("Take back", () => undo(undone.reverse))}>
          <p><${Prose} text=${undone.summary} /></p>
        <//>
      `}
      <${Problem} text=${action.error} />
      ${asking && html`
        <${Dialog} title="Put back this snapshot?" onClose=${() => setAsking(false)}
          buttons=${html`<button class="primary" onClick=${() => undo(stop.id)}>Put back</button>`}>
          <p>It holds what this command would lose in <code>${stop.folder}</code>, as of ${dateAndTime(stop.at)}.</p>
          <p>Handrail keeps whatever has changed there since, so you can take this back.</p>
        <//>
      `}
    </li>
  `;
}
