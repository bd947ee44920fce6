// The levers on a model request in Claude Code. Its stored history is never touched.
const WHOLE_FILE = 2000; // lines, as Read takes it

const loops = new Map(); // by subagent, the main one under "": what a turn's requests share

const about = (model) => ({ model, provider: "anthropic", defers: true });

export function register(on) {
  on("command.run", { command: "effort" }, async ($, e, next) => {
    isEffortTyped = e.args.trim() !== "auto";
    return next(e);
  });

  on("session.measure", async ($, e, next) => reportLimits($, e, next));

  on("tool.describe", async ($, e, next) => described($, e, await next(e)));

  on("session.end", async ($, e, next) => {
    loops.clear(); // /clear begins another in the same process
    return next(e);
  });

  on("turn.start", async ($, e, next) => {
    borrow($);
    if (!e.agentId) await beforeTurn($).catch(rewriteFailed);
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    borrow($);
    const loop = (await beforeStep($, e).catch(rewriteFailed)) ?? {};
    try {
      return await afterStep($, loop, yield* next(loop.effort ? { ...e, effort: loop.effort } : e));
    } finally {
      loop.isDue = false;
      survey = undefined;
    }
  });

  on("http.fetch", { url: /\/v1\/messages(\?|$)/ }, async ($, e, next) => {
    if (next.origin.plugin !== "engine") return next(e);
    borrow($);
    return sent($, e, next);
  });

  // Claude Code answers a repeated read by pointing at the earlier result, which may be folded.
  on("tool.call", { tool: "Read" }, async ($, e, next) => {
    const answer = await next(e);
    const isLost = answer.result?.type === "file_unchanged" && loops.get(e.agentId ?? "")?.isFolded;
    return isLost ? next({ ...e, limit: (e.limit ?? WHOLE_FILE) + 1 }) : answer;
  });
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

async function beforeStep($, e) {
  const name = e.agentId ?? "";
  let loop = loops.get(name);
  if (loop?.turnId !== e.turnId) loop = { turnId: e.turnId, place: await placeOf($, e.agentId) };
  loops.delete(name);
  loops.set(name, loop);
  if (loops.size > 100) loops.delete([...loops.keys()].find(Boolean));
  if (!e.agentId && (loop.model !== e.model || loop.ownEffort !== e.effort)) {
    loop.effort = await chooseEffort($, e, loop.place);
  }
  if (!e.agentId) await leaveThreads($, loop.place).catch(() => {});
  // Under an organisation's policy, `http.fetch` never comes.
  return Object.assign(loop, { model: e.model, ownEffort: e.effort, isDue: true, sealed: "unseen" });
}

async function afterStep($, loop, result) {
  const used = result.usage;
  loop.wasCut ||= result.stopReason === "max_tokens";
  if (used && loop.sealed) await planAfterStep($, loop).catch(() => {});
  loop.usage = used && [used.input_tokens, used.cache_read_input_tokens, used.cache_creation_input_tokens];
  return result;
}

async function placeOf($, subagent) {
  return { session: await $.session.id(), cwd: await $.session.cwd(), subagent };
}

async function hasBegun($) {
  return (await $.session.messages({ last: 50 })).some(({ role }) => role === "assistant");
}
