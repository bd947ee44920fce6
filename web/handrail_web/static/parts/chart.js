// One series as bars or as a line. Points are evenly spaced, so no time zone comes into it.
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Tooltip } from "./tooltip.js";

const WHOLE_STEPS = [1, 2, 3, 4, 7, 14, 28, 50, 100, 250, 500, 1000, 5000];
const dark = matchMedia("(prefers-color-scheme: dark)");

/** Each point is `{label, value, tip: [title, …lines], href}`. */
export function Chart({ label, points, line, tick, height = 190 }) {
  const box = useRef();
  const [tip, setTip] = useState(null);
  useLayoutEffect(() => {
    const element = box.current;
    let plot;
    const draw = () => {
      plot?.destroy();
      const data = [points.map((_, index) => index), points.map((point) => point.value)];
      plot = new uPlot(options(element, { points, line, tick, height }, setTip), data, element);
    };
    const resizing = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height }));
    draw();
    resizing.observe(element);
    dark.addEventListener("change", draw);
    return () => {
      dark.removeEventListener("change", draw);
      resizing.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify(points), line]);
  const open = () => tip?.href && (location.hash = tip.href);
  return html`
    <div class="chart ${tip?.href ? "clickable" : ""}" role="img" aria-label=${label} onClickCapture=${open}>
      <div ref=${box} style=${{ height: `${height}px` }}></div>
      <${Tooltip} at=${tip} />
    </div>
  `;
}

function options(box, { points, line, tick, height }, setTip) {
  const colour = (name) => getComputedStyle(box).getPropertyValue(name).trim();
  const axis = { stroke: colour("--muted"), font: `11px ${getComputedStyle(box).fontFamily}`, ticks: { show: false } };
  const shape = line
    ? { stroke: colour("--accent"), fill: colour("--accent-wash"), width: 2 }
    : { fill: colour("--accent"), width: 0, paths: uPlot.paths.bars({ size: [0.72, 34], radius: 0.12 }) };
  return {
    width: box.clientWidth,
    height,
    padding: [10, 20, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: Boolean(line) } },
    scales: {
      x: { time: false, range: [-0.5, points.length - 0.5] },
      y: { range: (_, __, highest) => [0, uPlot.rangeNum(0, highest || 1, 0.1, true)[1]] },
    },
    axes: [
      { ...axis, size: 26, space: 72, incrs: WHOLE_STEPS, grid: { show: false },
        values: (_, ticks) => ticks.map((index) => points[index]?.label ?? "") },
      { ...axis, size: 54, space: 36, grid: { stroke: colour("--line"), width: 1 },
        values: (_, ticks) => ticks.map(tick) },
    ],
    series: [{}, { ...shape, points: { show: Boolean(line) && points.length === 1 } }],
    hooks: { setCursor: [(plot) => setTip(tipAt(plot, points))] },
  };
}

function tipAt(plot, points) {
  const index = plot.cursor.idx;
  if (index == null || plot.cursor.left < 0) return null;
  const area = plot.over.getBoundingClientRect();
  const { value, tip, href } = points[index];
  return { x: area.left + plot.valToPos(index, "x"), y: area.top + plot.valToPos(value ?? 0, "y"), lines: tip, href };
}
