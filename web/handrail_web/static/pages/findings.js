import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { go, link, useRoute, withQuery } from "../lib/route.js";
import { counted, dateAndTime, dollars, joined, percent, shortDay, whole } from "../lib/format.js";
import { Advice } from "../parts/advice.js";
import { Card, Dialog, Empty, Loaded, Notice, Page, Problem, Prose, Segmented, Stat } from "../parts/basics.js";
import { Dismissed, Tried } from "../parts/follow-up.js";
import { CatchUp, PayloadPreview } from "../parts/reflection.js";
import { Table, useFirst } from "../parts/table.js";

const OUTCOMES = { success: "Done", invalid: "Reply rejected", provider_error: "Failed", aborted: "Stopped", running: "Running" };
const FIRST_SHOWN = 8;
const PERIODS = { recent: "28 days", whole: "All history" };

export function Findings() {
  const period = useRoute().query.period === "whole" ? "whole" : "recent";
  const result = useApi(withQuery("findings", { period }));
  const { work } = useStatus();
  const action = useAction();
  const [previewing, setPreviewing] = useState(false);
  const actions = html`
    <${Segmented} label="Period" options=${PERIODS} value=${period} onChange=${(one) => go("findings", { period: one })} />
    <button onClick=${() => setPreviewing(true)}>Preview payload</button>
    ${result.data && !result.data.status.model
      ? html`<a class="button primary" href=${link("settings/reflection")}>Choose a model…</a>`
      : html`
          <button class="primary" disabled=${work.reflecting || !result.data} onClick=${() => action.run(() => post("reflection/run"))}>
            ${work.reflecting ? "Reflecting…" : "Reflect now"}
          </button>
        `}
    ${work.reflecting && html`<button onClick=${() => action.run(() => post("reflection/stop"))}>Stop</button>`}
  `;
  return html`
    <${Page} title="Findings" actions=${actions}>
      <${Problem} text=${action.error} />
      ${work.last_reflection && html`<${Notice}>Last run: <${Prose} text=${work.last_reflection} /><//>`}
      ${previewing && html`<${Dialog} wide title="What a run sends" onClose=${() => setPreviewing(false)}><${PayloadPreview} /><//>`}
      <${Loaded} from=${result}>
        ${({ board, patterns, status, runs, daily_for_now: forced }) => html`
          ${patterns && html`<${Totals} patterns=${patterns} board=${board} />`}
          ${board.tried.length > 0 && html`<${Tried} answers=${board.tried} />`}
          ${board.open.length > 0 ? html`<${Open} advice=${board.open} />` : html`<${NoFindings} scanned=${patterns} />`}
          <${Card} title="Reflections" actions=${status.model && status.coverage.covered < status.coverage.eligible && html`<${CatchUp} />`}>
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

function Open({ advice }) {
  const [most, more] = useFirst(FIRST_SHOWN, advice.length);
  return html`
    <${Card} title="Worth changing">
      ${advice.slice(0, most).map((one) => html`<${Advice} key=${one.key} advice=${one} />`)}
      ${more}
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
      <dl class="stats">
        <${Stat} label="Measured waste" value=${assessed ? dollars(unpriced && !sum ? null : sum) : "not assessed"}
          note=${joined(spend > 0 && `${percent(sum / spend)} of spend`, unpriced && "some is unpriced")} />
        <${Stat} label="Spend at API prices" value=${dollars(spend)}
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

function NoFindings({ scanned }) {
  const { work } = useStatus();
  if (work.scanning || work.importing !== null) return html`<${Empty} icon="findings" title="Looking through your history…">Findings show here in a moment.<//>`;
  if (scanned) return html`<${Empty} icon="findings" title="Nothing to change">No finding is open in this period. What was checked is listed below.<//>`;
  return html`<${Empty} icon="findings" title="No findings yet">Work with an agent, and its history is checked here for waste.<//>`;
}

function Runs({ runs }) {
  const tokens = (run) => (run.input_tokens === null ? "unknown" : `${whole(run.input_tokens)} / ${whole(run.output_tokens)}`);
  const columns = [
    { title: "When", cell: (run) => dateAndTime(run.at) },
    { title: "Outcome", look: "wide", cell: (run) => html`${OUTCOMES[run.status]} <span class="muted" title=${run.message}>${run.message}</span>` },
    { title: "Model", look: "muted optional", cell: (run) => run.model },
    { title: "Tasks", look: "number", cell: (run) => run.tasks },
    { title: "Tokens in / out", look: "number", cell: tokens },
    { title: "Cost", look: "number", cell: (run) => (run.cost_usd === null ? "unknown" : dollars(run.cost_usd)) },
  ];
  return html`<${Table} label="Recent runs" columns=${columns} rows=${runs} />`;
}
