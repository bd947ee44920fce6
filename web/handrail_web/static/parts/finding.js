import { html } from "../lib/ui.js";
import { link } from "../lib/route.js";
import { dateAndTime } from "../lib/format.js";

export function Finding({ finding, brief }) {
  return html`
    <article class="finding">
      <p class="row">
        <span class="tag">${finding.category}</span>
        <span class="muted">${finding.confidence} confidence · ${finding.model} · ${dateAndTime(finding.at)}</span>
      </p>
      <h3>${finding.observation}</h3>
      <dl class="facts">
        <dt>Try</dt><dd>${finding.suggestion}</dd>
        ${!brief && html`
          <dt>Evidence</dt><dd>${finding.evidence}</dd>
          <dt>Impact</dt><dd>${finding.expected_impact}</dd>
          <dt>Tasks</dt>
          <dd>
            ${finding.source_tasks.map(
              ({ session, prompt }) => html`
                <a class="one-line" href=${link(`activity/session/${session}`)}>${prompt || "No prompt"}</a>
              `,
            )}
          </dd>
        `}
      </dl>
    </article>
  `;
}
