import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { useAgentTitles, useApi } from "../lib/api.js";
import { link, rememberView, replace, withQuery } from "../lib/route.js";
import { counted, dateAndTime, joined } from "../lib/format.js";
import { Card, Empty, Loaded, Notice, Page } from "../parts/basics.js";
import { Copyable } from "../parts/copyable.js";
import { Filters, readFilter } from "../parts/filters.js";

const PAUSE_MS = 120;
const KINDS = { prompt: "You", answer: "Answer", command: "Command", file: "File" };
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

const linkTo = ({ id, task }) => link(`activity/session/${id}`, { task });

export function Search({ query }) {
  const [filter, words] = [readFilter(query), query.words ?? ""];
  const view = { words: words || undefined, ...filter };
  useLayoutEffect(() => rememberView("search", view), [withQuery("", view)]);
  const found = useApi(withQuery("search", view));
  const results = useRef();
  const links = () => [...results.current.querySelectorAll(".hit > a")];

  function press(event) {
    if (event.isComposing || event.target.matches("select, [type=date]")) return;
    const stops = [results.current.querySelector("[type=search]"), ...links()];
    if (event.key === "Enter" && event.target === stops[0] && found.data?.words === stops[0].value) stops[1]?.click();
    if (!STEPS[event.key]) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + STEPS[event.key]]?.focus();
  }

  return html`
    <${Page} title="Search">
      <div class="stack" ref=${results} onKeyDown=${press}>
        <${Box} words=${words} onChange=${(typed) => replace(link("search", { ...view, words: typed || null }))} />
        <div class="row filters"><${Filters} filter=${filter} onChange=${(chosen) => replace(link("search", { words: view.words, ...chosen }))} /></div>
        <${Loaded} from=${found}>${(data) => html`<${Results} ...${data} />`}<//>
      </div>
    <//>
  `;
}

/** It reports once typing pauses. */
function Box({ words, onChange }) {
  const field = useRef();
  const [typed, setTyped] = useState(words);
  useLayoutEffect(() => setTyped(words), [words]);
  useLayoutEffect(() => {
    const timer = typed !== words && setTimeout(() => onChange(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, words]);
  useLayoutEffect(() => {
    const take = () => (field.current.focus(), field.current.select());
    queueMicrotask(take); // after the page's heading has taken the focus
    addEventListener("search-asked", take);
    return () => removeEventListener("search-asked", take);
  }, []);
  return html`
    <input type="search" class="search" ref=${field} aria-label="Words to search for" value=${typed} autocomplete="off" spellcheck=${false}
      placeholder="Words from a prompt, an answer, a command or a file’s path" onInput=${({ target }) => setTyped(target.value)} />
  `;
}

function Results({ words, hits, has_more: hasMore, is_behind: isBehind }) {
  if (!words.trim()) {
    return html`<${Empty} icon="search" title="Find where you solved something">It looks through the sessions of all your agents.<//>`;
  }
  return html`
    ${isBehind && html`<${Notice}><p>Some logs are still being indexed, so more may turn up.</p><//>`}
    <${Card}>
      ${hits.length === 0
        ? html`<div role="status"><${Empty} icon="search" title="No session has all of those words">Try fewer, or widen a filter.<//></div>`
        : html`
          <p class="meta" role="status">${hasMore ? `The best ${hits.length} sessions. Add a word or a filter to narrow them.` : counted(hits.length, "session")}</p>
          <ul class="list">${hits.map((hit) => html`<${Hit} key=${hit.id} hit=${hit} />`)}</ul>
        `}
    <//>
  `;
}

function Hit({ hit }) {
  const agentTitle = useAgentTitles();
  return html`
    <li class="hit">
      <a href=${linkTo(hit)}>
        <strong class="one-line">${hit.title || "A session with no prompt"}</strong>
        <span class="meta">${joined(dateAndTime(hit.at), agentTitle(hit.agent), hit.label)}</span>
        <p><span class="muted">${KINDS[hit.kind]}: </span>${hit.pieces.map(([text, isMarked]) => (isMarked ? html`<mark>${text}</mark>` : text))}</p>
      </a>
      ${hit.resume && html`<${Copyable} text=${hit.resume} />`}
    </li>
  `;
}
