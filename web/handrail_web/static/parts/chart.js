// Bars, which may be stacked, or a line. Points are evenly spaced, so no time zone comes into it.
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Tooltip } from "./tooltip.js";

const LABEL_WIDTH = 68;
const dark = matchMedia("(prefers-color-scheme: dark)");

/**
 * Each point is `{label, value, tip: [title, …lines], href}`. With `layers`, each a
 * `{name, colour, values}` from the bottom up, the bars are stacked. Arrows move, and Enter opens.
 */
export function Chart({ label, points, layers = [], line, tick, height = 200 }) {
  const box = useRef();
  const plot = useRef();
  const [tip, setTip] = useState(null);
  const last = points.length - 1;
  const index = Math.min(tip?.index ?? last, last);
  const pointAt = (to) => plot.current.setCursor({ left: plot.current.valToPos(Math.max(0, Math.min(to, last)), "x"), top: 1 });
  const href = tip && points[index].href;
  const open = () => href && (location.hash = href);

  useLayoutEffect(() => {
    const element = box.current;
    const draw = () => {
      plot.current?.destroy();
      // Each layer is drawn from the ground to its own top, the tallest first.
      const tops = [];
      for (const { values } of layers) tops.unshift(values.map((value, place) => value + (tops[0]?.[place] ?? 0)));
      const data = [points.map((_, place) => place), points.map((point) => point.value), ...tops.slice(1)];
      plot.current = new uPlot(options(element, { points, layers, line, tick, height }, setTip), data, element);
    };
    const resizing = new ResizeObserver(() => {
      if (element.clientWidth !== plot.current.width) plot.current.setSize({ width: element.clientWidth, height });
    });
    draw();
    resizing.observe(element);
    dark.addEventListener("change", draw);
    return () => {
      dark.removeEventListener("change", draw);
      resizing.disconnect();
      plot.current.destroy();
      plot.current = null;
    };
  }, [JSON.stringify([points, layers]), line]);
  useLayoutEffect(() => setTip(null), [last]);

  function press(event) {
    const to = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: last }[event.key];
    if (event.key === "Enter") open();
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    pointAt(to);
  }

  // As a slider, a screen reader says each point that the arrow keys reach.
  return html`
    <div class="chart ${href ? "clickable" : ""}">
      <div ref=${box} style=${{ height: `${height}px` }} tabindex="0" role="slider" aria-label=${label}
        aria-valuemin="0" aria-valuemax=${last} aria-valuenow=${index} aria-valuetext=${points[index].tip.join(", ")}
        onClickCapture=${open} onKeyDown=${press} onFocus=${() => tip || pointAt(last)}
        onBlur=${() => plot.current?.setCursor({ left: -10, top: -10 })}></div>
      ${layers.length > 0 && html`
        <ul class="legend">${layers.map(({ name, colour }) => html`<li><i style=${{ background: `var(--layer-${colour})` }}></i>${name}</li>`)}</ul>
      `}
      <${Tooltip} at=${tip && { ...tip, lines: points[index].tip }} />
    </div>
  `;
}

function options(box, { points, layers, line, tick, height }, setTip) {
  const style = getComputedStyle(box);
  const colour = (name) => style.getPropertyValue(name).trim();
  const axis = { stroke: colour("--muted"), font: `11px ${style.fontFamily}`, ticks: { show: false } };
  const paths = uPlot.paths.bars({ size: [0.72, 48], radius: layers.length > 0 ? 0 : 0.12 });
  const bars = (layer) => ({ fill: colour(`--layer-${layer.colour}`), width: 0, paths, points: { show: false } });
  const shapes = line
    ? [{ stroke: colour("--accent"), fill: colour("--accent-wash"), width: 2, points: { show: points.length === 1 } }]
    : (layers.length > 0 ? layers : [{ colour: 0 }]).map(bars).reverse();
  const levels = roundLevels(Math.max(...points.map((point) => point.value)) || 1, height / 48);
  const ticks = levels.map((level) => tick(level, levels[1]));
  return {
    width: box.clientWidth,
    height,
    padding: [10, 28, 0, 0], // half of the last label may stand past the last point
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: Boolean(line) } },
    scales: { x: { time: false, range: [-0.5, points.length - 0.5] }, y: { range: [0, levels.at(-1)] } },
    axes: [
      { ...axis, size: 24, gap: 8, grid: { show: false }, splits: (plot) => labelled(points, plot.width),
        values: (_, places) => places.map((place) => points[place]?.label) },
      { ...axis, size: 14 + 7 * Math.max(...ticks.map((text) => text.length)),
        grid: { stroke: colour("--line"), width: 1 }, splits: () => levels, values: () => ticks },
    ],
    series: [{}, ...shapes],
    hooks: { setCursor: [(plot) => setTip(tipAt(plot, points))] },
  };
}

/** From zero to just above `highest`, in at most about `most` steps of 1, 2 or 5 times a power of ten. */
function roundLevels(highest, most) {
  const least = Math.max(highest / most, 0.01);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= least);
  return Array.from({ length: Math.ceil(highest / step) + 1 }, (_, count) => count * step);
}

/** The places of as many labels as fit, counted back from the newest. */
function labelled(points, width) {
  const places = points.flatMap((point, place) => (point.label ? [place] : []));
  const every = Math.ceil((places.length * LABEL_WIDTH) / Math.max(width - 50, LABEL_WIDTH));
  return places.filter((_, count) => (places.length - 1 - count) % every === 0);
}

function tipAt(plot, points) {
  const index = plot.cursor.idx;
  if (index == null || plot.cursor.left < 0) return null;
  const area = plot.over.getBoundingClientRect();
  return { index, x: area.left + plot.valToPos(index, "x"), y: area.top + plot.valToPos(points[index].value, "y") };
}
