// The first-run wizard. Every step can be skipped, and none changes anything unasked.
import { html } from "../lib/ui.js";
import { post, useApi } from "../lib/api.js";
import { go } from "../lib/route.js";
import { AgentList } from "../parts/agent-list.js";
import { Banners, ImportProgress } from "../parts/banners.js";
import { Card, Loaded, Page } from "../parts/basics.js";
import { CommandOffer } from "../parts/command-link.js";
import { StartAtLogin } from "../parts/setting.js";
import { Rail } from "../parts/sidebar.js";
import { History } from "./welcome-history.js";
import { Models } from "./welcome-models.js";

const STEPS = [
  ["Your agents", Connect],
  ["Your history", History],
  ["Models", Models],
];

export function Welcome({ parts: [number, screen] }) {
  const step = STEPS[number - 1] ? number - 1 : 0;
  const goTo = (index) => go(`welcome/${index + 1}`);
  const finish = () => post("welcomed").finally(() => go("today"));
  const next = () => (step + 1 < STEPS.length ? goTo(step + 1) : finish());
  const back = step > 0 && html`<button type="button" class="apart" onClick=${() => goTo(step - 1)}>Back</button>`;
  const [, Step] = STEPS[step];
  return html`
    <div class="shell wizard">
      <${Rail}>
        <ol class="steps">
          ${STEPS.map(([title], index) => html`
            <li aria-current=${index === step ? "step" : undefined}>
              <span class=${index < step ? "done" : ""} aria-hidden="true">${index + 1}</span>${title}
            </li>
          `)}
        </ol>
        <${ImportProgress} />
        <button class="quiet" onClick=${finish}>Skip setup</button>
      <//>
      <main><${Banners} /><${Step} address="welcome/${step + 1}" screen=${screen} next=${next} back=${back} /></main>
    </div>
  `;
}

function Connect({ next }) {
  const result = useApi("agents");
  const settings = useApi("settings").data;
  const found = result.data?.filter((agent) => agent.installed) ?? [];
  const isSkipping = found.length > 0 && !found.some((agent) => agent.connected);
  return html`
    <${Page} title="Welcome to Handrail">
      <p>
        Connect an agent, and you can take back any turn it makes. Handrail also stops commands that would lose work, and
        shows which agent is waiting for you.
      </p>
      <${Card} title="Connect your agents" about="You see each change before it is made, and disconnecting takes it out again.">
        <${Loaded} from=${result}>
          ${() =>
            found.length > 0
              ? html`<${AgentList} agents=${found} />`
              : html`<p>No agent was found. Once you have one, connect it on the Agents page.</p>`}
        <//>
      <//>
      ${settings && html`
        <${Card}><ul class="list"><li><${StartAtLogin} on=${settings.starts_at_login} /></li><${CommandOffer} /></ul><//>
      `}
      <div class="row end"><button class=${isSkipping ? "" : "primary"} onClick=${next}>${isSkipping ? "Skip" : "Continue"}</button></div>
    <//>
  `;
}
