/** @import {Events, HistoryEvent} from "../answers.js" */
/** @import {Content} from "../dom.js" */
/** @import {Page, Scene} from "../scene.js" */
import { html } from "../dom.js";
import { clock, dateAndClock } from "../format.js";
import {
  amounts,
  applicationLink,
  aside,
  badge,
  card,
  empty,
  heading,
  link,
  nodeLink,
  queueLink,
} from "../parts/basics.js";
import { filterChips, isFiltered, searchBox, select } from "../parts/controls.js";
import { titleOf } from "../parts/event_titles.js";
import { stepButton, table } from "../parts/table.js";

const ROWS = 100;
const LINKED_FILTERS = ["namespace", "application", "pod", "node", "queue"];
const FILTERS = ["search", "type", ...LINKED_FILTERS];
const TYPES = [
  ["", "Every type"],
  ["request", "Waits and victims"],
  ["app", "Applications and pods"],
  ["node", "Nodes"],
  ["queue", "Queues"],
  ["usergroup", "Users and groups"],
  ["partition", "The partition"],
];

/**
 * What is shown, so that following asks only for what is new, and a pause outlasts the core's history.
 * @type {Events & {key: string}}
 */
let held = { key: "", items: [] };

/** @type {(scene: Scene) => Promise<typeof held>} */
async function readEvents({ route, reader }) {
  const filters = route.pick(...FILTERS);
  const before = route.get("before");
  /** @param {string} end */
  const keyUpTo = (end) => JSON.stringify([reader.instance, reader.partition, filters, end]);
  const key = keyUpTo(before);
  const wasJustPaused = held.key === keyUpTo("") && before === String((held.newest ?? -1) + 1);
  if (before && (held.key === key || wasJustPaused)) return (held = { ...held, key });
  const known = held.key === key ? held : undefined;
  const news = await reader.get("events", { ...filters, before, after: known?.newest, limit: ROWS });
  if (!known || news.older !== undefined) return (held = { ...news, key });
  const all = [...news.items, ...known.items];
  return (held = {
    key,
    items: all.slice(0, ROWS),
    newest: news.newest,
    older: all.length > ROWS ? all[ROWS - 1].id : known.older,
  });
}

/** @type {(scene: Scene, event: HistoryEvent) => Content} */
function subjectOf(scene, { pod, namespace, application, queue, user }) {
  const [first, second] = [
    pod && link(scene.route.to("events", { pod, namespace }), pod),
    applicationLink(scene, application),
    queueLink(scene, queue),
    user,
  ].filter(Boolean);
  return [html("div", {}, first), aside(second)];
}

/** @type {Page} */
export async function eventsPage(scene) {
  const { route } = scene;
  const { items, newest = -1, older } = await readEvents(scene);
  const isPaused = route.get("before") !== "";
  const rows = table(route, items, {
    key: (event) => event.id,
    columns: [
      { title: "Time", cell: ({ time }) => html("time", { title: dateAndClock(time) }, clock(time)) },
      { title: "Event", kind: "name", cell: (event) => html("b", { title: event.detail }, titleOf(event)) },
      { title: "Subject", kind: "name", cell: (event) => subjectOf(scene, event) },
      { title: "Node", kind: "name", cell: (event) => nodeLink(scene, event.node) },
      {
        title: "Details",
        kind: "prose",
        cell: (event) => [html("div", {}, event.message), aside(amounts(event.amounts))],
      },
    ],
  });
  const none =
    older !== undefined
      ? "No match among the events searched. There are older ones."
      : isFiltered(route, FILTERS) || isPaused
        ? "No event matches."
        : "Nothing has happened yet.";
  return [
    heading(
      "Events",
      filterChips(route, LINKED_FILTERS),
      searchBox(route, "Search names and messages"),
      select("type", "Type", route.get("type"), TYPES),
    ),
    card(
      "Newest first",
      [
        isPaused ? badge("Waiting", "Paused") : badge("Running", "Following"),
        stepButton(isPaused ? "Follow" : "Pause", "p", route.with({ before: isPaused ? undefined : newest + 1 })),
      ],
      items.length > 0 ? rows : empty(none),
      html(
        "nav",
        { class: "pager", "aria-label": "Rows" },
        stepButton("Newest", "[", isPaused && route.with({ before: undefined })),
        stepButton("Older", "]", older !== undefined && route.with({ before: older })),
      ),
    ),
  ];
}
