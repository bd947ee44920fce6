// Apply and its undo: a button, and a dialog that shows the exact change before it is made.
import { html, useState } from "../lib/ui.js";
import { get, post, useAction } from "../lib/api.js";
import { withQuery } from "../lib/route.js";
import { Problem } from "./basics.js";
import { Dialog } from "./controls.js";

const APPLY = {
  opens: "Apply…",
  title: "Apply this finding",
  about: "This is all that changes. It holds from your next session, a follow-up starts, and you can undo it.",
  nothing: "Your files say this already. Only the follow-up starts.",
  does: "Apply",
};
const UNDO = {
  opens: "Undo…",
  title: "Undo this change",
  about: "Only what Handrail added is taken out. The follow-up ends.",
  nothing: "What Handrail added has been edited or removed, so no file changes. The follow-up ends.",
  does: "Undo",
};

const kind = (line) => ({ "+": "added", "-": "removed", "@": "head" })[line[0]];

/** `[button, dialog]` for the finding with this key. */
export function useApply(key, undo) {
  const [changes, setChanges] = useState(null);
  const [looking, making] = [useAction(), useAction()];
  const words = undo ? UNDO : APPLY;
  const look = async () => setChanges(await get(withQuery("findings/change", { key, undo: String(undo) })));
  const close = () => setChanges(null);
  async function showAgain(error) {
    await look();
    throw error;
  }
  const make = () => making.run(() => post("findings/change", { key, undo, shown: changes.map(({ stamp }) => stamp) }).then(close, showAgain));
  const button = html`<button class=${undo ? "" : "tinted"} disabled=${looking.busy} onClick=${() => looking.run(look)}>${words.opens}</button>`;
  if (!changes) return [button, html`<${Problem} text=${looking.error} />`];
  return [button, html`
    <${Dialog} wide title=${words.title} isBusy=${making.busy} onClose=${close}
      buttons=${html`<button class="primary" disabled=${making.busy} onClick=${make}>${words.does}</button>`}>
      <p class="muted">${changes.length > 0 ? words.about : words.nothing}</p>
      ${changes.map(({ summary, diff }) => html`
        <div role="region" aria-label=${summary}>
          <p>${summary}</p>
          <pre class="code diff" tabindex="0">${diff.split("\n").map((line) => html`<span class=${kind(line)}>${line}</span>`)}</pre>
        </div>
      `)}
      <${Problem} text=${making.error} />
    <//>
  `];
}
