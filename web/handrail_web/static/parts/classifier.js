// Choosing the classifier: the wizard's step and the Settings card.
import { html, useLayoutEffect, useState } from "../lib/ui.js";
import { get, useAction, useApi, useCancellablePost } from "../lib/api.js";
import { whole } from "../lib/format.js";
import { Card, Lead, Loaded, Notice, Page, Problem, Prose } from "./basics.js";
import { isStored, LocalSearch, ServerFields, startingForm } from "./classifier-server.js";
import { Cancel, Field } from "./controls.js";
import { SettingSwitch } from "./setting.js";
import { StoredKey } from "./stored-key.js";

const BUILTIN = "builtin";
const PURPOSE = "A small, fast model that judges how hard a prompt is and which of your skills fit it. The guard and reports need none.";

export function ClassifierStep({ onLeave }) {
  const buttons = (submit, done) =>
    done
      ? html`<button type="button" class="primary" onClick=${onLeave}>Done</button>`
      : html`<button type="button" class="apart" onClick=${onLeave}>Back</button>${submit}`;
  return html`
    <${Page} title="Choose a classifier">
      <p class="muted">${PURPOSE}</p>
      <${Chooser} buttons=${buttons} />
    <//>
  `;
}

export function ClassifierCard() {
  return html`
    <${Card} title="Classifier" about=${PURPOSE}>
      <${Chooser} buttons=${(submit) => submit} />
    <//>
  `;
}

function Chooser({ buttons }) {
  return html`
    <${Loaded} from=${[useApi("settings"), useApi("classifier")]}>
      ${({ values }, facts) => html`<${Form} saved=${values.classifier} facts=${facts} buttons=${buttons} />`}
    <//>
  `;
}

/** The share of the built-in model that has arrived, or null, and the function that fetches it. */
function useInstall(post) {
  const [share, setShare] = useState(null);
  const show = (now) => setShare((before) => (before === null ? null : now));
  function install(order) {
    const timer = setInterval(() => get("classifier/download").then(show, () => {}), 250);
    setShare(0);
    return post("classifier/builtin", order).finally(() => (clearInterval(timer), setShare(null)));
  }
  return [share, install];
}

function Form({ saved, facts, buttons }) {
  const [form, setForm] = useState(() => startingForm(saved.provider, saved, facts.providers));
  const [outcome, setOutcome] = useState(null);
  const [post, cancel] = useCancellablePost();
  const [share, install] = useInstall(post);
  const action = useAction();
  const isBuiltin = form.provider === BUILTIN;
  const isRules = isBuiltin && Boolean(facts.unavailable);
  const change = (values) => {
    cancel();
    setForm((before) => ({ ...before, ...values }));
    setOutcome(null);
    if (action.error) action.clear();
  };
  const pick = (provider, found) => change({ ...startingForm(provider, saved, facts.providers), ...found });
  const request = () => ({ ...form, api_key: !form.api_key && isStored(form, saved) ? null : form.api_key });
  // It may have been changed from the command line.
  useLayoutEffect(() => setForm(startingForm(saved.provider, saved, facts.providers)), [JSON.stringify({ ...saved, may_rewrite: null })]);

  function submit(event) {
    event.preventDefault();
    setOutcome(null);
    action.run(async () => {
      if (isRules) return post("classifier/builtin", { download: false }).then(() => setOutcome({ isRules }));
      const result = await (isBuiltin ? install({ folder: form.folder }) : post("classifier", request()));
      if (!isBuiltin) change({ model: result.model, api_key: form.api_key.startsWith("{env:") ? form.api_key : "" });
      setOutcome(result);
    });
  }

  const label = isRules ? "Use rules only" : isBuiltin && !facts.installed && !form.folder ? "Download and use" : "Test and use";
  const button = html`
    <${Cancel} of=${action} onClick=${cancel} />
    <button key="submit" class="primary" disabled=${action.busy}>${action.busy ? "Working…" : label}</button>
  `;
  const dropServer = isBuiltin && saved.provider !== BUILTIN && html`
    <button type="button" onClick=${() => action.run(() => post("classifier/builtin", { download: false }))}>Stop using the server</button>
  `;
  return html`
    <form class="form" onSubmit=${submit}>
      <${LocalSearch} providers=${facts.providers} onPick=${pick}>
        <${Field} label="Kind of classifier" value=${form.provider} disabled=${action.busy} onChange=${(event) => pick(event.target.value)}
          options=${[[BUILTIN, "Built-in default"], ...Object.entries(facts.providers).map(([name, { title }]) => [name, title])]} />
      <//>
      ${isBuiltin
        ? html`<${BuiltinFields} form=${form} facts=${facts} change=${change} />`
        : html`<${ServerFields} key=${form.provider} form=${form} saved=${saved} facts=${facts} change=${change} request=${request} />`}
      ${form.provider === saved.provider && html`<${StoredKey} section="classifier" saved=${saved} />`}
      ${share !== null && html`<label class="importing">Getting the model<progress value=${share} /></label>`}
      <${Problem} text=${action.error} action=${dropServer} />
      ${outcome && html`<${Verified} outcome=${outcome} />`}
      ${!outcome && facts.trouble && html`<${Problem} text="${saved.model} is not being asked. ${facts.trouble}" />`}
      ${facts.rewriting.length > 0 && form.provider === saved.provider && html`
        <${SettingSwitch} name="classifier.may_rewrite" label="Also let it change your agents’ requests" on=${saved.may_rewrite}
          hint=${facts.rewriting.map((line) => html`${line}<br />`)} />
      `}
      <p class="meta">
        In use: ${inUse(saved, facts)} ${" "}
        ${saved.provider !== BUILTIN && !isBuiltin && !facts.installed && !facts.unavailable && html`
          <button type="button" class="quiet inline" disabled=${action.busy}
            onClick=${() => action.run(() => install({ stand_in: true }))}>Download the built-in model for that</button>
        `}
      </p>
      <div class="row end">${buttons(button, Boolean(outcome))}</div>
    </form>
  `;
}

function BuiltinFields({ form, facts, change }) {
  if (facts.unavailable) return html`<${Notice}><p>${facts.unavailable}</p><//>`;
  return html`
    <ul class="list boxed">
      <li><${Lead} icon="good" tone="good" title="Your prompts stay here">It is a small model on this machine, and best in English.<//></li>
      <li>
        <${Lead} icon="note" tone="muted" title="A server can check more">
          It can also look for bugs in edits, and judge commands that the guard does not know. It must run a decision
          model: one that answers yes-or-no questions instead of writing text, by the protocol called System One.
        <//>
      </li>
    </ul>
    ${!facts.installed && html`
      <details>
        <summary class="muted">It is a ${Math.round(facts.size / 1e6)} MB download from huggingface.co. Already have it?</summary>
        <${Field} label="Take it from a folder" value=${form.folder} onInput=${(event) => change({ folder: event.target.value })} />
      </details>
    `}
  `;
}

function Verified({ outcome }) {
  if (outcome.isRules) return html`<${Notice} tone="good"><strong>Saved.</strong> Rules judge your prompts.<//>`;
  const text = [`It answered the test questions correctly, in ${whole(outcome.latency_ms)} ms each.`, ...outcome.notes].join(" ");
  return html`<${Notice} tone="good"><strong>Saved.</strong> <${Prose} text=${text} /><//>`;
}

function inUse(saved, { installed, unavailable, verified, providers }) {
  if (saved.provider === BUILTIN && unavailable) return "rules only.";
  if (saved.provider === BUILTIN) return installed ? "the built-in model." : "rules only, until the model is here.";
  const standIn = installed ? "The built-in model stands" : "Rules stand";
  return `${saved.model} on ${providers[saved.provider].title}${verified ? "" : ", not verified"}. ${standIn} in when it is down.`;
}
