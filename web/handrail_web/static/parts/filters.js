// The menus that narrow history to a period, an agent, a repository and a branch.
import { html } from "../lib/ui.js";
import { useAgentTitles, useApi } from "../lib/api.js";
import { withQuery } from "../lib/route.js";
import { addDays, isDay, today } from "../lib/format.js";

const PERIODS = { 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last 365 days" };
const DATES = "dates";

/** What of an address's query makes sense as a filter. The routes take it as it is. */
export function readFilter({ days, since, until, agent, project, branch }) {
  const isRange = isDay(since) && isDay(until) && since <= until;
  const period = isRange ? { since, until } : { days: Object.hasOwn(PERIODS, days) ? days : undefined };
  return { ...period, agent, project, branch };
}

/** `onChange` gets the whole new filter. */
export function Filters({ filter, onChange }) {
  const agentTitle = useAgentTitles();
  const { data: choices } = useApi(withQuery("activity/choices", { project: filter.project }));
  if (!choices?.agents.length) return null;
  const { days, since, until, agent, project, branch } = filter;
  const change = (part) => onChange({ ...filter, ...part });
  function choosePeriod(value) {
    const dates = value === DATES ? { since: addDays(today(), 1 - (days ?? 7)), until: today() } : { days: value };
    onChange({ ...dates, agent, project, branch });
  }
  const branches = choices.branches.map((name) => [name, name || "Unknown branch"]);
  return html`
    <${Menu} title="Period" all="All time" value=${since ? DATES : days} onChange=${choosePeriod}
      options=${[...Object.entries(PERIODS), [DATES, "Choose dates"]]} />
    ${since && html`
      <${DayField} title="First day" day=${since} onChange=${(day) => change({ since: day, until: day > until ? day : until })} />
      <${DayField} title="Last day" day=${until} onChange=${(day) => change({ since: day < since ? day : since, until: day })} />
    `}
    <${Menu} title="Agent" all="All agents" value=${agent} onChange=${(one) => change({ agent: one })}
      options=${choices.agents.map((name) => [name, agentTitle(name)])} />
    <${Menu} title="Repository" all="All repositories" value=${project} onChange=${(one) => change({ project: one, branch: undefined })}
      options=${choices.repositories.map(([path, label]) => [path, label || "Unknown repository"])} />
    ${(branch !== undefined || choices.branches.some(Boolean)) && html`
      <${Menu} title="Branch" all="All branches" value=${branch} options=${branches} onChange=${(one) => change({ branch: one })} />
    `}
  `;
}

/** What the address names stays in the menu, even once it is forgotten. */
function Menu({ title, all, value, options, onChange }) {
  const isListed = value === undefined || options.some(([one]) => one === value);
  const every = [[undefined, all], ...options, ...(isListed ? [] : [[value, value || "Unknown"]])];
  return html`
    <select aria-label=${title} onChange=${({ target }) => onChange(every[target.selectedIndex][0])}>
      ${every.map(([one, text]) => html`<option selected=${one === value}>${text}</option>`)}
    </select>
  `;
}

/** A date field reports each digit typed, which would drag the other end along. This waits for the whole. */
function DayField({ title, day, onChange }) {
  function finish({ target }) {
    delete target.dataset.typing;
    if (isDay(target.value) && target.value !== day) onChange(target.value);
  }
  const press = (event) => (event.key === "Enter" ? finish(event) : (event.target.dataset.typing = true));
  const show = (field) => field && !field.dataset.typing && (field.value = day);
  return html`
    <input type="date" aria-label=${title} ref=${show} onKeyDown=${press} onBlur=${finish}
      onChange=${(event) => event.target.dataset.typing || finish(event)} />
  `;
}
