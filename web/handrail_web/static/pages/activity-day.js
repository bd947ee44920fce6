// One day's sessions.
import { html } from "../lib/ui.js";
import { useAgentTitles, useApi } from "../lib/api.js";
import { backTo, link, replace, withQuery } from "../lib/route.js";
import { addDays, isDay, joined, longDay, toDate, today, whole } from "../lib/format.js";
import { Empty, Loaded, Page, Stat } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { Sessions, Sums } from "../parts/usage.js";
import { ExportButton } from "./activity-export.js";

export function Day({ day, view }) {
  const agentTitle = useAgentTitles();
  const { agent, project, branch } = view;
  const repository = useApi("activity/choices").data?.repositories.find(([path]) => path === project)?.[1] ?? project;
  const back = backTo(link("activity", view));
  if (!isDay(day)) {
    return html`
      <${Page} title="No such day" back=${back}>
        <${Empty} icon="activity" title="This address names no day">Pick one in <a href=${link("activity", view)}>Activity’s calendar</a>.<//>
      <//>
    `;
  }
  const scope = { since: day, until: day, agent, project, branch };
  const step = (label, icon, count) => html`
    <button aria-label=${label} title=${label} disabled=${count > 0 && day >= today()}
      onClick=${() => replace(link(`activity/day/${addDays(day, count)}`, view))}><${Icon} name=${icon} /></button>
  `;
  const actions = html`<${ExportButton} by="session" query=${scope} />${step("Previous day", "left", -1)}${step("Next day", "right", 1)}`;
  return html`
    <${Page} title=${longDay(toDate(day))} back=${back} about=${joined(agentTitle(agent), repository, branch)} actions=${actions}>
      <${Figures} key=${withQuery("", scope)} scope=${scope} view=${view} />
    <//>
  `;
}

/** Made anew for each scope, so that old figures never stand under a new date. */
function Figures({ scope, view }) {
  return html`
    <${Loaded} from=${[useApi(withQuery("activity/summary", scope)), useApi(withQuery("activity/sessions", scope))]}>
      ${({ totals, unpriced_models: unpriced }, { sessions, count }) =>
        count === 0
          ? html`<${Empty} icon="activity" title="No activity on this day">Step to another, or go back and pick a shaded day in the calendar.<//>`
          : html`
              <${Sums} totals=${totals} unpriced=${unpriced}><${Stat} label="Sessions" value=${whole(count)} /><//>
              <${Sessions} title="Sessions" sessions=${sessions} count=${count} query=${{ ...view, day: scope.since }} />
            `}
    <//>
  `;
}
