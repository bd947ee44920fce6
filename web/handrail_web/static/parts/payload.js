// What a reflection would be sent.
import { html } from "../lib/ui.js";
import { useApi, useStatus } from "../lib/api.js";
import { counted, whole } from "../lib/format.js";
import { Loaded } from "./basics.js";

const TOKENS = /("(?:[^"\\]|\\.)*")(:)?|[^"{}[\]]+|./gs;
const DEEPEST_LINE = 3;

/** JSON with a line for each outer key. No character is added or dropped. */
function laidOut(json, marked) {
  const lines = [{ depth: 0, parts: [] }];
  let depth = 0;
  for (const [token, key, colon] of json.matchAll(TOKENS)) {
    depth += { "{": 1, "[": 1, "}": -1, "]": -1 }[token] ?? 0;
    if (colon && depth <= DEEPEST_LINE && lines.at(-1).hasKey) lines.push({ depth: depth - 1, parts: [] });
    if (colon && depth === DEEPEST_LINE) lines.at(-1).isNew = marked.includes(JSON.parse(key));
    lines.at(-1).hasKey ||= colon;
    lines.at(-1).parts.push(colon ? html`<b>${key}:</b>` : token);
  }
  return lines.map((line) => html`<span style=${{ "--depth": line.depth }}>${line.isNew ? html`<mark>${line.parts}</mark>` : line.parts}</span>`);
}

/** `withContext` shows it as it would be once the user accepts the additions. */
export function PayloadPreview({ withContext }) {
  const { tasks_per_run: most } = useStatus();
  return html`
    <${Loaded} from=${useApi(`reflection/preview${withContext ? "?with_context=true" : ""}`)}>
      ${(preview) => html`
        <p>
          A run sends excerpts of up to ${most} prompts and final answers, with counts.${preview?.additions && ` It also sends ${preview.additions}.`} It never sends tool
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
              ${withContext && html`<p>What is new is marked.</p>`}
              <pre class="code payload" tabindex="0" role="region" aria-label="Payload">${laidOut(preview.payload, withContext ? preview.added_fields : [])}</pre>
              <details>
                <summary>The instructions sent with it</summary>
                <pre class="code" tabindex="0">${preview.instructions}</pre>
              </details>
            `}
      `}
    <//>
  `;
}
