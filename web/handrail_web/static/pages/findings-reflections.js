// Where reflections stand, and their latest runs.
import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { link } from "../lib/route.js";
import { counted, dateAndTime, dollars, joined, whole } from "../lib/format.js";
import { Card, Loaded, Notice, Problem, Prose } from "../parts/basics.js";
import { Dialog, useFirst } from "../parts/controls.js";
import { PayloadPreview } from "../parts/payload.js";

const OUTCOMES = { success: "Done", invalid: "Reply rejected", provider_error: "Failed", aborted: "Stopped", running: "Running" };
export const FAILURES = ["invalid", "provider_error"];
const RUNS_SHOWN = 3;

export function Reflections({ status, runs, daily }) {
  const [most, more] = useFirst(RUNS_SHOWN, runs.length);
  const isBehind = status.model && status.coverage.covered < status.coverage.eligible;
  return html`
    <${Card} title="Reflections" actions=${isBehind && html`<${CatchUp} />`}>
      <${Standing} status=${status} daily=${daily} />
      <ul class="list" aria-label="Recent runs">${runs.slice(0, most).map((run) => html`<${Run} ...${run} />`)}</ul>
      ${more}
    <//>
  `;
}

/** For one who agreed to an earlier, smaller payload. Until they answer, that is what is sent. */
export function Consent() {
  const [asking, setAsking] = useState(false);
  const action = useAction();
  const answer = (accepted) => () => action.run(() => post("settings", { "reflection.send_context": accepted }));
  const buttons = html`
    <button disabled=${action.busy} onClick=${answer(false)}>Do not send this</button>
    <button class="primary" disabled=${action.busy} onClick=${answer(true)}>Send this from now on</button>
  `;
  return html`
    <${Notice}>
      Reflections can now also read what led up to each task, and your corrections. None of that is sent until you accept it.${" "}
      <button onClick=${() => setAsking(true)}>See what is new…</button>
    <//>
    ${asking && html`
      <${Dialog} wide title="What a run would send" isBusy=${action.busy} onClose=${() => setAsking(false)} buttons=${buttons}>
        <${PayloadPreview} withContext />
        <${Problem} text=${action.error} />
      <//>
    `}
  `;
}

function Standing({ status, daily }) {
  const { model, coverage, not_before: notBefore, paused, last_success_at: success, lease_holder: holder } = status;
  if (!model) {
    return html`<p class="muted">No reflection model is chosen. Nothing leaves this machine until you <a href=${link("settings/reflection")}>choose one in Settings</a>.</p>`;
  }
  const next = notBefore > Date.now() ? `next after ${dateAndTime(notBefore)}` : "next when a task is waiting";
  const newest = coverage.newest_at ? `, the newest from ${dateAndTime(coverage.newest_at)}` : "";
  return html`
    <dl class="facts">
      <dt>Model</dt><dd>${model}</dd>
      <dt>Coverage</dt><dd>${whole(coverage.covered)} of ${counted(coverage.eligible, "task")} reviewed${newest}</dd>
      <dt>Last success</dt><dd>${success ? dateAndTime(success) : "None yet"}</dd>
      <dt>Daily runs</dt><dd>${daily ? `On, ${paused ? "paused" : next}` : html`Off. <a href=${link("settings/reflection")}>Turn on in Settings</a>`}</dd>
      ${holder && html`<dt>Now</dt><dd>A run is under way, in process ${holder}</dd>`}
    </dl>
    <${Problem} text=${daily && paused && `Daily runs are paused until a run by hand succeeds. ${paused}`} />
  `;
}

function Run({ at, status, message, model, tasks, input_tokens: input, output_tokens: output, cost_usd: cost }) {
  const tokens = input === null ? "tokens unknown" : `${whole(input)} tokens in, ${whole(output)} out`;
  return html`
    <li>
      <div class="setting">
        <span class="entry"><span class="tag ${FAILURES.includes(status) ? "deny" : "plain"}">${OUTCOMES[status]}</span>${dateAndTime(at)}</span>
        ${cost === null ? html`<span class="meta">cost unknown</span>` : html`<span class="price">${dollars(cost)}</span>`}
      </div>
      <p class="meta">${joined(counted(tasks, "task"), tokens, model)}</p>
      ${message && html`<p class="meta"><${Prose} text=${message} /></p>`}
    </li>
  `;
}

/** Reviewing the whole backlog, once its likely cost has been shown. */
function CatchUp() {
  const [asking, setAsking] = useState(false);
  const { reflecting } = useStatus().work;
  return html`
    <button disabled=${reflecting} onClick=${() => setAsking(true)}>Catch up…</button>
    ${asking && html`<${LikelyCost} onClose=${() => setAsking(false)} />`}
  `;
}

function LikelyCost({ onClose }) {
  const action = useAction();
  const estimate = useApi("reflection/catch-up");
  const start = () => action.run(() => post("reflection/catch-up", { runs: estimate.data.runs }).then(onClose));
  return html`
    <${Dialog} title="Review every waiting task?" isBusy=${action.busy} onClose=${onClose}
      buttons=${html`<button class="primary" disabled=${!estimate.data} onClick=${start}>Catch up</button>`}>
      <${Loaded} from=${estimate}>
        ${({ tasks, runs, tokens, cost_usd: cost, basis }) => html`
          <p>
            ${counted(tasks, "task")} in ${counted(runs, "run")}: about ${whole(tokens)} tokens${cost !== null && ` and ${dollars(cost)} at API prices`}, ${" "}
            going by ${basis}. ${cost === null && "The model has no known price. "}You can stop at any time.
          </p>
        `}
      <//>
      <${Problem} text=${action.error} />
    <//>
  `;
}
