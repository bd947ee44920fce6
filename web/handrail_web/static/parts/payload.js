// What a reflection would be sent.
import { html } from "../lib/ui.js";
import { useApi } from "../lib/api.js";
import { counted, whole } from "../lib/format.js";
import { Loaded } from "./basics.js";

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
