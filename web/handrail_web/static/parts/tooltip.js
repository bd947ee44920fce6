import { html, useLayoutEffect, useRef } from "../lib/ui.js";

/** `at` is `{x, y, lines}` in window coordinates, or null. */
export function Tooltip({ at }) {
  const box = useRef();
  useLayoutEffect(() => {
    if (!at) return;
    const { offsetWidth: width, offsetHeight: height, style } = box.current;
    style.left = `${Math.max(8, Math.min(at.x - width / 2, innerWidth - width - 20))}px`;
    style.top = `${at.y - height - 8 < 0 ? at.y + 24 : at.y - height - 8}px`;
  }, [at]);
  if (!at) return null;
  const [title, ...rest] = at.lines;
  return html`
    <div class="tooltip" role="tooltip" ref=${box}>
      <strong>${title}</strong>${rest.map((line) => html`<div>${line}</div>`)}
    </div>
  `;
}
