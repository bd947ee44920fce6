import { createContext, useContext, useEffect, useRef, useState } from "./ui.js";
import { link, readRoute } from "./route.js";

const POLL = { idle: 2000, busy: 300 };
const STOPPED = "Handrail is not running. Start it with `handrail`.";

// The native window has no storage, and never needs it: it is not reloaded.
const storage = window.sessionStorage;
let key = storage?.getItem("key") ?? "";
let pollNow = () => {};

/** The app's status. Its `revision` changes whenever a page's data may have. */
export const Status = createContext();
export const useStatus = () => useContext(Status);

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
  const response = await fetch(path, request).catch(() => Promise.reject(new Error(STOPPED)));
  const content = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(content.error);
  return content;
}

export const get = (path) => send(`/api/${path}`);

let changes = 0;
export async function post(path, body = {}) {
  try {
    return await send(`/api/${path}`, body);
  } finally {
    changes += 1;
    pollNow();
  }
}

/** Asks for the status while the page is in sight, and not at all while it is hidden. */
export function usePolledStatus() {
  const [state, setState] = useState({});
  useEffect(() => {
    let timer, turn = 0, shown;
    pollNow = async () => {
      clearTimeout(timer);
      const mine = ++turn;
      const next = await get("status").then((data) => ({ data }), (error) => ({ error: error.message }));
      if (mine !== turn) return;
      const work = next.data?.work;
      if (work) next.data.revision += ` ${changes} ${new Date().toDateString()}`;
      if (shown !== (shown = JSON.stringify(next))) setState(next);
      const busy = work && (work.importing !== null || work.reflecting || work.scanning);
      if (work && !document.hidden) timer = setTimeout(pollNow, busy ? POLL.busy : POLL.idle);
    };
    document.addEventListener("visibilitychange", () => document.hidden || pollNow());
    pollNow();
  }, []);
  return state;
}

/** `{data, error}` for a route, kept current. The old data stays on screen while the new loads. */
export function useApi(path) {
  const { revision } = useStatus();
  const [state, setState] = useState({});
  const order = useRef({ asked: 0, shown: 0 }).current;
  useEffect(() => {
    const mine = ++order.asked;
    const show = (next) => mine > order.shown && ((order.shown = mine), setState(next));
    get(path).then((data) => show({ data }), (error) => show({ error: error.message }));
  }, [path, revision]);
  return state;
}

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
