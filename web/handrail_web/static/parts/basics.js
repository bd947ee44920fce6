// The pieces that every page is built from.
import { html, useLayoutEffect, useRef } from "../lib/ui.js";
import { ownCommand, refresh, useStatus } from "../lib/api.js";
import { Icon } from "./icons.js";

/** `back` is `{href, label}`, or comes from `backTo`. */
export function Page({ title, about, back, actions, children }) {
  const heading = useRef();
  useLayoutEffect(() => heading.current.focus({ preventScroll: true }), []);
  useLayoutEffect(() => void (document.title = `${title} · Handrail`), [title]);
  return html`
    <header class="page-head">
      <div>
        ${back && html`<a class="back" href=${back.href} onClick=${back.onClick} aria-label=${back.label} title=${back.label}><${Icon} name="back" /></a>`}
        <h1 ref=${heading} tabindex="-1">${title}</h1>
        ${about && html`<span class="muted one-line">${about}</span>`}
      </div>
      ${actions && html`<div class="row">${actions}</div>`}
    </header>
    ${children}
  `;
}

export function Card({ title, about, actions, children }) {
  return html`
    <section class="card" aria-label=${title}>
      ${title && html`<header><h2>${title}</h2><div class="row">${actions}</div></header>`}
      ${about && html`<p class="muted">${about}</p>`}
      ${children}
    </section>
  `;
}

/** Shows `children(data, …)` once each of the `useApi` results has arrived. */
export function Loaded({ from, children }) {
  const results = [from].flat();
  const error = results.find((result) => result.error)?.error;
  const arrived = results.every((result) => result.data !== undefined);
  const isInBanner = useStatus().work.problem === error && error;
  return html`
    <${Problem} text=${isInBanner ? "This cannot be shown until the fault above is mended." : error} action=${html`<button type="button" onClick=${refresh}>Try again</button>`} />
    ${arrived ? children(...results.map((result) => result.data)) : !error && html`<p class="loading">Loading…</p>`}
  `;
}

/** Handrail's own messages, with `commands` set as code. */
export function Prose({ text }) {
  const code = (part) => html`<code>${part.replace(/^handrail(?= |$)/, () => ownCommand)}</code>`;
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? code(part) : part));
}

/** A `handrail` command in a page's own text. */
export function Command({ words }) {
  return html`<code>${ownCommand} ${words}</code>`;
}

/** `tone` is "note", "good", "warning" or "problem". */
export function Notice({ tone = "note", action, children }) {
  return html`
    <div class="notice ${tone}" role=${tone === "problem" ? "alert" : "status"}>
      <${Icon} name=${tone} /><div>${children}</div>${action}
    </div>
  `;
}

export function Problem({ text, action }) {
  return text ? html`<${Notice} tone="problem" action=${action}><p><${Prose} text=${text} /></p><//>` : null;
}

export function Empty({ icon, title, children }) {
  return html`<div class="empty"><${Icon} name=${icon} /><strong>${title}</strong><p>${children}</p></div>`;
}

/** An icon, a line in bold, and a quieter one under it. */
export function Lead({ icon, tone, title, children }) {
  return html`
    <div class="lead">
      <${Icon} name=${icon} tone=${tone} />
      <div><strong>${title}</strong><p class="muted">${children}</p></div>
    </div>
  `;
}

export function Stat({ label, value, note, href }) {
  return html`
    <div>
      <dt>${label}</dt>
      <dd class="figure">${href ? html`<a href=${href}>${value}</a>` : value}</dd>
      ${note && html`<dd class="meta">${note}</dd>`}
    </div>
  `;
}
