// The window's credential, and the requests that carry it.
import { link, readRoute } from "./route.js";

const PROOF_MS = 3000;
const STOPPED = "Handrail is not running. Start it with `handrail`.";

// The native window has no storage, and never needs it: it is not reloaded.
const storage = window.sessionStorage;
let key = storage?.getItem("key") ?? "";
// Anyone may have the port once the app has quit. Only the app repeats its first reply's proof.
let proof, provenAt = 0;

/** Takes the credential out of the address, where it would stay in the history. True if there was one. */
export async function signIn() {
  const { parts, query } = readRoute();
  const { key: given, ticket, ...rest } = query;
  if (!given && !ticket) return false;
  history.replaceState(history.state, "", link(parts.join("/"), rest));
  key = given ?? (await send("/ticket", { ticket }).catch(() => ({ key }))).key;
  storage?.setItem("key", key);
  return true;
}

export async function send(path, body, signal) {
  const request = { signal, headers: { Authorization: `Bearer ${key}` } };
  if (body !== undefined) Object.assign(request, { method: "POST", body: JSON.stringify(body) });
  if (request.body && proof && Math.abs(Date.now() - provenAt) > PROOF_MS) await send("/api/status");
  const response = await fetch(path, request).catch(() => null);
  if (signal?.aborted) throw new DOMException("Cancelled", "AbortError");
  if (!response || (path.startsWith("/api/") && !isProven(response))) {
    provenAt = 0;
    throw new Error(STOPPED);
  }
  const content = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(content.error);
  return content;
}

function isProven(response) {
  const given = response.headers.get("handrail-proof");
  proof ??= given;
  provenAt = Date.now();
  return given === proof;
}
