// Line icons on a 16 px grid. They only decorate: the words beside them carry the meaning.
import { html } from "../lib/ui.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z";
const SHIELD = "M8 1.5l5.25 2v4.25c0 3.25-2.25 5.5-5.25 6.75c-3-1.25-5.25-3.5-5.25-6.75V3.5z";
const PATHS = {
  today: "M8 5.25a2.75 2.75 0 1 0 0 5.5a2.75 2.75 0 0 0 0-5.5zM8 1.25v1.25M8 13.5v1.25M1.25 8H2.5M13.5 8h1.25M3.2 3.2l.9.9M11.9 11.9l.9.9M3.2 12.8l.9-.9M11.9 4.1l.9-.9",
  rewind: "M2.4 9.5A5.75 5.75 0 1 0 3.2 4.9L2 6.25M2 2.75v3.5h3.5M8 5.25V8.25l2 1.25",
  activity: "M2.5 13.5v-4M6.17 13.5v-11M9.83 13.5v-6M13.5 13.5V5",
  search: "M7 2.25a4.75 4.75 0 1 0 0 9.5a4.75 4.75 0 0 0 0-9.5zM10.5 10.5l3.25 3.25",
  findings: "M6 11.5c0-1.75-2.5-2.25-2.5-5.25a4.5 4.5 0 0 1 9 0c0 3-2.5 3.5-2.5 5.25zM6.5 14.25h3",
  guard: `${SHIELD}M5.75 7.9l1.6 1.6l2.9-3.2`,
  unguarded: SHIELD,
  agents: "M3.25 2.5h9.5a1.5 1.5 0 0 1 1.5 1.5v8a1.5 1.5 0 0 1-1.5 1.5h-9.5a1.5 1.5 0 0 1-1.5-1.5V4a1.5 1.5 0 0 1 1.5-1.5zM4.75 6l2 2l-2 2M8.5 10.25h2.75",
  settings: "M2 4.5h6.5M12.5 4.5H14M2 11.5h1.5M7.5 11.5H14M10.5 2.5a2 2 0 1 0 0 4a2 2 0 0 0 0-4zM5.5 9.5a2 2 0 1 0 0 4a2 2 0 0 0 0-4z",
  keyboard: "M2.5 3.75h11a1 1 0 0 1 1 1v6.5a1 1 0 0 1-1 1h-11a1 1 0 0 1-1-1v-6.5a1 1 0 0 1 1-1zM4.5 6.5h.01M6.83 6.5h.01M9.17 6.5h.01M11.5 6.5h.01M5.5 9.5h5",
  good: `${RING}M5.4 8.2l1.8 1.8l3.4-3.8`,
  tick: "M3.5 8.5l3 3l6-7",
  waiting: RING,
  note: `${RING}M8 7.5V11M8 5.1h.01`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5h.01",
  problem: `${RING}M8 4.9v3.6M8 11h.01`,
  pulse: "M1.5 8.25h3l2-5.5l3 10.5l2-5h3",
  back: "M13 8H3M7.25 3.5L2.75 8l4.5 4.5",
  left: "M10 3.5L5.5 8l4.5 4.5",
  right: "M6 3.5L10.5 8L6 12.5",
};

export function Icon({ name, tone = "" }) {
  return html`<svg class="icon ${tone}" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}
