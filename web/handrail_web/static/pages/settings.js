import { html } from "../lib/ui.js";
import { useApi, useStatus } from "../lib/api.js";
import { link } from "../lib/route.js";
import { Empty, Loaded, Page } from "../parts/basics.js";
import { ClassifierCard } from "../parts/classifier.js";
import { ChatChecks } from "./settings-chat-checks.js";
import { Data } from "./settings-data.js";
import { General } from "./settings-general.js";
import { Health } from "./settings-health.js";
import { LimitSettings } from "./settings-limits.js";
import { Privacy } from "./settings-privacy.js";
import { Reflection } from "./settings-reflection.js";
import { Savings } from "./settings-savings.js";

const SECTIONS = {
  general: ["General", General],
  limits: ["Limits", LimitSettings],
  savings: ["Savings", Savings],
  classifier: ["Classifier", Classifier],
  reflection: ["Reflection", Reflection],
  privacy: ["Privacy", Privacy],
  data: ["Data", Data],
  health: ["Health", Health],
};

export function Settings({ parts: [name], query }) {
  const current = Object.hasOwn(SECTIONS, name) ? name : "general";
  const [, Section] = SECTIONS[current];
  return html`
    <${Page} title="Settings">
      <div class="sections">
        <nav class="tabs" aria-label="Sections">
          ${Object.entries(SECTIONS).map(
            ([one, [title]]) => html`<a href=${link(`settings/${one}`)} aria-current=${one === current ? "page" : undefined}>${title}</a>`,
          )}
        </nav>
        <div class="stack">${Section === Health ? html`<${Health} />` : html`<${WithSettings} section=${Section} query=${query} />`}</div>
      </div>
    <//>
  `;
}

function Classifier(loaded) {
  return html`<${ClassifierCard} ...${loaded} /><${ChatChecks} caps=${loaded.values.chat_checks} />`;
}

function WithSettings({ section: Section, query }) {
  const settings = useApi("settings");
  if (useStatus().settings_problem) {
    return html`<${Empty} icon="settings" title="The settings file has a mistake">Mend it in your editor, and this page comes back by itself.<//>`;
  }
  return html`<${Loaded} from=${settings}>${(loaded) => html`<${Section} ...${loaded} query=${query} />`}<//>`;
}
