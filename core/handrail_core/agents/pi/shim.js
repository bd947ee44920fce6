// The extension for Pi and oh-my-pi. In both, an exception in `tool_call` blocks the tool.

export default function (pi) {
  // When PI_CODING_AGENT_DIR gives both agents one folder, each loads the other's copy too.
  if (HANDRAIL.sharedFolder && "pi" in pi !== HANDRAIL.isFork) return;

  const on = (name, handler) =>
    pi.on(name, async (event, ctx) => {
      try {
        return await handler(event, ctx);
      } catch {}
    });
  const forward = (name, pick, vital = () => false) =>
    on(name, (event, ctx) => tell({ type: name, ...pick(event, ctx), ...place(ctx) }, vital(event)));
  on("session_shutdown", async () => void (await told));
  const guarded = (event) => HANDRAIL.tools.includes(event.toolName);

  let source;
  on("input", (event) => void (source = event.source));
  forward("session_start", ({ reason }) => ({ reason }));
  forward("before_agent_start", ({ prompt }) => ({ prompt, source }), () => true);
  forward("before_provider_request", (_, ctx) => ({ model: ctx.model?.id }));
  forward("session_before_compact", ({ reason }) => ({ reason }));
  forward("agent_end", ({ messages }) => ({ messages: messages.slice(-1) }));
  forward("tool_result", ({ details, structuredContent, ...event }) => event, guarded);

  on("tool_call", async (event, ctx) => {
    const { verdict, reason } = await decide({ ...event, ...place(ctx) }, guarded(event));
    if (verdict === "deny" || (verdict === "ask" && !(await confirmed(ctx, reason)))) {
      return { block: true, reason };
    }
  });

  for (const [name, description] of Object.entries(HANDRAIL.commands)) {
    const handler = async (text, ctx) => {
      const output = await slash(name, text);
      if (ctx.hasUI) ctx.ui.notify(output, "info");
      else console.error(output);
    };
    pi.registerCommand(name, { description, handler });
  }
}

function place({ cwd, hasUI, sessionManager }) {
  const session = sessionManager?.getSessionId?.();
  // In oh-my-pi a subagent's parent is a file and a fork's is an id. Pi has forks only.
  const child = HANDRAIL.isFork && sessionManager?.getHeader?.()?.parentSession?.endsWith(".jsonl");
  return { cwd, hasUI, session, subagent: child ? session : undefined };
}

async function confirmed(ctx, reason) {
  try {
    return await ctx.ui.confirm("Handrail: run this anyway?", reason);
  } catch {
    return false;
  }
}
