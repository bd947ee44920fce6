// What the user presses, fills in and answers.
import { html, useId, useLayoutEffect, useRef, useState } from "../lib/ui.js";

/** Modal while it is rendered. Escape calls `onClose` unless it `isBusy`, and focus goes back to where it was. */
export function Dialog({ title, wide, isBusy, onClose, buttons, children }) {
  const id = useId();
  const box = useRef();
  useLayoutEffect(() => {
    const dialog = box.current;
    dialog.showModal();
    return () => dialog.close();
  }, []);
  // Browsers let a page refuse Escape only once in a row.
  const closed = () => (isBusy ? box.current?.showModal() : onClose());
  return html`
    <dialog ref=${box} class=${wide ? "wide" : ""} aria-labelledby=${id} onClose=${closed} onCancel=${(event) => isBusy && event.preventDefault()}>
      <h2 id=${id}>${title}</h2>
      <div class="stack">${children}</div>
      <div class="row end">
        <button type="button" autofocus disabled=${isBusy} onClick=${onClose}>${buttons ? "Cancel" : "Close"}</button>${buttons}
      </div>
    </dialog>
  `;
}

/** Shown while the action that it is `of` is under way. */
export function Cancel({ of, onClick }) {
  return of.busy ? html`<button type="button" onClick=${onClick}>Cancel</button>` : null;
}

/** `options` maps each value to its label. */
export function Segmented({ label, options, value, onChange }) {
  return html`
    <div class="segmented" role="group" aria-label=${label}>
      ${Object.entries(options).map(
        ([option, text]) => html`
          <button type="button" aria-pressed=${option === value} onClick=${() => onChange(option)}>${text}</button>
        `,
      )}
    </div>
  `;
}

export function Switch({ label, tag, hint, on, onChange }) {
  const id = useId();
  return html`
    <div class="setting">
      <div>
        <label for=${id}>${label}</label>${tag && html`<span class="tag plain" id="${id}-tag">${tag}</span>`}
        <p class="muted" id="${id}-hint">${hint}</p>
      </div>
      <button id=${id} type="button" class="switch" role="switch" aria-checked=${on}
        aria-describedby="${id}-hint${tag ? ` ${id}-tag` : ""}" onClick=${() => onChange(!on)}></button>
    </div>
  `;
}

/** An input that may have `suggestions`, or with `options`, a list of `[value, label]`, a menu. */
export function Field({ label, hint, options, suggestions, ...control }) {
  const id = useId();
  const shared = { id, "aria-describedby": `${id}-hint`, ...control };
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      ${options
        ? html`<select ...${shared}>${options.map(([value, text]) => html`<option value=${value}>${text}</option>`)}</select>`
        : html`<input autocomplete="off" spellcheck=${false} list=${suggestions && `${id}-list`} ...${shared} />`}
      ${suggestions && html`<datalist id="${id}-list">${suggestions.map((value) => html`<option value=${value} />`)}</datalist>`}
      <p class="meta" id="${id}-hint">${hint}</p>
    </div>
  `;
}

/** A submit handler that passes on the form's fields by name. */
export const submitting = (handle) => (event) => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.target)), event.target);
};

/** `[how many to show, a button that shows the rest]` for a list of this length. */
export function useFirst(first, length) {
  const [all, setAll] = useState(false);
  const button = length > first && html`
    <button class="quiet" aria-expanded=${all} onClick=${() => setAll(!all)}>${all ? "Show fewer" : `Show all ${length}`}</button>
  `;
  return [all ? length : first, button];
}
