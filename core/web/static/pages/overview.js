/** @import {Holder} from "../answers.js" */
/** @import {Content} from "../dom.js" */
/** @import {Page, Scene} from "../scene.js" */
import { html } from "../dom.js";
import { amountOf, count, inUsualOrder, percent, plural, quantity } from "../format.js";
import { legend, ROOM_KINDS, roomBar, stackedBar, takenOf } from "../parts/bars.js";
import { applicationLink, aside, card, empty, heading, link, muted, queueLink } from "../parts/basics.js";
import { causesCard } from "../parts/causes.js";
import { tabs } from "../parts/controls.js";
import { paged, table } from "../parts/table.js";
import { usageChart } from "../parts/usage_chart.js";

const HOLDER_ROWS = 8;
const SPANS = [
  ["1h", "Hour"],
  ["6h", "6 hours"],
  ["24h", "Day"],
];
const HOLDER_KINDS = [
  ["queue", "Queues"],
  ["application", "Applications"],
  ["user", "Users"],
  ["namespace", "Namespaces"],
];

/** @param {Scene} scene */
function counts({ route, overview }) {
  const { Waiting, Reserved, Placed, Bound, Moving, Victim, Ending } = overview.pods;
  return html(
    "div",
    { class: "counts" },
    link(route.to("nodes"), plural(overview.nodes, "node")),
    link(route.to("applications", { state: "active" }), plural(overview.applications, "application")),
    link(
      route.to("pods", { kind: "ours", state: "Placed,Bound,Moving,Victim,Ending" }),
      `${plural(Placed + Bound + Moving + Victim + Ending, "pod")} on nodes`,
    ),
    link(route.to("pods", { state: "Waiting,Reserved" }), `${count(Waiting + Reserved)} waiting`),
  );
}

/** @type {(scene: Scene, name: string) => Element} */
function resourceTile({ route, overview, resource }, name) {
  const [capacity, pending] = [overview.capacity, overview.pending].map((all) => amountOf(all, name));
  const taken = takenOf(overview, name);
  return html(
    "a",
    {
      class: "card tile",
      href: route.with({ resource: name }),
      "aria-current": name === resource && "true",
      "data-key": name,
    },
    html("h2", {}, name),
    html(
      "div",
      { class: "figure" },
      html("b", {}, percent(taken, capacity)),
      " ",
      muted(`${quantity(name, taken)} of ${quantity(name, capacity)}`),
    ),
    roomBar(overview, name),
    aside(`${quantity(name, amountOf(overview.free, name))} free · ${quantity(name, pending)} pending`),
  );
}

/** @type {(scene: Scene, by: string, name: string) => Content} */
function holderLink(scene, by, name) {
  if (!name) return muted(`No ${by}`);
  if (by === "queue") return queueLink(scene, name);
  return by === "application"
    ? applicationLink(scene, name)
    : link(scene.route.to("pods", { [by]: name, has: scene.resource }), name);
}

/** @param {Scene} scene */
async function holdersCard(scene) {
  const { route, resource } = scene;
  const by = route.get("by") || "queue";
  const holders = await scene.reader.get("holders", { by, resource, limit: HOLDER_ROWS, offset: route.get("holders") });
  const kinds = /** @type {const} */ (["used", "reserved", "pending"]);
  /** @param {Holder} holder */
  const sumOf = (holder) => kinds.reduce((sum, kind) => sum + amountOf(holder[kind], resource), 0);
  const scale = Math.max(...holders.items.map(sumOf));
  const rows = table(route, holders.items, {
    key: (holder) => holder.name,
    columns: [
      { title: "Name", kind: "name", cell: (holder) => holderLink(scene, by, holder.name) },
      {
        title: "Share",
        kind: "bar",
        cell: (holder) =>
          stackedBar(
            resource,
            kinds.map((kind) => [kind, amountOf(holder[kind], resource)]),
            { scale, track: 0 },
          ),
      },
      { title: "Used", kind: "number", cell: (holder) => quantity(resource, amountOf(holder.used, resource)) },
      { title: "Pending", kind: "number", cell: (holder) => quantity(resource, amountOf(holder.pending, resource)) },
    ],
  });
  const paging = { none: `None of Berth's pods uses or wants ${resource}.`, rows: HOLDER_ROWS, offset: "holders" };
  return card(`Who has ${resource}`, tabs(route, "by", "Group by", HOLDER_KINDS), paged(route, holders, paging, rows));
}

/** @type {Page} */
export async function overviewPage(scene) {
  const { route, reader, overview, resource } = scene;
  const [usage, causes, holders] = await Promise.all([
    reader.get("usage", { resource, span: route.get("span") }),
    causesCard(scene, "What waits, and why"),
    holdersCard(scene),
  ]);
  const tiles = inUsualOrder(overview.resources).map((name) => resourceTile(scene, name));
  return [
    heading("Overview", counts(scene)),
    tiles.length > 0
      ? html("div", { "data-key": "tiles" }, html("div", { class: "tiles" }, tiles), legend(ROOM_KINDS))
      : card("Resources", null, empty("The cluster has no nodes yet.")),
    card(`Use of ${resource} over time`, tabs(route, "span", "Time span", SPANS), usageChart(resource, usage.points)),
    html("div", { class: "halves", "data-key": "halves" }, causes, holders),
  ];
}
