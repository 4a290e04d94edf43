/** @import {Queue} from "../answers.js" */
/** @import {Kind} from "../parts/bars.js" */
/** @import {Column} from "../parts/table.js" */
/** @import {Page, Scene} from "../scene.js" */
import { html } from "../dom.js";
import { amountOf, count, quantity } from "../format.js";
import { stackedBar, swatch } from "../parts/bars.js";
import { badge, card, heading, link, muted } from "../parts/basics.js";
import { filterChips, isFiltered, resourceSelect, searchBox } from "../parts/controls.js";
import { paged, table } from "../parts/table.js";

const ROWS = 100;
const FILTERS = ["queue", "search"];
// How far a bar reaches beyond its queue's limit, for what is pending.
const OVERHANG = 1.25;
const KINDS = /** @type {const} */ ([
  ["used", "Used"],
  ["reserved", "Reserved"],
  ["pending", "Pending"],
  ["guaranteed", "Guaranteed"],
  ["max", "Max"],
]);

/** @type {(scene: Scene, queue: Queue, topDepth: number) => Element} */
function nameOf({ route }, queue, topDepth) {
  // A search leaves out parents, so its results need their whole paths.
  const depth = route.get("search") ? 0 : Math.max(queue.depth - topDepth, 0);
  const label = depth === 0 ? queue.name : queue.name.slice(queue.name.lastIndexOf(".") + 1);
  return html(
    "div",
    { class: queue.leaf ? "branch" : "branch parent" },
    Array.from({ length: depth }, () => html("span", { class: "indent" })),
    html(
      "a",
      { href: route.to(queue.leaf ? "applications" : "queues", { queue: queue.name }), title: queue.name },
      label,
    ),
    queue.dynamic && badge("Dynamic"),
    queue.draining && badge("Draining"),
  );
}

/** @type {(scene: Scene, queue: Queue) => Element} */
function barOf({ overview, resource }, queue) {
  const [used, reserved, pending, guaranteed, max] = KINDS.map(([kind]) => amountOf(queue[kind], resource));
  const hasMax = Object.hasOwn(queue.max, resource);
  const track = hasMax ? max : amountOf(overview.capacity, resource);
  /** @type {[Kind, number][]} */
  const marks = [];
  if (guaranteed > 0) marks.push(["guaranteed", guaranteed]);
  if (hasMax) marks.push(["max", max]);
  const scale = OVERHANG * Math.max(track, used + reserved, guaranteed) || pending;
  return stackedBar(
    resource,
    [
      ["used", used],
      ["reserved", reserved],
      ["pending", pending],
    ],
    { scale, track, marks },
  );
}

/** @type {Page} */
export async function queuesPage(scene) {
  const { route, resource } = scene;
  const queues = await scene.reader.get("queues", { ...route.pick(...FILTERS, "offset"), limit: ROWS });
  const topDepth = queues.offset === 0 ? (queues.items[0]?.depth ?? 0) : 0;
  /** @type {Column<Queue>[]} */
  const amountColumns = KINDS.map(([kind, title]) => ({
    title,
    kind: "number",
    cell: (queue) => (Object.hasOwn(queue[kind], resource) ? quantity(resource, queue[kind][resource]) : muted("–")),
  }));
  const rows = table(route, queues.items, {
    key: (queue) => queue.name,
    columns: [
      { title: "Queue", kind: "name", cell: (queue) => nameOf(scene, queue, topDepth) },
      { title: "Against its max", kind: "bar", cell: (queue) => barOf(scene, queue) },
      ...amountColumns,
      {
        title: "Applications",
        kind: "number",
        cell: ({ name, applications, maxApplications }) => [
          link(route.to("applications", { queue: name, state: "active" }), count(applications)),
          maxApplications !== undefined && muted(` (${count(maxApplications)} may run)`),
        ],
      },
      {
        title: "Waiting pods",
        kind: "number",
        cell: ({ name, waitingPods }) =>
          waitingPods > 0
            ? link(route.to("pods", { queue: name, state: "Waiting,Reserved" }), count(waitingPods))
            : muted("–"),
      },
    ],
  });
  const none = isFiltered(route, FILTERS) ? "No queue matches." : "There are no queues without a valid configuration.";
  return [
    heading("Queues", filterChips(route, ["queue"]), searchBox(route, "Search queues"), resourceSelect(scene)),
    card(
      `${resource} by queue`,
      html(
        "div",
        { class: "legend" },
        KINDS.map(([kind, title]) => swatch(kind, title)),
      ),
      paged(route, queues, { none, rows: ROWS }, rows),
    ),
  ];
}
