import { html, render, useEffect } from "./lib/ui.js";
import { signIn, Status, usePolledStatus } from "./lib/api.js";
import { link, useRoute } from "./lib/route.js";
import { Prose } from "./parts/basics.js";
import { Banners, ImportProgress } from "./parts/banners.js";
import { Activity } from "./pages/activity.js";
import { Agents } from "./pages/agents.js";
import { Findings } from "./pages/findings.js";
import { Guard } from "./pages/guard.js";
import { Settings } from "./pages/settings.js";
import { Today } from "./pages/today.js";
import { Welcome } from "./pages/welcome.js";

const PAGES = {
  today: ["Today", Today],
  activity: ["Activity", Activity],
  findings: ["Findings", Findings],
  guard: ["Guard", Guard],
  agents: ["Agents", Agents],
  settings: ["Settings", Settings],
};

function App() {
  const { data: status, error } = usePolledStatus();
  const { parts: [name, ...parts], query } = useRoute();
  useEffect(() => void scrollTo(0, 0), [name, parts.join("/")]);
  if (error) return html`<main class="alone"><h1>Handrail</h1><p role="alert"><${Prose} text=${error} /></p></main>`;
  if (!status) return null;
  const welcoming = name === "welcome" || (!name && !status.welcomed);
  return html`
    <${Status.Provider} value=${status}>
      ${welcoming ? html`<${Welcome} />` : html`<${Shell} name=${name} parts=${parts} query=${query} />`}
    <//>
  `;
}

function Shell({ name, parts, query }) {
  const current = Object.hasOwn(PAGES, name) ? name : "today";
  const [, Content] = PAGES[current];
  return html`
    <div class="shell">
      <nav aria-label="Pages">
        <div class="brand"><img src="icons/handrail.svg" alt="" />Handrail</div>
        ${Object.entries(PAGES).map(
          ([page, [title]]) => html`<a href=${link(page)} aria-current=${page === current && "page"}>${title}</a>`,
        )}
        <${ImportProgress} />
      </nav>
      <main><${Banners} /><${Content} parts=${parts} query=${query} /></main>
    </div>
  `;
}

addEventListener("hashchange", signIn);
signIn().then(() => render(html`<${App} />`, document.body));
