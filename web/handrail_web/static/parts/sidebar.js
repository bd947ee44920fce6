import { html } from "../lib/ui.js";
import { useApi, useStatus } from "../lib/api.js";
import { link, viewOf } from "../lib/route.js";
import { counted } from "../lib/format.js";
import { ImportProgress } from "./banners.js";
import { Icon } from "./icons.js";
import { MODIFIER, Shortcuts } from "./shortcuts.js";

export function Rail({ children }) {
  return html`
    <aside class="rail">
      <div><div class="brand"><img src="icons/handrail.svg" alt="" />Handrail</div>${children}</div>
    </aside>
  `;
}

/** `pages` maps each page's name to its title. */
export function Sidebar({ pages, current }) {
  const follow = (name) => (event) => (event.currentTarget.href = link(name, viewOf(name))); // a page notes its view after this is drawn
  return html`
    <${Rail}>
      <nav aria-label="Pages">
        ${Object.entries(pages).map(
          ([name, title], index) => html`
            <a href=${link(name, viewOf(name))} onClick=${follow(name)} aria-current=${name === current ? "page" : undefined} title="${title} (${MODIFIER} ${index + 1})">
              <${Icon} name=${name} />${title}
            </a>
          `,
        )}
        <a href=${link("search")} onClick=${follow("search")} aria-current=${current === "search" ? "page" : undefined} title="Search (${MODIFIER} K)">
          <${Icon} name="search" />Search
        </a>
      </nav>
      <${ImportProgress} />
      <${Protection} />
      <${Shortcuts} pages=${pages} />
    <//>
  `;
}

function Protection() {
  const { demo, guard_on: isOn, paused_until: pausedUntil } = useStatus();
  const connected = useApi("agents").data?.filter((agent) => agent.connected);
  if (!connected || demo) return null;
  const line = (page, icon, tone, text) => html`<a href=${link(page)} title=${text}><${Icon} name=${icon} tone=${tone} />${text}</a>`;
  const troubled = connected.filter((agent) => agent.problem);
  if (!isOn || pausedUntil) return line("guard", "unguarded", "warning", isOn ? "Guard paused" : "Guard off");
  if (troubled.length > 0) return line("agents", "warning", "warning", `Check ${troubled[0].title}`);
  if (connected.length === 0) return line("agents", "unguarded", "", "No agent guarded");
  return line("agents", "guard", "good", `Guarding ${counted(connected.length, "agent")}`);
}
