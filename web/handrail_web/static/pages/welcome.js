// The first-run wizard. Every step can be skipped, and none changes anything unasked.
import { html, useState } from "../lib/ui.js";
import { post, useAction, useAgentTitles, useApi } from "../lib/api.js";
import { go } from "../lib/route.js";
import { counted, dollars } from "../lib/format.js";
import { AgentList } from "../parts/agent-list.js";
import { Banners, ImportProgress } from "../parts/banners.js";
import { Card, Command, Lead, Loaded, Page, Problem } from "../parts/basics.js";
import { ClassifierStep } from "../parts/classifier.js";
import { ModelForm } from "../parts/model-form.js";
import { PayloadPreview } from "../parts/payload.js";
import { SettingSwitch, StartAtLogin } from "../parts/setting.js";
import { Rail } from "../parts/sidebar.js";

const STEPS = [
  ["This machine", Found],
  ["Classifier", ClassifierStep], // first, since what is installed in an agent depends on it
  ["Agents", Connect],
  ["Reflection", ChooseModel],
];

export function Welcome({ parts: [number] }) {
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
      <main><${Banners} /><${Step} next=${next} back=${back} /></main>
    </div>
  `;
}

function Found({ next }) {
  const results = [useApi("agents"), useApi("activity/summary")];
  const agentTitle = useAgentTitles();
  return html`
    <${Page} title="Welcome to Handrail">
      <${Lead} icon="guard" tone="good" title="It guards">Stops a command that would lose work, and can put back what was lost.<//>
      <${Lead} icon="agents" tone="good" title="It steers">Tells an agent when its edit breaks a file, or it goes round in circles.<//>
      <${Lead} icon="activity" tone="good" title="It reflects">Shows where time and money went, and names what is worth changing.<//>
      <${Card} title="Found on this machine" about="Agents’ logs are read here. Nothing is sent anywhere until you choose a model.">
        <${Loaded} from=${results}>
          ${(agents, { by }) => {
            const installed = agents.filter((agent) => agent.installed).map((agent) => agent.agent);
            const found = [...new Set([...installed, ...Object.keys(by.agent)])].filter((name) => name !== "handrail");
            if (found.length === 0) {
              return html`<p>No coding agent yet. To look around on sample data, run <${Command} words="demo" />.</p>`;
            }
            return html`
              <ul class="list">
                ${found.map(
                  (name) => html`<li class="setting"><strong>${agentTitle(name)}</strong><span class="muted">${describe(by.agent[name])}</span></li>`,
                )}
              </ul>
            `;
          }}
        <//>
      <//>
      <div class="row end"><button class="primary" onClick=${next}>Continue</button></div>
    <//>
  `;
}

function describe(totals) {
  if (!totals) return "no history yet";
  const cost = totals.cost_usd === null ? "unpriced" : `${dollars(totals.cost_usd)} at API prices`;
  return `${counted(totals.tasks, "task")} · ${counted(totals.requests, "request")} · ${cost}`;
}

function Connect({ next, back }) {
  const result = useApi("agents");
  const settings = useApi("settings").data;
  const found = result.data?.filter((agent) => agent.installed) ?? [];
  const anyConnected = found.some((agent) => agent.connected);
  const tradeOff = `In long tasks, old tool output is left out of what the model is sent. That costs less, but the agent
    may have to read a file again, and the effect on its answers is not measured. Your messages and its stored history stay whole.`;
  return html`
    <${Page} title="Connect your agents">
      <p class="muted">
        A connected agent asks Handrail before it runs a command. You see each change before it is made, and
        disconnecting removes it.
      </p>
      <${Card}>
        <${Loaded} from=${result}>
          ${() =>
            found.length > 0
              ? html`<${AgentList} agents=${found} />`
              : html`<p>No agent was found. Once you have one, connect it on the Agents page.</p>`}
        <//>
      <//>
      ${settings && html`
        <${Card}>
          <ul class="list">
            <li><${StartAtLogin} on=${settings.starts_at_login} /></li>
            <li><${SettingSwitch} name="reflexes.fold_history" label="Fold long histories" hint=${tradeOff} on=${settings.values.reflexes.fold_history} /></li>
          </ul>
        <//>
      `}
      <div class="row end">
        ${back}<button class=${anyConnected ? "primary" : ""} onClick=${next}>${anyConnected ? "Continue" : "Skip"}</button>
      </div>
    <//>
  `;
}

function ChooseModel({ next, back }) {
  const [saved, setSaved] = useState(false);
  const settings = useApi("settings");
  const action = useAction();
  const decide = (daily) => action.run(() => post("settings", { "reflection.auto": daily }).then(next));
  if (saved) {
    return html`
      <${Page} key="payload" title="This is what would be sent">
        <${PayloadPreview} />
        <p>Run it once a day? That is one call at most, and none when there is nothing new.</p>
        <${Problem} text=${action.error} />
        <div class="row end">
          <button class="apart" onClick=${() => setSaved(false)}>Back</button>
          <button onClick=${() => decide(false)}>Only when I ask</button>
          <button class="primary" onClick=${() => decide(true)}>Reflect daily</button>
        </div>
      <//>
    `;
  }
  return html`
    <${Page} title="Choose a reflection model">
      <p class="muted">A model can review your recent tasks and name up to three things to change. You see the exact payload first.</p>
      <${Loaded} from=${settings}>
        ${({ values }) => html`
          <${ModelForm} chosen=${values.reflection} onSaved=${() => setSaved(true)}>
            ${back}
            <button type="button" onClick=${next}>Skip</button>
            <button class="primary">Show the payload</button>
          <//>
        `}
      <//>
    <//>
  `;
}
