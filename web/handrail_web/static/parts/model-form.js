// Choosing the reflection model.
import { html, useState } from "../lib/ui.js";
import { useAction, useApi, useCancellablePost } from "../lib/api.js";
import { Loaded, Notice, Problem } from "./basics.js";
import { Cancel, Field, submitting } from "./controls.js";
import { keyWords } from "./setting.js";
import { StoredKey } from "./stored-key.js";

/**
 * `children` are the form's buttons. `onSaved` is given what could not be checked, if anything.
 * `onStale` says that the form no longer shows what was saved.
 */
export function ModelForm(props) {
  return html`
    <${Loaded} from=${useApi("reflection/providers")}>${(all) => html`<${Choice} providers=${all} ...${props} />`}<//>
  `;
}

function Choice({ providers, chosen, onSaved, onStale, children }) {
  const action = useAction();
  const [post, cancel] = useCancellablePost();
  const saved = providers.find(({ name }) => `${chosen.model.toLowerCase()}/`.startsWith(`${name}/`));
  const [name, setName] = useState((saved ?? providers[0]).name);
  const provider = providers.find((one) => one.name === name);
  const shown = provider === saved ? chosen : { model: "", base_url: "", api_key: "" };
  const isAgent = Boolean(provider.also_sent);
  const isReference = shown.api_key.startsWith("{env:");
  // Another server drops a saved key, which one stray click must not do.
  const own = chosen.api_key ? [] : providers.filter((one) => one.installed_as && one.name !== chosen.model);
  const choose = (choice, then) =>
    action.run(async () => {
      onStale?.();
      const { note } = await post("reflection/model", choice);
      then();
      onSaved?.(note);
    });
  const save = ({ model, address = "", key = "" }, element) =>
    choose(
      { model: [name, model.trim()].filter(Boolean).join("/"), base_url: address.trim(), api_key: !key && !isReference ? null : key.trim() },
      () => key && !key.startsWith("{env:") && (element.elements.key.value = ""),
    );
  const edited = () => {
    cancel();
    action.clear();
    onStale?.();
  };
  return html`
    <form class="form" onSubmit=${submitting(save)} onInput=${edited}>
      ${own.length > 0 && html`
        <div class="row">
          ${own.map((one) => html`
            <button type="button" class="tinted" disabled=${action.busy} onClick=${() => choose({ model: one.name }, () => setName(one.name))}>
              Use my ${one.installed_as}
            </button>
          `)}
        </div>
        <p class="meta">That needs no key, and uses the agent’s own sign-in; check that your plan allows it. Or choose any other model:</p>
      `}
      <div class="fields">
        <${Field} label="Provider" options=${providers.map((one) => [one.name, one.title])} value=${name}
          onChange=${(event) => setName(event.target.value)} hint="A server, or one of your own agents." />
        <${Field} key="model ${name}" label="Model" name="model" required=${!isAgent} defaultValue=${shown.model.slice(name.length + 1)}
          hint=${isAgent ? "Empty is the agent’s default. A name is checked with one tiny request." : "As the server names it."} />
        ${!isAgent && html`
          <${Field} key="address ${name}" label="Server address" name="address" required=${!provider.address} defaultValue=${shown.base_url}
            placeholder=${provider.address || "http://127.0.0.1:8080/v1"}
            hint=${provider.address ? "Leave it empty for the usual one." : "It usually ends in /v1."} />
          <${Field} key="key ${name} ${shown.api_key}" label="API key" name="key" type=${isReference ? "text" : "password"}
            defaultValue=${isReference ? shown.api_key : ""}
            ...${keyWords(shown.api_key === "{stored}", provider.key_variable)} />
        `}
      </div>
      ${isAgent && html`<${Notice}>${provider.also_sent} Check that your plan allows this.<//>`}
      ${provider === saved && html`<${StoredKey} section="reflection" saved=${chosen} />`}
      ${action.busy && html`<div class="row"><span class="muted" role="status">Checking the model…</span><${Cancel} of=${action} onClick=${cancel} /></div>`}
      <${Problem} text=${action.error} />
      <div class="row end">${children}</div>
    </form>
  `;
}
