// Advice that is not open: what was tried and how it went, what is hidden, and what was dismissed.
import { html, useState } from "../lib/ui.js";
import { percent, shortDay, whole } from "../lib/format.js";
import { Advice, useAnswers } from "../parts/advice.js";
import { useApply } from "../parts/apply.js";
import { Card, Prose } from "../parts/basics.js";
import { Dialog } from "../parts/controls.js";
import { Table } from "../parts/table.js";

const PERIODS = { before: "Before it was found", during: "When it was found", after: "After you tried it" };

const tenths = (figure) => figure?.toFixed(1) ?? "–";
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const byName = (trial) => Object.fromEntries(trial.periods.map((period) => [period.name, period]));

export function Tried({ answers, trials }) {
  return html`<${Card} title="What you tried">${answers.map((one) => html`<${Trial} key=${one.key} answer=${one} trial=${trials[one.key]} />`)}<//>`;
}

function Trial({ answer: { key, observation, suggestion, at, follow_up: plan, helped, is_applied: isApplied }, trial }) {
  const [button, problem, isBusy] = useAnswers(key);
  const [undo, review] = useApply(key, true);
  const [deleting, setDeleting] = useState(false);
  const own = helped === null ? "Your verdict" : helped ? "You said it helped" : "You said it did not help";
  const [headline, caveat] = plan ? outcome(plan, trial, at) : ["Handrail has no rate to follow for this one."];
  return html`
    <article class="finding">
      <header><span class="tag">${plan ? tag(plan) : own}</span><span class="meta">${isApplied ? "Applied" : "Tried"} on ${shortDay(at)}: <${Prose} text=${suggestion} /></span></header>
      <h3>${headline}</h3>
      ${caveat && html`<p class="muted">${caveat}</p>`}
      <dl class="facts">
        <dt>Finding</dt><dd><${Prose} text=${observation} /></dd>
        ${plan && html`<${Terms} plan=${plan} trial=${trial} />`}
      </dl>
      ${trial?.periods.length > 0 && html`<${Periods} per=${plan.per} periods=${trial.periods} />`}
      <div class="row">
        ${!plan && helped === null && [button("It helped", "helped", ""), button("It did not", "did_not_help", "")]}
        ${isApplied && undo}
        ${button("Dismiss", "dismiss")}
        <button class="quiet" onClick=${() => setDeleting(true)}>Delete follow-up…</button>
      </div>
      ${deleting && html`
        <${Dialog} title="Delete this follow-up?" isBusy=${isBusy} onClose=${() => setDeleting(false)} buttons=${button("Delete follow-up", "delete_follow_up", "primary")}>
          <p>Its date and result are lost, and the finding is open again if it still holds. None of your files is changed.</p>
        <//>
      `}
      ${problem}${review}
    </article>
  `;
}

function tag({ verdict, during }) {
  if (verdict === "waiting") return "Counting";
  return during ? capital(verdict) : "Ended";
}

/** `[headline, caveat]` */
function outcome({ verdict, per }, trial, at) {
  const { before, during, after } = byName(trial);
  const enough = `${trial.fewest_sessions} sessions and ${trial.fewest_opportunities} ${per}`;
  if (!during) return [verdict === "waiting" ? "Counting your history…" : "This one has no verdict."];
  if (verdict === "waiting") {
    return trial.has_baseline
      ? [`Counting until ${shortDay(trial.ends_at)}.`, `You get a verdict then, if there have been ${enough}.`]
      : ["There will be no verdict: there is too little earlier history to compare with.", `It takes ${enough} in each period. The counts go on until ${shortDay(trial.ends_at)}.`];
  }
  const change = `from ${tenths(during.rate)} to ${tenths(after.rate)} per 100 ${per} since ${shortDay(at)}.`;
  const hasRates = during.rate !== null && after.rate !== null;
  return {
    lower: [`Fell ${change}`, `That is also below the ${tenths(before.rate)} of the weeks before it was found.`],
    "lower than when found": [`Fell ${change}`, `It was ${tenths(before.rate)} in the weeks before it was found, so it might have fallen anyway.`],
    higher: [`Rose ${change}`],
    "no clear change": [`Went ${change}`, "Sessions differ by that much anyway."],
    "too little data": [hasRates ? `Went ${change}` : "There was nothing to compare.", `A verdict takes ${enough} in each period.`],
  }[verdict];
}

function Periods({ per, periods }) {
  const number = (title, figure) => ({ title, look: "number", cell: figure });
  const columns = [
    { title: "Period", look: "wide", cell: ({ name, since, until }) => html`${PERIODS[name]} <span class="meta">${shortDay(since)} to ${shortDay(until)}</span>` },
    number("Sessions", ({ counts }) => whole(counts.sessions)),
    number(capital(per), ({ counts }) => whole(counts.opportunities)),
    number("Cases", ({ counts }) => whole(counts.cases)),
    number("Per 100", ({ rate }) => tenths(rate)),
  ];
  return html`<${Table} look="wrapping" columns=${columns} rows=${periods} />`;
}

function Terms({ plan: { per, interval, also_changed: others }, trial }) {
  const { during, after } = byName(trial);
  const stops = interval && during && [during.interruptions, after.interruptions];
  const notes = stops && !stops.includes(null) && stops.some(Boolean) ? [...others, `Interruptions went from ${stops.map(tenths).join(" to ")} per 100 prompts.`] : others;
  return html`
    ${interval && during && html`<dt>Change</dt><dd>${interval.map(tenths).join(" to ")} per 100 ${per} (${percent(trial.confidence)} interval)</dd>`}
    ${notes.length > 0 && html`<dt>Also</dt><dd>${notes.join(" ")}</dd>`}
  `;
}

export function Hidden({ advice }) {
  return html`
    <${Card}>
      <details>
        <summary>${whole(advice.length)} hidden</summary>
        ${advice.map((one) => html`<${Advice} key=${one.key} advice=${one} brief />`)}
      </details>
    <//>
  `;
}

export function Dismissed({ answers }) {
  return html`
    <${Card}>
      <details>
        <summary>${whole(answers.length)} dismissed</summary>
        <ul class="list">${answers.map((one) => html`<${Restorable} key=${one.key} answer=${one} />`)}</ul>
      </details>
    <//>
  `;
}

function Restorable({ answer: { key, observation, suggestion, tried_at: triedAt } }) {
  const [button, problem] = useAnswers(key);
  return html`
    <li class="setting">
      <div>
        <p><${Prose} text=${observation} /></p>
        <p class="meta">${triedAt && `Tried on ${shortDay(triedAt)}: `}<${Prose} text=${suggestion} /></p>
      </div>
      ${problem}${button("Restore", "restore")}
    </li>
  `;
}
