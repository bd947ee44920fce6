// The levers on a model request in OpenCode v2. Its `context` hook is for the agent's main
// requests alone, and what is changed there lasts for one request.

function requestsV2(ctx) {
  const background = backgrounds(ctx.location?.directory);
  const latest = new Map(); // by working session: its request, and what was done to it
  const refusals = new Map(); // by session: `{ error, isResent }`
  const cut = new Map(); // sessions in which a reply has run into the cap
  const usage = usageWatcher(ctx, cut);
  const placeOf = (sessionID) => placeIn(ctx.location?.directory, sessionID);
  let rewriting;

  async function context(e) {
    const place = placeOf(e.sessionID);
    const refusal = refusals.get(e.sessionID);
    const isResend = refusal && !refusal.isResent;
    if (isResend) refusal.isResent = true;
    else await settle(e.sessionID);
    const variety = [e.model.providerID, e.model.id, e.agent].join("\n");
    const facts = await background.of(place, variety, () => lookUpV2(ctx, e));
    const about = { provider: e.model.providerID, model: facts?.model.modelID ?? e.model.id };
    const [messages, tools] = [[...e.messages], { ...e.tools }];
    const outline = async () => ({
      ...about,
      parts: partsV2(messages),
      tools: schemaSizes(poolV2(tools)),
      system: e.system.reduce((size, { text }) => size + text.length, 0),
      ...(facts ? { ...outlineV2(facts, e), usage: await usage(messages) } : chosenOnly(e.model.variant)),
      was_cut: cut.has(e.sessionID),
    });
    const plan = isResend ? NO_PLAN : await planFor(place, outline);

    const isFolded = messages.some((message, at) => message !== e.messages[at]);
    if (isFolded) e.messages = messages;
    const hidden = (plan.hide ?? []).filter((name) => tools[name]);
    for (const name of hidden) delete e.tools[name];
    const variant = plan.effort && (await variantV2(ctx, e, facts, plan.effort));
    Object.assign(e.options, merged(e.options, variant?.settings));
    setCap(e.options, "maxTokens", plan);
    const rewrite = (variant?.body || plan.fields) && { body: variant?.body, fields: plan.fields };
    // With this hook in place every request is copied, so it comes only once one needs it.
    if (rewrite) await (rewriting ??= ctx.session.hook("http.request", quiet(rewriteBody, rewriteFailed)));
    const isChanged = isFolded || variant || rewrite || hidden.some((name) => name !== HANDRAIL.reveal);
    remember(latest, e.sessionID, { ...about, e, tools, hidden, rewrite, isChanged });
  }

  async function rewriteBody(e) {
    const rewrite = e.kind === "primary" && latest.get(e.sessionID)?.rewrite;
    if (!rewrite) return;
    const body = merged(await e.request.clone().json(), rewrite.body);
    setFields(body, rewrite.fields);
    const headers = new Headers(e.request.headers);
    headers.delete("content-length");
    e.request = new Request(e.request, { headers, body: JSON.stringify(body) });
  }

  // A retry goes through `context` again, which then leaves the request untouched.
  function retry(e) {
    const isRefused = e.error.status === 400;
    if (refusals.has(e.sessionID)) {
      if (isRefused || !e.decision.retry) refusals.delete(e.sessionID); // so it was not our doing
      else refusals.get(e.sessionID).isResent = false;
    } else if (isRefused && !e.decision.retry && latest.get(e.sessionID)?.isChanged) {
      refusals.set(e.sessionID, { error: e.error.message, isResent: false });
      e.decision = { retry: true, delay: 0 };
    }
  }

  async function settle(sessionID) {
    const { error, isResent } = refusals.get(sessionID) ?? {};
    if (!refusals.delete(sessionID)) return;
    const { provider, model } = latest.get(sessionID);
    await rejected(placeOf(sessionID), provider, model, error, isResent);
  }

  return {
    context,
    retry,
    prompted: ({ sessionID }) => background.prompted(placeOf(sessionID)),
    compacting(sessionID) {
      if (latest.has(sessionID)) latest.get(sessionID).isChanged = false;
    },
    async ended({ sessionID }) {
      await settle(sessionID);
      latest.delete(sessionID);
    },
    /** Those of the latest request, so none that permissions or a later plugin took away. */
    pool({ session }) {
      const { e, tools = {}, hidden } = latest.get(session) ?? {};
      return poolV2(tools).filter(({ name }) => e.tools[name] || hidden.includes(name));
    },
  };
}

function poolV2(tools) {
  const entry = ([name, { description = "", input }]) => ({ name, description, parameters: input });
  return Object.entries(tools).map(entry);
}

/** Gives the usage of a history's latest reply. It listens to events from its first use on. */
function usageWatcher(ctx, cut) {
  const replies = new Map();
  const listen = quiet(async () => {
    for await (const { type, data } of ctx.event.subscribe()) {
      if (type !== "session.step.ended") continue;
      remember(replies, data.assistantMessageID, data.tokens);
      if (data.finish === "length") remember(cut, data.sessionID, true);
    }
  });
  let listener;
  return async (messages) => {
    listener ??= listen();
    const id = messages.findLast(({ role }) => role === "assistant")?.id;
    if (id && !replies.has(id)) await new Promise(setImmediate); // its event is next in line
    return tokenUsage(replies.get(id));
  };
}

async function lookUpV2(ctx, { model: { providerID, id }, agent }) {
  const [models, agents] = await Promise.all([ctx.model.list(), ctx.agent.list()]);
  const model = models.data.find((one) => one.providerID === providerID && one.id === id);
  const request = agents.data.find((one) => one.id === agent)?.request;
  return { model, options: usersOptions(model.settings, model.body, request?.settings, request?.body) };
}

/** With the app stopped, a plan may name a level before anything has been looked up. */
async function variantV2(ctx, e, facts, level) {
  const known = facts ?? (await lookUpV2(ctx, e).catch(rewriteFailed));
  return known?.model.variants.find(({ id }) => id === level);
}

function outlineV2({ model, options }, e) {
  const levels = HANDRAIL.levels.filter((level) => model.variants.some(({ id }) => id === level));
  // It gives all three to any model that its catalogue lacks, even one that cannot reason.
  const areGuessed = !model.time?.released && levels.length === HANDRAIL.levels.length;
  const chosen = model.variants.find(({ id }) => id === e.model.variant);
  const sendsBinding =
    /\/(anthropic|amazon-bedrock|google-vertex\/messages)$/.test(model.package) &&
    model.compatibility?.supportsThinkingBlockBinding !== false;
  return {
    effort: {
      chosen: isChosen(e.model.variant),
      levels: areGuessed ? [] : levels,
      cap: e.options.maxTokens,
      route: routeOf(model.package),
      url: model.settings?.baseURL ?? "",
      body: merged(options, e.options),
    },
    prices: tokenUsage(model.cost?.[0]),
    cache_minutes: ownCacheMinutes(model.package, options),
    unbinds: sendsBinding && unbinds(model.modelID, [options, chosen]),
  };
}

function* partsV2(messages) {
  const paths = new Map();
  let reply;
  for (const [at, { id, role, content }] of messages.entries()) {
    const edit = blockEditor(messages, at, "content");
    if (role === "assistant") yield { id: (reply = id), kind: "step" };
    else if (role !== "tool") {
      const shown = content.filter(({ type }) => type === "text" || type === "media");
      yield { id: id ?? role, kind: "user", ...measured(shown) };
      continue;
    }
    for (const [index, block] of content.entries()) {
      const { type, text, name: tool } = block;
      const said = { id: `${id}.${index}`, text, put: edit(block, (text) => ({ ...block, text })) };
      if (type === "text") yield { ...said, kind: "prose" };
      if (type === "reasoning") {
        yield { ...said, kind: block.encrypted ? "signed" : reasoningKind(block.providerMetadata) };
      }
      if (type === "tool-call") {
        paths.set(block.id, block.input?.path);
        yield { id: said.id, ...callPart(tool, block.input, edit(block, (input) => ({ ...block, input }))) };
      }
      if (type === "tool-result" && !block.providerExecuted) {
        yield { id: `${reply}:${block.id}`, tool, path: paths.get(block.id), ...resultV2(block, edit) };
      }
    }
  }
}

function resultV2(block, edit) {
  const { type, value } = block.result;
  const isError = type === "error";
  const put = edit(block, (text) => ({ ...block, result: { type: isError ? type : "text", value: text } }));
  const size = measured(type === "text" || type === "content" ? value : JSON.stringify(value ?? ""));
  return { kind: isError ? "failure" : "output", ...size, put };
}
