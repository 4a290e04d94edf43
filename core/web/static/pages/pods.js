/** @import {Page} from "../scene.js" */
import { plural } from "../format.js";
import { card, heading, muted } from "../parts/basics.js";
import { filterChips, isFiltered, searchBox, select } from "../parts/controls.js";
import { KIND_OPTIONS, podTable } from "../parts/pod_table.js";

const LINKED_FILTERS = ["cause", "queue", "user", "namespace", "application", "node", "has"];
const FILTERS = ["search", "kind", "state", ...LINKED_FILTERS];
const STATES = [
  ["", "Any state"],
  ["Waiting,Reserved", "Waiting"],
  ["Placed,Bound,Moving,Victim,Ending", "On a node"],
  ["Moving", "Moving"],
  ["Victim", "Being preempted"],
  ["Slot,Booking", "Slots and bookings"],
];

/** @type {Page} */
export async function podsPage(scene) {
  const { route, reader, resource } = scene;
  const pods = await reader.get("pods", { ...route.pick(...FILTERS, "sort", "order", "offset"), resource });
  const none = isFiltered(route, FILTERS) ? "No pod matches." : "The cluster has no pods yet.";
  return [
    heading(
      "Pods",
      filterChips(route, LINKED_FILTERS),
      searchBox(route, "Search pods"),
      select("kind", "Kind", route.get("kind"), KIND_OPTIONS),
      select("state", "State", route.get("state"), STATES),
    ),
    card(
      "Pods and reservations",
      muted(plural(pods.total, "row")),
      podTable(scene, pods, { none, without: ["group", "priority"] }),
    ),
  ];
}
