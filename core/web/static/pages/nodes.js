/** @import {Page} from "../scene.js" */
import { amountOf, count, percent, plural, quantity } from "../format.js";
import { legend, ROOM_KINDS, roomBar, takenOf } from "../parts/bars.js";
import { badge, card, heading, muted, nodeLink } from "../parts/basics.js";
import { filterChips, isFiltered, resourceSelect, searchBox, select } from "../parts/controls.js";
import { heatMap } from "../parts/heat_map.js";
import { paged, table } from "../parts/table.js";

const FILTERS = ["search", "state", "label", "has"];
const STATES = [
  ["", "Any state"],
  ["Schedulable", "Schedulable"],
  ["Cordoned", "Cordoned"],
];

/** @type {Page} */
export async function nodesPage(scene) {
  const { route, reader, resource } = scene;
  const filters = { ...route.pick(...FILTERS), resource };
  const [map, nodes] = await Promise.all([
    reader.get("node-map", filters),
    reader.get("nodes", { ...filters, ...route.pick("sort", "order", "offset") }),
  ]);
  const rows = table(route, nodes.items, {
    key: (node) => node.name,
    usualSort: "name",
    columns: [
      { title: "Node", sort: "name", kind: "name", cell: (node) => nodeLink(scene, node.name) },
      { title: "State", cell: (node) => badge(node.state) },
      { title: resource, kind: "bar", cell: (node) => roomBar(node, resource) },
      {
        title: "Load",
        sort: "load",
        kind: "number",
        cell: (node) => percent(takenOf(node, resource), amountOf(node.capacity, resource)),
      },
      {
        title: "Free",
        sort: "free",
        kind: "number",
        cell: (node) => quantity(resource, amountOf(node.free, resource)),
      },
      {
        title: "Capacity",
        sort: "capacity",
        kind: "number",
        cell: (node) => quantity(resource, amountOf(node.capacity, resource)),
      },
      { title: "Pods", sort: "pods", kind: "number", cell: (node) => count(node.pods) },
    ],
  });
  const none = isFiltered(route, FILTERS) ? "No node matches." : "The cluster has no nodes yet.";
  return [
    heading(
      "Nodes",
      filterChips(route, ["label", "has"]),
      searchBox(route, "Search nodes"),
      select("state", "State", route.get("state"), STATES),
      resourceSelect(scene),
    ),
    map.names.length > 0 &&
      card(`Heat map of ${resource}`, muted(plural(map.names.length, "node")), heatMap(scene, map)),
    card("Each node", legend(ROOM_KINDS), paged(route, nodes, { none }, rows)),
  ];
}
