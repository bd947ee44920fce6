// Tool exposure in Claude Code: a tool waits behind its tool search, which can bring it back.
// It asks about each tool once, all at the same time, and keeps the answers for the conversation.
const QUIET_MS = 250; // after which no more tools are waited for

let deferred = [];
let survey; // while a conversation's first request is put together

/** Holds each answer back until all of `names` have been asked about, and `choose` has had them. */
function openSurvey(names, choose) {
  const [missing, sizes] = [new Set(names), {}];
  let close, timer;
  const closed = new Promise((resolve) => (close = resolve));
  const chosen = closed.then(async () => (deferred = await choose(sizes)));
  deferred = [];
  survey = (name, size) => {
    if (size !== undefined) sizes[name] = size;
    missing.delete(name);
    clearTimeout(timer);
    if (missing.size) timer = setTimeout(close, QUIET_MS);
    else close();
    return chosen.catch(failed("Tool exposure"));
  };
}

async function described($, e, tool) {
  if (survey) await survey(e.tool, (tool.isDeferred ?? e.isDeferred) ? undefined : tool.description.length);
  else if (!loops.has("")) $.ui.invalidate("tool.describe"); // it came before the first prompt
  return deferred.includes(e.tool) ? { ...tool, isDeferred: true } : tool;
}
