// The history in the body of a request that Claude Code is about to send.
const REMINDER = "<system-reminder>"; // may join a result, with what the user typed meanwhile

/** Messages have no ids, so a part is named after the latest call. An edit calls `onEdit`. */
function* historyParts(messages, onEdit) {
  const calls = new Map();
  let latest = "";
  for (const message of messages.filter(({ role }) => role !== "system")) {
    const { role, content } = message;
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    latest = blocks.find(({ type }) => type === "tool_use")?.id ?? latest;
    if (role === "assistant") yield { id: `${latest}.step`, kind: "step" };
    for (const block of blocks) {
      const swap = (field, kept = "") => (text) => {
        const now = typeof message.content === "string" ? blocks : message.content;
        if (text !== null) block[field] = kept ? text + kept : text;
        message.content = now.filter((other) => other !== block || text !== null || now.length < 2);
        onEdit();
      };
      if (block.type === "tool_use") calls.set(block.id, block);
      const part = block.type === "tool_result" ? resultPart(block, calls, swap) : blockPart(block, role, swap);
      if (part) yield { id: `${latest}.${role}.${block.type}`, ...part };
    }
  }
}

function resultPart({ tool_use_id: id, content = "", is_error }, calls, swap) {
  if (content.some?.(({ type }) => type === "tool_reference")) return; // it keeps a tool loaded
  const { text, extra } = measured(content);
  const end = text.includes(REMINDER) ? text.indexOf(REMINDER) : text.length;
  const { name: tool, input } = calls.get(id) ?? {};
  const put = swap("content", end < text.length ? `\n\n${text.slice(end)}` : "");
  const kind = is_error ? "failure" : "output";
  return { id, kind, text: text.slice(0, end), extra, tool, path: input?.file_path, put };
}

function blockPart(block, role, swap) {
  if (role === "user") return { kind: "user", ...measured([block]) };
  if (block.type === "text") return { kind: "prose", text: block.text, put: swap("text") };
  if (block.type.endsWith("thinking")) {
    const signature = block.signature || block.data;
    const part = signature ? signedPart(block.thinking, signature) : { kind: "reasoning", text: block.thinking };
    return { ...part, put: swap("thinking") };
  }
  return callPart(block.name, block.input ?? block, swap("input"));
}
