import { html } from "../lib/ui.js";
import { useApi } from "../lib/api.js";
import { AgentList } from "../parts/agent-list.js";
import { Card, Empty, Loaded, Page } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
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
    : html`<${Card}><${Empty} icon="agents" title="No agent was found">Install one of those below and run it once. It then appears here.<//><//>`;
}

const MARKS = {
  Yes: () => html`<${Icon} name="tick" tone="good" /><span class="unseen">Yes</span>`,
  No: () => html`<span class="muted" aria-hidden="true">–</span><span class="unseen">No</span>`,
};

function Support({ agents }) {
  const ability = (title) =>
    agents.every((agent) => agent.support[title] in MARKS)
      ? { title, look: "mark", cell: (agent) => MARKS[agent.support[title]]() }
      : { title, cell: ({ support }) => html`<span class=${support[title] === "No" ? "muted" : ""}>${support[title]}</span>` };
  const columns = [
    { title: "Agent", cell: (agent) => (agent.installed ? html`<strong>${agent.title}</strong>` : agent.title) },
    ...Object.keys(agents[0].support).map(ability),
  ];
  return html`
    <${Card} title="What Handrail can do in each"
      about="It stops a command that would lose work in all of them. Where it cannot ask you, it refuses, and you can allow the command once on the Guard page.">
      <${Table} look="wrapping support" columns=${columns} rows=${agents} />
    <//>
  `;
}
