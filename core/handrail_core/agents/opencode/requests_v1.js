// The levers on a model request in OpenCode v1 and MiMo Code. The plan is made in the message
// transform, and the rest of it is applied in `chat.params`, which follows.

// Their SDKs pass on only the options that they know, but for Chat Completions.
const OPTION_NAMES = {
  chat: { reasoning_effort: "reasoningEffort" },
  responses: { "reasoning.effort": "reasoningEffort" },
  messages: { "output_config.effort": "effort", reasoning_effort: "effort" },
  gemini: {
    "generationConfig.thinkingConfig.thinkingLevel": "thinkingConfig.thinkingLevel",
    "generationConfig.thinkingConfig.thinkingBudget": "thinkingConfig.thinkingBudget",
  },
};
const SAMPLING = { temperature: "temperature", top_p: "topP" };
const FITTING_CHARACTERS = 2.5; // for each token of a window, with room for the rest of a request
const NEVER_SHOWN = ["invalid", "mcp_tool_search"];

function requestsV1(client, directory, canReveal) {
  const background = backgrounds(directory);
  const summarising = new Set(); // sessions whose next transform is for compaction
  const latest = new Map(); // by conversation: `{ provider, model, pool, step }`
  const defaults = new Map(); // by model: the level and cap that the agent sends by itself
  const placeOf = ({ sessionID, agentID }) => placeIn(directory, sessionID, agentID);
  const latestOf = (info) => latest.get(conversation(placeOf(info)));

  async function transform(_, { messages }) {
    if (!messages.length) return summarising.clear();
    if (summarising.delete(messages[0].info.sessionID)) return fit(messages);
    const user = messages.findLast(({ info }) => info.role === "user").info;
    const [place, { providerID: provider, modelID, variant }] = [placeOf(user), user.model];
    latest.delete(conversation(place));
    const variety = [provider, modelID, user.agent].join("\n");
    const facts = await background.of(place, variety, () => lookUpV1(client, user, canReveal));
    const model = facts?.model.api.id ?? modelID;
    const stored = [...messages];
    const plan = await planFor(place, () => ({
      model,
      provider,
      parts: partsV1(messages),
      usage: tokenUsage(messages.findLast(({ info }) => info.tokens && !info.error)?.info.tokens),
      was_cut: messages.some(({ info }) => info.finish === "length"),
      ...(facts ? outlineV1(facts, variant, defaults.get(model)) : chosenOnly(variant)),
    }));
    const step = { answers: user.id, plan, unfold: unfolder(messages, stored) };
    remember(latest, conversation(place), { provider, model, pool: facts?.pool, step });
  }

  // Folding lets the stored history outgrow the model's window, and compaction would then fail.
  async function fit(messages) {
    const user = messages.findLast(({ info }) => info.role === "user").info;
    const plan = await standingPlan(placeOf(user));
    if (!plan.edits) return;
    const keyed = withKeys(partsV1(messages));
    const longest = HANDRAIL.isFork ? Infinity : 2000; // OpenCode cuts each result for a summary
    const sent = ({ kind, size }) => (/output|failure/.test(kind) ? Math.min(size, longest) : size);
    const size = [...keyed.values()].reduce((sum, part) => sum + sent(part), 0);
    const { model } = await lookUpV1(client, user, false);
    if (size > model.limit.context * FITTING_CHARACTERS) makeEdits(plan, keyed);
  }

  // The title request comes with the same message, under another agent.
  function params({ agent, model, message }, output) {
    const step = latestOf(message)?.step;
    if (step?.answers !== message.id || agent !== message.agent) return;
    step.unfold?.(); // the request is made, and the list goes on to tools and checkpoints
    step.unfold = undefined;
    const { reasoningEffort, effort } = output.options;
    defaults.set(model.api.id, { level: reasoningEffort ?? effort, cap: output.maxOutputTokens });
    if (canReveal) {
      const own = message.tools;
      step.unhide ??= () => (message.tools = own);
      message.tools = { ...own, ...Object.fromEntries((step.plan.hide ?? []).map((id) => [id, false])) };
    }
    setEffortV1(model, step.plan, output);
  }

  // MiMo Code goes on to copy `message.tools` into messages that it saves, and it sends compaction
  // with that message and agent.
  function stepEnded(input) {
    const known = latestOf(input);
    known?.step?.unhide?.();
    if (known) known.step = undefined;
  }

  return {
    hooks: {
      "experimental.chat.messages.transform": quiet(transform, rewriteFailed),
      "chat.params": quiet(params, rewriteFailed),
      "session.userQuery.post": quiet(stepEnded),
    },
    prompted: (message) => background.prompted(placeOf(message)),
    compacting: (sessionID) => summarising.add(sessionID),
    pool: (place) => latest.get(conversation(place))?.pool ?? [],
    failed({ error, summary, ...reply }) {
      const { provider, model } = latestOf(reply) ?? {};
      const isRefused = model && !summary && error?.data?.statusCode === 400;
      return isRefused && rejected(placeOf(reply), provider, model, error.data.message);
    },
  };
}

/** What puts the stored messages back in place of their edited copies. */
function unfolder(messages, stored) {
  const originals = new Map(messages.map((message, at) => [message, stored[at]]));
  return () => messages.forEach((message, at) => (messages[at] = originals.get(message) ?? message));
}

function setEffortV1({ api, variants }, plan, output) {
  setCap(output, "maxOutputTokens", plan);
  if (plan.effort) output.options = merged(output.options, variants[plan.effort]);
  for (const [path, value] of Object.entries(plan.fields ?? {})) {
    const route = routeOf(api.npm);
    // Anthropic's SDK would add a budget of 1,024 tokens.
    if (route === "messages" && path === "thinking.type" && value === "enabled") continue;
    const name = (api.npm.startsWith("@ai-sdk/") && OPTION_NAMES[route][path]) || path;
    output.options = merged(output.options); // its inner objects may be the model's own
    setFields(output, { [SAMPLING[path] ?? `options.${name}`]: value });
  }
}

async function lookUpV1(client, user, wantsTools) {
  const { providerID, modelID } = user.model;
  const [{ data: config }, { data: agents }] = await Promise.all([
    client.config.providers(),
    client.app.agents(),
  ]);
  const provider = config.providers.find(({ id }) => id === providerID);
  const [model, agent] = [provider.models[modelID], agents.find(({ name }) => name === user.agent)];
  return {
    model,
    url: provider.options?.baseURL ?? model.api.url,
    options: usersOptions(provider.options, model.options, agent.options),
    pool: wantsTools ? await poolV1(client, user, model, agent) : undefined,
  };
}

/** The tools that the request would hold. The agent tells a plugin of none from MCP servers. */
async function poolV1(client, user, model, agent) {
  const [{ data: tools }, { data: session }] = await Promise.all([
    client.tool.list({ query: { provider: model.providerID, model: model.api.id } }),
    client.session.get({ path: { id: user.sessionID } }),
  ]);
  const rules = [agent.permission, session.permission, agent.hardPermission].flatMap((one) => one ?? []);
  const covers = (permission, name) => {
    const pattern = permission.replace(/[^\w*?]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".");
    return new RegExp(`^${pattern}$`).test(/^(write|apply_patch|multiedit)$/.test(name) ? "edit" : name);
  };
  const isShown = ({ id }) => {
    const rule = rules.findLast(({ permission }) => covers(permission, id));
    const isOff = (rule?.pattern === "*" && rule.action === "deny") || user.tools?.[id] === false;
    return !isOff && !NEVER_SHOWN.includes(id) && agent.toolAllowlist?.includes(id) !== false;
  };
  return tools.filter(isShown).map(({ id, ...tool }) => ({ name: id, ...tool }));
}

function outlineV1({ model, url, options, pool }, variant, own) {
  const { api, cost, limit, variants = {} } = model;
  const sendsBinding = !HANDRAIL.isFork && /^@ai-sdk\/(.*anthropic|amazon-bedrock)$/.test(api.npm);
  return {
    effort: {
      chosen: isChosen(variant),
      default: own?.level ?? "",
      levels: HANDRAIL.levels.filter((level) => variants[level]),
      cap: own ? (own.cap ?? 0) : Math.min(limit.output || 32_000, 32_000),
      route: routeOf(api.npm),
      url,
      body: options,
    },
    tools: pool && schemaSizes(pool),
    prices: tokenUsage(cost),
    cache_minutes: ownCacheMinutes(api.npm, options),
    unbinds: sendsBinding && unbinds(api.id, [options, variants[variant]]),
  };
}

function* partsV1(messages) {
  for (const [at, { info, parts }] of messages.entries()) {
    if (info.role === "user" || info.summary === true) {
      const shown = parts.filter(({ type, ignored }) => !ignored && /^(text|file)$/.test(type));
      yield { id: info.id, kind: "user", ...measured(shown) };
    } else if (!info.error || info.error.name === "MessageAbortedError") {
      yield { id: info.id, kind: "step" };
      const edit = blockEditor(messages, at, "parts");
      for (const part of parts) {
        const { id, type, text } = part;
        const put = edit(part, (text) => ({ ...part, text }));
        if (type === "text") yield { id, kind: "prose", text, put };
        if (type === "reasoning") yield { id, kind: reasoningKind(part.metadata), text, put };
        if (type === "tool") yield* toolPartsV1(part, edit);
      }
    }
  }
}

function* toolPartsV1(part, edit) {
  const { id, state } = part;
  const { input = {}, status, attachments = [], metadata } = state;
  // A call of a hidden tool is stored as one of `invalid`.
  const tool = part.tool === "invalid" ? String(input.tool) : part.tool;
  let latest = part; // it holds both the call and its result, and each may be edited
  const change = (fields) => {
    const changed = { ...latest, state: { ...latest.state, ...fields } };
    edit(latest, () => changed)("");
    latest = changed;
  };
  yield { id: `${id}c`, ...callPart(tool, input, (input) => change({ input })) };
  if (state.time?.compacted || part.metadata?.providerExecuted) return;
  const field = status === "completed" ? "output" : "error";
  const bare = { attachments: [], providerOutput: undefined, metadata: undefined };
  yield {
    id,
    kind: status === "completed" && !metadata?.exit ? "output" : "failure",
    text: state[field],
    extra: attachments.length * IMAGE_SIZE,
    tool,
    // Reading a file brings the instruction files of its folder along.
    path: metadata?.loaded?.[0] ?? input.filePath ?? input.file_path,
    put: (text) => change({ ...bare, [field]: text }),
  };
}
