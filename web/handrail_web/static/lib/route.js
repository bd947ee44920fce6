// The fragment names the page: #/activity/day/2026-03-04?agent=pi
import { useLayoutEffect, useState } from "./ui.js";

export function readRoute() {
  const url = new URL(location.hash.slice(1) || "/", location.origin);
  return { parts: url.pathname.split("/").filter(Boolean), query: Object.fromEntries(url.searchParams) };
}

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const link = (path, query) => `#/${withQuery(path, query)}`;

export function go(path, query) {
  location.hash = link(path, query);
}

export function useRoute() {
  const [route, setRoute] = useState(readRoute);
  useLayoutEffect(() => {
    const follow = () => setRoute(readRoute());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
