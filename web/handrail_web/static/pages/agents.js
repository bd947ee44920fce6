import { html } from "../lib/ui.js";
import { useApi } from "../lib/api.js";
import { Card, Empty, Loaded, Page } from "../parts/basics.js";
import { AgentList } from "../parts/agent-list.js";
import { Table } from "../parts/table.js";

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
    : html`<${Empty} icon="agents" title="No agent was found">Install one of those below and run it once. It then appears here.<//>`;
}

function Support({ agents }) {
  const answer = (text) => html`<span class=${text === "No" ? "muted" : ""}>${text}</span>`;
  const columns = [
    { title: "Agent", cell: (agent) => (agent.installed ? html`<strong>${agent.title}</strong>` : agent.title) },
    ...Object.keys(agents[0].support).map((title) => ({ title, cell: (agent) => answer(agent.support[title]) })),
  ];
  return html`
    <${Card} title="What Handrail can do in each"
      about="It stops a command that would lose work in all of them. Where it cannot ask you, it refuses, and you can allow the command once on the Guard page.">
      <${Table} look="wrapping" columns=${columns} rows=${agents} />
    <//>
  `;
}
