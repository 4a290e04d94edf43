// Pods and reservations, as several pages list them.

/** @import {Paged, Pod} from "../answers.js" */
/** @import {Content} from "../dom.js" */
/** @import {Scene} from "../scene.js" */
/** @import {Column, Paging} from "./table.js" */
import { html } from "../dom.js";
import { swatch } from "./bars.js";
import { age, amounts, applicationLink, aside, badge, link, nodeLink, queueLink } from "./basics.js";
import { paged, table } from "./table.js";

export const KIND_OPTIONS = [
  ["", "Every kind"],
  ["ours", "Berth's pods"],
  ["reservation", "Reservations"],
  ["foreign", "Foreign pods"],
  ["static", "Static pods"],
];

const DRY_RUN_LABELS = new Map([
  ["Placed", "Would place"],
  ["Victim", "Would evict"],
  ["Reserved", "Would place later"],
]);

/** @param {Pod} pod */
function kindOf({ kind }) {
  if (kind === "foreign") return swatch("foreign", "Foreign");
  if (kind === "static") return swatch("static", "Static");
  return kind === "ours" ? swatch("used", "Berth's") : swatch("reserved", "Reservation");
}

/** @type {(scene: Scene, pod: Pod) => Content} */
function nameOf({ route }, pod) {
  if (pod.state === "Slot") return html("i", {}, "Room for a member");
  if (pod.state === "Booking") return html("i", {}, "Room for a workload");
  return [link(route.to("events", { pod: pod.name, namespace: pod.namespace }), pod.name), aside(pod.namespace)];
}

/**
 * @param {Scene} scene
 * @satisfies {(scene: Scene) => Record<string, Column<Pod>>}
 */
const columnsOf = (scene) => ({
  name: { title: "Pod", sort: "name", kind: "name", cell: (pod) => nameOf(scene, pod) },
  kind: { title: "Kind", cell: kindOf },
  state: {
    title: "State",
    cell: ({ state }) => badge(state, scene.overview.dryRun ? DRY_RUN_LABELS.get(state) : undefined),
  },
  application: {
    title: "Application",
    kind: "name",
    cell: (pod) => [
      html("div", {}, applicationLink(scene, pod.application, pod.namespace)),
      aside(queueLink(scene, pod.queue)),
    ],
  },
  group: { title: "Gang's group", cell: (pod) => pod.gang && (pod.group || "members") },
  node: { title: "Node", kind: "name", cell: (pod) => nodeLink(scene, pod.node) },
  request: { title: "Request", sort: "request", cell: (pod) => amounts(pod.request) },
  priority: { title: "Priority", sort: "priority", kind: "number", cell: (pod) => pod.priority },
  age: { title: "Created", sort: "created", kind: "number", cell: (pod) => age(scene, pod.created) },
  reason: { title: "Reason", kind: "prose", cell: (pod) => pod.message },
});

/**
 * @param {Scene} scene
 * @param {Paged<Pod>} pods
 * @param {Paging & {without: (keyof ReturnType<typeof columnsOf>)[]}} options
 */
export function podTable(scene, pods, options) {
  /** @type {string[]} */
  const hidden = [...options.without];
  if (!pods.items.some((pod) => pod.message)) hidden.push("reason");
  if (!pods.items.some((pod) => pod.gang)) hidden.push("group");
  /** @type {Column<Pod>[]} */
  const columns = Object.entries(columnsOf(scene))
    .filter(([name]) => !hidden.includes(name))
    .map(([, column]) => column);
  return paged(
    scene.route,
    pods,
    options,
    table(scene.route, pods.items, { columns, key: (pod) => pod.id, usualSort: "name" }),
  );
}
