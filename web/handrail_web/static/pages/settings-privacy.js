import { html } from "../lib/ui.js";
import { post, useAction, useApi } from "../lib/api.js";
import { Card, Problem } from "../parts/basics.js";
import { Field, submitting } from "../parts/controls.js";
import { including, Removable, useSetting, without } from "../parts/setting.js";

function Match({ entry, is_found: isFound, text, suggestion, onReplace }) {
  return html`
    <span class=${isFound ? "" : "warning"}>${text}</span> ${" "}
    ${suggestion && html`<button class="quiet inline" onClick=${() => onReplace(entry, suggestion)}>Exclude that instead</button>`}
  `;
}

export function Privacy({ values: { privacy: { excluded_projects: excluded } } }) {
  const [set, problem] = useSetting("privacy.excluded_projects");
  const names = useApi("secrets").data ?? [];
  const matches = useApi("exclusions");
  const projects = useApi("data").data?.projects ?? [];
  const action = useAction();
  const replace = (entry, project) => set(including(without(excluded, entry), project));
  const note = (entry) => html`<${Match} ...${matches.data?.find((one) => one.entry === entry)} onReplace=${replace} />`;
  const exclude = ({ project }, form) => set(including(excluded, project), () => form.reset());
  const add = (secret, form) => action.run(() => post("secrets", secret).then(() => form.reset()));
  return html`
    <${Card} title="Excluded projects" about="No reflection or classifier server is sent their text. They still count in your totals.">
      <${Removable} items=${excluded} note=${note} onRemove=${(project) => set(without(excluded, project))} />
      <form class="inline-form" onSubmit=${submitting(exclude)}>
        <${Field} label="Project to exclude" name="project" required suggestions=${projects} placeholder="A folder, or a folder’s name" />
        <button>Exclude</button>
      </form>
      ${problem}
      <${Problem} text=${matches.error} />
    <//>
    <${Card} title="Secrets"
      about="Keys and tokens of the usual shapes are removed from all that is stored or sent. Add any others; only a fingerprint is kept.">
      <${Removable} items=${names} onRemove=${(name) => action.run(() => post("secrets", { name }))} />
      <form class="inline-form" onSubmit=${submitting(add)}>
        <${Field} label="Secret to scrub" name="value" type="password" required />
        <${Field} label="Call it" name="name" required placeholder="staging-db" />
        <button>Add secret</button>
      </form>
      <${Problem} text=${action.error} />
    <//>
  `;
}
