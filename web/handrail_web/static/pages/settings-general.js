import { html } from "../lib/ui.js";
import { link } from "../lib/route.js";
import { Card } from "../parts/basics.js";
import { Switch } from "../parts/controls.js";
import { ReflexesCard } from "../parts/reflexes.js";
import { StartAtLogin, useSetting } from "../parts/setting.js";

export function General({ values, file, starts_at_login: startsAtLogin }) {
  const [setGuard, problem] = useSetting("reflexes.guard");
  return html`
    <${Card} title="General">
      <ul class="list">
        <li>
          <${Switch} label="Guard" hint="Stops commands that would lose work." on=${values.reflexes.guard} onChange=${setGuard} />
          ${problem}
        </li>
        <li><${StartAtLogin} on=${startsAtLogin} /></li>
      </ul>
    <//>
    <${ReflexesCard} switches=${values.reflexes} />
    <div class="setting">
      <p class="meta">You may also edit <code>${file}</code>.</p>
      <a class="button" href=${link("welcome")}>Run the setup again</a>
    </div>
  `;
}
