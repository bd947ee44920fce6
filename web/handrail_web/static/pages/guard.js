import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { link, withQuery } from "../lib/route.js";
import { Card, Empty, Loaded, Notice, Page, Problem, Prose } from "../parts/basics.js";
import { Field, Segmented, submitting } from "../parts/controls.js";
import { Stop } from "../parts/stops.js";

const VERDICTS = { ask: "Would ask", deny: "Would refuse", pass: "Would pass" };
const ACTIONS = { allow: "Allow", stop: "Stop" };
const FIRST_SHOWN = 5;
const MORE_SHOWN = 20;

export function Guard() {
  const { guard_on: isOn, paused_until: pausedUntil, pause_minutes: minutes } = useStatus();
  const [search, setSearch] = useState({ most: FIRST_SHOWN, containing: "" });
  const action = useAction();
  const button = (label, ...request) => html`<button onClick=${() => action.run(() => post(...request))}>${label}</button>`;
  return html`
    <${Page} title="Guard" actions=${isOn && !pausedUntil && button(`Pause for ${minutes} minutes`, "pause", { on: true })}>
      ${!isOn && html`
        <${Notice} tone="warning" action=${button("Turn on", "settings", { "reflexes.guard": true })}>
          The guard is off, so no command is checked.
        <//>
      `}
      <${Problem} text=${action.error} />
      <${Loaded} from=${useApi(withQuery("guard", search))}>
        ${({ stops, has_more: hasMore, rules }) => html`
          <div class="split">
            <${Stops} stops=${stops} hasMore=${hasMore} search=${search} onSearch=${setSearch} />
            <div class="stack"><${Trial} folder=${stops[0]?.folder ?? "~"} /><${Rules} rules=${rules} /></div>
          </div>
        `}
      <//>
    <//>
  `;
}

function Stops({ stops, hasMore, search, onSearch }) {
  const [searched, setSearched] = useState(false);
  const type = ({ target }) => (setSearched(true), onSearch({ most: FIRST_SHOWN, containing: target.value }));
  const filter = (stops.length > 0 || searched) && html`
    <input type="search" aria-label="Search the stops" placeholder="Search" value=${search.containing} onInput=${type} />
  `;
  const none = searched
    ? html`<p class="muted">No stop has that in its command, folder or reason.</p>`
    : html`
        <${Empty} icon="guard" title="Nothing has been stopped">
          When <a href=${link("agents")}>a connected agent</a> is about to lose work, the command shows here, with a way to undo it.
        <//>
      `;
  return html`
    <${Card} title="Recent stops" actions=${filter}>
      ${stops.length === 0 && none}
      <ul class="list">${stops.map((stop) => html`<${Stop} key=${stop.id} stop=${stop} />`)}</ul>
      ${hasMore && html`<button onClick=${() => onSearch({ ...search, most: search.most + MORE_SHOWN })}>Show older</button>`}
    <//>
  `;
}

function Trial({ folder }) {
  const { result, ...action } = useAction();
  const [firstFolder] = useState(folder);
  const check = (fields) => action.run(() => post("guard/check", fields));
  return html`
    <${Card} title="Try a command" about="It is read, never run.">
      <form class="form" onSubmit=${submitting(check)}>
        <${Field} label="Command" name="command" required placeholder="git reset --hard" />
        <div class="inline-form">
          <${Field} label="Folder" name="folder" defaultValue=${firstFolder} />
          <button disabled=${action.busy}>Check</button>
        </div>
      </form>
      <${Problem} text=${action.error} />
      ${result && html`
        <p role="status">
          <span class="tag ${result.verdict}">${VERDICTS[result.verdict]}</span> ${" "}
          <${Prose} text=${result.reason || "Nothing would be lost."} />
        </p>
      `}
    <//>
  `;
}

function Rules({ rules }) {
  const action = useAction();
  const [kind, setKind] = useState("allow");
  const add = (fields, form) => action.run(() => post("guard/rules", { action: kind, ...fields }).then(() => form.reset()));
  const hint = kind === "allow" ? "The whole command; * stands for any text." : "How the command starts; * stands for any text.";
  return html`
    <${Card} title="Your rules" about="Allow a command unasked, or stop one more.">
      <ul class="list">${rules.map((rule) => html`<${Rule} rule=${rule} onRemove=${() => action.run(() => post("guard/rules/remove", rule))} />`)}</ul>
      <form class="form" onSubmit=${submitting(add)}>
        <div class="inline-form">
          <${Field} label="Command to ${kind}" name="command" required hint=${hint}
            placeholder=${kind === "allow" ? "docker compose down -v" : "npm publish"} />
          <${Segmented} label="Kind of rule" options=${ACTIONS} value=${kind} onChange=${setKind} />
        </div>
        <div class="inline-form">
          <${Field} label="Project folder" name="project" placeholder="Everywhere" />
          <button disabled=${action.busy}>Add rule</button>
        </div>
      </form>
      <${Problem} text=${action.error} />
    <//>
  `;
}

function Rule({ rule: { action, command, project }, onRemove }) {
  return html`
    <li class="setting">
      <div>
        <div class="entry"><span class="tag ${action === "stop" ? "ask" : "pass"}">${ACTIONS[action]}</span><code>${command}</code></div>
        <p class="meta">Applies ${project ? `in ${project}` : "everywhere"}</p>
      </div>
      <button class="quiet" aria-label="Remove the rule for ${command}" onClick=${onRemove}>Remove</button>
    </li>
  `;
}
