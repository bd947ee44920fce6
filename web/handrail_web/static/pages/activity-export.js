// Saving one of Activity's tables, filtered as it is on the screen.
import { html } from "../lib/ui.js";
import { get, post, useAction } from "../lib/api.js";
import { withQuery } from "../lib/route.js";
import { Problem } from "../parts/basics.js";
import { Dialog } from "../parts/controls.js";

export function ExportButton({ by, query, inCard }) {
  const { result: saved, error, ...action } = useAction();
  const address = withQuery("activity/csv", { ...query, by });
  // Not every engine of the native window can download, so there the app writes the file.
  const save = () => action.run(() => (window.pywebview ? post(address) : get(address).then(download)));
  return html`
    <button class=${inCard ? "quiet" : ""} title="Save this table as CSV" disabled=${action.busy} onClick=${save}>
      ${inCard ? "CSV" : "Export CSV"}
    </button>
    ${(saved || error) && html`
      <${Dialog} title=${error ? "Not saved" : "Saved as CSV"} onClose=${action.clear}>
        ${error ? html`<${Problem} text=${error} />` : html`<p><code>${saved.path}</code></p>`}
      <//>
    `}
  `;
}

function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
