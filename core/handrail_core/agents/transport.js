// How a shim reaches Handrail. `HANDRAIL` is written above this when an agent is connected.
// It speaks HTTP on a bare socket, since the runtimes send loopback calls through HTTP_PROXY.
import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";

const CLIENT_MS = 10_000;
const SLASH_MS = 300_000;

let told = Promise.resolve(); // settles once all that `tell` was given has arrived

/** Handrail's decision, or {} for no opinion. Never throws. Without the app, only an event that
 * is `vital` is worth starting the hook client for. */
async function decide(payload, vital) {
  await told;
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

/** The note to add for the model, if any. Only the app has notes, so nothing else is awaited. */
async function hear(payload, vital) {
  await told;
  try {
    return JSON.parse((await askApp(JSON.stringify(payload))) || "{}").note;
  } catch {
    tell(payload, vital);
  }
}

/** Reports a call's result, and waits for a note only if Handrail said that one may come. */
function report(id, payload, vital) {
  return listening.delete(id) ? hear(payload, vital) : tell({ ...payload, unheard: true }, vital);
}

async function deliver(payload, vital) {
  try {
    const json = JSON.stringify(payload);
    const reply = await askApp(json).catch(() => vital && run(HANDRAIL.client, json, CLIENT_MS));
    return JSON.parse(reply || "{}");
  } catch {
    return {};
  }
}

/** Runs a command that the user typed, and gives the text to show. */
async function slash(name, text, session = "", model = "") {
  const caller = [`--agent=${HANDRAIL.agent}`, `--session=${session}`, `--model=${model}`];
  const output = await run([...HANDRAIL.slash, ...caller, "--", name, text ?? ""], "", SLASH_MS);
  return output.trim() || "Handrail did not answer. Run `handrail agents` in a terminal.";
}

async function askApp(json) {
  if (existsSync(HANDRAIL.stalled)) throw new Error("stalled"); // the client probes it
  const pairs = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
  const environment = Buffer.from(pairs.join("\0"));
  const body = Buffer.concat([environment, Buffer.from(json)]);
  const [port, key] = HANDRAIL.socket
    ? []
    : readFileSync(`${HANDRAIL.home}/run/hook.tcp`, "utf8").trim().split(/\s+/);
  const socket = connect(port ? { host: "127.0.0.1", port: +port } : { path: HANDRAIL.socket });
  let timer;
  const broken = new Promise((_, reject) => {
    socket.on("error", reject).on("close", reject);
    timer = setTimeout(() => {
      reject(new Error("no answer"));
      try {
        writeFileSync(HANDRAIL.stalled, "", { mode: 0o600 });
      } catch {}
    }, HANDRAIL.replyMs);
  });
  const send = (...request) => Promise.race([post(socket, ...request), broken]);
  try {
    const proof = port ? await meet(send, key, body) : "";
    const headers = `Environment-Length: ${environment.length}\r\n${proof}`;
    return await send(`/hook/${HANDRAIL.agent}`, headers, body);
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}

/** Anyone may hold a dead app's port, so the listener proves itself before it sees anything. */
async function meet(send, key, body) {
  const nonce = randomBytes(16).toString("hex");
  const sign = (purpose, rest) =>
    createHash("blake2b512").update(`${key}\0${purpose}\0${nonce}`).update(rest).digest("hex");
  if ((await send("/hook-challenge", "", Buffer.from(nonce))) !== sign("listener", "")) {
    throw new Error("the listener is not Handrail");
  }
  return `Nonce: ${nonce}\r\nSignature: ${sign("caller", body)}\r\n`;
}

function post(socket, target, headers, body) {
  return new Promise((resolve, reject) => {
    let received = Buffer.alloc(0);
    socket.removeAllListeners("data").on("data", (chunk) => {
      received = Buffer.concat([received, chunk]);
      const end = received.indexOf("\r\n\r\n");
      if (end < 0) return;
      const top = received.toString("latin1", 0, end);
      const length = /^HTTP\/1\.1 200.*content-length: *(\d+)/is.exec(top)?.[1];
      if (!length) reject(new Error(top));
      else if (received.length >= end + 4 + +length) resolve(received.toString("utf8", end + 4));
    });
    const head = `POST ${target} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: ${body.length}`;
    socket.write(Buffer.concat([Buffer.from(`${head}\r\n${headers}\r\n`), body]));
  });
}

function run([program, ...args], input, timeout) {
  return new Promise((resolve) => {
    const stdio = ["pipe", "pipe", "ignore"];
    const child = spawn(program, args, { stdio, timeout, windowsHide: true });
    const chunks = [];
    child.on("error", () => resolve(""));
    child.on("close", () => resolve(Buffer.concat(chunks).toString()));
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {}).end(input);
  }).catch(() => "");
}
