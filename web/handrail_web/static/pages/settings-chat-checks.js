import { html } from "../lib/ui.js";
import { post, useAction, useApi, useCancellablePost } from "../lib/api.js";
import { link } from "../lib/route.js";
import { Card, Lead, Loaded, Problem } from "../parts/basics.js";
import { Field, submitting } from "../parts/controls.js";

const ABOUT = "Your reflection model can check the agent's edits, plans and loops in the background. The agent never waits for it.";

export function ChatChecks({ caps }) {
  return html`
    <${Card} title="Chat checks" about=${ABOUT}>
      <${Loaded} from=${useApi("chat-checks")}>
        ${(standing) => {
          if (!standing.model) return html`<p class="muted">First <a href=${link("settings/reflection")}>choose a reflection model</a>.</p>`;
          return standing.is_on ? html`<${On} standing=${standing} caps=${caps} />` : html`<${Off} standing=${standing} />`;
        }}
      <//>
    <//>
  `;
}

function Off({ standing }) {
  const action = useAction();
  const [begin, cancel] = useCancellablePost();
  return html`
    <div class="stack">
      <p>${standing.summary} ${standing.model} is first tested with up to 40 short, fixed questions, and gets only the checks that it passes.</p>
      <p class="muted">${standing.sends}</p>
      <${Problem} text=${action.error} />
      <div class="row">
        <button disabled=${action.busy} onClick=${() => action.run(() => begin("chat-checks", { on: true }))}>
          ${action.busy ? "Testing…" : "Test and switch on"}
        </button>
        ${action.busy && html`<button class="quiet" onClick=${cancel}>Cancel</button>`}
      </div>
    </div>
  `;
}

function On({ standing, caps }) {
  const action = useAction();
  const save = (fields) => action.run(async () => {
    await post("settings", Object.fromEntries(Object.entries(fields).map(([name, text]) => [`chat_checks.${name}`, Number(text)])));
    return "Saved.";
  });
  return html`
    <form class="stack" onSubmit=${submitting(save)} onInput=${action.clear}>
      <ul class="list boxed">
        ${standing.checks.map(({ title, is_on, result }) => html`
          <li><${Lead} icon=${is_on ? "good" : "note"} tone=${is_on ? "good" : "muted"} title=${title}>${result}<//></li>
        `)}
      </ul>
      <p>${standing.model}. ${standing.summary}</p>
      <div class="columns">
        <${Field} name="daily_budget" label="Dollars a day, at most" type="number" min="0" step="any" required defaultValue=${caps.daily_budget} />
        <${Field} name="daily_calls" label="Calls a day, at most" type="number" min="0" required defaultValue=${caps.daily_calls} />
      </div>
      <${Problem} text=${action.error} />
      <div class="row">
        <button disabled=${action.busy}>Save the caps</button>
        <button type="button" class="quiet" onClick=${() => action.run(() => post("chat-checks", { on: false }))}>Switch off</button>
        <span class="muted" role="status">${action.result}</span>
      </div>
    </form>
  `;
}
