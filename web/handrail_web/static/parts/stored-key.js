import { html } from "../lib/ui.js";
import { post, useAction } from "../lib/api.js";
import { Problem } from "./basics.js";

/** Offers to remove the API key of a section of the settings, whose values are `saved`. */
export function StoredKey({ section, saved }) {
  const action = useAction();
  const remove = () => action.run(() => post("settings", { [`${section}.api_key`]: "" }));
  return html`
    ${saved.api_key && html`
      <p class="meta">
        A key is saved for this server. ${" "}
        <button type="button" class="quiet inline" disabled=${action.busy} onClick=${remove}>Remove the key</button>
      </p>
    `}
    <${Problem} text=${action.error} />
  `;
}
