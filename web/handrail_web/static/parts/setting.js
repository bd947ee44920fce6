// Saving a setting, and lists whose entries can be removed.
import { html } from "../lib/ui.js";
import { post, useAction } from "../lib/api.js";
import { Problem } from "./basics.js";
import { Switch } from "./controls.js";

/** `[set(value, after), problem]`. `after` runs only if the value was saved. */
export function useSetting(key) {
  const action = useAction();
  const set = (value, after) => action.run(() => post("settings", { [key]: value }).then(after));
  return [set, html`<${Problem} text=${action.error} />`];
}

/** A switch that saves the setting of that `name`. */
export function SettingSwitch({ name, ...shown }) {
  const [set, problem] = useSetting(name);
  return html`<${Switch} ...${shown} onChange=${set} />${problem}`;
}

export function StartAtLogin({ on }) {
  const action = useAction();
  return html`
    <${Switch} label="Start at login" hint="Starts the tray, and opens no window." on=${on}
      onChange=${(wanted) => action.run(() => post("settings/start-at-login", { on: wanted }))} />
    <${Problem} text=${action.error} />
  `;
}

export function Removable({ items, name = String, note, verb = "Remove", onRemove }) {
  return html`
    <ul class="list">
      ${items.map(
        (item) => html`
          <li class="setting" key=${name(item)}>
            <span class="entry"><code>${name(item)}</code><span class="meta">${note?.(item)}</span></span>
            <button class="quiet" aria-label="${verb} ${name(item)}" onClick=${() => onRemove(item)}>${verb}</button>
          </li>
        `,
      )}
    </ul>
  `;
}

export const without = (items, item) => items.filter((one) => one !== item);
export const including = (items, text) => [...new Set([...items, text.trim()])];

/** The placeholder and hint of a field for an API key. A provider that needs one names its `variable`. */
export const keyWords = (isStored, variable) => ({
  placeholder: isStored ? "Stored; leave empty to keep it" : variable ? "" : "Optional",
  hint: `Or {env:${variable || "NAME"}} to read a variable, and keep a copy for starts at login.`,
});
