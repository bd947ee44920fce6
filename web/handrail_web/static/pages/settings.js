import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { link } from "../lib/route.js";
import { Card, Empty, Field, Loaded, Page, Problem, submitting, Switch } from "../parts/basics.js";
import { ClassifierCard } from "../parts/classifier.js";
import { ModelForm, PayloadPreview } from "../parts/reflection.js";
import { ReflexesCard } from "../parts/reflexes.js";
import { Savings } from "../parts/savings.js";
import { including, Removable, StartAtLogin, useSetting, without } from "../parts/setting.js";
import { Data } from "./settings-data.js";
import { Health } from "./settings-health.js";

const SECTIONS = {
  general: ["General", General],
  savings: ["Savings", Savings],
  classifier: ["Classifier", ClassifierCard],
  reflection: ["Reflection", Reflection],
  privacy: ["Privacy", Privacy],
  data: ["Data", Data],
  health: ["Health", Health],
};

export function Settings({ parts: [name] }) {
  const current = Object.hasOwn(SECTIONS, name) ? name : "general";
  const [, Section] = SECTIONS[current];
  return html`
    <${Page} title="Settings">
      <div class="sections">
        <nav class="tabs" aria-label="Sections">
          ${Object.entries(SECTIONS).map(
            ([one, [title]]) => html`<a href=${link(`settings/${one}`)} aria-current=${one === current ? "page" : undefined}>${title}</a>`,
          )}
        </nav>
        <div class="stack">${Section === Health ? html`<${Health} />` : html`<${WithSettings} section=${Section} />`}</div>
      </div>
    <//>
  `;
}

function WithSettings({ section: Section }) {
  const settings = useApi("settings");
  if (useStatus().settings_problem) {
    return html`<${Empty} icon="settings" title="The settings file has a mistake">Mend it in your editor, and this page comes back by itself.<//>`;
  }
  return html`<${Loaded} from=${settings}>${(loaded) => html`<${Section} ...${loaded} />`}<//>`;
}

function General({ values, file, starts_at_login: startsAtLogin }) {
  const [setGuard, problem] = useSetting("reflexes.guard");
  return html`
    <${Card} title="General">
      <ul class="list">
        <li>
          <${Switch} label="Guard" hint="Stops commands that would lose work." on=${values.reflexes.guard} onChange=${setGuard} />
          ${problem}
        </li>
        <li><${StartAtLogin} on=${startsAtLogin} /></li>
      </ul>
    <//>
    <${ReflexesCard} switches=${values.reflexes} />
    <div class="setting">
      <p class="meta">These settings live in <code>${file}</code>, which you may edit.</p>
      <a class="button" href=${link("welcome")}>Run the setup again</a>
    </div>
  `;
}

function Reflection({ values: { reflection: chosen }, key_file: keyFile }) {
  const [setAuto, problem] = useSetting("reflection.auto");
  const [saved, setSaved] = useState(false);
  const removal = useAction();
  const remove = () => removal.run(() => post("reflection/model", { model: "" }).then(() => setSaved(false)));
  return html`
    <${Card} title="Reflection" about="A model of your choice reviews your recent tasks, and names up to three things to change.">
      <${ModelForm} key=${chosen.model + chosen.base_url} chosen=${chosen} onSaved=${(note) => setSaved(note || "Saved.")}>
        <span class="muted apart" role="status">${saved && `${saved} No text has been sent.`}</span>
        ${chosen.model && html`<button type="button" onClick=${remove}>Remove model</button>`}
        <button class="primary">Save model</button>
      <//>
      <${Problem} text=${removal.error} />
      ${keyFile && html`
        <p class="meta">No keyring was available, so the key is in <code>${keyFile}</code>, which only you can read.</p>
      `}
    <//>
    ${chosen.model && html`
      <${Card}>
        <${Switch} label="Reflect daily" hint="One call a day at most, and none when there is nothing new."
          on=${chosen.auto} onChange=${setAuto} />
        ${problem}
      <//>
      <${Card} title="What a run sends"><${PayloadPreview} /><//>
    `}
  `;
}

function Privacy({ values: { privacy: { excluded_projects: excluded } } }) {
  const [set, problem] = useSetting("privacy.excluded_projects");
  const names = useApi("secrets").data ?? [];
  const action = useAction();
  const exclude = ({ project }, form) => set(including(excluded, project), () => form.reset());
  const add = (secret, form) => action.run(() => post("secrets", secret).then(() => form.reset()));
  return html`
    <${Card} title="Excluded projects" about="No reflection or classifier server is sent their text. They still count in your totals.">
      <${Removable} items=${excluded} onRemove=${(project) => set(without(excluded, project))} />
      <form class="inline-form" onSubmit=${submitting(exclude)}>
        <${Field} label="Project to exclude" name="project" required placeholder="A folder, or a folder’s name" />
        <button>Exclude</button>
      </form>
      ${problem}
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
