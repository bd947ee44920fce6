// The app's data, as hooks that keep it current.
import { createContext, useContext, useLayoutEffect, useRef, useState } from "./ui.js";
import { today } from "./format.js";
import { send } from "./session.js";

const POLL = { idle: 2000, busy: 300 };
const TRIES = 4;

let pollNow = () => {};
let refreshes = 0;

/** What this user types to run Handrail. It outlasts the status, for the message that the app has gone. */
export let ownCommand = "handrail";

/** The app's status. Its `revision` changes whenever a page's data may have. */
export const Status = createContext();
export const useStatus = () => useContext(Status);

/** A function from an agent's name to its title. */
export function useAgentTitles() {
  const { titles } = useStatus();
  return (name) => (Object.hasOwn(titles, name) ? titles[name] : name);
}

export const get = (path) => send(`/api/${path}`);

/** Has the page fetch its data again, whatever the status says. */
export function refresh() {
  refreshes += 1;
  pollNow();
}

export const post = (path, body = {}, signal) => send(`/api/${path}`, body, signal).finally(refresh);

/** `[post, cancel]`. The request is dropped when the user leaves, so the app saves nothing later. */
export function useCancellablePost() {
  const latest = useRef();
  const cancel = () => latest.current?.abort();
  useLayoutEffect(() => cancel, []);
  function begin(path, body) {
    cancel();
    latest.current = new AbortController();
    return post(path, body, latest.current.signal);
  }
  return [begin, cancel];
}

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
      ownCommand = next.data?.command ?? ownCommand;
      const work = next.data?.work;
      if (work) next.data.revision += ` ${refreshes} ${today()} ${next.data.time_zone}`;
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

/** `{data, error}` for a route, kept current, also at each new `tick`. The old data stays on screen while the new loads. */
export function useApi(path, tick = 0) {
  const revision = `${useStatus().revision} ${tick}`;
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

/** A count that grows at that pace while the page is in sight, for figures that age. */
export function useTicks(milliseconds) {
  const [ticks, setTicks] = useState(0);
  useLayoutEffect(() => {
    const timer = setInterval(() => document.hidden || setTicks((count) => count + 1), milliseconds);
    return () => clearInterval(timer);
  }, []);
  return ticks;
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** `run(work)` awaits `work()`, and keeps track of whether it is `busy`, and of its `result` or `error`. */
export function useAction() {
  const [state, setState] = useState({});
  async function run(work) {
    setState({ busy: true });
    try {
      setState({ result: await work() });
    } catch (error) {
      setState(error.name === "AbortError" ? {} : { error: error.message });
    }
  }
  return { ...state, run, clear: () => setState({}) };
}
