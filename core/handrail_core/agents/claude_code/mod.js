// The levers on a model request in Claude Code. Its stored history is never touched.
const LEAST_CAP = 32_000; // its own output limit, on the models that have the lowest
const LEVELS = ["low", "medium", "high"];
const UNBINDING = "thinking-binding-controls-2026-08-01";
const WHOLE_FILE = 2000; // lines, as Read takes it

const loops = new Map(); // by subagent, the main one under "": what its requests have in common
let isEffortTyped; // with /effort, or else on the command line

export function register(on) {
  on("command.run", { command: "effort" }, async ($, e, next) => {
    isEffortTyped = e.args.trim() !== "auto";
    return next(e);
  });

  on("tool.describe", async ($, e, next) => described($, e, await next(e)));

  on("session.end", async ($, e, next) => {
    loops.clear(); // /clear begins another in the same process
    return next(e);
  });

  on("turn.start", async ($, e, next) => {
    borrow($);
    if (!e.agentId) await beforeTurn($).catch(() => {});
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    borrow($);
    const loop = await beforeStep($, e).catch(() => ({}));
    try {
      const result = yield* next(loop.effort ? { ...e, effort: loop.effort } : e);
      const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens } = result.usage ?? {};
      loop.usage = result.usage && [input_tokens, cache_read_input_tokens, cache_creation_input_tokens];
      loop.wasCut ||= result.stopReason === "max_tokens";
      return result;
    } finally {
      loop.isDue = false;
      survey = undefined;
    }
  });

  on("http.fetch", { url: /\/v1\/messages(\?|$)/ }, async ($, e, next) => {
    if (next.origin.plugin !== "engine") return next(e);
    borrow($);
    const changed = await rewritten($, e.init).catch(() => {});
    if (!changed) return next(e);
    const answer = await next({ ...e, init: changed.init });
    if (!isRefusal(answer)) return answer;
    const untouched = await next(e);
    if (untouched.value?.ok) await giveUp(changed);
    return untouched;
  });

  // Claude Code answers a repeated read by pointing at the earlier result, which may be folded.
  on("tool.call", { tool: "Read" }, async ($, e, next) => {
    const answer = await next(e);
    const isLost = answer.result?.type === "file_unchanged" && loops.get(e.agentId ?? "")?.isFolded;
    return isLost ? next({ ...e, limit: (e.limit ?? WHOLE_FILE) + 1 }) : answer;
  });
}

async function beforeStep($, e) {
  let loop = loops.get(e.agentId ?? "");
  if (loop?.turnId !== e.turnId) loop = { turnId: e.turnId, place: await placeOf($, e.agentId) };
  loops.delete(e.agentId ?? "");
  loops.set(e.agentId ?? "", loop);
  if (loops.size > 100) loops.delete([...loops.keys()].find(Boolean));
  if (!e.agentId && (loop.model !== e.model || loop.own !== e.effort)) {
    loop.effort = await chooseEffort($, e, loop.place);
  }
  return Object.assign(loop, { model: e.model, own: e.effort, isDue: true });
}

async function beforeTurn($) {
  const place = await placeOf($);
  isGone = false;
  newPrompt(place);
  if (await hasBegun($)) return;
  const known = { ...about(await $.session.model()), begun: false };
  const names = (await $.tool.list()).map(({ name }) => name);
  openSurvey(names, async (tools) => {
    const plan = await planFor(place, () => ({ ...known, tools, defers: "ToolSearch" in tools }));
    return plan.hide ?? [];
  });
}

async function chooseEffort($, e, place) {
  const chosen = await isEffortChosen($, e);
  const isElsewhere = (await $.env.get("CLAUDE_CODE_USE_BEDROCK")) || (await $.env.get("CLAUDE_CODE_USE_VERTEX"));
  const effort = { chosen, default: String(e.effort), levels: LEVELS, cap: isElsewhere ? 0 : LEAST_CAP };
  const plan = await planFor(place, async () => ({ ...about(e.model), begun: await hasBegun($), effort }));
  return chosen ? undefined : plan.effort;
}

async function placeOf($, subagent) {
  return { session: await $.session.id(), cwd: await $.session.cwd(), subagent };
}

async function hasBegun($) {
  return (await $.session.messages({ last: 50 })).some(({ role }) => role === "assistant");
}

/** Also true where that cannot be told, and for a model that takes no effort. */
async function isEffortChosen($, { model, effort }) {
  const models = HANDRAIL.ownEffort[effort];
  if (!models || !new RegExp(`claude-(${models})(?![-.]?\\d\\b)`).test(model)) return true;
  const { effortLevel, modelSettings = {} } = await $.settings.read();
  const isSaved = Object.entries(modelSettings).some(([name, own]) => own?.effortLevel && model.includes(name));
  if (effortLevel || isSaved || (await $.env.get("CLAUDE_CODE_EFFORT_LEVEL"))) return true;
  if (isEffortTyped === undefined) {
    const { stdout } = await host.run(HANDRAIL.commandLine, { timeoutMs: CLIENT_MS }).catch(() => ({}));
    isEffortTyped = !stdout || /[\0 ]--effort[\0 =]/.test(stdout);
  }
  return isEffortTyped;
}

const about = (model) => ({ model, provider: "anthropic", defers: true });

/** The request as the plan has it, or nothing if that is no different. */
async function rewritten($, init) {
  const { headers } = init;
  if (Object.keys(headers).some((name) => /^x-amz-date$|signature$/.test(name))) return;
  const body = JSON.parse(init.body);
  const loop = loops.get(headers["x-claude-code-agent-id"] ?? "");
  const isStep = loop?.isDue && body.tools?.length > 0;
  let isEdited = false;
  // In a thread that the provider holds, the body has only the newest messages.
  const parts = () => historyParts(body.thread ? [] : body.messages, () => (isEdited = true));

  // A summary, a suggestion or a fork begins with the main conversation, and shares its cache.
  const main = { session: await $.session.id() };
  const isMain = isStep && !loop.place.subagent;
  const inherited = isMain ? {} : (standings.get(conversation(main))?.plan ?? (await savedPlan(conversation(main))));
  if (inherited.edits) makeEdits(inherited, withKeys(parts()));
  const isInherited = isEdited;

  const isAdaptive = body.thinking?.type === "adaptive";
  const unbinds = body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block";
  const outline = () => ({
    ...about(loop.model),
    parts: body.thread ? undefined : parts(),
    usage: loop.usage,
    unbinds,
    can_unbind: isAdaptive && !body.thinking.block_binding,
  });
  const plan = isStep ? await planFor(loop.place, outline) : {};
  if (isStep) loop.isFolded = isEdited;

  const hasRoom = !loop?.wasCut && plan.cap > (body.thinking?.budget_tokens ?? 0);
  const isCapped = hasRoom && body.max_tokens > plan.cap;
  const isUnbound = (plan.unbind || (isInherited && inherited.unbind)) && isAdaptive && !unbinds;
  if (!isEdited && !isCapped && !isUnbound) return;
  if (isCapped) body.max_tokens = plan.cap;
  if (isUnbound) setFields(body, { "thinking.block_binding.prefix_mismatch_behavior": "drop_block" });
  const betas = new Set([...(headers["anthropic-beta"]?.split(",") ?? []), UNBINDING]);
  const more = isUnbound ? { "anthropic-beta": [...betas].join(",") } : {};
  return { loop: isStep && loop, init: { ...init, headers: { ...headers, ...more }, body: JSON.stringify(body) } };
}

const isRefusal = ({ value }) => [400, 401, 403, 422].includes(value?.status);

/** The provider took the untouched request. A mod is not shown what it had against ours. */
async function giveUp({ loop }) {
  if (!loop) return;
  const standing = standings.get(conversation(loop.place));
  if (standing) standing.plan = { hide: standing.plan.hide };
  loop.effort = undefined;
  await rejected({ ...loop.place, defers: true }, "anthropic", loop.model, "", true);
}
