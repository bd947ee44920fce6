// The open sessions, with those that wait for the user first.
import { html } from "../lib/ui.js";
import { post, useAction, useAgentTitles, useApi, useTicks } from "../lib/api.js";
import { go, link } from "../lib/route.js";
import { compact, dollars, duration, joined } from "../lib/format.js";
import { Card, Problem } from "./basics.js";
import { useFirst } from "./controls.js";

const SESSIONS_SHOWN = 6;
const TONES = { waiting: "waits", failed: "deny", done: "plain", working: "" };

export function OpenSessions() {
  const { data, error } = useApi("now");
  if (error) return html`<${Problem} text=${error} />`;
  return data?.length ? html`<${Followed} first=${data} />` : null;
}

/** Some changes come with no hook call, so this asks each second while any session is open. */
function Followed({ first }) {
  const sessions = useApi("now", useTicks(1000)).data ?? first;
  const waiting = sessions.filter((one) => one.state === "waiting").length;
  const [most, more] = useFirst(Math.max(SESSIONS_SHOWN, waiting), sessions.length);
  const summary = waiting ? `${waiting} waiting for you` : "None is waiting for you";
  return sessions.length > 0 && html`
    <${Card} title="Open sessions" actions=${html`<span class="meta" role="status">${summary}</span>`}>
      <ul class="list">${sessions.slice(0, most).map((one) => html`<${Session} key="${one.agent} ${one.session}" ...${one} />`)}</ul>
      ${more && html`<div>${more}</div>`}
    <//>
  `;
}

function Session(one) {
  const agentTitle = useAgentTitles();
  const action = useAction();
  const page = one.id && `activity/session/${one.id}`;
  const task = one.task || "No prompt yet";
  const show = () => action.run(async () => {
    if (await post("now/terminal", { agent: one.agent, session: one.session })) return;
    if (page) return go(page);
    throw new Error("Its terminal could not be found.");
  });
  return html`
    <li class="open-session">
      <div><span class="tag ${TONES[one.state]}">${one.status}</span><p class="meta value">${duration(Math.max(Date.now() - one.since, 0))}</p></div>
      <div>
        <p class="one-line" title=${task}>${page ? html`<a href=${link(page)}>${task}</a>` : task}</p>
        ${one.detail && html`<p class="one-line" title=${one.detail}>${one.waits_for === "permission" ? html`<code>${one.detail}</code>` : one.detail}</p>`}
        <p class="meta one-line" title=${one.cwd}>${joined(agentTitle(one.agent), one.checkout, one.branch, one.headless && "headless")}</p>
        <${Problem} text=${action.error} />
      </div>
      <div class="figures value">
        ${one.id && html`<p>${dollars(one.cost_usd)}${one.cost_usd !== null && one.unpriced_requests > 0 && " + unpriced"}</p>`}
        <p class="meta">${joined(one.context_tokens && `${compact(one.context_tokens)} context`, cache(one))}</p>
      </div>
      ${one.has_terminal && html`<button disabled=${action.busy} aria-label="Go to ${one.label}" onClick=${show}>Go to terminal</button>`}
    </li>
  `;
}

function cache({ cold_at: coldAt, state }) {
  if (!coldAt || state === "working") return "";
  return coldAt > Date.now() ? `cache goes cold in ${Math.ceil((coldAt - Date.now()) / 60_000)} min` : "cache is cold";
}
