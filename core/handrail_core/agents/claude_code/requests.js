// The body of a model request in Claude Code: folded, capped, and sent untouched if it is refused.
const UNBINDING = "thinking-binding-controls-2026-08-01";
const SIGNED = /^x-amz-date$|signature$/;

async function sent($, e, next) {
  const changed = await rewritten($, e.init).catch(rewriteFailed);
  if (!changed) return next(e);
  const answer = await next({ ...e, init: changed.init });
  if (![400, 401, 403, 422].includes(answer.value?.status)) return answer;
  const untouched = await next(e);
  if (untouched.value?.ok && changed.loop) await giveUp(changed.loop);
  return untouched;
}

/** The request as the plan has it, with its loop if it is a step. Nothing if it is no different. */
async function rewritten($, init) {
  if (Object.keys(init.headers).some((name) => SIGNED.test(name))) return;
  const body = JSON.parse(init.body);
  const named = loops.get(init.headers["x-claude-code-agent-id"] ?? "");
  const loop = named?.isDue && body.tools?.length ? named : undefined;
  if (loop) {
    Object.assign(loop, { sealed: body.thread && "held", cacheMinutes: cacheMinutes(body), canMark: canMark(body) });
  }
  let isEdited = false;
  // In a thread that the provider holds, the body has only the newest messages.
  const parts = () => (body.thread ? [] : historyParts(body.messages, () => (isEdited = true)));

  // A summary, a suggestion or a fork begins with the main conversation, and shares its cache.
  const inherited = loop && !loop.place.subagent ? {} : await standingPlan({ session: await $.session.id() });
  if (inherited.edits) makeEdits(inherited, withKeys(parts()));
  const inheritsUnbinding = isEdited && inherited.unbind;
  let plan = {};
  if (loop) plan = await (body.thread ? standingPlan(loop.place) : planForStep(loop, parts, body.thinking));
  if (loop) loop.isFolded = isEdited;

  const isCapped = setCap(body, "max_tokens", plan, body.thinking);
  const isUnbound = (plan.unbind || inheritsUnbinding) && canUnbind(body.thinking);
  const headers = isUnbound ? unbind(body, init.headers) : init.headers;
  const isMarked = plan.lifetimes && setLifetimes(body, plan.lifetimes);
  if (isEdited || isCapped || isUnbound || isMarked) {
    return { loop, init: { ...init, headers, body: JSON.stringify(body) } };
  }
}

async function planForStep(loop, parts, thinking) {
  const plan = await planFor(loop.place, async () => ({
    ...about(loop.model),
    parts: await parts(),
    sealed: loop.sealed,
    cache_minutes: loop.cacheMinutes,
    usage: loop.usage,
    was_cut: loop.wasCut,
    unbinds: thinking?.block_binding?.prefix_mismatch_behavior === "drop_block",
    can_unbind: canUnbind(thinking),
    can_mark: loop.canMark,
  }));
  if (!plan.effort) loop.effort = undefined;
  return plan;
}

/** A step whose history the mod was not shown is outlined afterwards, from the agent's own copy. */
function planAfterStep($, loop) {
  return planForStep(loop, async () => {
    const messages = await $.session.messages({ as: "api", agentId: loop.place.subagent });
    const sent = messages.slice(0, messages.findLastIndex(({ role }) => role === "assistant"));
    return historyParts(structuredClone(sent), () => {});
  });
}

/** Against Anthropic's own API, Claude Code leaves the history with the provider unless told not to. */
async function leaveThreads($, place) {
  const { edits } = await standingPlan(place);
  if (edits || standings.get(conversation(place))?.whole) await $.env.set("CLAUDE_CODE_TETHER_LIVE", "0");
}

const canUnbind = (thinking) => thinking?.type === "adaptive" && !thinking.block_binding;

/** Has the provider drop thinking whose prefix has changed. Gives the headers that this needs. */
function unbind(body, headers) {
  body.thinking.block_binding = { prefix_mismatch_behavior: "drop_block" };
  const betas = new Set([...(headers["anthropic-beta"]?.split(",") ?? []), UNBINDING]);
  return { ...headers, "anthropic-beta": [...betas].join(",") };
}

/** The provider took the untouched request. A mod is not shown what it had against ours. */
async function giveUp(loop) {
  lapse(loop.place, { refused: true });
  loop.effort = undefined;
  await rejected({ ...loop.place, defers: true }, "anthropic", loop.model, "", true);
}
