// What the levers on a model request have in common in OpenCode v1, v2 and MiMo Code.

// By the name of the package that speaks to the provider. The first match wins.
const ROUTES = [
  ["responses", /\/(openai|responses)$/],
  ["messages", /\/(anthropic|anthropic-compatible|messages)$/],
  ["gemini", /\/(google|google-vertex|gemini)$/],
  ["chat", /\/(openai-compatible|chat|zai|zai-coding-plan|moonshot)$|openrouter/],
];

const routeOf = (name = "") => ROUTES.find(([, sign]) => sign.test(name))?.[0] ?? "";
const isChosen = (variant) => Boolean(variant) && variant !== "default";
const isObject = (value) => value?.constructor === Object;
const chosenOnly = (variant) => ({ effort: isChosen(variant) ? { chosen: true } : undefined });

/** MiMo Code's subagents share their parent's session. */
function placeIn(directory, sessionID, agentID) {
  const { cwd = directory, subagent } = sessions.get(sessionID) ?? {};
  return { session: sessionID, cwd, subagent: agentID && agentID !== "main" ? agentID : subagent };
}

/** A copy of `base` with each of `others` laid over it, at any depth. */
function merged(base, ...others) {
  const result = {};
  for (const [name, value] of [base, ...others].flatMap((one) => Object.entries(one ?? {}))) {
    result[name] = isObject(value) ? merged(isObject(result[name]) ? result[name] : {}, value) : value;
  }
  return result;
}

/** The options that the user has set, for Handrail to look through for a choice of effort. */
function usersOptions(...layers) {
  const { apiKey, headers, ...options } = merged(...layers);
  return options;
}

/** What `lookUp` says of a conversation's model and tools. It is asked once for each prompt, and
 * never with every switch off. `variety` names what the answer depends on. */
function backgrounds(directory) {
  const known = new Map();
  return {
    prompted(place) {
      newPrompt(place);
      known.delete(conversation(place));
    },
    async of(place, variety, lookUp) {
      const name = conversation(place);
      if (known.get(name)?.variety === variety) return known.get(name).facts;
      const { savings } = await decide({ handrail: "tools", cwd: directory });
      if (!savings) return;
      // If the agent will not say, the history is still folded, and the prefix stays as it was.
      const facts = savings.length ? await lookUp().catch(rewriteFailed) : undefined;
      remember(known, name, { variety, facts });
      return facts;
    },
  };
}

/** OpenCode has Anthropic drop thinking whose prefix has changed, from Claude 5.1 on. */
function unbinds(id, options) {
  const [, major, minor = 0] = /(?:^|[./])claude-[a-z]+-(\d+)(?:[.-](\d{1,2}))?(?:$|[-:@])/.exec(id) ?? [];
  const isOverruled = /block_?binding|"(disabled|between_tools)"/i.test(JSON.stringify(options));
  return (major > 5 || (+major === 5 && minor > 0)) && !/mythos-5[.-]1/.test(id) && !isOverruled;
}

/** Its marks for Anthropic's cache are for five minutes, unless the user's options speak of them. */
function ownCacheMinutes(name, options) {
  const isOwn = /\/anthropic$/.test(name) && !HANDRAIL.isFork && !/cache|ttl/i.test(JSON.stringify(options));
  return isOwn ? 5 : undefined;
}

function reasoningKind(metadata = {}) {
  return /signature|redacted|encrypted|itemId|details/i.test(JSON.stringify(metadata))
    ? "signed"
    : "reasoning";
}

const tokenUsage = (tokens) => tokens && [tokens.input, tokens.cache?.read, tokens.cache?.write];
