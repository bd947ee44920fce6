import { h } from "../vendor/preact.js";
import htm from "../vendor/htm.js";

export const html = htm.bind(h);
export { createContext, render } from "../vendor/preact.js";
export * from "../vendor/preact-hooks.js";
