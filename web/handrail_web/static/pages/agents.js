import { html } from "../lib/ui.js";
import { useApi } from "../lib/api.js";
import { Card, Loaded, Page } from "../parts/basics.js";
import { AgentList } from "../parts/agent-list.js";

export function Agents() {
  return html`
    <${Page} title="Agents">
      <${Loaded} from=${useApi("agents")}>${(agents) => html`<${Card}><${AgentList} agents=${agents} /><//>`}<//>
    <//>
  `;
}
