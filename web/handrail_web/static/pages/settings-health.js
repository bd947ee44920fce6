import { html, useState } from "../lib/ui.js";
import { post, useAction, useCancellablePost } from "../lib/api.js";
import { clockTime, counted } from "../lib/format.js";
import { link } from "../lib/route.js";
import { plan, Review } from "../parts/agent-list.js";
import { Card, Empty, Notice, Problem, Prose } from "../parts/basics.js";
import { LinkCommand } from "../parts/command-link.js";
import { Cancel } from "../parts/controls.js";
import { Icon } from "../parts/icons.js";

// Each state's icon, its tone, and its name for a screen reader. The worst comes first.
const STATES = {
  fault: ["problem", "problem", "Fault"],
  warning: ["warning", "warning", "Warning"],
  off: ["waiting", "muted", "Not set up"],
  ok: ["good", "good", "Works"],
};

export function Health() {
  const action = useAction();
  const [report, setReport] = useState();
  const [ask, cancel] = useCancellablePost();
  const run = () => action.run(async () => setReport({ checks: await ask("doctor"), at: Date.now() }));
  const label = action.busy ? "Checking…" : report ? "Check again" : "Run the checks";
  return html`
    <${Card} title="Health" actions=${html`<${Cancel} of=${action} onClick=${cancel} /><button key="run" class="primary" disabled=${action.busy} onClick=${run}>${label}</button>`}>
      <${Problem} text=${action.error} />
      ${report ? html`<${Report} ...${report} onFixed=${run} />` : html`
        <${Empty} icon="pulse" title="Is everything working?">
          The checks try the database, each agent’s hook, your models and the tray, and give the fix for each fault.
          None of your text is sent.
        <//>
      `}
    <//>
  `;
}

function Report({ checks, at, onFixed }) {
  const having = (state) => checks.filter((check) => check.state === state);
  const [faults, warnings] = [having("fault").length, having("warning").length];
  const found = [faults && counted(faults, "fault"), warnings && counted(warnings, "warning")].filter(Boolean).join(" and ");
  return html`
    <${Notice} tone=${found ? "warning" : "good"}>${found || "Nothing is broken"}, as of ${clockTime(at)}.<//>
    <ul class="list">${Object.keys(STATES).flatMap(having).map((check) => html`<${Check} key=${check.name} ...${check} onFixed=${onFixed} />`)}</ul>
  `;
}

function Check({ title, state, detail, fix, button, onFixed }) {
  const [icon, tone, name] = STATES[state];
  const isBroken = state === "fault" || state === "warning";
  return html`
    <li class="check">
      <${Icon} name=${icon} tone=${tone} />
      <strong>${title}<span class="unseen">: ${name}</span></strong>
      <div>
        <p class=${isBroken ? "" : "muted"}><${Prose} text=${detail} /></p>
        ${fix && html`<p class=${isBroken ? "" : "muted"}>${isBroken && html`<strong>Fix: </strong>`}<${Prose} text=${fix} /></p>`}
        ${button && html`<${Remedy} ...${button} title=${title} onFixed=${onFixed} />`}
      </div>
    </li>
  `;
}

function Remedy({ label, route, body, page, agent, links_command: linksCommand, title, onFixed }) {
  const action = useAction();
  const named = { "aria-label": `${label} ${title}` };
  if (page) return html`<div class="row"><a class="button" href=${link(page)} ...${named}>${label}</a></div>`;
  const whose = { agent, title };
  const press = () =>
    action.run(async () => {
      if (route) return post(route, body).then(() => void onFixed());
      return agent ? plan(whose, true) : linksCommand;
    });
  const dialog = { onDone: onFixed, onClose: action.clear };
  return html`
    <div class="row"><button disabled=${action.busy} onClick=${press} ...${named}>${label}</button></div>
    <${Problem} text=${action.error} />
    ${action.result && (agent
      ? html`<${Review} agent=${whose} verb="Connect" on first=${action.result} ...${dialog} />`
      : html`<${LinkCommand} ...${dialog} />`)}
  `;
}
