/** @import {Page} from "../scene.js" */
import { html } from "../dom.js";
import { count, duration, plural } from "../format.js";
import { age, amounts, aside, badge, card, heading, link, muted, queueLink } from "../parts/basics.js";
import { filterChips, isFiltered, searchBox, tabs } from "../parts/controls.js";
import { paged, table } from "../parts/table.js";

const LINKED_FILTERS = ["queue", "user", "namespace"];
const FILTERS = ["search", "state", ...LINKED_FILTERS];
const STATES = [
  ["", "All"],
  ["active", "Active"],
  ["Accepted", "Not started"],
  ["Running", "Running"],
  ["Rejected", "Rejected"],
  ["finished", "Finished"],
];

/** @type {Page} */
export async function applicationsPage(scene) {
  const { route, reader, resource } = scene;
  const applications = await reader.get("applications", {
    ...route.pick(...FILTERS, "sort", "order", "offset"),
    resource,
  });
  const rows = table(route, applications.items, {
    key: ({ id, run }) => `${id} ${run}`,
    usualSort: "submitted",
    columns: [
      {
        title: "Application",
        sort: "name",
        kind: "name",
        cell: ({ id, run, name, namespace }) => [link(route.to("application", { id, run }), name), aside(namespace)],
      },
      { title: "State", cell: ({ state }) => badge(state) },
      {
        title: "Queue and user",
        kind: "name",
        cell: ({ queue, user }) => [
          html("div", {}, queueLink(scene, queue)),
          aside(user && link(route.with({ user }), user)),
        ],
      },
      { title: "Pods", sort: "pods", kind: "number", cell: ({ pods }) => (pods > 0 ? count(pods) : muted("–")) },
      {
        title: "Waiting",
        sort: "waitingPods",
        kind: "number",
        cell: ({ waitingPods }) => (waitingPods > 0 ? count(waitingPods) : muted("–")),
      },
      { title: "Used", sort: "used", cell: ({ used }) => amounts(used) },
      { title: "Submitted", sort: "submitted", kind: "number", cell: ({ submitted }) => age(scene, submitted) },
      {
        title: "Note",
        kind: "prose",
        cell: ({ message, started, finished }) =>
          message ?? (started && finished && `Ran for ${duration(finished - started)}.`),
      },
    ],
  });
  const none = isFiltered(route, FILTERS)
    ? "No application matches."
    : "No applications yet. Give a pod “schedulerName: berth”.";
  return [
    heading("Applications", filterChips(route, LINKED_FILTERS), searchBox(route, "Search applications")),
    html("div", { "data-key": "states" }, tabs(route, "state", "State", STATES)),
    card(
      "Each application",
      muted(plural(applications.total, "application")),
      paged(route, applications, { none }, rows),
    ),
  ];
}
