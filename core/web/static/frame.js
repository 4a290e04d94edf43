// What surrounds every page: the menu, the state of the connection, and warnings about the partition.

/** @import {Overview} from "./answers.js" */
/** @import {Route} from "./route.js" */
import { html } from "./dom.js";
import { clock, plural } from "./format.js";
import { findPage, PAGES } from "./pages.js";
import { link } from "./parts/basics.js";
import { select } from "./parts/controls.js";

/**
 * @typedef {object} Situation
 * @property {string[]} partitions
 * @property {Overview} [overview]
 * @property {string} [outage] Why the core cannot be reached.
 * @property {number} [updated] When the page that is shown was read.
 */

/** @type {(route: Route, situation: Situation) => Element[]} */
export function drawMenu(route, { overview }) {
  const current = findPage(route.page)?.below ?? route.page;
  return PAGES.filter((page) => !page.below && (!page.dryRunOnly || overview?.dryRun)).map(({ name, title }, at) =>
    html("a", { href: route.to(name), "aria-current": name === current && "page", "aria-keyshortcuts": at + 1 }, title),
  );
}

/** @param {Situation} situation */
export function drawStatus({ partitions, overview, outage }) {
  return [
    partitions.length > 1 &&
      select("partition", "Partition", overview?.partition ?? "", [
        ...(overview ? [] : [["", "Choose one"]]),
        ...partitions.map((name) => [name, name]),
      ]),
    html("span", { class: `connection ${outage ? "bad" : "good"}`, role: "status" }, outage ? "Reconnecting" : "Live"),
  ];
}

/** @type {(tone: string, title: string, ...text: (string | Element)[]) => Element} */
const banner = (tone, title, ...text) =>
  html("p", { class: `banner ${tone}`, "data-key": title }, html("strong", {}, title), " ", ...text);

/** @type {(route: Route, situation: Situation) => (Element | false)[]} */
export function drawBanners(route, { overview, outage, updated }) {
  if (outage) {
    const shown = updated ? `This is how things stood at ${clock(updated)}.` : "";
    return [updated !== undefined && banner("bad", "The core cannot be reached.", `${outage} ${shown} Trying again.`)];
  }
  if (!overview) return [];
  const plan = `place ${plural(overview.pods.Placed + overview.pods.Reserved, "pod")} and evict ${overview.victims}`;
  return [
    overview.dryRun &&
      banner(
        "info",
        "Dry run.",
        "Nothing in the cluster is changed. Berth would ",
        link(route.to("dry-run"), plan),
        ".",
      ),
    overview.configProblem !== undefined &&
      banner("bad", "Nothing is placed without a valid configuration.", overview.configProblem),
    !overview.shimConnected && banner("warn", "No shim is connected.", "This is what the core was last told."),
  ];
}
