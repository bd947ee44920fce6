// The plan's limits, which Claude Code shows to a mod and to no hook.
const REPEAT_MS = 60_000;

let reportedAt = 0;

/** Figures that have not moved are fresh only after a reply, which is when the cost grows. */
async function reportLimits($, e, next) {
  const isConfirmed = e.changed.includes("cost") && e.cost?.usd > 0 && Date.now() - reportedAt > REPEAT_MS;
  if (e.rateLimits?.length && (isConfirmed || e.changed.includes("rateLimits"))) {
    reportedAt = Date.now();
    const stdin = JSON.stringify({ handrail: "limits", rateLimits: e.rateLimits });
    await $.process.run(HANDRAIL.client, { stdin, timeoutMs: 3000 }).catch(() => {});
  }
  return next(e);
}
