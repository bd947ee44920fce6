// Advice that the user has answered: what was tried and how it went, and what was dismissed.
import { html } from "../lib/ui.js";
import { counted, percent, shortDay, whole } from "../lib/format.js";
import { useAnswers } from "../parts/advice.js";
import { Card, Prose } from "../parts/basics.js";

const VERDICTS = { waiting: "Counting", lower: "Lower", higher: "Higher", "no clear change": "No clear change", "too little data": "Too little data" };

const tenths = (figures) => figures.map((figure) => figure.toFixed(1));
const counts = (side, per) => `${counted(side.cases, "case")} in ${whole(side.opportunities)} ${per}, ${counted(side.sessions, "session")}`;

export function Tried({ answers, trials }) {
  return html`<${Card} title="What you tried">${answers.map((one) => html`<${Trial} key=${one.key} answer=${one} trial=${trials[one.key]} />`)}<//>`;
}

function Trial({ answer: { key, observation, suggestion, at, follow_up: plan, helped }, trial }) {
  const [button, problem] = useAnswers(key);
  const own = helped === null ? "Your verdict" : helped ? "You said it helped" : "You said it did not help";
  return html`
    <article class="finding">
      <header><span class="tag">${plan ? VERDICTS[plan.verdict] : own}</span><span class="meta">Tried on ${shortDay(at)}: ${suggestion}</span></header>
      <h3>${plan ? headline(plan, trial, at) : "Handrail has no rate to follow for this one."}</h3>
      <dl class="facts">
        <dt>Finding</dt><dd><${Prose} text=${observation} /></dd>
        ${plan?.before && html`<${Sides} plan=${plan} trial=${trial} />`}
      </dl>
      <div class="row">
        ${!plan && helped === null && [button("It helped", "helped", ""), button("It did not", "did_not_help", "")]}
        ${button("Reopen", "restore")}
        ${button("Put away", "dismiss")}
      </div>
      ${problem}
    </article>
  `;
}

function headline({ verdict, per }, trial, at) {
  if (verdict === "waiting") return `The result comes on ${shortDay(trial.ends_at)}.`;
  if (verdict === "too little data") return `It takes ${trial.fewest_sessions} sessions and ${trial.fewest_opportunities} ${per} on each side to tell.`;
  const [was, is] = tenths(trial.rates);
  if (verdict === "no clear change") return `Nothing clearly changed: ${was}, then ${is} per 100 ${per}.`;
  return `${verdict === "lower" ? "Fell" : "Rose"} from ${was} to ${is} per 100 ${per} since ${shortDay(at)}.`;
}

function Sides({ plan: { before, after, per, interval, baseline_ends: ends, also_changed: others }, trial }) {
  const stops = trial.interruptions && tenths(trial.interruptions);
  return html`
    <dt>Before</dt><dd>${counts(before, per)}, in the ${trial.baseline_days} days to ${shortDay(ends)}</dd>
    <dt>Since</dt><dd>${counts(after, per)}</dd>
    ${interval && html`
      <dt>Difference</dt><dd>${tenths(interval).join(" to ")} per 100 ${per} (${percent(trial.confidence)} interval)</dd>
      <dt>Also</dt><dd>${[...others, stops && `Interruptions went from ${stops.join(" to ")} per 100 prompts.`].filter(Boolean).join(" ")}</dd>
    `}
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

function Restorable({ answer }) {
  const [button, problem] = useAnswers(answer.key);
  return html`<li class="setting"><span><${Prose} text=${answer.observation} /></span>${problem}${button("Restore", "restore")}</li>`;
}
