// Beside the list of turns: one turn with its steps and files, or one file's versions.
import { html } from "../lib/ui.js";
import { useAgentTitles, useApi } from "../lib/api.js";
import { link, withQuery } from "../lib/route.js";
import { clockTime, counted, dateAndTime, joined } from "../lib/format.js";
import { Card, Loaded } from "../parts/basics.js";
import { Change, linkTo, Pages } from "../parts/changes.js";
import { useFirst } from "../parts/controls.js";

const FIRST_STEPS = 6;
const FIRST_OPEN = 3;

export function Turn({ place, ask }) {
  const result = useApi(withQuery(`rewind/turns/${encodeURIComponent(place.step ?? place.turn)}`, { page: place.part }));
  return html`<${Card}><${Loaded} from=${result}>${(found) => html`<${Changes} found=${found} place=${place} ask=${ask} />`}<//><//>`;
}

function Changes({ found, place, ask }) {
  const { id, turn, steps, files } = found;
  const agentTitle = useAgentTitles();
  const step = steps.find((one) => one.id === id);
  const [verb, question] = turn.is_rewind ? ["Take back…", "Take back this rewind?"] : ["Rewind turn…", "Rewind this turn?"];
  return html`
    <div class="heading">
      <div>
        <h2>${turn.prompt}</h2>
        <p class="meta">${joined(agentTitle(turn.agent), dateAndTime(turn.at), counted(turn.count, "file"))} · <code>${turn.id}</code></p>
      </div>
      <button class="primary" onClick=${() => ask(question, { id: turn.id })}>${verb}</button>
    </div>
    ${!turn.is_rewind && html`<${Steps} steps=${steps} chosen=${step} place=${place} />`}
    ${step && html`
      <div class="heading">
        <pre class="code" tabindex="0">${step.call}</pre>
        <button onClick=${() => ask("Rewind this step?", { id })}>Rewind step…</button>
      </div>
    `}
    ${files.length === 0 && html`<p class="muted">It left every file as it found it.</p>`}
    <ul class="changes" aria-label="Files">
      ${files.map(({ key, name, kind, doubt }, index) => html`
        <${Change} key=${id + key} label=${html`<code>${name}</code>`} tag=${kind} startsOpen=${index < FIRST_OPEN} from=${["made", { id, file: key }]}
          about=${doubt && html`<p class="meta warning">This may be someone else's change: ${doubt}.</p>`}>
          <a class="button quiet" aria-label="Versions of ${name}" href=${linkTo(place, { file: key, part: null })}>Versions</a>
          <button class="quiet" aria-label="Rewind ${name}…" onClick=${() => ask("Rewind this file?", { id, file: key })}>Rewind…</button>
        <//>
      `)}
    </ul>
    <${Pages} of=${found} labels=${["Previous files", "Next files"]} to=${(part) => linkTo(place, { part })} />
  `;
}

function Steps({ steps, chosen, place }) {
  const [most, showAll] = useFirst(FIRST_STEPS, steps.length);
  const row = (step, ...content) => html`
    <li key=${step?.id}>
      <a href=${linkTo(place, { step: step?.id, part: null })} aria-current=${step === chosen}>${content}</a>
    </li>
  `;
  return html`
    <ul class="choices calls" aria-label="Steps">
      ${row(undefined, html`<strong>The whole turn</strong>`, html`<span class="meta">${counted(steps.length, "step")}</span>`)}
      ${steps.filter((step, index) => index < most || step === chosen).map((step) => row(
        step,
        html`<span class="tool">${step.tool}</span>`,
        html`<code class="one-line">${step.call}</code>`,
        html`<span class="meta">${joined(counted(step.count, "file"), clockTime(step.at))}</span>`,
      ))}
    </ul>
    ${showAll}
  `;
}

export function Versions({ place, ask }) {
  const { project, file } = place;
  const agentTitle = useAgentTitles();
  const row = ({ key, at, kind, turn, agent, title, has_copy: hasCopy }) => {
    const target = { project, file, version: key };
    return html`
      <${Change} key=${`${at} ${key}`} tag=${hasCopy ? kind : "No copy"} from=${["due", target]}
        label=${html`<span>${title}<span class="meta one-line">${joined(at && dateAndTime(at), agentTitle(agent))}</span></span>`}>
        ${turn && html`<a class="button quiet" href=${link("rewind", { project, turn })}>Its turn</a>`}
        ${hasCopy && html`<button class="quiet" onClick=${() => ask("Put back this version?", target)}>Put back…</button>`}
      <//>
    `;
  };
  const route = `rewind/projects/${project}/files/${encodeURIComponent(file)}`;
  return html`
    <${Card}>
      <${Loaded} from=${useApi(withQuery(route, { page: place.part }))}>
        ${(found) => html`
          <div class="heading">
            <div>
              <h2>Versions of ${found.name}</h2>
              <p class="meta">The latest first. Open one to see what putting it back would change.</p>
            </div>
            ${place.turn && html`<a class="button" href=${linkTo(place, { file: null, part: null })}>Back to the turn</a>`}
          </div>
          <ul class="changes" aria-label="Versions">${found.versions.map(row)}</ul>
          <${Pages} of=${found} labels=${["Newer versions", "Older versions"]} to=${(part) => linkTo(place, { part })} />
        `}
      <//>
    <//>
  `;
}
