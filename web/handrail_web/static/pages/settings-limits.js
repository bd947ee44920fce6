import { html } from "../lib/ui.js";
import { post, useAction } from "../lib/api.js";
import { Card, Problem } from "../parts/basics.js";
import { Field, submitting } from "../parts/controls.js";
import { Limits } from "../parts/limits.js";
import { SettingSwitch } from "../parts/setting.js";

const BUDGETS = { daily_budget: "Dollars a day", monthly_budget: "Dollars a month" };
const SWITCHES = {
  warn_plan: ["Plan limit warnings", "A notification at 80% and at 95% of each window."],
  warn_budget: ["Budget warnings", "A notification at 80% and at 95% of each budget."],
  warn_cache: ["Cache warnings", "A notification when a deep session waits for you and its cache is about to go cold."],
  line_when_near: ["A line near a limit", "Shown in the agent after your prompt. The model never sees it."],
  line_when_cold: ["A line after a cold start", "Says what a prompt into a deep, cold session costs. The model never sees it."],
};

export function LimitSettings({ values: { limits } }) {
  const action = useAction();
  const save = (fields) => action.run(async () => {
    await post("settings", Object.fromEntries(Object.entries(fields).map(([name, text]) => [`limits.${name}`, Number(text)])));
    return true;
  });
  return html`
    <${Limits} actions=${null} />
    <${Card} title="Budget" about="For those who pay by the token. It counts all agents, at API prices, and never stops one.">
      <form class="stack" onSubmit=${submitting(save)} onInput=${action.clear}>
        <div class="columns">
          ${Object.entries(BUDGETS).map(([name, label]) => html`
            <${Field} name=${name} label=${label} type="number" min="0" step="any" placeholder="No budget" defaultValue=${limits[name] || ""} />
          `)}
        </div>
        <div class="row"><button disabled=${action.busy}>Save</button><span class="muted" role="status">${action.result && "Saved."}</span></div>
        <${Problem} text=${action.error} />
      </form>
    <//>
    <${Card} title="Warnings">
      <ul class="list">
        ${Object.entries(SWITCHES).map(([name, [label, hint]]) => html`
          <li><${SettingSwitch} name="limits.${name}" label=${label} hint=${hint} on=${limits[name]} /></li>
        `)}
      </ul>
    <//>
  `;
}
