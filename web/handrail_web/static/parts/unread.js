// The logs that could not be read.
import { html } from "../lib/ui.js";
import { counted } from "../lib/format.js";
import { Notice } from "./basics.js";

export function Unread({ problems, rejected_lines: lines, unreadable_files: files, open }) {
  if (problems.length === 0) return null;
  const what = [lines && counted(lines, "line"), files && (files > 1 ? `${counted(files, "file")} or folders` : "1 file or folder")].filter(Boolean).join(" and ");
  return html`
    <${Notice} tone="warning">
      <details open=${open}>
        <summary>${what} could not be read, so the totals may be low</summary>
        <ul>${problems.map(({ path, reason }) => html`<li><code>${path}</code>: ${reason}</li>`)}</ul>
      </details>
    <//>
  `;
}
