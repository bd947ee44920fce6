import { html } from "../lib/ui.js";
import { link } from "../lib/route.js";
import { Card } from "../parts/basics.js";
import { CommandOffer } from "../parts/command-link.js";
import { ReflexesCard } from "../parts/reflexes.js";
import { SettingSwitch, StartAtLogin } from "../parts/setting.js";
import { Notifications } from "./settings-notifications.js";

export function General({ values, file, starts_at_login: startsAtLogin }) {
  return html`
    <${Card} title="General">
      <ul class="list">
        <li><${SettingSwitch} name="reflexes.guard" label="Guard" hint="Stops commands that would lose work." on=${values.reflexes.guard} /></li>
        <li><${StartAtLogin} on=${startsAtLogin} /></li>
        <${CommandOffer} />
      </ul>
    <//>
    <${Notifications} chosen=${values.notifications} />
    <${ReflexesCard} switches=${values.reflexes} />
    <div class="setting">
      <p class="meta">You may also edit <code>${file}</code>.</p>
      <a class="button" href=${link("welcome")}>Run the setup again</a>
    </div>
  `;
}
