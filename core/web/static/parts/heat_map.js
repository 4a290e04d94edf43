// One cell for each node, coloured by its load. It is one stop for Tab, and the arrow keys move within it.

/** @import {NodeMap} from "../answers.js" */
/** @import {Scene} from "../scene.js" */
import { html } from "../dom.js";
import { count } from "../format.js";
import { aside } from "./basics.js";

const MOST_NAMED = 64;
const MOST_MEDIUM = 600;
const MOST_CELLS = 10_000;

// The highest load of each level, and its label.
const LEVELS = /** @type {const} */ ([
  [0, "Idle"],
  [25, "≤ 25%"],
  [50, "≤ 50%"],
  [75, "≤ 75%"],
  [99, "< 100%"],
  [100, "Full"],
  [Infinity, "Overfilled"],
]);

/** @param {number | null} load */
const levelOf = (load) => (load === null ? "without" : `level-${LEVELS.findIndex(([most]) => load <= most)}`);

/** @type {(scene: Scene, map: NodeMap) => Element} */
export function heatMap({ route, resource }, { names, loads, cordoned }) {
  const size = names.length <= MOST_NAMED ? "named" : names.length <= MOST_MEDIUM ? "medium" : "small";
  const closed = new Set(cordoned);
  const linkStart = route.to("node", { name: "-" }).slice(0, -1);
  const cells = names.slice(0, MOST_CELLS).map((name, at) => {
    const load = loads[at] === null ? `no ${resource}` : `${loads[at]}%`;
    const attributes = {
      href: linkStart + encodeURIComponent(name),
      class: levelOf(loads[at]) + (closed.has(at) ? " cordoned" : ""),
      title: `${name}: ${load}${closed.has(at) ? ", cordoned" : ""}`,
      tabindex: at === 0 ? 0 : -1,
    };
    return html(
      "a",
      attributes,
      size === "named" && [html("span", {}, name), " ", html("b", {}, loads[at] === null ? "–" : load)],
    );
  });
  /** @type {(kind: string, label: string) => Element} */
  const key = (kind, label) => html("span", { class: `swatch ${kind}` }, label);
  return html(
    "figure",
    { class: "heat" },
    html("div", { class: `cells ${size}` }, cells),
    names.length > MOST_CELLS && aside(`These are the first ${count(MOST_CELLS)} nodes. Search for the others.`),
    html(
      "figcaption",
      { class: "legend" },
      LEVELS.map(([, label], at) => key(`level-${at}`, label)),
      key("without", `No ${resource}`),
      key("level-0 cordoned", "Cordoned"),
    ),
  );
}

/**
 * The cell that a key leads to, if `from` is one.
 * @type {(from: EventTarget | null, key: string) => Element | undefined}
 */
export function neighbourCell(from, key) {
  if (!(from instanceof HTMLElement) || !from.parentElement?.matches(".heat .cells")) return undefined;
  const cells = [...from.parentElement.children];
  const columns = getComputedStyle(from.parentElement).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
  return step === undefined ? undefined : (cells[cells.indexOf(from) + step] ?? from);
}
