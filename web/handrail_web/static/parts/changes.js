// What the Rewind page's views share: rows that open to a diff, and the way through a long list.
import { html, useState } from "../lib/ui.js";
import { useApi } from "../lib/api.js";
import { link, withQuery } from "../lib/route.js";
import { counted } from "../lib/format.js";
import { Loaded } from "./basics.js";

const MORE_LINES = 2000;

/** A link to the Rewind page's `place`, with these parts of it changed. */
export const linkTo = (place, changes) => link("rewind", { ...place, ...changes });

/** The diff is fetched only while the row is open. `from` is its route and query. */
export function Change({ label, tag, from, about, startsOpen = false, children }) {
  const [open, setOpen] = useState(startsOpen);
  return html`
    <li class="change">
      <header>
        <button class="toggle" aria-expanded=${open} onClick=${() => setOpen(!open)}>${label}</button>
        <span class="tag plain">${tag}</span>
        ${children}
      </header>
      ${about}
      ${open && html`<${Diff} route=${from[0]} query=${from[1]} />`}
    </li>
  `;
}

function Diff({ route, query }) {
  const [most, setMost] = useState();
  return html`
    <${Loaded} from=${useApi(withQuery(`rewind/${route}`, { ...query, most }))}>
      ${({ lines, more }) => html`
        <div class="lines">
          ${lines.map(([kind, old, now, text]) => {
            const Text = { added: "ins", removed: "del" }[kind] ?? "span";
            return html`<div class=${kind}><i>${old}</i><i>${now}</i><${Text}>${text}<//></div>`;
          })}
        </div>
        ${more > 0 && html`<button class="quiet" onClick=${() => setMost(lines.length + MORE_LINES)}>Show more (${counted(more, "line")} left)</button>`}
      `}
    <//>
  `;
}

/** `of` has the `page` that is shown, and `has_more`. `to(page)` is a link. */
export function Pages({ of: { page, has_more: hasMore }, labels: [before, after], to }) {
  return (page > 0 || hasMore) && html`
    <div class="row pages">
      ${page > 0 && html`<a key="before" class="button" href=${to(page - 1 || null)}>${before}</a>`}
      <span class="meta">Page ${page + 1}</span>
      ${hasMore && html`<a key="after" class="button" href=${to(page + 1)}>${after}</a>`}
    </div>
  `;
}

export function Causes({ causes }) {
  return causes.map(({ names, cause }) => html`<p><code>${names}</code>: ${cause}.</p>`);
}
