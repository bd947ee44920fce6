// One finding, from a waste pattern or a reflection, and what can be done about it.
import { html, useRef, useState } from "../lib/ui.js";
import { post, useAction } from "../lib/api.js";
import { link } from "../lib/route.js";
import { counted, dateAndTime, dollars, projectName, whole } from "../lib/format.js";
import { Problem, Prose } from "./basics.js";

/** `[button(label, answer), problem]` for the finding with this key. */
export function useAnswers(key) {
  const action = useAction();
  const button = (label, answer, look = "quiet") => html`
    <button class=${look} disabled=${action.busy} onClick=${() => action.run(() => post("findings/answer", { key, answer }))}>
      ${label}
    </button>
  `;
  return [button, html`<${Problem} text=${action.error} />`];
}

export function Advice({ advice: { key, observation, suggestion, offer, waste, finding, times }, brief }) {
  const [button, problem] = useAnswers(key);
  const reflex = `the ${offer.reflex.replaceAll("_", " ")} reflex`;
  const canTurnOn = offer.reflex && !offer.reflex_is_on;
  return html`
    <article class="finding">
      ${waste ? html`<${WasteHead} waste=${waste} />` : html`<${FindingHead} finding=${finding} times=${times} />`}
      <h3>${waste ? html`<${Prose} text=${observation} />` : observation}</h3>
      ${offer.line !== suggestion && html`<p>${suggestion}${offer.file && ` Add this to ${offer.file}:`}</p>`}
      <${Copyable} text=${offer.line} />
      ${waste && html`<${Working} waste=${waste} />`}
      ${finding && (brief
        ? html`<details><summary>Evidence</summary><${Evidence} finding=${finding} /></details>`
        : html`<${Evidence} finding=${finding} />`)}
      <div class="row">
        ${canTurnOn && button(`Turn on ${reflex}`, "turn_on", "primary")}
        ${button("I tried this", "tried", "")}
        ${button("Dismiss", "dismiss")}
        ${offer.reflex_is_on && html`<span class="muted">You have ${reflex} on.</span>`}
      </div>
      ${problem}
    </article>
  `;
}

function WasteHead({ waste }) {
  const where = [waste.agents.join(", "), waste.project && projectName(waste.project), counted(waste.sessions, "session")];
  const kind = waste.label === "measured" ? `measured ${waste.is_waste ? "waste" : "spend"}` : waste.label;
  return html`
    <p class="row">
      <span class="tag">${waste.title}</span>
      <span class="muted">${where.filter(Boolean).join(" · ")}</span>
      ${waste.label && html`
        <span class="price">
          <strong>${dollars(waste.cost_usd)}</strong>
          <span class="muted"> ${kind}${waste.unpriced > 0 && waste.cost_usd !== null && ", partly unpriced"}</span>
        </span>
      `}
    </p>
  `;
}

function FindingHead({ finding, times }) {
  const cost = finding.cost_usd === null ? "cost unknown" : `run cost ${dollars(finding.cost_usd)}`;
  const about = [`${finding.confidence} confidence`, finding.model, cost, dateAndTime(finding.at), times > 1 && `said ${times} times`];
  return html`
    <p class="row">
      <span class="tag plain">Reflection: ${finding.category}</span>
      <span class="muted">${about.filter(Boolean).join(" · ")}</span>
    </p>
  `;
}

function Copyable({ text }) {
  const shown = useRef();
  const [copied, setCopied] = useState(false);
  // The native window's engines refuse navigator.clipboard; all of them copy a selection.
  const copy = () => {
    getSelection().selectAllChildren(shown.current);
    setCopied(document.execCommand("copy"));
  };
  return html`
    <div class="copy">
      <code ref=${shown}>${text}</code>
      <button class="quiet" onClick=${copy} onBlur=${() => setCopied(false)}>${copied ? "Copied" : "Copy"}</button>
    </div>
  `;
}

function Evidence({ finding }) {
  return html`
    <dl class="facts">
      <dt>Evidence</dt><dd>${finding.evidence}</dd>
      <dt>Impact</dt><dd>${finding.expected_impact}</dd>
      <dt>Tasks</dt>
      <dd>
        ${finding.source_tasks.map(
          ({ session, prompt }) => html`<a class="one-line" href=${link(`activity/session/${session}`)}>${prompt || "No prompt"}</a>`,
        )}
      </dd>
    </dl>
  `;
}

function Working({ waste }) {
  const [open, setOpen] = useState(false);
  const more = waste.cases - waste.rows.length;
  const rest = waste.cost_usd - waste.rows.reduce((sum, row) => sum + row.cost_usd, 0);
  const price = (row) => (row.counted_elsewhere ? "counted elsewhere" : row.cost_usd === null ? "–" : dollars(row.cost_usd));
  return html`
    <details onToggle=${(event) => setOpen(event.target.open)}>
      <summary>Sessions and formula</summary>
      ${open && html`
        <dl class="facts">
          <dt>Rule</dt><dd>${waste.rule}</dd>
          <dt>Formula</dt><dd>${waste.formula}</dd>
          ${waste.formula.startsWith("Carry") && html`
            <dt>Carry cost</dt><dd>Tokens × (the rate paid to add them + the cache-read rate of each later request before a compaction).</dd>
          `}
        </dl>
        <table class="table cases">
          <thead><tr><th>Session</th><th>Project</th><th class="wide">What happened</th><th class="number">${waste.label && "At API prices"}</th></tr></thead>
          <tbody>
            ${waste.rows.map(
              (row) => html`
                <tr>
                  <td><a href=${link(`activity/session/${row.session}`)}>${dateAndTime(row.at)}</a></td>
                  <td>${projectName(row.project)} <span class="muted">${row.runner}</span></td>
                  <td class="wide">${row.subject && html`<code class="one-line" title=${row.subject}>${row.subject}</code>`}${row.detail}</td>
                  <td class="number">${waste.label && price(row)}</td>
                </tr>
              `,
            )}
            ${more > 0 && html`<tr><td colspan="3" class="muted">${whole(more)} smaller cases</td><td class="number">${waste.label && dollars(Math.max(0, rest))}</td></tr>`}
          </tbody>
        </table>
      `}
    </details>
  `;
}
