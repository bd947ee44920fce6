const number = (options) => new Intl.NumberFormat("en-US", options).format;

let zone;

/** The app cuts the days, so times are shown in its zone, whatever the browser's is. */
export function setTimeZone(name) {
  if (name === zone) return;
  try {
    new Date().toLocaleString("en-US", { timeZone: name });
    zone = name;
  } catch {
    zone = undefined; // this engine has never heard of it
  }
}

export const timeZone = () => zone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Formats a time in milliseconds, or a day from `toDate`. */
function date(options, language = navigator.language) {
  const formats = {};
  return (value) => {
    const timeZone = value instanceof Date ? undefined : zone;
    return (formats[timeZone] ??= new Intl.DateTimeFormat(language, { ...options, timeZone })).format(value);
  };
}

export const whole = number();
export const compact = number({ notation: "compact", maximumSignificantDigits: 3 });
const tenths = number({ style: "percent", maximumFractionDigits: 1 });
const fixedTenths = number({ style: "percent", minimumFractionDigits: 1 });
export const clockTime = date({ timeStyle: "short" });
export const longDay = date({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
export const shortDay = date({ day: "numeric", month: "short" });
export const month = date({ month: "short" });
export const monthAndYear = date({ month: "short", year: "numeric" });
export const fullDay = date({ dateStyle: "medium" });
export const rate = number({ style: "currency", currency: "USD", maximumFractionDigits: 10, useGrouping: false });
const cents = number({ style: "currency", currency: "USD" });

export const percent = (share, show = tenths) => (share > 0 && share < 0.0005 ? "<0.1%" : show(share));
export const percentInColumn = (share) => percent(share, fixedTenths);

export function dollars(cost) {
  if (cost === null) return "unpriced";
  return cost > 0 && cost < 0.005 ? "<$0.01" : cents(cost);
}

/** Of totals, which may hold requests that have no price. */
export const cost = ({ cost_usd: usd, unpriced_requests: unpriced }) => dollars(usd) + (usd !== null && unpriced ? " + unpriced" : "");

export const change = number({ style: "percent", signDisplay: "exceptZero" });

export function dateAndTime(at) {
  const day = dayOf(at);
  const named = { [today()]: "today", [addDays(today(), -1)]: "yesterday" }[day];
  return `${named ?? (day.slice(0, 4) === today().slice(0, 4) ? shortDay : fullDay)(at)}, ${clockTime(at)}`;
}

/** The parts that are there, as one line. */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export function duration(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return minutes ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

/** A YYYY-MM-DD day at local noon. Parsed bare, it would be a UTC instant. */
export const toDate = (day) => new Date(`${day}T12:00`);

export function addDays(day, count) {
  return new Date(Date.parse(day) + count * 86_400_000).toISOString().slice(0, 10);
}

const inDigits = date({ year: "numeric", month: "2-digit", day: "2-digit" }, "en-US");
const dayOf = (at) => inDigits(at).replace(/(\d+)\/(\d+)\/(\d+)/, "$3-$1-$2");
export const today = () => dayOf(Date.now());
export const isDay = (text) => /^(19[89]|2\d\d)\d-\d\d-\d\d$/.test(text) && !isNaN(toDate(text)) && addDays(text, 0) === text;
export const daySpan = (first, last) => (first === last ? fullDay(toDate(first)) : `${shortDay(toDate(first))} to ${fullDay(toDate(last))}`);

export const projectName = (folder) => folder.split(/[\\/]/).filter(Boolean).pop() || folder || "unknown";

export const isIdle = (totals) => !totals.requests && !totals.tasks;
