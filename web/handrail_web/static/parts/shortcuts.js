// The keys that work on every page, and the sheet that lists them.
import { html, useLayoutEffect, useState } from "../lib/ui.js";
import { post } from "../lib/api.js";
import { go, viewOf } from "../lib/route.js";
import { Dialog } from "./controls.js";
import { Icon } from "./icons.js";

const IS_MAC = navigator.platform.startsWith("Mac");
export const MODIFIER = IS_MAC ? "⌘" : "Ctrl";

function search() {
  go("search", viewOf("search"));
  dispatchEvent(new Event("search-asked")); // for when that page is already open
}

export function Shortcuts({ pages }) {
  const [open, setOpen] = useState(false);
  const names = Object.keys(pages);
  useLayoutEffect(() => {
    const commands = {
      ...Object.fromEntries(names.map((name, index) => [`Digit${index + 1}`, () => go(name, viewOf(name))])),
      k: search,
      ",": () => go("settings"),
      "[": () => history.back(),
      "]": () => history.forward(),
      "/": () => setOpen(true),
      w: () => post("window/close"),
    };
    function press(event) {
      const isHeld = (IS_MAC ? event.metaKey : event.ctrlKey) && !event.altKey; // AltGr is Ctrl+Alt
      const command = isHeld && (commands[event.code] ?? commands[event.key]);
      if (!command || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      command();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  const rows = [
    ...names.map((name, index) => [pages[name], MODIFIER, index + 1]),
    ["Search", MODIFIER, "K"],
    ["Back", MODIFIER, "["],
    ["Forward", MODIFIER, "]"],
    ["Move in a chart or the calendar", "←", "→", "Home", "End"],
    ["Move in the list of turns", "↑", "↓", "Home", "End"],
    ["Open that day, week or turn", "Enter"],
    ["Close the window", MODIFIER, "W"],
    ["This list", MODIFIER, "/"],
  ];
  return html`
    <button class="quiet" title="Shortcuts (${MODIFIER} /)" onClick=${() => setOpen(true)}><${Icon} name="keyboard" />Shortcuts</button>
    ${open && html`
      <${Dialog} title="Keyboard shortcuts" onClose=${() => setOpen(false)}>
        <dl class="keys">
          ${rows.map(([what, ...keys]) => html`<dt>${what}</dt><dd>${keys.map((key) => html`<kbd>${key}</kbd>`)}</dd>`)}
        </dl>
      <//>
    `}
  `;
}
