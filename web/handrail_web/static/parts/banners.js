// What is true of the whole app, above every page.
import { html } from "../lib/ui.js";
import { post, useStatus } from "../lib/api.js";
import { clockTime, percent } from "../lib/format.js";
import { Notice, Problem } from "./basics.js";

export function Banners() {
  const { demo, paused_until: pausedUntil, settings_problem: mistake, work } = useStatus();
  const resume = html`<button onClick=${() => post("pause", { on: false })}>Resume</button>`;
  return html`
    ${demo && html`
      <${Notice}><strong>Sample data.</strong> This history is made up, and kept apart from your own.<//>
    `}
    ${pausedUntil && html`<${Notice} tone="warning" action=${resume}>The guard is paused until ${clockTime(pausedUntil)}.<//>`}
    <${Problem} text=${mistake && `${mistake} Until then, the last good settings apply.`} />
    <${Problem} text=${work.problem} />
  `;
}

export function ImportProgress() {
  const share = useStatus().work.importing;
  if (share === null) return null;
  return html`
    <label class="importing">
      <span>Importing… ${percent(Math.floor(share * 100) / 100)}</span>
      <progress max="1" value=${share}></progress>
    </label>
  `;
}
