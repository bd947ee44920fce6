// The pieces that every page is built from.
import { html, useEffect, useId, useRef } from "../lib/ui.js";

export function Page({ title, back, actions, children }) {
  const heading = useRef();
  useEffect(() => heading.current.focus(), [title]);
  return html`
    <header class="page-head">
      <div>
        ${back && html`<a class="back" href=${back.href}>‹ ${back.label}</a>`}
        <h1 ref=${heading} tabindex="-1">${title}</h1>
      </div>
      <div class="row">${actions}</div>
    </header>
    ${children}
  `;
}

export function Card({ title, actions, children }) {
  return html`
    <section class="card" aria-label=${title}>
      ${title && html`<header><h2>${title}</h2><div class="row">${actions}</div></header>`}
      ${children}
    </section>
  `;
}

/** Shows `children(data, …)` once each of the `useApi` results has arrived. */
export function Loaded({ from, children }) {
  const results = [from].flat();
  const error = results.find((result) => result.error)?.error;
  if (error) return html`<${Problem} text=${error} />`;
  if (results.some((result) => result.data === undefined)) return html`<p class="loading">Loading…</p>`;
  return children(...results.map((result) => result.data));
}

/** Handrail's own messages, with `commands` set as code. */
export function Prose({ text }) {
  return text.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

export function Problem({ text }) {
  return text ? html`<p class="notice problem" role="alert"><span><${Prose} text=${text} /></span></p>` : null;
}

export function Notice({ action, children }) {
  return html`<div class="notice" role="status"><span>${children}</span>${action}</div>`;
}

export function Empty({ title, children }) {
  return html`<div class="empty"><strong>${title}</strong><p>${children}</p></div>`;
}

export function Stat({ label, value, note, href }) {
  return html`
    <div class="stat">
      <dt>${label}</dt>
      <dd class="figure">${href ? html`<a href=${href}>${value}</a>` : value}</dd>
      <dd class="muted">${note}</dd>
    </div>
  `;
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

export function Switch({ label, hint, on, onChange }) {
  const id = useId();
  return html`
    <div class="setting">
      <div>
        <label for=${id}>${label}</label>
        <p class="muted" id="${id}-hint">${hint}</p>
      </div>
      <button id=${id} type="button" class="switch" role="switch" aria-checked=${on}
        aria-describedby="${id}-hint" onClick=${() => onChange(!on)}></button>
    </div>
  `;
}

export function Field({ label, hint, ...input }) {
  const id = useId();
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      <input id=${id} aria-describedby="${id}-hint" autocomplete="off" spellcheck=${false} ...${input} />
      <p class="muted" id="${id}-hint">${hint}</p>
    </div>
  `;
}

/** A submit handler that passes on the form's fields by name. */
export const submitting = (handle) => (event) => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.target)), event.target);
};
