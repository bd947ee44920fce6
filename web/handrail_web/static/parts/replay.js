// What the savers would have done to the user's own history.
import { html } from "../lib/ui.js";
import { counted, dollars, joined, percent, percentInColumn } from "../lib/format.js";
import { Empty, Stat } from "./basics.js";

export function Replay({ replay, part_titles: titles }) {
  if (replay.input_cost_ratio === null) {
    return html`<${Empty} icon="activity" title="Nothing to replay yet">It needs requests to a model that has a price. Use an agent, then look again.<//>`;
  }
  const scope = joined(counted(replay.sessions, "session"), counted(replay.requests, "request"));
  return html`
    <dl class="stats">
      <${Stat} label="Input cost" value=${dollars(replay.input_cost_usd)} note=${scope} />
      <${Stat} label="With the savers on" value=${percent(replay.input_cost_ratio)} note="of that cost" />
      <${Stat} label="Would have ${verb(replay)}" value=${dollars(Math.abs(replay.net_usd))} note="${counted(replay.sessions_at_a_loss, "session")} at a loss" />
    </dl>
    <h3>What it paid for</h3>
    <ul class="list">
      ${Object.entries(replay.parts).map(([part, share]) => html`
        <li class="setting" key=${part}><span>${titles[part]}</span><span class="value">${percentInColumn(share)}</span></li>
      `)}
    </ul>
    <h3>Each saver alone</h3>
    <ul class="list">
      ${Object.values(replay.by_reflex).map((one) => html`
        <li class="setting" key=${one.title}>
          <div>${one.title}<p class="muted">${one.note || account(one)}</p></div>
          <span class="value ${one.net_usd < 0 ? "warning" : one.gains_in.length ? "good" : "muted"}">${outcome(one)}</span>
        </li>
      `)}
    </ul>
    ${replay.left_out > 0 && html`<p class="muted">Left out: ${counted(replay.left_out, "request")} with no price, no counts, or outside a conversation.</p>`}
  `;
}

const verb = ({ net_usd: net }) => (net < 0 ? "lost" : "saved");

function outcome({ net_usd: net }) {
  return net === null ? "Not replayed" : net === 0 ? "No effect on input" : `${net < 0 ? "Loses" : "Saves"} ${dollars(Math.abs(net))}`;
}

function account({ saved_usd: saved, cache_writes_usd: writes, rereads_usd: reading, rereads }) {
  const reread = rereads ? ` and ${dollars(reading)} for ${counted(rereads, "file")} read again` : "";
  return `${dollars(saved)} saved, less ${dollars(writes)} in cache writes${reread}.`;
}
