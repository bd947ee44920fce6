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
  let isEdited = false;
  // In a thread that the provider holds, the body has only the newest messages.
  const parts = () => (body.thread ? undefined : historyParts(body.messages, () => (isEdited = true)));

  // A summary, a suggestion or a fork begins with the main conversation, and shares its cache.
  const inherited = loop && !loop.place.subagent ? {} : await standingPlan({ session: await $.session.id() });
  if (inherited.edits) makeEdits(inherited, withKeys(parts() ?? []));
  const inheritsUnbinding = isEdited && inherited.unbind;
  const plan = loop ? await planForStep(loop, body.thinking, parts) : {};
  if (loop) loop.isFolded = isEdited;

  const isCapped = setCap(body, "max_tokens", plan, body.thinking);
  const isUnbound = (plan.unbind || inheritsUnbinding) && canUnbind(body.thinking);
  const headers = isUnbound ? unbind(body, init.headers) : init.headers;
  if (isEdited || isCapped || isUnbound) {
    return { loop, init: { ...init, headers, body: JSON.stringify(body) } };
  }
}

async function planForStep(loop, thinking, parts) {
  const plan = await planFor(loop.place, () => ({
    ...about(loop.model),
    parts: parts(),
    usage: loop.usage,
    was_cut: loop.wasCut,
    unbinds: thinking?.block_binding?.prefix_mismatch_behavior === "drop_block",
    can_unbind: canUnbind(thinking),
  }));
  if (!plan.effort) loop.effort = undefined;
  return plan;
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
