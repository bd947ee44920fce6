// Choosing the reflection model, and seeing what it would be sent.
import { html } from "../lib/ui.js";
import { post, useAction, useApi } from "../lib/api.js";
import { counted, whole } from "../lib/format.js";
import { Field, Loaded, Problem, submitting } from "./basics.js";

/** `children` are the form's buttons. */
export function ModelForm({ chosen, onSaved, children }) {
  const providers = useApi("reflection/providers").data ?? [];
  const action = useAction();
  const [provider, ...name] = chosen.model.split("/");
  const isReference = chosen.api_key.startsWith("{env:");
  const save = (form, element) =>
    action.run(async () => {
      const kept = !form.key && !isReference;
      await post("reflection/model", {
        model: `${form.provider}/${form.model.trim()}`,
        base_url: form.address.trim(),
        api_key: kept ? null : form.key.trim(),
      });
      if (!form.key.startsWith("{env:")) element.elements.key.value = "";
      onSaved?.();
    });
  return html`
    <form class="form" onSubmit=${submitting(save)}>
      <div class="fields">
        <div class="field">
          <label for="provider">Provider</label>
          <select id="provider" name="provider">
            ${providers.map((one) => html`<option value=${one} defaultSelected=${one === provider}>${one}</option>`)}
          </select>
        </div>
        <${Field} label="Server address" name="address" required defaultValue=${chosen.base_url}
          placeholder="http://127.0.0.1:8080/v1" hint="llama.cpp, LM Studio, a gateway or a hosted API." />
        <${Field} label="Model" name="model" required defaultValue=${name.join("/")} hint="As the server names it." />
        <${Field} label="API key" name="key" type=${isReference ? "text" : "password"}
          defaultValue=${isReference ? chosen.api_key : ""}
          placeholder=${chosen.api_key === "{stored}" ? "Stored; leave empty to keep it" : "Optional"}
          hint="The key, or {env:NAME} to read it from a variable." />
      </div>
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

export function CatchUp() {
  return null;
}
