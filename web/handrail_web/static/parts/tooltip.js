import { html, useLayoutEffect, useRef } from "../lib/ui.js";

/** `at` is `{x, y, lines}` in window coordinates, or null. It scrolls with its parent. */
export function Tooltip({ at }) {
  const box = useRef();
  useLayoutEffect(() => {
    if (!at) return;
    const { offsetWidth: width, offsetHeight: height, style, parentElement } = box.current;
    const parent = parentElement.getBoundingClientRect();
    style.left = `${Math.max(0, Math.min(at.x - parent.left - width / 2, parent.width - width))}px`;
    style.top = `${(at.y - height - 8 < 0 ? at.y + 24 : at.y - height - 8) - parent.top}px`;
  }, [at]);
  if (!at) return null;
  const [title, ...rest] = at.lines;
  return html`
    <div class="tooltip" role="tooltip" ref=${box}>
      <strong>${title}</strong>${rest.map((line) => html`<div>${line}</div>`)}
    </div>
  `;
}
