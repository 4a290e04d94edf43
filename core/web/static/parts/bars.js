// Stacked bars. A kind of use has the same colour on every page.

/** @import {Room} from "../answers.js" */
import { html, svg } from "../dom.js";
import { amountOf, quantity } from "../format.js";

export const KIND_LABELS = {
  used: "Berth's pods",
  reserved: "Reservations",
  foreign: "Foreign pods",
  static: "Static pods",
  pending: "Pending",
  guaranteed: "Guaranteed",
  max: "Max",
  capacity: "Capacity",
};

/** @typedef {keyof typeof KIND_LABELS} Kind */

/** @type {readonly ("used" | "reserved" | "foreign" | "static")[]} */
export const ROOM_KINDS = ["used", "reserved", "foreign", "static"];

/** @type {(kind: Kind, label?: string) => Element} */
export const swatch = (kind, label = KIND_LABELS[kind]) => html("span", { class: `swatch ${kind}` }, label);

/** @param {readonly Kind[]} kinds */
export const legend = (kinds) =>
  html(
    "div",
    { class: "legend" },
    kinds.map((kind) => swatch(kind)),
  );

/**
 * @param {string} resource
 * @param {[Kind, number][]} parts
 * @param {{scale: number, track?: number, marks?: [Kind, number][]}} options What lies beyond `scale` is cut off.
 */
export function stackedBar(resource, parts, { scale, track = scale, marks = [] }) {
  /** @param {number} value */
  const share = (value) => `${(scale > 0 ? (100 * Math.min(value, scale)) / scale : 0).toFixed(2)}%`;
  const shown = parts.filter(([, value]) => value > 0);
  const label =
    [...shown, ...marks].map(([kind, value]) => `${KIND_LABELS[kind]}: ${quantity(resource, value)}`).join(", ") ||
    "Unused";
  let start = 0;
  const segments = shown.map(([kind, value]) => {
    const segment = svg("rect", {
      class: kind,
      x: share(start),
      width: share(Math.max(0, Math.min(value, scale - start))),
    });
    start += value;
    return segment;
  });
  return svg(
    "svg",
    { class: "stack", role: "img", "aria-label": label },
    svg("title", {}, label),
    svg("rect", { class: "track", width: share(track) }),
    segments,
    marks.map(([kind, value]) => svg("line", { class: kind, x1: share(value), x2: share(value), y1: 0, y2: "100%" })),
  );
}

/** @type {(room: Room, resource: string) => number} */
const heldOf = (room, resource) =>
  [room.used, room.foreign, room.static].reduce((sum, all) => sum + amountOf(all, resource), 0);

/**
 * Room that is reserved before its pods have left counts once.
 * @type {(room: Room, resource: string) => number}
 */
export const takenOf = (room, resource) =>
  Math.max(heldOf(room, resource), amountOf(room.capacity, resource) - amountOf(room.free, resource));

/**
 * Of a node or the cluster.
 * @type {(room: Room, resource: string) => Element}
 */
export function roomBar(room, resource) {
  const capacity = amountOf(room.capacity, resource);
  const taken = takenOf(room, resource);
  const reserved = taken - heldOf(room, resource);
  return stackedBar(
    resource,
    ROOM_KINDS.map((kind) => [kind, kind === "reserved" ? reserved : amountOf(room[kind], resource)]),
    {
      scale: Math.max(capacity, taken),
      marks: taken > capacity ? [["capacity", capacity]] : [],
    },
  );
}
