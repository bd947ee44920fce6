// The address holds the `project`, the `page` of turns or a name to `find`, and what is open: a
// `turn`, its `step` or a `file`, and which `part` of its rows.
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { post, useAction, useAgentTitles, useApi, useStatus } from "../lib/api.js";
import { go, link, withQuery } from "../lib/route.js";
import { dateAndTime, joined, whole } from "../lib/format.js";
import { Card, Empty, Loaded, Notice, Page, Problem } from "../parts/basics.js";
import { Causes, linkTo, Pages } from "../parts/changes.js";
import { Turn, Versions } from "./rewind-details.js";
import { Confirm, Outcome } from "./rewind-dialog.js";

export function Rewind({ query }) {
  const result = useApi(withQuery("rewind", { project: query.project, page: query.page }));
  const { projects = [], project, folder } = result.data ?? {};
  const [asked, setAsked] = useState();
  const [done, setDone] = useState();
  const ask = (title, target) => setAsked({ title, target });
  // So that work in another project does not take this one off the screen.
  useLayoutEffect(() => void (project && !query.project && location.replace(linkTo(query, { project }))), [project, query.project]);
  useLayoutEffect(() => setAsked(), [query]);
  useLayoutEffect(() => setDone(), [project]);
  const isOpen = Boolean(query.turn || query.file);
  const back = isOpen && { href: linkTo(query, { turn: null, step: null, file: null, part: null }), label: "Back to the list" };
  const menu = projects.length > 0 && html`
    <select aria-label="Repository" value=${project} onChange=${({ target }) => go("rewind", { project: target.value })}>
      ${projects.map(([key, name]) => html`<option key=${key} value=${key}>${name}</option>`)}
    </select>
  `;
  const restart = result.error && query.project && html`<a class="button" href=${link("rewind")}>Show the latest</a>`;
  return html`
    <${Page} title="Rewind" about=${folder} back=${back} actions=${menu || restart}>
      <${Off} />
      ${done && html`<${Outcome} key=${done.reverse} done=${done} ask=${ask} />`}
      <${Loaded} from=${result}>
        ${(found) => project
          ? html`<${Project} key=${project} found=${found} place=${{ ...query, project }} isOpen=${isOpen} ask=${ask} />`
          : html`
              <${Empty} icon="rewind" title="No turn to rewind yet">
                When <a href=${link("agents")}>a connected agent</a> changes a file, its turn shows here, and you can take it back.
              <//>
            `}
      <//>
      ${asked && html`<${Confirm} ...${asked} onClose=${() => setAsked()} onDone=${(outcome) => (setAsked(), setDone(outcome))} />`}
    <//>
  `;
}

function Off() {
  const action = useAction();
  const button = html`<button onClick=${() => action.run(() => post("settings", { "reflexes.rewind": true }))}>Turn on</button>`;
  return !useStatus().rewind_on && html`
    <${Notice} tone="warning" action=${button}>Rewind is off, so what agents change now cannot be taken back.<//>
    <${Problem} text=${action.error} />
  `;
}

function Project({ found, place, isOpen, ask }) {
  const uncovered = useApi(`rewind/projects/${place.project}/uncovered`);
  const turn = place.turn ?? found.turns[0]?.id;
  const details = useRef();
  useLayoutEffect(() => {
    if (!isOpen) return;
    if (details.current.getBoundingClientRect().top < 0) details.current.scrollIntoView();
    if (!document.activeElement.offsetParent) details.current.focus({ preventScroll: true });
  }, [place.turn, place.file, place.part]);
  return html`
    ${uncovered.data?.length > 0 && html`
      <${Notice} tone="warning"><strong>Not covered: Rewind has no copy of these</strong><${Causes} causes=${uncovered.data} /><//>
    `}
    ${uncovered.error && html`<${Notice} tone="warning">Could not find out what is not covered. ${uncovered.error}<//>`}
    <div class="rewind ${isOpen ? "open" : ""}">
      <${Card} title=${place.find ? "Files" : "Turns"} actions=${html`<${Find} place=${place} />`}>
        ${place.find ? html`<${Files} place=${place} />` : html`<${Turns} found=${found} place=${place} current=${turn} />`}
      <//>
      <section ref=${details} tabindex="-1" aria-label="Details">
        ${place.file
          ? html`<${Versions} key=${place.file} place=${place} ask=${ask} />`
          : turn && html`<${Turn} key=${turn} place=${{ ...place, turn }} ask=${ask} />`}
      </section>
    </div>
  `;
}

function Turns({ found, place: { project, page }, current }) {
  const agentTitle = useAgentTitles();
  if (found.turns.length === 0) {
    return html`<${Empty} icon="rewind" title="No turn has changed a file here">When an agent changes one, its turn shows here.<//>`;
  }
  const stop = (found.turns.find(({ id }) => id === current) ?? found.turns[0]).id; // for Tab
  return html`
    <${Choices}>
      ${found.turns.map(({ id, prompt, agent, at, files }) => html`
        <li key=${id}>
          <a href=${link("rewind", { project, page, turn: id })} aria-current=${id === current} tabindex=${id === stop ? 0 : -1}>
            <strong class="one-line">${prompt}</strong>
            <span class="meta one-line">${joined(agentTitle(agent), dateAndTime(at))}</span>
            <span class="meta one-line">${files}</span>
          </a>
        </li>
      `)}
    <//>
    <${Pages} of=${found} labels=${["Newer", "Older"]} to=${(number) => link("rewind", { project, page: number })} />
  `;
}

/** The address lags behind the typing, so it fills the box only when the user is elsewhere. */
function Find({ place }) {
  const box = useRef();
  useLayoutEffect(() => void (document.activeElement !== box.current && (box.current.value = place.find ?? "")), [place.find]);
  const type = ({ target }) => location.replace(linkTo(place, { find: target.value || null }));
  return html`<input ref=${box} type="search" aria-label="Find a file's versions" placeholder="Find a file" onInput=${type} />`;
}

function Files({ place: { project, find, file } }) {
  return html`
    <${Loaded} from=${useApi(withQuery(`rewind/projects/${project}/files`, { containing: find }))}>
      ${({ files, more }) => html`
        <${Choices}>
          ${files.map(({ key, name }) => html`
            <li key=${key}><a href=${link("rewind", { project, find, file: key })} aria-current=${key === file}><code>${name}</code></a></li>
          `)}
        <//>
        ${files.length === 0 && html`<p class="muted">No file with that in its name has been seen to change.</p>`}
        ${more > 0 && html`<p class="meta">And ${whole(more)} more. Type more of the name.</p>`}
      `}
    <//>
  `;
}

function Choices({ children }) {
  function move(event) {
    const links = [...event.currentTarget.querySelectorAll("a")];
    const at = links.indexOf(event.target);
    const next = links[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: links.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
  }
  return html`<ul class="choices" onKeyDown=${move}>${children}</ul>`;
}
