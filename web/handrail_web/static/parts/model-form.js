// Choosing the reflection model.
import { html, useState } from "../lib/ui.js";
import { useAction, useApi, useCancellablePost } from "../lib/api.js";
import { Loaded, Notice, Problem } from "./basics.js";
import { Field, submitting } from "./controls.js";
import { keyWords } from "./setting.js";

/** `children` are the form's buttons. `onSaved` is given what could not be checked, if anything. */
export function ModelForm(props) {
  return html`
    <${Loaded} from=${useApi("reflection/providers")}>${(all) => html`<${Choice} providers=${all} ...${props} />`}<//>
  `;
}

function Choice({ providers, chosen, onSaved, children }) {
  const action = useAction();
  const [post, cancel] = useCancellablePost();
  const saved = providers.find(({ name }) => `${chosen.model.toLowerCase()}/`.startsWith(`${name}/`));
  const [name, setName] = useState((saved ?? providers[0]).name);
  const provider = providers.find((one) => one.name === name);
  const shown = provider === saved ? chosen : { model: "", base_url: "", api_key: "" };
  const isAgent = Boolean(provider.also_sent);
  const isReference = shown.api_key.startsWith("{env:");
  const save = ({ model, address = "", key = "" }, element) =>
    action.run(async () => {
      const { note } = await post("reflection/model", {
        model: [name, model.trim()].filter(Boolean).join("/"),
        base_url: address.trim(),
        api_key: !key && !isReference ? null : key.trim(),
      });
      if (key && !key.startsWith("{env:")) element.elements.key.value = "";
      onSaved?.(note);
    });
  return html`
    <form class="form" onSubmit=${submitting(save)} onInput=${cancel}>
      <div class="fields">
        <${Field} label="Provider" options=${providers.map((one) => [one.name, one.title])} value=${name}
          onChange=${(event) => setName(event.target.value)} hint="A server, or one of your own agents." />
        <${Field} key="model ${name}" label="Model" name="model" required=${!isAgent} defaultValue=${shown.model.slice(name.length + 1)}
          hint=${isAgent ? "Leave it empty for the agent’s own default." : "As the server names it."} />
        ${!isAgent && html`
          <${Field} key="address ${name}" label="Server address" name="address" required=${!provider.address} defaultValue=${shown.base_url}
            placeholder=${provider.address || "http://127.0.0.1:8080/v1"}
            hint=${provider.address ? "Leave it empty for the usual one." : "It usually ends in /v1."} />
          <${Field} key="key ${name}" label="API key" name="key" type=${isReference ? "text" : "password"}
            defaultValue=${isReference ? shown.api_key : ""}
            ...${keyWords(shown.api_key === "{stored}", provider.key_variable)} />
        `}
      </div>
      ${isAgent && html`<${Notice}>${provider.also_sent} Check that your plan allows this.<//>`}
      <${Problem} text=${action.error} />
      <div class="row end">${children}</div>
    </form>
  `;
}
