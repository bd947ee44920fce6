// A period's sessions and pull requests.
import { html } from "../lib/ui.js";
import { useApi } from "../lib/api.js";
import { link, withQuery } from "../lib/route.js";
import { Card, Empty, Loaded } from "../parts/basics.js";
import { Sessions } from "../parts/usage.js";
import { Ranking, usageColumns } from "./activity-breakdowns.js";

export function NoMatch() {
  return html`
    <${Card}>
      <${Empty} icon="activity" title="No activity matches">Widen a filter, or <a href=${link("activity")}>show all history</a>.<//>
    <//>
  `;
}

export function SessionList({ scope, view }) {
  return html`
    <${Loaded} from=${useApi(withQuery("activity/sessions", scope))}>
      ${({ sessions, count, pull_request: pull }) =>
        count === 0
          ? html`<${NoMatch} />`
          : html`<${Sessions} dated title=${pull ? `Sessions, with what each spent on ${pull}` : "Sessions"} sessions=${sessions} count=${count} query=${view} />`}
    <//>
  `;
}

export function PullRequests({ scope, view }) {
  const none = html`
    <${Card}>
      <${Empty} icon="activity" title="No pull request in these logs">
        One shows here once an agent opens it, or its log links it to a session. The overview has each branch’s cost.
      <//>
    <//>
  `;
  const linked = (row) => ({ ...row, href: link("activity", { ...view, show: "sessions", pr: row.name }) });
  return html`
    <${Loaded} from=${useApi(withQuery("activity/pull-requests", scope))}>
      ${(rows) => rows.length === 0 ? none : html`
        <${Ranking} title="Pull requests" first=${25} rows=${rows.map(linked)} columns=${usageColumns("before" in rows[0])}
          about="Each costs the work on its branch, and the work that led up to it in the session that opened it." />
      `}
    <//>
  `;
}
