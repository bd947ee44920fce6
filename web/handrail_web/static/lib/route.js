// The fragment names the page and all that was chosen on it: #/activity/day/2026-03-04?agent=pi
import { useLayoutEffect, useState } from "./ui.js";

const RESTORE_MS = 3000;

// The native window has no storage, and is never reloaded.
const views = JSON.parse(window.sessionStorage?.getItem("views") ?? "{}");
const scrolls = new Map();
let restoring;

export function readRoute() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  return { parts: path.split("/").filter(Boolean), query: Object.fromEntries(new URLSearchParams(query)) };
}

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const link = (path, query) => `#/${withQuery(path, query)}`;

export function go(path, query) {
  location.hash = link(path, query);
}

/** Goes to a link without adding a step for Back to undo. */
export function replace(href) {
  history.replaceState(history.state, "", href);
  dispatchEvent(new Event("replaced"));
}

/** A page’s link back to where the user came from, or else to `fallback`. */
export function backTo(fallback) {
  const from = history.state?.from;
  function onClick(event) {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (from) history.back();
    else replace(fallback);
  }
  return { href: from ?? fallback, label: "Back", onClick };
}

/** Has the sidebar and the shortcut open this page as it is now. */
export function rememberView(page, query) {
  views[page] = query;
  window.sessionStorage?.setItem("views", JSON.stringify(views));
}

export const viewOf = (page) => views[page];

export function useRoute() {
  const [route, setRoute] = useState(readRoute);
  useLayoutEffect(() => {
    const follow = () => setRoute(readRoute());
    const events = ["hashchange", "replaced"];
    events.forEach((name) => addEventListener(name, follow));
    follow();
    return () => events.forEach((name) => removeEventListener(name, follow));
  }, []);
  return route;
}

/** Notes in each step of the history where it was reached from, and how far it was scrolled. */
export function keepTrail() {
  const mark = (from) => history.replaceState({ id: Math.random(), from }, "");
  history.scrollRestoration = "manual";
  if (!history.state) mark();
  addEventListener("scroll", () => scrolls.set(history.state?.id, scrollY));
  addEventListener("hashchange", ({ oldURL }) => {
    restoring?.disconnect();
    if (history.state) restoreScroll(scrolls.get(history.state.id));
    else mark(new URL(oldURL).hash || "#/");
  });
}

/** The page is short until its data has come. */
function restoreScroll(top) {
  if (!top) return;
  const observer = new ResizeObserver(() => {
    scrollTo(0, top);
    if (scrollY >= top - 1) observer.disconnect();
  });
  observer.observe(document.body);
  restoring = observer;
  setTimeout(() => observer.disconnect(), RESTORE_MS);
}
