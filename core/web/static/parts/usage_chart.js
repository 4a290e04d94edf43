// Use against capacity over time.

/** @import {UsagePoint} from "../answers.js" */
import { html, svg } from "../dom.js";
import { clock, quantity } from "../format.js";
import { empty } from "./basics.js";
import { swatch } from "./bars.js";

// Both sides of the drawing, which is stretched to its box.
const SIDE = 1000;

/**
 * Room for what is pending, but not so much that a deep backlog flattens the rest.
 * @param {UsagePoint[]} points
 */
function topOf(points) {
  const capacity = Math.max(...points.map((point) => point.capacity));
  const held = Math.max(...points.map((point) => point.allocated + point.foreign));
  const wanted = Math.max(...points.map((point) => point.allocated + point.foreign + point.pending));
  const quarter = (Math.max(capacity, held) || wanted || 4) / 4;
  const quarters = Math.min(Math.max(Math.ceil(wanted / quarter), 5), 9);
  return { top: quarter * quarters, quarters, isCut: wanted > quarter * quarters };
}

/** @type {(resource: string, point: UsagePoint) => string} */
function describe(resource, { time, allocated, foreign, pending, capacity }) {
  const [ours, others, wanted, all] = [allocated, foreign, pending, capacity].map((value) => quantity(resource, value));
  return `${clock(time)}: Berth ${ours}, others ${others}, pending ${wanted}, capacity ${all}`;
}

/** @type {(resource: string, points: UsagePoint[]) => Element} */
export function usageChart(resource, points) {
  if (points.length < 2) return empty("The chart begins in a few seconds. The core takes a sample every 5 s.");
  const [first, last] = [points[0], points[points.length - 1]];
  const { top, quarters, isCut } = topOf(points);
  /** @param {UsagePoint} point */
  const x = (point) => (SIDE * (point.time - first.time)) / (last.time - first.time || 1);
  /** @param {(point: UsagePoint) => number} value */
  const line = (value) =>
    points
      .map((point) => `${x(point).toFixed(1)},${(SIDE * (1 - Math.min(value(point) / top, 1))).toFixed(1)}`)
      .join(" ");
  /** @type {(kind: string, value: (point: UsagePoint) => number) => Element} */
  const area = (kind, value) => svg("polygon", { class: kind, points: `0,${SIDE} ${line(value)} ${SIDE},${SIDE}` });
  const steps = Array.from({ length: quarters + 1 }, (_, step) => step / quarters);
  const width = SIDE / (points.length - 1);
  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${SIDE} ${SIDE}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": describe(resource, last),
    },
    steps.map((step) => svg("line", { class: "grid", x2: SIDE, y1: step * SIDE, y2: step * SIDE })),
    area("pending", (point) => point.allocated + point.foreign + point.pending),
    area("foreign", (point) => point.allocated + point.foreign),
    area("used", (point) => point.allocated),
    svg("polyline", { class: "capacity", points: line((point) => point.capacity) }),
    points.map((point) =>
      svg(
        "rect",
        { class: "sample", x: x(point) - width / 2, width, height: SIDE },
        svg("title", {}, describe(resource, point)),
      ),
    ),
  );
  /** @type {(kind: string, labels: string[]) => Element} */
  const axis = (kind, labels) =>
    html(
      "div",
      { class: kind, "aria-hidden": "true" },
      labels.map((text) => html("span", {}, text)),
    );
  // Of a small count, such as two GPUs, only the whole numbers are labelled.
  const values = steps.map((step) => top * (1 - step));
  const isWhole = (/** @type {number} */ value) => top > 100 || Math.abs(value - Math.round(value)) < 1e-6;
  return html(
    "figure",
    { class: "chart" },
    axis(
      "values",
      values.map((value) => (isWhole(value) ? quantity(resource, value) : "")),
    ),
    drawing,
    axis(
      "times",
      [0, 1, 2, 3, 4].map((step) => clock(first.time + ((last.time - first.time) * step) / 4)),
    ),
    html(
      "figcaption",
      { class: "legend" },
      swatch("used", "Berth's pods and slots"),
      swatch("foreign", "Foreign and static pods"),
      swatch("pending", isCut ? "Pending (cut off at the top)" : "Pending"),
      swatch("capacity"),
    ),
  );
}
