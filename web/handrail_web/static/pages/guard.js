import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi } from "../lib/api.js";
import { link } from "../lib/route.js";
import { dateAndTime } from "../lib/format.js";
import { Card, Field, Loaded, Notice, Page, Problem, Prose, Segmented, submitting } from "../parts/basics.js";

const OUTCOMES = { ask: "Asked", deny: "Refused", pass: "Let through" };
const VERDICTS = { ask: "Would ask", deny: "Would refuse", pass: "Would pass" };
const ACTIONS = { allow: "Allow", stop: "Stop" };
const FIRST_SHOWN = 6;

export function Guard() {
  return html`
    <${Page} title="Guard">
      <${Loaded} from=${useApi("guard")}>
        ${({ on, stops, rules }) => html`
          ${!on && html`<${Notice} action=${html`<a href=${link("settings")}>Settings</a>`}>The guard is off.<//>`}
          <${Stops} stops=${stops} />
          <${Trial} folder=${stops[0]?.folder ?? "~"} />
          <${Rules} rules=${rules} />
        `}
      <//>
    <//>
  `;
}

function Stops({ stops }) {
  const [all, setAll] = useState(false);
  const more = stops.length > FIRST_SHOWN && html`
    <button class="quiet" aria-expanded=${all} onClick=${() => setAll(!all)}>${all ? "Show fewer" : "Show more"}</button>
  `;
  return html`
    <${Card} title="Recent stops" actions=${more}>
      ${stops.length === 0 && html`
        <p class="muted">
          Nothing has been stopped. The guard works in <a href=${link("agents")}>connected agents</a>; try a command below.
        </p>
      `}
      <ul class="list">
        ${stops.slice(0, all ? undefined : FIRST_SHOWN).map((stop) => html`<${Stop} key=${stop.id} stop=${stop} />`)}
      </ul>
    <//>
  `;
}

function Stop({ stop }) {
  const action = useAction();
  const [summary, setSummary] = useState();
  const undo = () => action.run(async () => setSummary((await post(`guard/stops/${stop.id}/undo`)).summary));
  const allow = () => action.run(() => post(`guard/stops/${stop.id}/allow`));
  return html`
    <li class="stop">
      <div class="row">
        <span class="tag ${stop.verdict}">${OUTCOMES[stop.verdict]}</span>
        <span class="muted apart">${dateAndTime(stop.at)} · ${stop.agent} · ${stop.folder}</span>
        ${stop.can_undo && html`<button disabled=${action.busy} onClick=${undo}>Undo</button>`}
        ${stop.can_allow && html`<button disabled=${action.busy || stop.allowed} onClick=${allow}>Allow once</button>`}
      </div>
      <pre class="code" tabindex="0">${stop.command}</pre>
      <p><${Prose} text=${stop.reason} /></p>
      ${stop.allowed && html`<${Notice}>Allowed once. Tell the agent to run the same command again.<//>`}
      ${summary && html`<${Notice}>${summary}<//>`}
      <${Problem} text=${action.error} />
    </li>
  `;
}

function Trial({ folder }) {
  const action = useAction();
  const [firstFolder] = useState(folder);
  const [result, setResult] = useState();
  const check = (fields) => action.run(async () => (setResult(), setResult(await post("guard/check", fields))));
  return html`
    <${Card} title="Try a command">
      <form class="inline-form" onSubmit=${submitting(check)}>
        <${Field} label="Command" name="command" required placeholder="git reset --hard" hint="It is read, never run." />
        <${Field} label="Folder" name="folder" defaultValue=${firstFolder} />
        <button disabled=${action.busy}>Check</button>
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
    <${Card} title="Your rules">
      <ul class="list">
        ${rules.map(
          (rule) => html`
            <li class="row">
              <span class="tag ${rule.action === "stop" ? "ask" : "pass"}">${ACTIONS[rule.action]}</span>
              <code>${rule.command}</code>
              <span class="muted apart">${rule.project || "everywhere"}</span>
              <button class="quiet" aria-label="Remove the rule for ${rule.command}"
                onClick=${() => action.run(() => post("guard/rules/remove", rule))}>Remove</button>
            </li>
          `,
        )}
      </ul>
      <div class="row"><${Segmented} label="Kind of rule" options=${ACTIONS} value=${kind} onChange=${setKind} /></div>
      <form class="inline-form" onSubmit=${submitting(add)}>
        <${Field} label="Command to ${kind}" name="command" required hint=${hint}
          placeholder=${kind === "allow" ? "docker compose down -v" : "npm publish"} />
        <${Field} label="Project folder" name="project" hint="Everywhere if left empty." />
        <button disabled=${action.busy}>Add rule</button>
      </form>
      <${Problem} text=${action.error} />
    <//>
  `;
}
