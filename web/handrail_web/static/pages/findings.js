import { html, useState } from "../lib/ui.js";
import { post, useAction, useApi, useStatus } from "../lib/api.js";
import { go, link, useRoute, withQuery } from "../lib/route.js";
import { counted, dollars, joined, percent, shortDay, whole } from "../lib/format.js";
import { Advice, NoAdvice } from "../parts/advice.js";
import { Card, Loaded, Notice, Page, Problem, Prose, Stat } from "../parts/basics.js";
import { Dialog, Segmented, useFirst } from "../parts/controls.js";
import { PayloadPreview } from "../parts/payload.js";
import { Dismissed, Hidden, Tried } from "./findings-answered.js";
import { Consent, FAILURES, Reflections } from "./findings-reflections.js";

const FIRST_SHOWN = { reflections: 3, patterns: 10 };

export function Findings() {
  const period = useRoute().query.period === "whole" ? "whole" : "recent";
  const result = useApi(withQuery("findings", { period }));
  const { work, recent_days: recentDays } = useStatus();
  const periods = { recent: counted(recentDays, "day"), whole: "All history" };
  const action = useAction();
  const [previewing, setPreviewing] = useState(false);
  const [latest] = result.data?.runs ?? [];
  const hasFailed = FAILURES.includes(latest?.status);
  const actions = html`
    <${Segmented} label="Period" options=${periods} value=${period} onChange=${(one) => go("findings", { period: one })} />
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
      ${work.last_reflection && html`<${Notice} tone=${hasFailed ? "warning" : "note"}>Last run: <${Prose} text=${work.last_reflection} /><//>`}
      ${result.data?.status.awaits_consent && html`<${Consent} />`}
      ${previewing && html`<${Dialog} wide title="What a run sends" onClose=${() => setPreviewing(false)}><${PayloadPreview} /><//>`}
      <${Loaded} from=${result}>
        ${({ board, patterns, measured, trials, status, runs, daily }) => html`
          <div class="split">
            <div class="stack">
              ${patterns && html`<${Totals} patterns=${patterns} measured=${measured} board=${board} />`}
              ${board.open.length > 0 ? html`<${Open} advice=${board.open} />` : html`<${Card}><${NoFindings} scanned=${patterns} /><//>`}
              ${board.tried.length > 0 && html`<${Tried} answers=${board.tried} trials=${trials} />`}
              ${board.hidden.length > 0 && html`<${Hidden} advice=${board.hidden} />`}
              ${board.dismissed.length > 0 && html`<${Dismissed} answers=${board.dismissed} />`}
            </div>
            <div class="stack">
              <${Reflections} status=${status} runs=${runs} daily=${daily} />
              ${patterns && html`<${Checks} checks=${patterns.checks} />`}
            </div>
          </div>
        `}
      <//>
    <//>
  `;
}

/** A run's findings have no price to be ranked by, so they stand apart, where they are seen at once. */
function Open({ advice }) {
  return html`
    <${Some} title="From reflections" advice=${advice.filter((one) => one.finding)} first=${FIRST_SHOWN.reflections} />
    <${Some} title="Worth changing" advice=${advice.filter((one) => one.waste)} first=${FIRST_SHOWN.patterns} />
  `;
}

function Some({ title, advice, first }) {
  const [most, more] = useFirst(first, advice.length);
  return advice.length > 0 && html`
    <${Card} title=${title}>
      ${advice.slice(0, most).map((one) => html`<${Advice} key=${one.key} advice=${one} />`)}
      ${more}
    <//>
  `;
}

function Totals({ patterns: { since, until, spend_usd: spend }, measured, board }) {
  const others = ["tried", "hidden", "dismissed"].map((state) => board[state].length > 0 && `${whole(board[state].length)} ${state}`);
  return html`
    <${Card}>
      <dl class="stats">
        <${Stat} label="Measured waste" value=${measured.is_assessed ? dollars(measured.cost_usd) : "not assessed"}
          note=${joined(measured.share !== null && `${percent(measured.share)} of spend`, measured.is_partly_unpriced && "some is unpriced")} />
        <${Stat} label="Spend at API prices" value=${dollars(spend)}
          note="${since ? shortDay(since) : "All history"} to ${shortDay(until)}" />
        <${Stat} label="Open findings" value=${whole(board.open.length)} note=${joined(...others)} />
      </dl>
    <//>
  `;
}

function Checks({ checks }) {
  const outcome = ({ findings, assessed }) => (findings ? html`<span class="tag">${whole(findings)} found</span>` : html`<span class="meta">${assessed ? "None" : "Not assessed"}</span>`);
  const reach = ({ assessed, not_assessed: skipped, needs }) =>
    `${counted(assessed, "session")} assessed${skipped ? `, and ${whole(skipped)} not: the logs lack ${needs}` : ""}.`;
  return html`
    <${Card} title="What was checked, with no model">
      <div class="checks">
        ${checks.map((check) => html`
          <details>
            <summary><span>${check.title}</span>${outcome(check)}</summary>
            <p class="meta">${check.rule} ${reach(check)}</p>
          </details>
        `)}
      </div>
    <//>
  `;
}

function NoFindings({ scanned }) {
  return scanned
    ? html`<${NoAdvice} title="Nothing to change">No finding is open in this period. New work is checked as it comes in.<//>`
    : html`<${NoAdvice} title="No findings yet">Work with an agent, and its history is checked here for waste.<//>`;
}
