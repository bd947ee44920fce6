// Choosing the reflection model, and seeing what it would be sent.
import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { counted, dollars, whole } from "../lib/format.js";
import { Dialog, Field, Loaded, Notice, Problem, submitting } from "./basics.js";

/** `children` are the form's buttons. `onSaved` is given what could not be checked, if anything. */
export function ModelForm(props) {
  return html`
    <${Loaded} from=${useApi("reflection/providers")}>${(all) => html`<${Choice} providers=${all} ...${props} />`}<//>
  `;
}

function Choice({ providers, chosen, onSaved, children }) {
  const action = useAction();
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
    <form class="form" onSubmit=${submitting(save)}>
      <div class="fields">
        <${Field} label="Provider" options=${providers.map((one) => [one.name, one.title])} value=${name}
          onChange=${(event) => setName(event.target.value)} />
        <${Field} key="model ${name}" label="Model" name="model" required=${!isAgent} defaultValue=${shown.model.slice(name.length + 1)}
          hint=${isAgent ? "Leave it empty for the agent’s own default." : "As the server names it."} />
        ${!isAgent && html`
          <${Field} key="address ${name}" label="Server address" name="address" required=${!provider.address} defaultValue=${shown.base_url}
            placeholder=${provider.address || "http://127.0.0.1:8080/v1"}
            hint=${provider.address ? "Leave it empty for the usual one." : "Any server that speaks OpenAI’s chat completions."} />
          <${Field} key="key ${name}" label="API key" name="key" type=${isReference ? "text" : "password"}
            defaultValue=${isReference ? shown.api_key : ""}
            placeholder=${shown.api_key === "{stored}" ? "Stored; leave empty to keep it" : provider.key_variable ? "" : "Optional"}
            hint="The key, or {env:${provider.key_variable || "NAME"}} to read it from a variable." />
        `}
      </div>
      ${isAgent && html`<${Notice}>${provider.also_sent} Check that your plan allows this.<//>`}
      <${Problem} text=${action.error} />
      <div class="row end">${children}</div>
    </form>
  `;
}

export function PayloadPreview() {
  return html`
    <${Loaded} from=${useApi("reflection/preview")}>
      ${(preview) => html`
        <p>
          A run sends excerpts of up to six prompts and final answers, with counts. It never sends tool
          arguments or results, images, system prompts or subagent text. Secrets are removed; names, customer
          data and code in a prompt are not detected.
        </p>
        ${preview === null
          ? html`<p class="muted">No finished task is waiting, so a run would send nothing now.</p>`
          : html`
              <h3>
                The next payload: ${counted(preview.tasks, "task")}, ${whole(preview.payload.length)} characters
                ${preview.base_url && `, to ${preview.base_url}`}
              </h3>
              ${preview.also_sent && html`<p>${preview.also_sent}</p>`}
              <pre class="code" tabindex="0" role="region" aria-label="Payload">${preview.payload}</pre>
              <details>
                <summary>The instructions sent with it</summary>
                <pre class="code" tabindex="0">${preview.instructions}</pre>
              </details>
            `}
      `}
    <//>
  `;
}

/** Reviewing the whole backlog, once its likely cost has been shown. */
export function CatchUp() {
  const [asking, setAsking] = useState(false);
  const { reflecting } = useStatus().work;
  return html`
    <button disabled=${reflecting} onClick=${() => setAsking(true)}>Catch up…</button>
    ${asking && html`<${LikelyCost} onClose=${() => setAsking(false)} />`}
  `;
}

function LikelyCost({ onClose }) {
  const action = useAction();
  const estimate = useApi("reflection/catch-up");
  const start = () => action.run(() => post("reflection/catch-up", { runs: estimate.data.runs }).then(onClose));
  return html`
    <${Dialog} title="Review every waiting task?" onClose=${onClose}
      buttons=${html`<button class="primary" disabled=${!estimate.data} onClick=${start}>Catch up</button>`}>
      <${Loaded} from=${estimate}>
        ${({ tasks, runs, tokens, cost_usd: cost, basis }) => html`
          <p>
            ${counted(tasks, "task")} in ${counted(runs, "run")}: about ${whole(tokens)} tokens and ${" "}
            ${cost === null ? "no known price" : `${dollars(cost)} at API prices`}, going by ${basis}. You can stop at any time.
          </p>
        `}
      <//>
      <${Problem} text=${action.error} />
    <//>
  `;
}
