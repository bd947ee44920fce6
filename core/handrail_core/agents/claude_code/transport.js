// How the mod reaches Handrail. It has no sockets and no files, only what Claude Code's `$` lends.
const CLIENT_MS = 3000;

let host; // `$` itself may not be kept
let isGone = false; // the hook client found no app, and is not started again for this prompt

function borrow($) {
  host = {
    fetch: (url, init) => $.http.fetch(url, init),
    run: (command, init) => $.process.run(command, init),
    exists: (path) => $.fs.exists(path),
    read: (path) => $.fs.read(path),
    write: (path, text) => $.fs.write(path, text),
  };
}

const readText = (path) => host.read(path);

async function sha256(text) {
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Handrail's answer, or {} for no opinion. Never throws. */
async function decide(payload) {
  try {
    if (await host.exists(HANDRAIL.stalled)) return {}; // the hook client probes it
    return JSON.parse(await (HANDRAIL.socket ? overSocket : throughClient)(JSON.stringify(payload)));
  } catch {
    return {};
  }
}

/** Nobody can listen on port 0, should a version of Claude Code not know `socketPath`. */
async function overSocket(body) {
  const init = { method: "POST", body, socketPath: HANDRAIL.socket, timeoutMs: CLIENT_MS };
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, HANDRAIL.replyMs)));
  try {
    const reply = await Promise.race([host.fetch(`http://127.0.0.1:0/hook/${HANDRAIL.agent}`, init), late]);
    if (!reply) await host.write(HANDRAIL.stalled, "");
    return reply?.ok ? reply.text : "{}";
  } finally {
    clearTimeout(timer);
  }
}

/** Over TCP the listener must prove itself on the very connection, which `fetch` cannot ask. */
async function throughClient(stdin) {
  if (isGone || !(await host.exists(`${HANDRAIL.home}/run/hook.tcp`))) return "{}";
  isGone = true;
  const { stdout } = await host.run(HANDRAIL.client, { stdin, timeoutMs: CLIENT_MS });
  isGone = !stdout;
  return stdout;
}
