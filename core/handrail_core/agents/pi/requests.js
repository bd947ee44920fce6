// The levers on a model request in Pi and oh-my-pi. Nothing here outlasts a turn in the session.
import { rmSync } from "node:fs";

const OWN_LEVEL = HANDRAIL.isFork ? "high" : "medium";
const CAP_FIELDS = ["max_tokens", "max_completion_tokens", "max_output_tokens"];

function steerRequests(pi, on) {
  const thinking = thinkingLever(pi);
  const about = (model) => ({ model: model.id, provider: model.provider });
  let plan = NO_PLAN;
  let lent, minutes;

  on("session_start", (_, ctx) => thinking.giveBack(place(ctx)));
  on(HANDRAIL.isFork ? "agent_end" : "agent_settled", (_, ctx) => thinking.giveBack(place(ctx)));
  on("session_shutdown", (_, ctx) => thinking.giveBack(place(ctx)));
  on("before_agent_start", async (_, ctx) => {
    thinking.giveBack(place(ctx));
    newPrompt(place(ctx));
    const { effort } = await planFor(place(ctx), () => ({
      ...about(ctx.model),
      begun: ctx.sessionManager.getBranch().some((entry) => entry.message?.role === "assistant"),
      effort: thinking.described(ctx.model),
    }));
    lent = thinking.lend(place(ctx), effort);
  });

  // In Pi, a list returned from `context` would lose the system messages within it.
  on(HANDRAIL.isFork ? "context" : "context_with_system", async (event, ctx) => {
    const [messages, { model }] = [[...event.messages], ctx];
    const usage = messages.findLast(({ role }) => role === "assistant")?.usage;
    plan = NO_PLAN;
    plan = await planFor(place(ctx), () => ({
      ...about(model),
      parts: historyParts(messages),
      tools: schemaSizes(toolPool(pi)),
      system: [ctx.getSystemPrompt()].flat().join("").length,
      effort: pi.getThinkingLevel() === (lent ?? OWN_LEVEL) ? undefined : { chosen: true },
      usage: usage && [usage.input, usage.cacheRead, usage.cacheWrite],
      was_cut: messages.some(({ stopReason }) => stopReason === "length"),
      cache_minutes: minutes,
      prices: [model.cost?.input, model.cost?.cacheRead, model.cost?.cacheWrite],
      unbinds: HANDRAIL.isFork
        ? model.thinking?.prefixBinding && model.compat?.supportsThinkingBindingControls
        : model.compat?.supportsMidConvoEffort,
    }));
    if (messages.some((message, at) => message !== event.messages[at])) return { messages };
  });

  // A tool that is only left out of the body stays runnable, and Pi saves nothing about it.
  on("before_provider_request", ({ payload }) => {
    const changed = { ...payload };
    const forced = JSON.stringify(payload.tool_choice ?? "");
    const hidden = new Set(plan.hide?.filter((name) => !forced.includes(name)).map(bareName));
    if (payload.tools) changed.tools = withoutTools(payload.tools, hidden);
    for (const holder of ["config", "toolConfig"].filter((name) => payload[name]?.tools)) {
      changed[holder] = { ...payload[holder], tools: withoutTools(payload[holder].tools, hidden) };
    }
    const isStep = payload.tools?.length > 0; // and not a summary
    if (isStep) minutes = cacheMinutes(payload);
    if (isStep) for (const field of CAP_FIELDS) setCap(changed, field, plan, payload.thinking);
    return changed;
  });

  on("message_end", async ({ message }, ctx) => {
    if (message.stopReason !== "error" || !/\b400\b/.test(message.errorMessage)) return;
    await rejected(place(ctx), ctx.model.provider, ctx.model.id, message.errorMessage);
  });
}

/** Pi saves the level in the session. A file notes ours, so that it is undone after a kill too. */
function thinkingLever(pi) {
  const folder = `${HANDRAIL.home}/savings/lent`;
  const file = ({ session }) => `${folder}/${encodeURIComponent(session)}`;
  const isConfigured = (model) => {
    if (HANDRAIL.isFork) return isSetInFork(pi.pi.settings, "defaultThinkingLevel");
    const { defaultThinkingLevel, modelThinkingLevels: byModel } = pi.getSettings();
    return Boolean(defaultThinkingLevel ?? byModel?.[`${model.provider}/${model.id}`]);
  };
  const isTyped = process.argv.some((word) =>
    /^--thinking(=|$)|^\S+:(off|minimal|low|medium|high|xhigh|max)$/.test(word),
  );
  return {
    described: (model) => ({
      chosen: isTyped || isConfigured(model) || pi.getThinkingLevel() !== OWN_LEVEL,
      default: OWN_LEVEL,
      levels: model.reasoning ? HANDRAIL.levels : [],
      keeps_cache: Boolean(model.compat?.supportsMidConvoEffort),
      cap: model.maxTokens ?? 0,
    }),
    lend(place, level) {
      if (!level || level === OWN_LEVEL) return;
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      pi.setThinkingLevel(level);
      writeFileSync(file(place), pi.getThinkingLevel(), { mode: 0o600 }); // the model may clamp it
      return pi.getThinkingLevel();
    },
    giveBack(place) {
      if (!existsSync(file(place))) return;
      const isOurs = readFileSync(file(place), "utf8") === pi.getThinkingLevel();
      if (isOurs && !isTyped) pi.setThinkingLevel(OWN_LEVEL);
      rmSync(file(place));
    },
  };
}

/** oh-my-pi 18 takes a setting's name. Version 19 takes its definition, and throws on a name. */
function isSetInFork(settings, name) {
  try {
    return settings.isConfigured(name);
  } catch {
    return settings.isConfigured({ segments: [name] });
  }
}

function toolPool(pi) {
  const active = new Set(pi.getActiveTools());
  const tools = pi.getAllTools().filter(({ name }) => active.has(name));
  return tools.map(({ name, description, parameters }) => ({
    name,
    description,
    parameters: parameters?.toJsonSchema?.() ?? parameters,
  }));
}

// Subscription logins rename tools, by case or with a prefix.
const bareName = (name = "") => name.toLowerCase().replace(/^(proxy)?_/, "");

function withoutTools(tools, hidden) {
  const name = (tool) => bareName((tool.function ?? tool.toolSpec ?? tool).name);
  const inner = (tool) =>
    tool.functionDeclarations
      ? { ...tool, functionDeclarations: withoutTools(tool.functionDeclarations, hidden) }
      : tool;
  return tools.filter((tool) => !hidden.has(name(tool))).map(inner);
}

/** An edit puts a copy in the list, since the message itself may be the stored one. */
function* historyParts(messages) {
  const paths = new Map();
  for (const [at, message] of messages.entries()) {
    const { role, timestamp, content } = message;
    if (role === "toolResult") {
      const { toolCallId: id, toolName: tool, isError } = message;
      const put = (text) => (messages[at] = { ...message, content: [{ type: "text", text }] });
      const kind = isError ? "failure" : "output";
      yield { id: `${timestamp}:${id}`, kind, ...measured(content), tool, path: paths.get(id), put };
    } else if (role === "assistant") {
      yield { id: timestamp, kind: "step" };
      const edit = blockEditor(messages, at, "content");
      for (const [index, block] of content.entries()) {
        const swap = (field) => edit(block, (text) => ({ ...block, [field]: text }));
        if (block.type === "toolCall") paths.set(block.id, block.arguments?.path);
        yield { id: `${timestamp}.${index}`, ...blockPart(block, swap) };
      }
    } else if (role !== "system") {
      yield { id: timestamp, kind: "user", ...measured(content ?? message.summary ?? message.output ?? "") };
    }
  }
}

function blockPart(block, swap) {
  if (block.type === "text") return { kind: "prose", text: block.text, put: swap("text") };
  if (block.type === "toolCall") return callPart(block.name, block.arguments, swap("arguments"));
  // For plain reasoning, the signature holds only the name of the field that carried it.
  const isPlain = block.type === "thinking" && !(block.thinkingSignature?.length > 24);
  const part = isPlain ? { kind: "reasoning", text: block.thinking } : signedPart(block.thinking, block.thinkingSignature);
  return { ...part, put: swap("thinking") };
}
