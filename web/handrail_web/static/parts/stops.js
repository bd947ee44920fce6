// What the guard stopped: in brief on Today, and in full on the Guard page.
import { html, useState } from "../lib/ui.js";
import { post, useAction, useAgentTitles } from "../lib/api.js";
import { clockTime, dateAndTime, joined } from "../lib/format.js";
import { Notice, Problem, Prose } from "./basics.js";
import { Dialog } from "./controls.js";

const OUTCOMES = { ask: "Asked", deny: "Refused", pass: "Let through" };

/** A reason's first sentence says what was at stake. The rest is advice for the agent. */
function split(reason) {
  const [first] = reason.match(/^.*?\.(?= [A-Z])/s) ?? [reason];
  return [first, reason.slice(first.length)];
}

const Outcome = ({ verdict }) => html`<span class="tag ${verdict}">${OUTCOMES[verdict]}</span>`;

export function BriefStop({ stop }) {
  const agentTitle = useAgentTitles();
  return html`
    <li class="stop brief">
      <header><code class="one-line" title=${stop.command}>${stop.command}</code><${Outcome} verdict=${stop.verdict} /></header>
      <p class="meta">${joined(clockTime(stop.at), agentTitle(stop.agent))} · <${Prose} text=${split(stop.reason)[0]} /></p>
    </li>
  `;
}

export function Stop({ stop }) {
  const agentTitle = useAgentTitles();
  const action = useAction();
  const [asking, setAsking] = useState(false);
  const [summary, setSummary] = useState();
  const [stake, advice] = split(stop.reason);
  const allow = () => action.run(() => post(`guard/stops/${stop.id}/allow`));
  const undo = () => {
    setAsking(false);
    action.run(async () => setSummary((await post(`guard/stops/${stop.id}/undo`)).summary));
  };
  return html`
    <li class="stop">
      <header>
        <${Outcome} verdict=${stop.verdict} />
        <span class="meta one-line" title=${stop.folder}>${joined(dateAndTime(stop.at), agentTitle(stop.agent), stop.folder)}</span>
        ${stop.can_undo && html`<button class="quiet" disabled=${action.busy} onClick=${() => setAsking(true)}>Undo…</button>`}
        ${stop.can_allow && !stop.allowed && html`<button class="quiet" disabled=${action.busy} onClick=${allow}>Allow once</button>`}
      </header>
      <pre class="code" tabindex="0">${stop.command}</pre>
      <p><${Prose} text=${stake} /></p>
      ${advice && html`<details class="meta"><summary>What else the agent was told</summary><p><${Prose} text=${advice} /></p></details>`}
      ${stop.allowed && html`<${Notice} tone="good">Allowed once. Tell the agent to run the same command again.<//>`}
      ${summary && html`<${Notice} tone="good"><p><${Prose} text=${summary} /></p><//>`}
      <${Problem} text=${action.error} />
      ${asking && html`
        <${Dialog} title="Put back this snapshot?" onClose=${() => setAsking(false)}
          buttons=${html`<button class="primary" onClick=${undo}>Put back</button>`}>
          <p>It holds what this command would lose in <code>${stop.folder}</code>, as of ${dateAndTime(stop.at)}.</p>
          <p>A file that has changed since is kept beside it, with <code class="unbroken">.before-undo</code> added to its name.</p>
        <//>
      `}
    </li>
  `;
}
