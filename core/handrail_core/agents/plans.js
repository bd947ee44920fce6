// How a shim outlines a model request, and applies the plan that Handrail answers with.
// A part is `{ id, kind, text, extra?, tool?, path?, put? }`. `put` takes a new text, or null.

const NO_PLAN = { hide: [HANDRAIL.reveal] };
const IMAGE_SIZE = 6000; // as much as a text of that many characters costs
const SIGNATURE_SHARE = 0.6; // it holds the whole thinking, of which the text may be a summary
const PATH_FIELDS = ["file_path", "filePath", "path"];

const standings = new Map(); // by conversation: `{ plan, lapses, want, idle, whole }`

const failedAt = new Map(); // by part

/** A handler for an error that must not reach the agent. It tells Handrail, for the doctor. */
const failed = (part) => async (error) => {
  if (Date.now() - failedAt.get(part) < 60_000) return;
  failedAt.set(part, Date.now());
  await decide({ handrail: "failed", part, error: `${error}\n${error?.stack ?? ""}` });
};
const rewriteFailed = failed("Request rewriting");

const conversation = ({ session, subagent }) => [HANDRAIL.agent, session, subagent ?? ""].join("\n");

function remember(recent, key, value) {
  recent.delete(key);
  recent.set(key, value);
  if (recent.size > 100) recent.delete(recent.keys().next().value);
}

/** Each prompt makes the shim ask again, since a switch may have been turned on. */
function newPrompt(place) {
  const standing = standings.get(conversation(place));
  if (standing) Object.assign(standing, { idle: false, isNewPrompt: true });
}

/** The plan for a request, once its edits have been made. `outline()` gives what the shim knows. */
async function planFor(place, outline) {
  const name = conversation(place);
  let standing = standings.get(name);
  if (standing?.idle) return standing.plan;
  const { parts, ...known } = await outline();
  const keyed = parts && withKeys(parts);
  const wanted = (standing?.want ?? []).filter((key) => keyed?.has(key));
  const reply = await decide({
    handrail: "request",
    ...place,
    ...known,
    parts: keyed && [...keyed].map(([key, one]) => [key, one.kind, one.size, one.tool, one.path]),
    texts: Object.fromEntries(wanted.map((key) => [key, keyed.get(key).text.slice(0, HANDRAIL.longestText)])),
  });
  standing = reply.plan ? reply : withoutApp(standing ?? (await stored(name)), known);
  remember(standings, name, standing);
  makeEdits(standing.plan, keyed);
  return standing.plan;
}

function makeEdits(plan, keyed) {
  for (const [key, edit] of Object.entries(plan.edits ?? {})) {
    const part = keyed?.get(key);
    part?.put(typeof edit === "number" ? `${[...part.text].slice(0, edit).join("")} […]` : edit);
  }
}

function withoutApp(standing, { effort, tools, was_cut }) {
  const cannot_reveal = tools && !tools[HANDRAIL.reveal] && !standing.plan.hide?.includes(HANDRAIL.reveal);
  return lapsed(standing, { new_prompt: standing.isNewPrompt, effort_chosen: effort?.chosen, was_cut, cannot_reveal });
}

/** Leaves out what the planner has listed for each of the facts that hold. */
function lapsed({ plan, lapses = HANDRAIL.lapses }, facts) {
  const gone = Object.keys(facts).flatMap((fact) => (facts[fact] ? lapses[fact] : []));
  return { plan: Object.fromEntries(Object.entries(plan).filter(([field]) => !gone.includes(field))), lapses };
}

function lapse(place, facts) {
  const standing = standings.get(conversation(place));
  if (standing) Object.assign(standing, lapsed(standing, facts));
}

async function stored(name) {
  try {
    const file = (await sha256(name)).slice(0, 32);
    return { ...JSON.parse(await readText(`${HANDRAIL.home}/savings/${file}.json`)), isNewPrompt: true };
  } catch {
    return { plan: NO_PLAN };
  }
}

/** For a request that shares a conversation's history, and is not one of its steps. */
async function standingPlan(place) {
  return (standings.get(conversation(place)) ?? (await stored(conversation(place)))).plan;
}

/** Whether it lowered the limit in that field. A provider refuses one within the thinking budget. */
function setCap(holder, field, { cap }, thinking) {
  const fits = cap > (thinking?.budget_tokens ?? 0) && cap < holder[field];
  if (fits) holder[field] = cap;
  return fits;
}

/** The size is in the key, so an edit lapses if the agent has changed that part itself. */
function withKeys(parts) {
  const keyed = new Map();
  for (const { id, text = "", extra = 0, tool = "", path, ...part } of parts) {
    const size = text.length + extra;
    let key = `${id}:${size}`;
    if (keyed.has(key)) key += `:${keyed.size}`;
    keyed.set(key, { ...part, text, size, tool, path: typeof path === "string" ? path : "" });
  }
  return keyed;
}

/** Edits a block in a copy of its message, since the message itself may be a stored one. */
function blockEditor(messages, at, list) {
  return (block, changed) => (text) => {
    const swap = (other) => (other !== block ? [other] : text === null ? [] : [changed(text)]);
    const blocks = messages[at][list].flatMap(swap);
    const copy = Object.create(Object.getPrototypeOf(messages[at]));
    if (blocks.length) messages[at] = Object.assign(copy, messages[at], { [list]: blocks });
  };
}

/** The text of a list of content blocks, and the size of its images. */
function measured(blocks) {
  if (typeof blocks === "string") return { text: blocks };
  const texts = blocks.filter((block) => block.type === "text").map((block) => block.text);
  return { text: texts.join("\n"), extra: (blocks.length - texts.length) * IMAGE_SIZE };
}

/** Signed thinking, with the size that it is billed at. */
function signedPart(text = "", signature = "") {
  return { kind: "signed", text, extra: Math.max(0, Math.round(signature.length * SIGNATURE_SHARE) - text.length) };
}

/** A call whose edit leaves only the path. `write` takes its new arguments. */
function callPart(tool, input, write) {
  const field = PATH_FIELDS.find((name) => typeof input?.[name] === "string");
  const put = (folded) => write({ [field]: input[field], folded });
  return { kind: "call", tool, text: JSON.stringify(input), path: input?.[field], put };
}

/** For how long the newest cache mark in a body of Anthropic's format keeps it, if it has one. */
function cacheMinutes({ messages }) {
  const blocks = (messages ?? []).flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const mark = blocks.findLast((block) => block.cache_control)?.cache_control;
  return mark && (mark.ttl === "1h" ? 60 : 5);
}

function schemaSizes(pool) {
  return Object.fromEntries(pool.map((tool) => [tool.name, JSON.stringify(tool).length]));
}

/** Sets each dotted path in a request's body, or removes it if its value is null. */
function setFields(body, fields = {}) {
  for (const [path, value] of Object.entries(fields)) {
    const [last, ...outer] = path.split(".").reverse();
    const inside = (at, name) => (value === null ? at?.[name] : (at[name] ??= {}));
    const holder = outer.reduceRight(inside, body);
    if (value === null) delete holder?.[last];
    else holder[last] = value;
  }
}

/** Says that the provider refused a request. `resent` if it then took the untouched one. */
function rejected(place, provider, model, error, resent = false) {
  return decide({ handrail: "rejected", ...place, provider, model, error, resent });
}

/** Handrail's own tools that are on offer now, each with a `run` that gives its answer.
 * `pool()` lists the agent's tools, and `execute(name, arguments)` runs one. */
async function ownTools(cwd, canExecute = false) {
  const { tools = [] } = await decide({ handrail: "tools", cwd }, false);
  const runner = (name) => async (args, place, pool, execute) => {
    const call = { handrail: "call", name, arguments: args, cwd, ...place };
    const usesPool = name === HANDRAIL.reveal || name === HANDRAIL.dispatch;
    const { text, run } = await decide({ ...call, pool: usesPool ? await pool() : undefined });
    if (run) return execute(run.name, run.arguments);
    if (name !== HANDRAIL.reveal) return text ?? "Handrail is not running. Go on without it.";
    lapse(place, { revealed: true });
    return text ?? "All tools are available from your next step on.";
  };
  const usable = tools.filter(({ name }) => canExecute || name !== HANDRAIL.dispatch);
  return usable.map((tool) => ({ ...tool, run: runner(tool.name) }));
}
