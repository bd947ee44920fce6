// The marks in a request that say what Anthropic is to cache, and for how long.
const MOST_MARKS = 4; // that it takes

const blocksOf = (content) => (Array.isArray(content) ? content : []);
const marksIn = (blocks) => blocks.map((block) => block.cache_control).filter(Boolean);
const marksOf = (messages) => marksIn(messages.flatMap(({ content }) => blocksOf(content)));
const fixedMarks = ({ tools, system }) => marksIn([...blocksOf(tools), ...blocksOf(system)]);

function canMark(body) {
  const own = marksOf(body.messages).length;
  return own > 0 && own + fixedMarks(body).length < MOST_MARKS && !body.cache_control && !body.thread;
}

/** Marks the end of the start, which is all that comes before the first reply. Gives whether it could. */
function setLifetimes(body, [ofStart, ofRest]) {
  const reply = body.messages.findIndex(({ role }) => role === "assistant");
  const start = reply < 0 ? body.messages : body.messages.slice(0, reply);
  const last = start.findLast(({ content }) => content?.length);
  if (!last || !canMark(body)) return false;
  if (typeof last.content === "string") last.content = [{ type: "text", text: last.content }];
  last.content.at(-1).cache_control ??= { type: "ephemeral" };
  for (const mark of marksOf(body.messages)) keepFor(mark, ofRest);
  for (const mark of [...fixedMarks(body), ...marksOf(start)]) keepFor(mark, ofStart);
  return true;
}

function keepFor(mark, minutes) {
  if (minutes >= 60) mark.ttl = "1h";
  else delete mark.ttl;
}
