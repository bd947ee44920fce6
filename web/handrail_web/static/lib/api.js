import { createContext, useContext, useLayoutEffect, useRef, useState } from "./ui.js";
import { link, readRoute } from "./route.js";

const POLL = { idle: 2000, busy: 300 };
const TRIES = 4;
const PROOF_MS = 3000;
const STOPPED = "Handrail is not running. Start it with `handrail`.";

// The native window has no storage, and never needs it: it is not reloaded.
const storage = window.sessionStorage;
let key = storage?.getItem("key") ?? "";
let pollNow = () => {};
let refreshes = 0;
// Anyone may have the port once the app has quit. Only the app repeats its first reply's proof.
let proof, provenAt = 0;

/** The app's status. Its `revision` changes whenever a page's data may have. */
export const Status = createContext();
export const useStatus = () => useContext(Status);

/** A function from an agent's name to its title. */
export function useAgentTitles() {
  const { titles } = useStatus();
  return (name) => (Object.hasOwn(titles, name) ? titles[name] : name);
}

/** Takes the credential out of the address, where it would stay in the history. */
export async function signIn() {
  const { parts, query } = readRoute();
  const { key: given, ticket, ...rest } = query;
  if (!given && !ticket) return;
  history.replaceState(null, "", link(parts.join("/"), rest));
  key = given ?? (await send("/ticket", { ticket }).catch(() => ({ key }))).key;
  storage?.setItem("key", key);
  pollNow();
}

async function send(path, body) {
  const request = { headers: { Authorization: `Bearer ${key}` } };
  if (body !== undefined) Object.assign(request, { method: "POST", body: JSON.stringify(body) });
  if (request.body && proof && Math.abs(Date.now() - provenAt) > PROOF_MS) await get("status");
  const response = await fetch(path, request).catch(() => null);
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

export const get = (path) => send(`/api/${path}`);

/** Has the page fetch its data again, whatever the status says. */
export function refresh() {
  refreshes += 1;
  pollNow();
}

export const post = (path, body = {}) => send(`/api/${path}`, body).finally(refresh);

/** Asks for the status while the page is in sight, and not at all while it is hidden. */
export function usePolledStatus() {
  const [state, setState] = useState({});
  useLayoutEffect(() => {
    let timer, shown, turn = 0, failures = 0;
    pollNow = async () => {
      clearTimeout(timer);
      if (document.hidden && shown) return;
      const mine = ++turn;
      const next = await get("status").then((data) => ({ data }), (error) => ({ error: error.message }));
      if (mine !== turn) return;
      // A request can fail as a laptop wakes. One miss must not throw away a half-filled form.
      failures = next.error ? failures + 1 : 0;
      if (next.error && shown && failures < TRIES) return void (timer = setTimeout(pollNow, POLL.busy));
      const work = next.data?.work;
      if (work) next.data.revision += ` ${refreshes} ${new Date().toDateString()}`;
      if (shown !== (shown = JSON.stringify(next))) setState(next);
      const busy = work && (work.importing !== null || work.reflecting || work.scanning);
      if (work) timer = setTimeout(pollNow, busy ? POLL.busy : POLL.idle);
    };
    // Coming back from an editor or a terminal, where anything may have changed.
    addEventListener("focus", refresh);
    document.addEventListener("visibilitychange", refresh);
    pollNow();
  }, []);
  return state;
}

const underWay = new Map();

/** Parts of a page that want the same route at the same moment share one request. */
function getOnce(path, revision) {
  const name = `${revision} ${path}`;
  if (!underWay.has(name)) underWay.set(name, get(path).finally(() => underWay.delete(name)));
  return underWay.get(name);
}

/** `{data, error}` for a route, kept current. The old data stays on screen while the new loads. */
export function useApi(path) {
  const { revision } = useStatus();
  const [state, setState] = useState({});
  const order = useRef({ asked: 0, shown: 0 }).current;
  useLayoutEffect(() => {
    const mine = ++order.asked;
    const show = (next) => mine > order.shown && ((order.shown = mine), setState(next));
    getOnce(path, revision).then(
      (data) => show((old) => (old.path === path && !old.error && same(old.data, data) ? old : { path, data })),
      (error) => show((old) => ({ ...(old.path === path && old), error: error.message })),
    );
  }, [path, revision]);
  return state;
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** `run(work)` awaits `work()`, and keeps track of whether it is busy and how it failed. */
export function useAction() {
  const [state, setState] = useState({});
  async function run(work) {
    setState({ busy: true });
    try {
      await work();
      setState({});
    } catch (error) {
      setState({ error: error.message });
    }
  }
  return { ...state, run };
}
