import { html } from "../lib/ui.js";
import { useApi } from "../lib/api.js";
import { dateAndTime } from "../lib/format.js";
import { Card, Loaded, Prose } from "./basics.js";
import { SettingSwitch } from "./setting.js";

export function ReflexesCard({ switches, title = "Reflexes", about, rewriting = false, verdicts = {} }) {
  return html`
    <${Card} title=${title} about=${about}>
      <${Loaded} from=${useApi("reflexes")}>
        ${(reflexes) => html`
          <ul class="list">
            ${reflexes.filter(({ rewrites }) => rewrites === rewriting).map(
              ({ name, title, description, tag, recent }) => html`
                <li key=${name}>
                  <${SettingSwitch} name="reflexes.${name}" label=${title} on=${switches[name]} hint=${description} tag=${verdicts[name]?.tag || tag} />
                  ${recent.length > 0 && html`<${Firings} recent=${recent} />`}
                </li>
              `,
            )}
          </ul>
        `}
      <//>
    <//>
  `;
}

function Firings({ recent }) {
  return html`
    <details class="firings">
      <summary class="muted">Last fired ${dateAndTime(recent[0].at)}</summary>
      ${recent.map(
        ({ at, agent, folder, detail }) => html`
          <p><${Prose} text=${detail} /><br /><span class="muted">${dateAndTime(at)} · ${agent} · ${folder}</span></p>
        `,
      )}
    </details>
  `;
}
