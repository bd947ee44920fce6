// What a rewind would do, to be agreed to, and then what it did.
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { post, useAction } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { Notice, Problem } from "../parts/basics.js";
import { Causes, Change } from "../parts/changes.js";
import { Dialog, useFirst } from "../parts/controls.js";

const ACTIONS = { restore: "Put back", merge: "Merge: later changes stay", remove: "Remove" };
const FIRST_SHOWN = 50;
const FIRST_OPEN = 3;

export function Confirm({ title, target, onDone, onClose }) {
  const action = useAction();
  const [shown, setShown] = useState();
  const look = () => action.run(async () => setShown(await post("rewind/preview", target)));
  const agree = () => action.run(async () => {
    const { done, changed } = await post("rewind", { ...target, seal: shown.seal });
    if (done) onDone(done);
    else setShown({ ...changed, isNew: true });
  });
  useLayoutEffect(() => void look(), []);
  const count = shown?.files.length;
  const button = count > 0 && html`
    <button class="primary" disabled=${action.busy} onClick=${agree}>${action.busy ? "Rewinding…" : `Rewind ${counted(count, "file")}`}</button>
  `;
  return html`
    <${Dialog} wide title=${title} onClose=${onClose} buttons=${button} isBusy=${Boolean(shown) && action.busy}>
      <${Problem} text=${action.error} action=${html`<button onClick=${look}>Look again</button>`} />
      ${shown ? html`<${Preview} key=${shown.seal} shown=${shown} target=${target} />` : !action.error && html`<p class="loading">Comparing with the files as they are now…</p>`}
    <//>
  `;
}

function Preview({ shown: { isNew, title, unsure, conflicts, staged, files }, target }) {
  const [most, showAll] = useFirst(FIRST_SHOWN, files.length);
  const warning = (heading, causes) => causes.length > 0 && html`
    <${Notice} tone="warning"><strong>${heading}</strong><${Causes} causes=${causes} /><//>
  `;
  const nothing = conflicts.length > 0 ? "There is nothing else to rewind." : "Nothing to rewind: the files are already as they were.";
  return html`
    ${isNew && html`
      <${News} label="What has changed">
        <${Problem} text="The files changed while this was open, so nothing was rewound. This is what would happen now." />
      <//>
    `}
    ${warning("These changes may be someone else's", unsure)}
    ${warning("These cannot be rewound, and stay as they are", conflicts)}
    ${title && html`<p class="one-line">${title}</p>`}
    <p class="muted">${files.length > 0 ? "Handrail keeps what is there now, so you can take this back. No branch moves." : nothing}</p>
    <ul class="changes">
      ${files.slice(0, most).map(({ key, name, kind }, index) => html`
        <${Change} key=${key} label=${html`<code>${name}</code>`} tag=${ACTIONS[kind]} startsOpen=${index < FIRST_OPEN}
          from=${["due", { ...target, file: key }]} />
      `)}
    </ul>
    ${showAll}
    ${files.length > 0 && staged && html`<p class="muted">What was staged in git goes back too, unless it has changed since: <code>${staged}</code></p>`}
  `;
}

/** It takes the focus, so that it is seen, and a second Enter agrees to nothing. */
function News({ label, children }) {
  const box = useRef();
  useLayoutEffect(() => void box.current.focus(), []);
  return html`<section ref=${box} tabindex="-1" aria-label=${label}>${children}</section>`;
}

export function Outcome({ done: { summary, left, reverse }, ask }) {
  const takeBack = reverse && html`<button onClick=${() => ask("Take back this rewind?", { id: reverse })}>Take back…</button>`;
  return html`
    <${News} label="What the rewind did">
      <${Notice} tone=${left.length > 0 ? "warning" : "good"} action=${takeBack}>
        <p>${summary} ${left.length > 0 && "These were left as they are:"}</p>
        <${Causes} causes=${left} />
      <//>
    <//>
  `;
}
