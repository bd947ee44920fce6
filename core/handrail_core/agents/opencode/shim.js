// The plugin for OpenCode and MiMo Code. v1 and MiMo Code call `server`; v2 calls `setup`.
// An exception in a hook ends the user's prompt, so the only ones let out are those that block.

const sessions = new Map(); // id -> { cwd, subagent, parent }

// The events that only tell of a session's state.
const STATUS =
  /^((permission|question|form)\.(asked|created|replied|rejected|cancelled)|session\.(error|deleted|execution\.(failed|interrupted)))$/;

function forwarder(directory) {
  return (hook, input, output) => {
    const prompt = hook === "chat.message" || hook === "session.prompt";
    const vital = prompt || hook === "idle" || STATUS.test(hook) || mayWrite(input?.tool);
    const payload = { hook, cwd: directory, ...sessions.get(input?.sessionID), input, output };
    const id = input?.callID ?? input?.id;
    if (hook === "tool.execute.before") return judge(id, payload, vital);
    if (hook === "tool.execute.after") return report(id, payload, vital);
    if (prompt || hook === "compaction") return hear(payload, vital);
    // The end of a turn is awaited too, since a headless run exits right after it.
    return (hook === "idle" ? decide : tell)(payload, vital);
  };
}

const quiet =
  (handler, fail = failed("Handrail's plugin")) =>
  async (...args) => {
    try {
      await handler(...args);
    } catch (error) {
      await fail(error);
    }
  };

function refuse({ verdict, reason }) {
  if (verdict === "deny" || verdict === "ask") throw new Error(reason);
}

function began(forward, sessionID, parentID, cwd) {
  const known = sessions.has(sessionID);
  const family = parentID && { subagent: sessionID, parent: sessions.get(parentID)?.parent ?? parentID };
  sessions.set(sessionID, { ...(cwd && { cwd }), ...family });
  return known || forward("session.created", { sessionID });
}

// With GPT models, MiMo Code runs every tool from a script (`exec`), and those calls skip the tool
// hooks. A shell among them still passes `shell.env`, which lacks the command. That comes with the
// script's progress events, at once for its first call and within 150 ms for the others.
function scriptWatcher(forward) {
  const scripts = new Map(); // a running script's call id -> its calls so far
  const finished = (call) => call && call.state.status !== "running";
  return {
    begin: ({ tool, callID }) => tool === "exec" && scripts.set(callID, []),
    async progress({ callID, sessionID, state }) {
      const [before, now] = [scripts.get(callID), state.metadata?.sub_parts ?? []];
      if (!before) return;
      if (state.status === "completed" || state.status === "error") scripts.delete(callID);
      else scripts.set(callID, now);
      for (const call of now.filter((call, at) => finished(call) && !finished(before[at]))) {
        const { input: args, error, output, metadata } = call.state;
        const input = { tool: call.tool, sessionID, callID: call.callID, args, error };
        listening.delete(call.callID); // its result has gone to the script
        await forward("tool.execute.after", input, { output, metadata: { exit: metadata?.exit } });
      }
    },
    async judge({ callID = "", sessionID } = {}) {
      const script = callID.replace(/:\d+$/, "");
      for (let waited = 0; waited < 5000 && script !== callID && scripts.has(script); waited += 2) {
        const call = scripts.get(script).find((call) => call.callID === callID);
        if (call) {
          const output = { args: call.state.input };
          return forward("tool.execute.before", { tool: call.tool, sessionID, callID }, output);
        }
        await new Promise((resolve) => setTimeout(resolve, 2));
      }
      return {};
    },
  };
}

// MiMo Code takes arguments only as zod schemas, which a plugin cannot import. So there each tool
// starts with none, and gets text arguments made from one of the shell tool's.
function nativeTools(tools, directory, pool) {
  const entry = ({ name, description, parameters, run }) => {
    const execute = (given, { sessionID, actorID }) => {
      const place = placeIn(directory, sessionID, actorID);
      return run(given, place, () => pool(place));
    };
    return [name, { description, args: HANDRAIL.isFork ? {} : parameters.properties, execute }];
  };
  let text;
  const define = ({ toolID }, output) => {
    const shape = output.parameters.shape;
    text ??= [shape?.command, shape?.cmd, shape?.code].find(Boolean);
    const wanted = tools.find((tool) => tool.name === toolID)?.parameters.properties ?? {};
    for (const [name, { description }] of Object.entries(wanted)) {
      output.parameters = output.parameters.extend({ [name]: text.describe(description) });
    }
  };
  const needsZod = HANDRAIL.isFork && tools.length > 0;
  return {
    tool: Object.fromEntries(tools.map(entry)),
    ...(needsZod && { "tool.definition": quiet(define) }),
  };
}

async function server({ client, directory }) {
  const forward = forwarder(directory);
  const scripts = scriptWatcher(forward);
  const toast = quiet((message, variant) =>
    client.tui.showToast({ body: { title: "Handrail", message, variant, duration: 15_000 } }),
  );
  if (!process.argv.includes("run")) showWarning = (text) => toast(text, "warning");
  const ours = new Set();
  let refusal; // settles once Handrail has heard of the latest
  const tools = await ownTools(directory);
  const requests = requestsV1(client, directory, tools.some(({ name }) => name === HANDRAIL.reveal));
  return {
    "tool.execute.before": async (input, output) => {
      await quiet(scripts.begin)(input);
      refuse(await forward("tool.execute.before", input, output));
    },
    "shell.env": async (input) => refuse(await scripts.judge(input).catch(() => ({}))),
    "tool.execute.after": quiet(async (input, result) => {
      const { output, metadata, content } = result;
      const seen = { output, content, metadata: { exit: metadata?.exit } };
      const text = await forward("tool.execute.after", input, seen);
      if (text && typeof output === "string") result.output += `\n\n${text}`;
      else if (text) content.push({ type: "text", text }); // an MCP tool's
    }),
    "chat.message": quiet(async (input, output) => {
      if (!sessions.has(input.sessionID)) await began(forward, input.sessionID);
      requests.prompted(output.message);
      const text = await forward("chat.message", input, output);
      // Parts are ordered by id, so ours takes the last one's and extends it.
      const { id, sessionID, messageID } = output.parts.at(-1);
      const part = { id: `${id}h`, sessionID, messageID, type: "text", text, synthetic: true };
      if (text) output.parts.push(part);
    }),
    // MiMo Code alone has this hook. A headless run of it ends before its events are delivered.
    "session.post": quiet(({ sessionID, agentID, finalText }) =>
      forward("idle", { sessionID, agentID, finalText }),
    ),
    ...requests.hooks,
    "experimental.session.compacting": quiet(async (input, output) => {
      const text = await forward("compaction", input);
      requests.compacting(input.sessionID);
      if (text) output.context.push(text);
    }),
    ...nativeTools(tools, directory, requests.pool),
    event: quiet(async ({ event: { type, properties } }) => {
      const { info, part } = properties;
      if (part?.tool === "exec") await scripts.progress(part);
      if (type === "message.updated") refusal = requests.failed(info) || refusal;
      if (type === "session.created") return began(forward, info.id, info.parentID, info.directory);
      if (STATUS.test(type)) return forward(type, properties);
      if (type === "session.idle" && !HANDRAIL.isFork) return forward("idle", properties);
      if (part?.state?.status === "error") {
        // A tool that throws skips `tool.execute.after`.
        const { tool, sessionID, callID, state } = part;
        const failure = { tool, sessionID, callID, args: state.input, error: state.error };
        const place = { cwd: directory, ...sessions.get(sessionID) };
        return tell({ hook: "tool.execute.after", ...place, input: failure, unheard: true }, mayWrite(tool));
      }
    }),
    dispose: () => Promise.all([told, refusal]), // a headless run does not wait for its last events
    config: quiet((config) => {
      for (const [name, description] of Object.entries(HANDRAIL.commands)) {
        if (config.command?.[name]) continue;
        (config.command ??= {})[name] = { template: description, description };
        ours.add(name);
      }
    }),
    "command.execute.before": async (input) => {
      if (!ours.has(input?.command)) return;
      const message = await slash(input.command, input.arguments, input.sessionID);
      await toast(message, "info");
      throw new Error(message); // the only way to keep a command from starting a model turn
    },
  };
}

const append = quiet((e, text) => {
  if (!text) return;
  if (e.status === "error") return void (e.error.message += `\n\n${text}`);
  const { content = [] } = e.result;
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  e.result = { ...e.result, content: [...parts, { type: "text", text }] };
});

async function setup(ctx) {
  if (!ctx.tool && !ctx.session) return; // v1 calls this too, with a context that has neither
  const forward = forwarder(ctx.location?.directory);
  const hook = quiet((domain, name, handler) => ctx[domain].hook(name, handler));
  const meet = quiet(async (sessionID) => {
    const { parentID, location } = await ctx.session.get({ sessionID });
    await began(forward, sessionID, parentID, location?.directory);
  });
  const send = async (name, input) => {
    // A session can be moved to another folder between prompts.
    if (name === "session.prompt" || !sessions.has(input?.sessionID)) await meet(input?.sessionID);
    return forward(name, input);
  };

  showWarning = (text, sessionID) =>
    ctx.session.synthetic({ sessionID, text, description: text, resume: false });

  quiet(async () => {
    for await (const { type, data } of ctx.event.subscribe()) {
      if (STATUS.test(type) && sessions.has(data?.sessionID)) forward(type, data);
    }
  })();

  const requests = requestsV2(ctx);
  const judged = new Set();
  await hook("tool", "execute.before", async (e) => {
    refuse(await send("tool.execute.before", e));
    if (e?.tool === "shell") judged.add(e.id);
  });
  await hook("tool", "execute.after", async (e) => {
    judged.delete(e?.id);
    await append(e, await send("tool.execute.after", e));
  });
  // A shell that another tool runs skips `execute.before`. It shows only here, split into pieces.
  const nested = async (e) => {
    if (e.action !== "shell" || judged.has(e.source?.id)) return;
    const input = { command: e.resources.join("\n") };
    const call = { tool: "shell", sessionID: e.sessionID, id: e.source?.id, input };
    const { verdict, reason } = await send("tool.execute.before", call);
    if (verdict === "deny") Object.assign(e, { effect: "deny", message: reason });
  };
  await hook("permission", "evaluate", quiet(nested));
  const prompted = async (e) => {
    const text = await send("session.prompt", e);
    requests.prompted(e);
    if (text) await ctx.session.synthetic({ sessionID: e.sessionID, text, resume: false });
  };
  await hook("session", "prompt", quiet(prompted));
  const ended = async (e) => {
    await quiet(requests.ended)(e);
    await send("idle", e);
  };
  await hook("session", "experimental.idle", quiet(ended));
  const compacting = async ({ sessionID, system }) => {
    requests.compacting(sessionID);
    const text = await send("compaction", { sessionID });
    if (text) system.push({ type: "text", text });
  };
  await hook("session", "compaction", quiet(compacting));
  const requesting = async (e) => {
    if (!sessions.has(e.sessionID)) await meet(e.sessionID);
    await requests.context(e);
  };
  await hook("session", "context", quiet(requesting, rewriteFailed));
  await hook("session", "retry", quiet(requests.retry));

  const command = ([name, description]) => ({
    name,
    description,
    execute: quiet(async ({ sessionID, prompt }) => {
      const shown = await slash(name, prompt.text, sessionID);
      const text = `The user ran Handrail's /${name} command.`; // this part reaches the model
      await ctx.session.synthetic({ sessionID, text, description: shown, resume: false });
    }),
  });
  const commands = Object.entries(HANDRAIL.commands).map(command);
  await quiet(() => ctx.command.transform((editor) => commands.forEach((c) => editor.add(c))))();

  // The tool asks for the user's permission itself, but no `execute` hook sees a nested call.
  const dispatcher = (call) => async (tool, input) => {
    const e = { tool, sessionID: call.sessionID, id: `${call.id}/1`, input };
    refuse(await send("tool.execute.before", e));
    judged.add(call.id);
    const chosen = (await ctx.tool.list()).find(({ id }) => id === tool);
    const { content, output, metadata } = await chosen.execute(input, call);
    const result = { content: content ?? JSON.stringify(output), metadata };
    listening.delete(e.id); // a note waits for the outer call
    await send("tool.execute.after", { ...e, result });
    return result.content;
  };
  for (const { name, description, parameters, run } of await ownTools(ctx.location?.directory, true)) {
    const execute = async (args, call) => {
      const place = placeIn(ctx.location?.directory, call.sessionID);
      return { content: await run(args, place, () => requests.pool(place), dispatcher(call)) };
    };
    const tool = { name, description, input: parameters, options: { codemode: false }, execute };
    await quiet(() => ctx.tool.transform((editor) => editor.add(tool)))();
  }
}

export default { id: "handrail", server, setup };
