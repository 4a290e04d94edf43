/** @import {ClusterNode} from "../answers.js" */
/** @import {Column} from "../parts/table.js" */
/** @import {Page, Scene} from "../scene.js" */
import { html } from "../dom.js";
import { amountOf, inUsualOrder, quantity } from "../format.js";
import { KIND_LABELS, legend, ROOM_KINDS, roomBar } from "../parts/bars.js";
import { badge, card, facts, heading, link, muted } from "../parts/basics.js";
import { searchBox, select } from "../parts/controls.js";
import { KIND_OPTIONS, podTable } from "../parts/pod_table.js";
import { table } from "../parts/table.js";

/** @type {(scene: Scene, node: ClusterNode) => Element} */
function resourceTable({ route }, node) {
  const labels = { ...KIND_LABELS, free: "Free" };
  const kinds = /** @type {const} */ ([...ROOM_KINDS, "free", "capacity"]);
  /** @type {Column<string>[]} */
  const numbers = kinds.map((kind) => ({
    title: labels[kind],
    kind: "number",
    cell: (name) => (amountOf(node[kind], name) > 0 ? quantity(name, node[kind][name]) : muted("–")),
  }));
  const names = new Set(kinds.flatMap((kind) => Object.keys(node[kind])));
  return table(route, inUsualOrder([...names]), {
    key: (name) => name,
    columns: [
      { title: "Resource", kind: "name", cell: (name) => name },
      { title: "Taken", kind: "bar", cell: (name) => roomBar(node, name) },
      ...numbers,
    ],
  });
}

/** @type {Page} */
export async function nodePage(scene) {
  const { route, reader, resource } = scene;
  const name = route.get("name");
  const node = await reader.get("node", { name });
  const pods = await reader.get("pods", {
    node: name,
    resource,
    ...route.pick("search", "kind", "sort", "order", "offset"),
  });
  const labels = Object.entries(node.labels).map(([key, value]) =>
    html("a", { class: "chip", href: route.to("nodes", { label: `${key}=${value}` }) }, `${key}=${value}`),
  );
  const taints = node.taints.map(({ key, value, effect }) =>
    html("span", { class: "chip" }, `${key}${value ? `=${value}` : ""}:${effect}`),
  );
  const none = route.get("search") || route.get("kind") ? "No pod matches." : "Nothing is on this node.";
  return [
    heading([name, " ", badge(node.state)], link(route.to("events", { node: name }), "Its events")),
    card("Resources", legend(ROOM_KINDS), resourceTable(scene, node)),
    card(
      "Pods and reservations",
      [searchBox(route, "Search pods"), select("kind", "Kind", route.get("kind"), KIND_OPTIONS)],
      podTable(scene, pods, { none, without: ["node", "group"] }),
    ),
    card(
      "Labels and taints",
      null,
      facts([
        ["Labels", labels.length > 0 ? labels : "None"],
        ["Taints", taints.length > 0 ? taints : "None"],
      ]),
    ),
  ];
}
