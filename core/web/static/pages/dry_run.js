/** @import {Page} from "../scene.js" */
import { plural } from "../format.js";
import { card, heading, link, muted, notice } from "../parts/basics.js";
import { causesCard } from "../parts/causes.js";
import { searchBox } from "../parts/controls.js";
import { podTable } from "../parts/pod_table.js";

const ROWS = 20;

/** @type {Page} */
export async function dryRunPage(scene) {
  const { route, reader, overview, resource } = scene;
  if (!overview.dryRun)
    return notice(
      "This is not a dry run",
      "Berth carries out its decisions here. ",
      link(route.to("events"), "See what it has done"),
    );
  const query = { ...route.pick("search", "sort", "order"), resource, limit: ROWS };
  const [placed, evicted, causes] = await Promise.all([
    reader.get("pods", { ...query, state: "Placed,Reserved", offset: route.get("placed") }),
    reader.get("pods", { ...query, state: "Victim", offset: route.get("evicted") }),
    causesCard(scene, "Would wait"),
  ]);
  const none = route.get("search") ? "No pod matches." : "No pod.";
  return [
    heading("What Berth would do", searchBox(route, "Search pods")),
    card(
      "Would place",
      muted(plural(placed.total, "pod")),
      podTable(scene, placed, { none, rows: ROWS, offset: "placed", without: ["kind", "group"] }),
    ),
    card(
      "Would evict",
      muted(plural(evicted.total, "pod")),
      podTable(scene, evicted, { none, rows: ROWS, offset: "evicted", without: ["group"] }),
    ),
    causes,
  ];
}
