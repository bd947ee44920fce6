import { html } from "../lib/ui.js";
import { useApi } from "../lib/api.js";
import { Card, Empty, Loaded, Page } from "../parts/basics.js";
import { AgentList } from "../parts/agent-list.js";

export function Agents() {
  return html`
    <${Page} title="Agents">
      <${Loaded} from=${useApi("agents")}>
        ${(agents) => html`
          <${Found} agents=${agents.filter((agent) => agent.installed || agent.connected)} />
          <${Support} agents=${agents} />
        `}
      <//>
    <//>
  `;
}

function Found({ agents }) {
  return agents.length
    ? html`<${Card} title="On this machine"><${AgentList} agents=${agents} /><//>`
    : html`<${Empty} title="No agent was found">Install one of those below and run it once. It then appears here.<//>`;
}

function Support({ agents }) {
  const columns = Object.keys(agents[0].support);
  return html`
    <${Card} title="What Handrail can do in each">
      <table class="table support">
        <thead>
          <tr>${["Agent", "Found", ...columns].map((column) => html`<th scope="col">${column}</th>`)}</tr>
        </thead>
        <tbody>
          ${agents.map(({ title, installed, support }) => html`
            <tr>
              <td>${title}</td>
              ${[installed ? "Yes" : "No", ...Object.values(support)].map(
                (value) => html`<td class=${value === "No" ? "muted" : ""}>${value}</td>`,
              )}
            </tr>
          `)}
        </tbody>
      </table>
      <p class="muted">
        Handrail stops a command that would lose work in all of them. Where it cannot ask you, it refuses the command,
        and you can allow it once on the Guard page.
      </p>
    <//>
  `;
}
