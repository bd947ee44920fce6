// The reflexes that rewrite requests: their switches, and each session's record.
import { html, useState } from "../lib/ui.js";
import { useAgentTitles, useApi } from "../lib/api.js";
import { clockTime, compact, counted, dateAndTime, dollars, joined, projectName, whole } from "../lib/format.js";
import { Card, Empty, Loaded, Stat } from "../parts/basics.js";
import { Segmented, useFirst } from "../parts/controls.js";
import { ReflexesCard } from "../parts/reflexes.js";
import { Replay } from "../parts/replay.js";

const FIRST_SHOWN = 8;
const SCOPES = { false: "Latest sessions", true: "All history" };

export function Savings({ values }) {
  const [everything, setEverything] = useState("false");
  const replayed = useApi(`savings/replay?everything=${everything}`);
  return html`
    <${Card} title="Replay of your history"
      about="What the savers below would have done to your own sessions, at API prices. Nothing is sent. The effect on answers is not measured."
      actions=${html`<${Segmented} label="Sessions to replay" options=${SCOPES} value=${everything} onChange=${setEverything} />`}>
      <${Loaded} from=${replayed}>${(found) => html`<${Replay} ...${found} />`}<//>
    <//>
    <${ReflexesCard} title="Cutting the bill" rewriting switches=${values.reflexes} verdicts=${replayed.data?.replay.by_reflex}
      about="These rewrite model requests, in the agents that allow it. Effort, exposure and dispatch come on with a verified System One model." />
    <${Card} title="By session" about="Estimates of input cost at cache prices, losses included. Output tokens are left out.">
      <${Loaded} from=${useApi("savings")}>${(found) => html`<${Accounts} ...${found} />`}<//>
    <//>
  `;
}

function Accounts({ accounts, balance, titles }) {
  const [shown, more] = useFirst(FIRST_SHOWN, accounts.length);
  if (accounts.length === 0) {
    return html`<${Empty} icon="activity" title="No request has been changed">With one of these on, start a new session.<//>`;
  }
  const row = (account) => html`<${Account} key=${account.agent + account.session} ...${account} titles=${titles} />`;
  return html`<${Balance} ...${balance} sessions=${accounts.length} /><ul class="list">${accounts.slice(0, shown).map(row)}</ul>${more}`;
}

function Balance({ usd, unpriced, losses, requests, sessions }) {
  return html`
    <dl class="stats">
      <${Stat} label="Net ${usd < 0 ? "loss" : "saving"}" value=${dollars(usd && Math.abs(usd))}
        note=${unpriced && usd !== null ? `leaves out ${counted(unpriced, "unpriced session")}` : "of the sessions below"} />
      <${Stat} label="Latest sessions" value=${whole(sessions)} note="${losses || "none"} at a loss" />
      <${Stat} label="Requests" value=${whole(requests)} />
    </dl>
  `;
}

function Account({ at, agent, cwd, requests, total, by_reflex: byReflex, stood_down: stoodDown, changes, titles }) {
  const agentTitle = useAgentTitles();
  const about = [dateAndTime(at), agentTitle(agent), counted(requests, "request"), counted(changes.length, "change")];
  const effects = Object.entries(byReflex).map(([reflex, saving]) => `${titles[reflex]}: ${effect(saving).replace(/^./, (first) => first.toLowerCase())}`);
  return html`
    <li>
      <details class="task">
        <summary>
          <span class="one-line" title=${cwd}>${projectName(cwd)}</span>
          <span class="value ${total.tokens < 0 ? "warning" : total.tokens > 0 ? "good" : "muted"}">${effect(total)}</span>
          <span class="meta">${joined(...about, ...stoodDown.map((reflex) => `${titles[reflex]} stood down`))}</span>
        </summary>
        <dl class="facts">
          ${changes.map((change) => html`<dt>${clockTime(change.at)}</dt><dd>${change.detail}</dd>`)}
          ${effects.length > 0 && html`<dt>Effect</dt><dd>${effects.join("\n")}</dd>`}
        </dl>
      </details>
    </li>
  `;
}

function effect({ tokens, usd }) {
  if (tokens === 0) return "No effect on input";
  const size = usd === null ? `${compact(Math.abs(tokens))} input tokens` : dollars(Math.abs(usd));
  return `${tokens < 0 ? "Lost" : "Saved"} ${size}`;
}
