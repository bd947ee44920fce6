// The extension for Pi and oh-my-pi. In both, an exception in `tool_call` blocks the tool.

export default async function (pi) {
  // When PI_CODING_AGENT_DIR gives both agents one folder, each loads the other's copy too.
  if (HANDRAIL.sharedFolder && "pi" in pi !== HANDRAIL.isFork) return;

  const on = (name, handler, fail = failed("Handrail's extension")) =>
    pi.on(name, async (event, ctx) => {
      try {
        if (ctx?.hasUI) showWarning = (text) => ctx.ui.notify(text, "warning");
        return await handler(event, ctx);
      } catch (error) {
        await fail(error);
      }
    });
  const forward = (name, pick, vital) =>
    on(name, (event, ctx) => tell({ type: name, ...pick(event, ctx), ...place(ctx) }, vital));
  forward("session_shutdown", ({ reason }) => ({ reason }));
  on("session_shutdown", async () => void (await told));
  forward("agent_start", () => ({})); // a retry begins with no prompt
  const dialogs = HANDRAIL.isFork
    ? ["tool_approval_requested", "tool_approval_resolved"]
    : ["ui_prompt_start", "ui_prompt_end"];
  for (const name of dialogs) forward(name, ({ kind, title, toolName }) => ({ kind, title, toolName }), true);

  let source;
  on("input", (event) => void (source = event.source));
  forward("session_start", ({ reason }) => ({ reason }));
  on("before_agent_start", async ({ type, prompt }, ctx) => {
    const content = await hear({ type, prompt, source, ...place(ctx) }, true);
    if (content) return { message: { customType: "handrail", content, display: false } };
  });
  steerRequests(pi, (name, handler) => on(name, handler, name === "before_agent_start" ? failed("Effort") : rewriteFailed));
  forward("agent_end", ({ messages }) => ({ messages: messages.slice(-1) }), true);
  on("tool_result", async ({ details, structuredContent, ...event }, ctx) => {
    const text = await report(event.toolCallId, { ...event, ...place(ctx) }, mayWrite(event.toolName));
    if (text) return { content: [...event.content, { type: "text", text }], structuredContent };
  });

  const guidance = (reason, ctx) => hear({ type: "session_before_compact", reason, ...place(ctx) });
  if (HANDRAIL.isFork) {
    on("session.compacting", async (_, ctx) => {
      const text = await guidance(undefined, ctx);
      if (text) return { context: [text] };
    });
  } else {
    // Pi ignores instructions given here, so the note joins the copy that it summarises.
    on("session_before_compact", async ({ reason, preparation }, ctx) => {
      const text = await guidance(reason, ctx);
      const { messagesToSummarize: older, turnPrefixMessages: current } = preparation;
      const message = { role: "user", content: [{ type: "text", text }], timestamp: Date.now() };
      if (text) (older.length ? older : current).push(message);
    });
  }

  on("tool_call", async (event, ctx) => {
    const payload = { ...event, ...place(ctx) };
    const { verdict, reason } = await judge(event.toolCallId, payload, mayWrite(event.toolName));
    const isRefused = verdict === "deny" || (verdict === "ask" && !(await confirmed(ctx, reason)));
    // oh-my-pi has no event for the end of an extension's dialog.
    if (verdict === "ask" && HANDRAIL.isFork) tell({ type: "ui_prompt_end", ...place(ctx) }, true);
    if (isRefused) return { block: true, reason };
  });

  for (const [name, description] of Object.entries(HANDRAIL.commands)) {
    const handler = async (text, ctx) => {
      const model = ctx.model ? `${ctx.model.provider}/${ctx.model.id}` : "";
      const output = await slash(name, text, place(ctx).session, model);
      if (ctx.hasUI) ctx.ui.notify(output, "info");
      else console.error(output);
    };
    pi.registerCommand(name, { description, handler });
  }

  for (const { run, ...tool } of await ownTools(process.cwd(), !HANDRAIL.isFork)) {
    const execute = async (_id, args, signal, _onUpdate, ctx) => {
      // A nested call passes every extension's `tool_call`, the guard's included.
      const nested = async (name, given) => {
        const { result, isError } = await ctx.executeTool(name, given, { signal });
        if (isError) throw new Error(measured(result.content).text);
        return result.content;
      };
      const text = await run(args, place(ctx), () => toolPool(pi), nested);
      return { content: typeof text === "string" ? [{ type: "text", text }] : text, details: {} };
    };
    try {
      pi.registerTool({ ...tool, label: "Handrail", loadMode: "essential", execute });
    } catch (error) {
      await failed("Handrail's tools")(error); // an extension that fails to load guards nothing
    }
  }
}

function place({ cwd, hasUI, sessionManager }) {
  const session = sessionManager?.getSessionId?.();
  // In oh-my-pi a subagent's parent is a file and a fork's is an id. Pi has forks only.
  const file = HANDRAIL.isFork && sessionManager?.getHeader?.()?.parentSession;
  if (!file || !file.endsWith(".jsonl")) return { cwd, hasUI, session };
  return { cwd, hasUI, session, subagent: session, parent: /.*_([\da-f-]{36})\b/.exec(file)?.[1] };
}

async function confirmed(ctx, reason) {
  try {
    return await ctx.ui.confirm("Handrail: run this anyway?", reason);
  } catch {
    return false;
  }
}
