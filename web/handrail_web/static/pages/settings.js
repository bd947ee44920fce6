import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { link } from "../lib/route.js";
import { Card, Field, Loaded, Page, Problem, submitting, Switch } from "../parts/basics.js";
import { ClassifierCard } from "../parts/classifier.js";
import { ModelForm, PayloadPreview } from "../parts/reflection.js";
import { ReflexesCard } from "../parts/reflexes.js";

const RATES = { input: "Input", output: "Output", cache_read: "Cache read", cache_write: "Cache write" };

export function Settings() {
  if (useStatus().settings_problem) return html`<${Page} title="Settings" />`;
  return html`<${Page} title="Settings"><${Sections} /><//>`;
}

function Sections() {
  return html`
    <${Loaded} from=${useApi("settings")}>
      ${({ values, file, key_file: keyFile, starts_at_login: startsAtLogin }) => html`
        <${General} guard=${values.reflexes.guard} startsAtLogin=${startsAtLogin} />
        <${ClassifierCard} />
        <${ReflexesCard} switches=${values.reflexes} />
        <${Reflection} chosen=${values.reflection} keyFile=${keyFile} />
        <${Privacy} excluded=${values.privacy.excluded_projects} />
        <${Homes} homes=${values.history.extra_homes} />
        <${Prices} prices=${values.history.prices} />
        <p class="muted">
          These settings live in <code>${file}</code>, which you may edit. ${" "}
          <a href=${link("welcome")}>Run the setup again.</a>
        </p>
      `}
    <//>
  `;
}

/** `set(value)` saves one setting; `after` runs only if that worked. */
function useSetting(key) {
  const action = useAction();
  const set = (value, after) => action.run(() => post("settings", { [key]: value }).then(after));
  return [set, html`<${Problem} text=${action.error} />`];
}

function General({ guard, startsAtLogin }) {
  const [setGuard, problem] = useSetting("reflexes.guard");
  const login = useAction();
  return html`
    <${Card} title="General">
      <${Switch} label="Guard" hint="Stop commands that would lose work." on=${guard} onChange=${setGuard} />
      <${Switch} label="Start at login" hint="Starts the tray, and opens no window." on=${startsAtLogin}
        onChange=${(on) => login.run(() => post("settings/start-at-login", { on }))} />
      ${problem}<${Problem} text=${login.error} />
    <//>
  `;
}

function Reflection({ chosen, keyFile }) {
  const [setAuto, problem] = useSetting("reflection.auto");
  const [saved, setSaved] = useState(false);
  const removal = useAction();
  const remove = () => removal.run(() => post("reflection/model", { model: "" }).then(() => setSaved(false)));
  return html`
    <${Card} title="Reflection">
      <${ModelForm} key=${chosen.model + chosen.base_url} chosen=${chosen} onSaved=${(note) => setSaved(note || "Saved.")}>
        <span class="muted" role="status">${saved && `${saved} No text has been sent.`}</span>
        ${chosen.model && html`<button type="button" onClick=${remove}>Remove model</button>`}
        <button class="primary">Save model</button>
      <//>
      ${keyFile && html`
        <p class="muted">No keyring was available, so the key is in <code>${keyFile}</code>, which only you can read.</p>
      `}
      ${saved && html`<${PayloadPreview} />`}
      ${chosen.model && html`
        <${Switch} label="Reflect daily" hint="One call a day at most, and none when there is nothing new."
          on=${chosen.auto} onChange=${setAuto} />
      `}
      ${problem}<${Problem} text=${removal.error} />
    <//>
  `;
}

function Privacy({ excluded }) {
  const [set, problem] = useSetting("privacy.excluded_projects");
  const names = useApi("secrets").data ?? [];
  const action = useAction();
  const exclude = ({ project }, form) => set([...new Set([...excluded, project.trim()])], () => form.reset());
  const add = (secret, form) => action.run(() => post("secrets", secret).then(() => form.reset()));
  const remove = (kept) => action.run(() => post("secrets", { name: names.find((name) => !kept.includes(name)) }));
  return html`
    <${Card} title="Privacy">
      <${Removable} items=${excluded} name=${(project) => project} onChange=${set} />
      <form class="inline-form" onSubmit=${submitting(exclude)}>
        <${Field} label="Project to exclude" name="project" required
          hint="A folder, or a folder’s name. No reflection or classifier server is sent its text." />
        <button>Exclude</button>
      </form>
      <${Removable} items=${names} name=${(name) => name} onChange=${remove} />
      <form class="inline-form" onSubmit=${submitting(add)}>
        <${Field} label="Secret to scrub" name="value" type="password" required
          hint="Removed from all that is stored or sent. Only a fingerprint of it is kept." />
        <${Field} label="Call it" name="name" required />
        <button>Add secret</button>
      </form>
      ${problem}<${Problem} text=${action.error} />
    <//>
  `;
}

function Homes({ homes }) {
  const [set, problem] = useSetting("history.extra_homes");
  const add = ({ folder }, form) => set([...new Set([...homes, folder.trim()])], () => form.reset());
  return html`
    <${Card} title="Further home folders">
      <${Removable} items=${homes} name=${(home) => home} onChange=${set} />
      <form class="inline-form" onSubmit=${submitting(add)}>
        <${Field} label="Folder" name="folder" required
          hint="A synced copy of another machine’s home, or a WSL home. A copy never counts twice." />
        <button>Add folder</button>
      </form>
      ${problem}
    <//>
  `;
}

function Prices({ prices }) {
  const [set, problem] = useSetting("history.prices");
  const models = Object.entries(useApi("activity/summary").data?.by.model ?? {});
  const unpriced = models.filter(([name, totals]) => name && totals.unpriced_requests).map(([name]) => name);
  const rates = (price) =>
    Object.keys(RATES).filter((name) => price[name] !== null).map((name) => `${RATES[name]} $${price[name]}`).join(" · ");
  function add({ model, ...given }, form) {
    const numbers = Object.entries(given).filter(([, text]) => text).map(([name, text]) => [name, Number(text)]);
    const others = prices.filter((price) => price.model !== model.trim());
    set([...others, { model, ...Object.fromEntries(numbers) }], () => form.reset());
  }
  return html`
    <${Card} title="Your own prices">
      <p class="muted">
        In dollars per million tokens; old requests follow. ${unpriced.length > 0 && `Unpriced now: ${unpriced.join(", ")}.`}
      </p>
      <${Removable} items=${prices} name=${(price) => price.model} note=${rates} onChange=${set} />
      <form class="inline-form" onSubmit=${submitting(add)}>
        <${Field} label="Model name" name="model" required list="unpriced" />
        <datalist id="unpriced">${unpriced.map((name) => html`<option value=${name} />`)}</datalist>
        ${Object.entries(RATES).map(
          ([name, label]) => html`
            <${Field} label=${label} name=${name} type="number" min="0" step="any" required=${!name.startsWith("cache")} />
          `,
        )}
        <button>Add price</button>
      </form>
      ${problem}
    <//>
  `;
}

function Removable({ items, name, note, onChange }) {
  return html`
    <ul class="list">
      ${items.map(
        (item) => html`
          <li class="setting">
            <span><code>${name(item)}</code> <span class="muted">${note?.(item)}</span></span>
            <button aria-label="Remove ${name(item)}" onClick=${() => onChange(items.filter((one) => one !== item))}>
              Remove
            </button>
          </li>
        `,
      )}
    </ul>
  `;
}
