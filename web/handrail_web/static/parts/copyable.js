// A line to paste elsewhere.
import { html, useRef, useState } from "../lib/ui.js";

export function Copyable({ text }) {
  const shown = useRef();
  const [copied, setCopied] = useState(false);
  // The native window's engines refuse navigator.clipboard; all of them copy a selection.
  const copy = () => {
    getSelection().selectAllChildren(shown.current);
    setCopied(document.execCommand("copy"));
  };
  return html`
    <div class="copy">
      <code ref=${shown}>${text}</code>
      <button class="quiet" onClick=${copy} onBlur=${() => setCopied(false)}>${copied ? "Copied" : "Copy"}</button>
    </div>
  `;
}
