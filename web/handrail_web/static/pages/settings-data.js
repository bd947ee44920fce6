// Where history comes from, what it costs, and how to take it out or delete it.
import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useCancellablePost } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { Card, Loaded, Notice, Problem } from "../parts/basics.js";
import { Cancel, Dialog, Field, submitting } from "../parts/controls.js";
import { including, Removable, useSetting, without } from "../parts/setting.js";
import { Unread } from "../parts/unread.js";
import { Prices } from "./settings-prices.js";

export function Data({ values: { history }, query }) {
  return html`
    <${Homes} homes=${history.extra_homes} />
    <${Prices} ...${history} wanted=${query.price} />
    <${Loaded} from=${useApi("data")}>${(data) => html`<${Export} folder=${data.export_folder} /><${Forget} ...${data} />`}<//>
  `;
}

function Export({ folder }) {
  const { result: written, ...action } = useAction();
  const [ask, cancel] = useCancellablePost();
  const write = (fields) => action.run(() => ask("data/export", fields));
  return html`
    <${Card} title="Export" about="All your history, findings and records, as a ZIP of CSV and JSON. It holds no keys.">
      <form class="inline-form" onSubmit=${submitting(write)}>
        <${Field} label="Save in" name="folder" required defaultValue=${folder} />
        <button disabled=${action.busy}>${action.busy ? "Exporting…" : "Export"}</button>
        <${Cancel} of=${action} onClick=${cancel} />
      </form>
      <${Problem} text=${action.error} />
      ${written && html`<${Notice} tone="good">Wrote ${counted(written.rows, "row")} to <code>${written.path}</code>.<//>`}
    <//>
  `;
}

function Forget({ projects, forgotten }) {
  const action = useAction();
  const [plan, setPlan] = useState();
  const [done, setDone] = useState();
  const ask = (fields, form) => action.run(async () => (setDone(), setPlan({ ...(await post("data/forget/plan", fields)), form })));
  const finish = (result) => (plan.form.reset(), setPlan(), setDone(result));
  return html`
    <${Card} title="Forget a project" about="Deletes all that Handrail keeps of it, and imports it no more. Your files and the agents’ logs stay.">
      <${Removable} items=${forgotten} verb="Import again" note=${() => "forgotten"}
        onRemove=${(folder) => action.run(() => post("data/remember", { folder }).then(() => setDone()))} />
      <form class="inline-form" onSubmit=${submitting(ask)}>
        <${Field} label="Project to forget" name="folder" required suggestions=${projects} placeholder="A folder, or a folder’s name" />
        <button disabled=${action.busy}>Forget…</button>
      </form>
      <${Problem} text=${action.error} />
      ${done && html`
        <${Notice} tone=${done.left.length > 0 ? "warning" : "good"}>
          <code>${done.folder}</code> is forgotten.
          ${done.left.map((path) => html`<p><code>${path}</code> may still hold its text. Delete that file yourself.</p>`)}
        <//>
      `}
      ${plan && html`<${Confirm} plan=${plan} onDone=${finish} onClose=${() => setPlan()} />`}
    <//>
  `;
}

function Confirm({ plan: { folder, projects, summary, note }, onDone, onClose }) {
  const action = useAction();
  const inside = without(projects, folder);
  const forget = () => action.run(() => post("data/forget", { folder }).then(onDone));
  return html`
    <${Dialog} title="Forget this project?" isBusy=${action.busy} onClose=${onClose}
      buttons=${html`<button class="danger" disabled=${action.busy} onClick=${forget}>${action.busy ? "Deleting…" : "Delete and forget"}</button>`}>
      <p>This deletes ${summary} of <code>${folder}</code>.</p>
      ${inside.length > 0 && html`
        <p>That includes the ${counted(inside.length, "project")} inside it:</p>
        <pre class="code" tabindex="0">${inside.join("\n")}</pre>
      `}
      ${note && html`<p>${note}</p>`}
      <p class="muted">What the agents’ logs no longer hold cannot come back. Export first to keep a copy.</p>
      <${Problem} text=${action.error} />
    <//>
  `;
}

function Homes({ homes }) {
  const [set, problem] = useSetting("history.extra_homes");
  const sources = useApi("activity/sources").data;
  const add = ({ folder }, form) => set(including(homes, folder), () => form.reset());
  return html`
    <${Card} title="Further home folders" about="A synced copy of another machine’s home, or a WSL home. A copy never counts twice.">
      <${Removable} items=${homes} onRemove=${(home) => set(without(homes, home))} />
      <form class="inline-form" onSubmit=${submitting(add)}>
        <${Field} label="Folder" name="folder" required />
        <button>Add folder</button>
      </form>
      ${sources && homes.length > 0 && html`<${Unread} open ...${sources} />`}
      ${problem}
    <//>
  `;
}
