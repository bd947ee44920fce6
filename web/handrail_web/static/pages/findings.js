import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { go, link, useRoute, withQuery } from "../lib/route.js";
import { counted, dateAndTime, dollars, percent, shortDay, whole } from "../lib/format.js";
import { Advice } from "../parts/advice.js";
import { Card, Empty, Loaded, Notice, Page, Problem, Prose, Segmented, Stat } from "../parts/basics.js";
import { Dismissed, Tried } from "../parts/follow-up.js";
import { CatchUp, PayloadPreview } from "../parts/reflection.js";

const OUTCOMES = { success: "Done", invalid: "Reply rejected", provider_error: "Failed", aborted: "Stopped", running: "Running" };
const PERIODS = { recent: "28 days", whole: "All history" };

export function Findings() {
  const period = useRoute().query.period === "whole" ? "whole" : "recent";
  const result = useApi(withQuery("findings", { period }));
  const { work } = useStatus();
  const action = useAction();
  const [previewing, setPreviewing] = useState(false);
  const actions = html`
    <${Segmented} label="Period" options=${PERIODS} value=${period} onChange=${(one) => go("findings", { period: one })} />
    <button aria-expanded=${previewing} onClick=${() => setPreviewing(!previewing)}>Preview payload</button>
    <button class="primary" disabled=${work.reflecting || !result.data?.status.model}
      onClick=${() => action.run(() => post("reflection/run"))}>
      ${work.reflecting ? "Reflecting…" : "Reflect now"}
    </button>
    ${work.reflecting && html`<button onClick=${() => action.run(() => post("reflection/stop"))}>Stop</button>`}
  `;
  return html`
    <${Page} title="Findings" actions=${actions}>
      <${Problem} text=${action.error} />
      ${work.last_reflection && html`<${Notice}>Last run: <${Prose} text=${work.last_reflection} /><//>`}
      ${previewing && html`<${Card} title="What a run sends"><${PayloadPreview} /><//>`}
      <${Loaded} from=${result}>
        ${({ board, patterns, status, runs, daily_for_now: forced }) => html`
          ${patterns && html`<${Totals} patterns=${patterns} board=${board} />`}
          ${board.tried.length > 0 && html`<${Tried} answers=${board.tried} />`}
          ${board.open.map((advice) => html`<${Card} key=${advice.key}><${Advice} advice=${advice} /><//>`)}
          ${board.open.length === 0 && html`<${NoFindings} scanned=${patterns} />`}
          <${Card} title="Reflections">
            <${Standing} status=${status} daily=${status.auto || forced} />
            ${runs.length > 0 && html`<${Runs} runs=${runs} />`}
          <//>
          ${patterns && html`<${Checks} checks=${patterns.checks} />`}
          ${board.dismissed.length > 0 && html`<${Dismissed} answers=${board.dismissed} />`}
        `}
      <//>
    <//>
  `;
}

function Totals({ patterns: { since, until, spend_usd: spend, checks }, board }) {
  const measured = board.open.map(({ waste }) => waste).filter((one) => one?.is_waste && one.label === "measured");
  const sum = measured.reduce((total, one) => total + one.cost_usd, 0);
  const assessed = sum > 0 || checks[0].assessed > 0;
  const unpriced = measured.some((one) => one.unpriced);
  const left = board.already_followed > 0 && `${whole(board.already_followed)} more already in your instruction files`;
  return html`
    <${Card}>
      <dl class="stats three">
        <${Stat} label="Measured waste" value=${assessed ? dollars(unpriced && !sum ? null : sum) : "not assessed"}
          note="${spend > 0 ? `${percent(sum / spend)} of spend, ` : ""}from the findings below${unpriced ? "; some is unpriced" : ""}" />
        <${Stat} label="Spend at API prices" value=${dollars(spend)} href=${link("activity")}
          note="${since ? shortDay(since) : "All history"} to ${shortDay(until)}" />
        <${Stat} label="Open findings" value=${whole(board.open.length)} note=${left} />
      </dl>
    <//>
  `;
}

function Checks({ checks }) {
  const outcome = ({ findings, assessed, not_assessed: skipped, needs }) => {
    const lacking = `${counted(skipped, "session")} not assessed: the logs lack ${needs}`;
    if (!assessed) return html`<span class="muted">${skipped ? `Not assessed: the logs lack ${needs}` : "No session to assess"}</span>`;
    return html`${findings ? `Found ${whole(findings)}` : "None found"} <span class="muted">in ${counted(assessed, "session")}${skipped ? `; ${lacking}` : ""}</span>`;
  };
  return html`
    <${Card} title="What was checked, with no model">
      <div class="checks">
        ${checks.map(
          (check) => html`<details><summary><span>${check.title}</span><span>${outcome(check)}</span></summary><p class="muted">${check.rule}</p></details>`,
        )}
      </div>
    <//>
  `;
}

function Standing({ status, daily }) {
  const { model, coverage, not_before: notBefore, paused, last_success_at: success, lease_holder: holder } = status;
  if (!model) {
    return html`<p class="muted">No reflection model is chosen. Nothing leaves this machine until you <a href=${link("settings")}>choose one in Settings</a>.</p>`;
  }
  const next = notBefore > Date.now() ? `next after ${dateAndTime(notBefore)}` : "next when a task is waiting";
  const newest = coverage.newest_at ? `, the newest from ${dateAndTime(coverage.newest_at)}` : "";
  return html`
    <dl class="facts wide">
      <dt>Model</dt><dd>${model}</dd>
      <dt>Coverage</dt><dd>${whole(coverage.covered)} of ${counted(coverage.eligible, "task")} reviewed${newest}</dd>
      <dt>Last success</dt><dd>${success ? dateAndTime(success) : "None yet"}</dd>
      <dt>Daily runs</dt><dd>${daily ? `On, ${paused ? "paused" : next}` : html`<a href=${link("settings")}>Off</a>`}</dd>
      ${holder && html`<dt>Now</dt><dd>Process ${holder} is reflecting</dd>`}
    </dl>
    <${Problem} text=${daily && paused && `Daily runs are paused until a run by hand succeeds. ${paused}`} />
    ${coverage.covered < coverage.eligible && html`<${CatchUp} />`}
  `;
}

function NoFindings({ scanned }) {
  const { work } = useStatus();
  if (work.scanning || work.importing !== null) return html`<p class="loading">Looking through your history…</p>`;
  if (scanned) return html`<${Empty} title="Nothing to change">No finding is open in this period. What was checked is listed below.<//>`;
  return html`<${Empty} title="No findings yet">Work with an agent, and its history is checked here for waste.<//>`;
}

function Runs({ runs }) {
  const tokens = (run) => (run.input_tokens === null ? "unknown" : `${whole(run.input_tokens)} / ${whole(run.output_tokens)}`);
  return html`
    <table class="table" aria-label="Recent runs">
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
  `;
}
