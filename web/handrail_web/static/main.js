import { html, render, useErrorBoundary, useLayoutEffect } from "./lib/ui.js";
import { signIn } from "./lib/session.js";
import { refresh, Status, usePolledStatus } from "./lib/api.js";
import { setTimeZone } from "./lib/format.js";
import { keepFocus } from "./lib/focus.js";
import { keepTrail, link, useRoute } from "./lib/route.js";
import { Banners } from "./parts/banners.js";
import { Empty, Page, Problem, Prose } from "./parts/basics.js";
import { Sidebar } from "./parts/sidebar.js";
import { Activity } from "./pages/activity.js";
import { Agents } from "./pages/agents.js";
import { Findings } from "./pages/findings.js";
import { Guard } from "./pages/guard.js";
import { Rewind } from "./pages/rewind.js";
import { Search } from "./pages/search.js";
import { Settings } from "./pages/settings.js";
import { Today } from "./pages/today.js";
import { Welcome } from "./pages/welcome.js";

const PAGES = {
  today: ["Today", Today],
  rewind: ["Rewind", Rewind],
  activity: ["Activity", Activity],
  findings: ["Findings", Findings],
  guard: ["Guard", Guard],
  agents: ["Agents", Agents],
  settings: ["Settings", Settings],
};
const TITLES = Object.fromEntries(Object.entries(PAGES).map(([name, [title]]) => [name, title]));

function App() {
  const { data: status, error } = usePolledStatus();
  const { parts: [name, ...parts], query } = useRoute();
  useLayoutEffect(() => void scrollTo(0, 0), [name, parts.join("/")]);
  if (error) {
    return html`
      <main class="alone">
        <div role="alert"><${Empty} icon="unguarded" title="Not connected to Handrail"><${Prose} text=${error} /><//></div>
      </main>
    `;
  }
  if (!status) return null;
  setTimeZone(status.time_zone);
  const welcoming = name === "welcome" || (!name && !status.welcomed);
  const current = name ?? "today";
  return html`
    <${Status.Provider} value=${status}>
      ${welcoming ? html`<${Welcome} parts=${parts} />` : html`
        <div class="shell">
          <${Sidebar} pages=${TITLES} current=${current} />
          <main><${Banners} /><${Content} key=${current} name=${current} parts=${parts} query=${query} /></main>
        </div>
      `}
    <//>
  `;
}

/** A page that fails to draw says so, and leaves the others within reach. */
function Content({ name, ...place }) {
  const [error, retry] = useErrorBoundary((cause) => console.error(cause));
  const Shown = Object.hasOwn(PAGES, name) ? PAGES[name][1] : name === "search" ? Search : NoSuchPage;
  if (!error) return html`<${Shown} ...${place} />`;
  const again = html`<button onClick=${retry}>Try again</button>`;
  return html`<${Problem} text="This page could not be drawn: ${error.message}" action=${again} />`;
}

function NoSuchPage() {
  return html`
    <${Page} title="No such page">
      <${Empty} icon="note" title="This address leads nowhere">Pick a page in the sidebar, or <a href=${link("today")}>go to Today</a>.<//>
    <//>
  `;
}

keepFocus();
keepTrail();
addEventListener("hashchange", () => signIn().then((isNew) => isNew && refresh()));
signIn().then(() => render(html`<${App} />`, document.body));
