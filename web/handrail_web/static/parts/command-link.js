// Putting `handrail` on the PATH, once the change has been shown.
import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi } from "../lib/api.js";
import { Loaded, Problem, Prose } from "./basics.js";
import { Dialog } from "./controls.js";

/** A row for a list of settings. It is left out where an installer has done this already. */
export function CommandOffer() {
  const [asking, setAsking] = useState(false);
  const { data } = useApi("command");
  const [wasDone, setDone] = useState(false);
  if (!data || (data.works_now && !wasDone)) return null;
  const state = data.steps.length > 0 ? "Lets you type handrail in a terminal." : `You can type handrail in ${data.works_now ? "a" : "a new"} terminal.`;
  return html`
    <li class="setting">
      <div>The handrail command<p class="muted"><${Prose} text=${data.obstacle ?? state} /></p></div>
      ${data.steps.length > 0 && html`<button onClick=${() => setAsking(true)}>Add to PATH…</button>`}
      ${asking && html`<${LinkCommand} onDone=${() => setDone(true)} onClose=${() => setAsking(false)} />`}
    </li>
  `;
}

export function LinkCommand({ onDone, onClose }) {
  const action = useAction();
  const apply = () => action.run(() => post("command").then(() => (onDone?.(), onClose())));
  return html`
    <${Dialog} title="Add handrail to your PATH?" isBusy=${action.busy} onClose=${onClose}
      buttons=${html`<button class="primary" disabled=${action.busy} onClick=${apply}>Make this change</button>`}>
      <${Loaded} from=${useApi("command")}>${({ steps }) => steps.map((step) => html`<p><${Prose} text=${step} /></p>`)}<//>
      <p class="muted">Uninstalling Handrail takes this back.</p>
      <${Problem} text=${action.error} />
    <//>
  `;
}
