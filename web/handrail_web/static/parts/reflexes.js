import { html } from "../lib/ui.js";
import { post, useAction, useApi } from "../lib/api.js";
import { dateAndTime } from "../lib/format.js";
import { Card, Loaded, Problem, Prose } from "./basics.js";
import { Switch } from "./controls.js";

const HINTS = {
  edit_check: "Tells the agent when its edit breaks a file’s syntax or, with a System One model, adds a bug.",
  loops: "Nudges an agent that repeats a call and gets no further.",
  skills: "Names the skills that fit a first prompt, and an unread AGENTS.md.",
  compaction_guidance: "Tells the agent which facts its summary must keep.",
  complexity: "Judges each prompt, so that only harder tasks get the extra checks.",
  confidence: "Lets the agent have its reasoning checked against your task.",
  second_opinion: "May ask you about a command that the guard’s rules do not know.",
  effort: "Sets reasoning effort and the output cap from the task. Your own choice always wins.",
  fold_history: "Leaves old tool output out of long conversations, when that costs less. The agent may have to read a file again.",
  tool_exposure: "Leaves out tools that the first prompt does not call for. The agent can ask for them back.",
  dispatch: "Lets the agent have the classifier pick a tool. Pi and OpenCode v2 only.",
};
const IDLE = "Needs a System One model";
const WITHOUT_MODEL = { edit_check: "Syntax only", confidence: IDLE, second_opinion: IDLE, dispatch: IDLE };

export function ReflexesCard({ switches, title = "Reflexes", about, rewriting = false }) {
  const action = useAction();
  const set = (name) => (on) => action.run(() => post("settings", { [`reflexes.${name}`]: on }));
  return html`
    <${Card} title=${title} about=${about}>
      <${Loaded} from=${useApi("reflexes")}>
        ${({ reflexes, has_model: hasModel }) => html`
          <ul class="list">
            ${reflexes.filter(({ rewrites }) => rewrites === rewriting).map(
              ({ name, title, recent }) => html`
                <li key=${name}>
                  <${Switch} label=${title} on=${switches[name]} onChange=${set(name)}
                    hint=${HINTS[name]} tag=${!hasModel && WITHOUT_MODEL[name]} />
                  ${recent.length > 0 && html`<${Firings} recent=${recent} />`}
                </li>
              `,
            )}
          </ul>
        `}
      <//>
      <${Problem} text=${action.error} />
    <//>
  `;
}

function Firings({ recent }) {
  return html`
    <details class="firings">
      <summary class="muted">Last fired ${dateAndTime(recent[0].at)}</summary>
      ${recent.map(
        ({ at, agent, folder, detail }) => html`
          <p><${Prose} text=${detail} /><br /><span class="muted">${dateAndTime(at)} · ${agent} · ${folder}</span></p>
        `,
      )}
    </details>
  `;
}
