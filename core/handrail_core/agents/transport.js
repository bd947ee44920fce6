// How a shim reaches Handrail. `HANDRAIL` is written above this when an agent is connected.
// It speaks HTTP on a bare socket, since the runtimes send loopback calls through HTTP_PROXY.
import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname } from "node:path";

const CLIENT_MS = 10_000;
const SLASH_MS = 300_000;
const CLOSED = new Error("closed");

const idleLines = [];
let told = Promise.resolve(); // settles once all that `tell` was given has arrived

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const mayWrite = (tool) => Boolean(tool) && !HANDRAIL.harmless.includes(tool);
const readText = (path) => readFileSync(path, "utf8");

/** Handrail's decision, or {} for no opinion. Never throws. Without the app, only an event that
 * is `vital` is worth starting the hook client for. */
async function decide(payload, vital) {
  if (payload.handrail !== "request") await told; // a plan depends only on the prompt, which is awaited
  return deliver(payload, vital);
}

/** Sends an event that needs no answer, in order, and does not hold the agent up. */
function tell(payload, vital) {
  told = told.then(() => deliver(payload, vital));
}

const listening = new Set(); // calls whose result may get a note

/** The verdict on a call that is about to run. */
async function judge(id, payload, vital) {
  const decision = await decide(payload, vital);
  if (decision.listen) listening.add(id);
  if (listening.size > 100) listening.delete(listening.values().next().value);
  return decision;
}

/** The note to add for the model, if any. */
const hear = async (payload, vital) => (await decide(payload, vital)).note;

/** Reports a call's result, and waits for a note only if Handrail said that one may come. */
function report(id, payload, vital) {
  return listening.delete(id) ? hear(payload, vital) : tell({ ...payload, unheard: true }, vital);
}

async function deliver(payload, vital) {
  try {
    const json = JSON.stringify(payload);
    const asked = askApp(json, payload.handrail !== "request"); // a plan needs no environment
    const reply = await asked.catch(() => vital && askClient(payload, json));
    const decision = JSON.parse(reply || "{}");
    if (decision.notice) await show(decision.notice, payload);
    return decision;
  } catch {
    return {};
  }
}

async function askClient(payload, json) {
  const { output, errors, failure } = await run(HANDRAIL.client, json, CLIENT_MS);
  const { opening, notice, causes, trace, installed } = HANDRAIL.failure;
  const reported = errors.split("\n").find((line) => line.startsWith(opening));
  if (!failure && !reported) return output;
  // A session that was open when Handrail was disconnected still runs this code.
  if (payload.handrail || !existsSync(installed)) return "";
  try {
    if (!existsSync(dirname(trace))) mkdirSync(dirname(trace), { mode: 0o700 });
    if (failure) writeFileSync(trace, causes[failure], { mode: 0o600 });
  } catch {}
  await warn(reported ?? notice.replace("{}", causes[failure]), payload);
  return "";
}

const warnedAt = new Map(); // by session
let showWarning = (text) => console.error(text); // a shim puts its agent's own means here

const sessionOf = (payload) => payload.session ?? payload.input?.sessionID;

async function show(text, payload) {
  try {
    await showWarning(text, sessionOf(payload));
  } catch {} // the verdict that came with it must stand
}

async function warn(text, payload) {
  const session = sessionOf(payload);
  if (Date.now() - warnedAt.get(session) < HANDRAIL.failure.quietMs) return;
  warnedAt.set(session, Date.now());
  await show(text, payload);
}

/** Runs a command that the user typed, and gives the text to show. */
async function slash(name, text, session = "", model = "") {
  const caller = [`--agent=${HANDRAIL.agent}`, `--session=${session}`, `--model=${model}`];
  const { output } = await run([...HANDRAIL.slash, ...caller, "--", name, text ?? ""], "", SLASH_MS);
  return output.trim() || "Handrail did not answer. Run `handrail agents` in a terminal.";
}

async function askApp(json, withEnvironment) {
  if (existsSync(HANDRAIL.stalled)) throw new Error("stalled"); // the client probes it
  const pairs = withEnvironment ? Object.entries({ ...process.env, HANDRAIL_CALLER: process.pid }) : [];
  const environment = pairs.map(([name, value]) => `${name}=${value}`).join("\0");
  const body = Buffer.from(environment + json);
  const headers = `Environment-Length: ${Buffer.byteLength(environment)}\r\n`;
  const deadline = performance.now() + HANDRAIL.replyMs;
  const ask = async (line) => {
    const signature = line.key ? await signed(line, body, deadline) : "";
    const reply = await line.post(`/hook/${HANDRAIL.agent}`, headers + signature, body, deadline);
    idleLines.push(line);
    return reply;
  };
  const kept = idleLines.pop();
  if (!kept) return ask(openLine());
  // The app may have closed it, or been restarted, a moment ago.
  return ask(kept).catch((error) => (error === CLOSED ? ask(openLine()) : Promise.reject(error)));
}

/** A connection for one call at a time. A kept one sends at once, while a new one first waits for
 * all the work that the agent has queued. Only a call's timer keeps the agent from exiting. */
function openLine() {
  const [port, key] = HANDRAIL.socket
    ? []
    : readFileSync(`${HANDRAIL.home}/run/hook.tcp`, "utf8").trim().split(/\s+/);
  const socket = connect(port ? { host: "127.0.0.1", port: +port } : { path: HANDRAIL.socket });
  let call, received;
  const end = (error, reply) => {
    clearTimeout(call?.timer);
    if (error) socket.destroy();
    error ? call?.reject(error) : call?.resolve(reply);
    call = undefined;
  };
  for (const event of ["error", "end", "close"]) socket.on(event, () => end(CLOSED));
  socket.unref().on("data", (chunk) => {
    received = received ? Buffer.concat([received, chunk]) : chunk;
    const start = received.indexOf("\r\n\r\n") + 4;
    if (start < 4) return;
    const top = received.toString("latin1", 0, start);
    const length = /^HTTP\/1\.1 200.*content-length: *(\d+)/is.exec(top)?.[1];
    if (!length) end(new Error(top));
    else if (received.length >= start + +length) end(null, received.toString("utf8", start));
  });
  const giveUp = () => {
    end(new Error("no answer"));
    try {
      writeFileSync(HANDRAIL.stalled, "", { mode: 0o600 });
    } catch {}
  };
  const post = (target, headers, body, deadline) =>
    new Promise((resolve, reject) => {
      if (socket.destroyed) return reject(CLOSED);
      const head = `POST ${target} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: ${body.length}`;
      received = undefined;
      call = { resolve, reject, timer: setTimeout(giveUp, Math.max(deadline - performance.now(), 0)) };
      socket.write(Buffer.concat([Buffer.from(`${head}\r\n${headers}\r\n`), body]));
    });
  return { key, post, close: () => socket.destroy() };
}

/** Anyone may hold a dead app's port, so the listener proves itself before it sees anything. */
async function signed(line, body, deadline) {
  const nonce = randomBytes(16).toString("hex");
  const sign = (purpose, rest) =>
    createHash("blake2b512").update(`${line.key}\0${purpose}\0${nonce}`).update(rest).digest("hex");
  line.isProven ||=
    (await line.post("/hook-challenge", "", Buffer.from(nonce), deadline)) === sign("listener", "");
  if (line.isProven) return `Nonce: ${nonce}\r\nSignature: ${sign("caller", body)}\r\n`;
  line.close();
  throw new Error("the listener is not Handrail");
}

/** What the program printed, and the kind of its `failure`, if it did not end well. */
function run([program, ...args], input, timeout) {
  const gone = { output: "", errors: "", failure: "gone" };
  return new Promise((resolve) => {
    const child = spawn(program, args, { windowsHide: true });
    setTimeout(() => child.kill(), timeout).unref(); // spawn's own outlasts a failed start
    let [output, errors] = ["", ""];
    child.on("error", () => resolve(gone));
    child.on("close", (code, signal) => {
      const failure = signal ? (child.killed ? "late" : "killed") : code ? "broken" : undefined;
      resolve({ output, errors, failure });
    });
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
    child.stdin.on("error", () => {}).end(input);
  }).catch(() => gone);
}
