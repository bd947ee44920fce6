const number = (options) => new Intl.NumberFormat("en-US", options).format;
const date = (options) => new Intl.DateTimeFormat(navigator.language, options).format;

export const whole = number();
export const compact = number({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = number({ style: "percent", maximumFractionDigits: 1 });
export const clockTime = date({ timeStyle: "short" });
export const dateAndTime = date({ dateStyle: "medium", timeStyle: "short" });
export const longDay = date({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
export const shortDay = date({ day: "numeric", month: "short" });
export const month = date({ month: "short" });
const cents = number({ style: "currency", currency: "USD" });

export function dollars(cost) {
  if (cost === null) return "unpriced";
  return cost > 0 && cost < 0.005 ? "<$0.01" : cents(cost);
}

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

export function today() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export const projectName = (folder) => folder.split(/[\\/]/).filter(Boolean).pop() || folder || "unknown";

export const promptTokens = (totals) => totals.input_tokens + totals.cache_read_tokens + totals.cache_write_tokens;
export const allTokens = (totals) => promptTokens(totals) + totals.output_tokens;
