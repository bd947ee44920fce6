// Effort in Claude Code, which tells a mod the level of each request but not who chose it.
const LEAST_CAP = 32_000; // its own output limit, on the models that have the lowest

let isEffortTyped; // with /effort, or else on the command line

/** The level for a turn's steps, if it is not to be Claude Code's own. */
async function chooseEffort($, e, place) {
  const chosen = await isEffortChosen($, e);
  const isOutOfReach =
    (await $.env.get("CLAUDE_CODE_USE_BEDROCK")) || (await $.env.get("CLAUDE_CODE_USE_VERTEX"));
  const plan = await planFor(place, async () => ({
    ...about(e.model),
    begun: await hasBegun($),
    effort: { chosen, default: String(e.effort), levels: HANDRAIL.levels, cap: isOutOfReach ? 0 : LEAST_CAP },
  }));
  return chosen ? undefined : plan.effort;
}

/** Also true where that cannot be told, and for a model that takes no effort. */
async function isEffortChosen($, { model, effort }) {
  const models = HANDRAIL.ownEffort[effort];
  if (!models || !new RegExp(`claude-(${models})(?![-.]?\\d\\b)`).test(model)) return true;
  const { effortLevel, modelSettings = {} } = await $.settings.read();
  const saved = Object.keys(modelSettings).filter((name) => modelSettings[name]?.effortLevel);
  if (effortLevel || saved.some((name) => model.includes(name))) return true;
  if (await $.env.get("CLAUDE_CODE_EFFORT_LEVEL")) return true;
  if (isEffortTyped === undefined) {
    const { stdout } = await host.run(HANDRAIL.commandLine, { timeoutMs: CLIENT_MS }).catch(() => ({}));
    isEffortTyped = !stdout || /[\0 ]--effort[\0 =]/.test(stdout);
  }
  return isEffortTyped;
}
