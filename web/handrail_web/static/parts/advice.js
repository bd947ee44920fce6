// One finding, from a waste pattern or a reflection, and what can be done about it.
import { html, useState } from "../lib/ui.js";
import { post, useAction, useAgentTitles, useStatus } from "../lib/api.js";
import { link } from "../lib/route.js";
import { counted, dateAndTime, dollars, joined, projectName } from "../lib/format.js";
import { useApply } from "./apply.js";
import { Empty, Problem, Prose } from "./basics.js";
import { Copyable } from "./copyable.js";
import { Table } from "./table.js";

/** `[button(label, answer), problem, isBusy]` for the finding with this key. */
export function useAnswers(key) {
  const action = useAction();
  const button = (label, answer, look = "quiet") => html`
    <button class=${look} disabled=${action.busy} onClick=${() => action.run(() => post("findings/answer", { key, answer }))}>
      ${label}
    </button>
  `;
  return [button, html`<${Problem} text=${action.error} />`, action.busy];
}

export function Advice({ advice, brief }) {
  const { key, observation, suggestion, offer, waste, finding, times } = advice;
  const [button, problem] = useAnswers(key);
  const [apply, review] = useApply(key, advice.is_applied);
  const [open, setOpen] = useState(Boolean(finding) && !brief);
  return html`
    <article class="finding">
      ${waste ? html`<${WasteHead} waste=${waste} />` : html`<${FindingHead} finding=${finding} times=${times} />`}
      <h3>${waste ? html`<${Prose} text=${observation} />` : observation}</h3>
      ${waste?.quotes.length > 0 && html`<ul class="quotes" aria-label="Your words">${waste.quotes.map((text) => html`<li><q>${text}</q></li>`)}</ul>`}
      ${offer.line !== suggestion && html`
        <p class="muted">
          ${waste ? html`<${Prose} text=${suggestion} />` : suggestion}${offer.reflex_is_on && ` You have ${offer.reflex_in_sentence} on.`}${offer.file && ` Add this to ${offer.file}:`}
        </p>
      `}
      ${offer.line && html`<${Copyable} text=${offer.line} />`}
      ${advice.hidden && html`<p class="meta">Hidden: <${Prose} text=${advice.hidden} /></p>`}
      ${advice.in_file && !advice.hidden && html`<p class="muted" role="status">An instruction file now says this. Choose “I tried this” to follow it up.</p>`}
      <div class="row">
        ${(advice.is_applied || (advice.remedy && !advice.in_file)) && apply}
        ${offer.reflex && !offer.reflex_is_on && button(`Turn on ${offer.reflex_in_sentence}`, "turn_on", "tinted")}
        ${button("I tried this", "tried", "")}
        ${button("Dismiss", "dismiss")}
        <button class="quiet toggle" aria-expanded=${open} onClick=${() => setOpen(!open)}>${waste ? "Sessions and formula" : "Evidence"}</button>
      </div>
      ${problem}${review}
      ${open && (waste ? html`<${Working} ...${advice} />` : html`<${Evidence} finding=${finding} earlier=${advice.earlier} />`)}
    </article>
  `;
}

export function NoAdvice({ title, children }) {
  const { work } = useStatus();
  return work.scanning || work.importing !== null
    ? html`<${Empty} icon="findings" title="Looking through your history…">Findings show here in a moment.<//>`
    : html`<${Empty} icon="findings" title=${title}>${children}<//>`;
}

function WasteHead({ waste }) {
  const agentTitle = useAgentTitles();
  const where = joined(counted(waste.sessions, "session"), waste.project && projectName(waste.project), waste.agents.map(agentTitle).join(", "));
  const kind = waste.label === "measured" ? `measured ${waste.is_waste ? "waste" : "spend"}` : waste.label;
  return html`
    <header>
      <span class="tag">${waste.title}</span>
      <span class="meta one-line" title=${where}>${where}</span>
      ${waste.label && html`
        <span class="price">
          <strong>${dollars(waste.cost_usd)}</strong>
          <span class="meta"> ${kind}${waste.unpriced > 0 && waste.cost_usd !== null && ", partly unpriced"}</span>
        </span>
      `}
    </header>
  `;
}

function FindingHead({ finding, times }) {
  return html`
    <header>
      <span class="tag plain">Reflection: ${finding.category}</span>
      <span class="meta one-line">${joined(`${finding.confidence} confidence`, dateAndTime(finding.at), times > 1 && `said ${times} times`)}</span>
    </header>
  `;
}

function Evidence({ finding, earlier }) {
  return html`
    <dl class="facts">
      <dt>Evidence</dt><dd>${finding.evidence}</dd>
      <dt>Impact</dt><dd>${finding.expected_impact}</dd>
      <dt>Tasks</dt>
      <dd>
        ${finding.source_tasks.map(
          ({ session, task, title }) => html`<a class="one-line" href=${link(`activity/session/${session}`, { task })}>${title}</a>`,
        )}
      </dd>
      ${earlier.length > 0 && html`<dt>Said before</dt><dd>${[...new Set(earlier)].map((text) => html`<p>${text}</p>`)}</dd>`}
      <dt>Model</dt><dd>${joined(finding.model, finding.cost_usd === null ? "cost unknown" : `the run cost ${dollars(finding.cost_usd)}`)}</dd>
    </dl>
  `;
}

function Working({ waste, carry_cost: carryCost, more_cases: more, more_usd: rest }) {
  const price = (row) => (row.counted_elsewhere ? "counted elsewhere" : row.cost_usd === null ? "–" : dollars(row.cost_usd));
  const session = (row) => html`
    <a href=${link(`activity/session/${row.session}`)}>${dateAndTime(row.at)}</a>
    <span class="meta one-line">${joined(projectName(row.project), row.runner)}</span>
  `;
  const event = (row) => html`${row.subject && html`<code class="one-line" title=${row.subject}>${row.subject}</code>`}${row.detail}`;
  const columns = [{ title: "Session", cell: session }, { title: "What happened", look: "wide", cell: event }];
  if (waste.label) columns.push({ title: "At API prices", look: "number", cell: price });
  return html`
    <dl class="facts">
      <dt>Rule</dt><dd>${waste.rule}</dd>
      <dt>Formula</dt><dd>${waste.formula}</dd>
      ${carryCost && html`<dt>Carry cost</dt><dd>${carryCost}</dd>`}
    </dl>
    <${Table} look="wrapping" columns=${columns} rows=${waste.rows} />
    ${more > 0 && html`<p class="meta">And ${counted(more, "smaller case")}${waste.label && `, ${dollars(rest)} in all`}.</p>`}
  `;
}
