import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { link } from "../lib/route.js";
import { counted, dateAndTime, dollars, whole } from "../lib/format.js";
import { Card, Empty, Loaded, Notice, Page, Problem, Prose } from "../parts/basics.js";
import { Finding } from "../parts/finding.js";
import { PayloadPreview } from "../parts/reflection.js";

const OUTCOMES = { success: "Done", invalid: "Reply rejected", provider_error: "Failed", aborted: "Stopped", running: "Running" };

export function Findings() {
  const result = useApi("findings");
  const { work } = useStatus();
  const action = useAction();
  const [previewing, setPreviewing] = useState(false);
  const actions = html`
    <button aria-expanded=${previewing} onClick=${() => setPreviewing(!previewing)}>Preview payload</button>
    <button class="primary" disabled=${work.reflecting || !result.data?.status.model}
      onClick=${() => action.run(() => post("reflection/run"))}>
      ${work.reflecting ? "Reflecting…" : "Reflect now"}
    </button>
  `;
  return html`
    <${Page} title="Findings" actions=${actions}>
      <${Problem} text=${action.error} />
      ${work.last_reflection && html`<${Notice}>Last run: <${Prose} text=${work.last_reflection} /><//>`}
      ${previewing && html`<${Card} title="What a run sends"><${PayloadPreview} /><//>`}
      <${Loaded} from=${result}>
        ${({ findings, status, runs, daily_for_now: forced }) => html`
          ${status.model && html`<${Standing} status=${status} daily=${status.auto || forced} />`}
          ${findings.map((finding) => html`<${Card} key=${finding.id}><${Finding} finding=${finding} /><//>`)}
          ${findings.length === 0 && html`<${NoFindings} status=${status} />`}
          ${runs.length > 0 && html`<${Runs} runs=${runs} />`}
        `}
      <//>
    <//>
  `;
}

function Standing({ status: { model, coverage, not_before: notBefore, paused }, daily }) {
  const next = notBefore > Date.now() ? `next after ${dateAndTime(notBefore)}` : "next when a task is waiting";
  return html`
    <p class="muted">
      ${whole(coverage.covered)} of ${counted(coverage.eligible, "task")} reviewed · ${model} · ${" "}
      ${daily ? `daily, ${paused ? "paused" : next}` : html`<a href=${link("settings")}>daily runs are off</a>`}
    </p>
    <${Problem} text=${daily && paused && `Daily runs are paused until a run by hand succeeds. ${paused}`} />
  `;
}

function NoFindings({ status }) {
  if (status.model) {
    return html`<${Empty} title="No findings yet">Choose Reflect now to have up to six recent tasks reviewed.<//>`;
  }
  return html`
    <${Empty} title="No reflection model is chosen">
      Nothing leaves this machine until you <a href=${link("settings")}>choose one in Settings</a>.
    <//>
  `;
}

function Runs({ runs }) {
  const tokens = (run) => (run.input_tokens === null ? "unknown" : `${whole(run.input_tokens)} / ${whole(run.output_tokens)}`);
  return html`
    <${Card} title="Recent runs">
      <table class="table">
        <thead>
          <tr>
            <th>When</th><th class="wide">Outcome</th><th>Model</th><th class="number">Tasks</th>
            <th class="number">Tokens in / out</th><th class="number">Cost</th>
          </tr>
        </thead>
        <tbody>
          ${runs.map(
            (run) => html`
              <tr>
                <td>${dateAndTime(run.at)}</td>
                <td class="wide" title=${run.message}>${OUTCOMES[run.status]} <span class="muted">${run.message}</span></td>
                <td>${run.model}</td>
                <td class="number">${run.tasks}</td>
                <td class="number">${tokens(run)}</td>
                <td class="number">${run.cost_usd === null ? "unknown" : dollars(run.cost_usd)}</td>
              </tr>
            `,
          )}
        </tbody>
      </table>
    <//>
  `;
}
