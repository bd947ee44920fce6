import { html } from "../lib/ui.js";
import { link } from "../lib/route.js";
import { duration } from "../lib/format.js";
import { Card } from "../parts/basics.js";
import { SettingSwitch } from "../parts/setting.js";

export function Notifications({ chosen }) {
  const switches = {
    waiting: ["A session waits", "After 30 seconds without your permission or answer."],
    refused: ["The guard refuses a command", "In an agent that cannot ask you."],
    finished: ["A long turn ends", `When an agent finishes or fails after working for ${duration(chosen.long_turn_seconds * 1000)} or more.`],
  };
  return html`
    <${Card} title="Notifications" actions=${html`<a href=${link("settings/limits")}>Limit warnings</a>`}>
      <ul class="list">
        ${Object.entries(switches).map(([name, [label, hint]]) => html`
          <li><${SettingSwitch} name="notifications.${name}" label=${label} hint=${hint} on=${chosen[name]} /></li>
        `)}
      </ul>
    <//>
  `;
}
