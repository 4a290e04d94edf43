/** @import {Migration} from "../answers.js" */
/** @import {Page, Scene} from "../scene.js" */
import { html } from "../dom.js";
import { dateAndClock, duration, plural, words } from "../format.js";
import { applicationLink, badge, card, facts, heading, link, muted, nodeLink, toneOf } from "../parts/basics.js";
import { filterChips, isFiltered, searchBox, select } from "../parts/controls.js";
import { stepList } from "../parts/steps.js";
import { paged } from "../parts/table.js";

const ROWS = 20;
const FILTERS = ["search", "state", "namespace"];
const STATES = ["Waiting", "UnderWay", "Done", "Undone", "Refused", "Interrupted"].map((state) => [
  state,
  words(state),
]);

/** @type {(scene: Scene, migration: Migration) => Element} */
function drawMigration(scene, migration) {
  const { pod, namespace, from, to, reason, message, state, started, finished, phases } = migration;
  const steps = phases.map(({ time, phase, message: text }, at) => ({
    time,
    text,
    title: words(phase ?? `Step ${at + 1}`),
    tone: at + 1 < phases.length ? "plain" : toneOf(state),
  }));
  const title = link(scene.route.to("events", { pod, namespace }), namespace ? `${namespace}/${pod}` : pod);
  return html(
    "article",
    { class: "migration", "data-key": `${migration.id} ${started}` },
    html("h3", {}, title, " ", badge(state)),
    facts([
      ["Move", html("span", {}, nodeLink(scene, from) ?? "?", " → ", nodeLink(scene, to) ?? "any node")],
      ["Application", applicationLink(scene, migration.application, namespace)],
      ["Began", started && dateAndClock(started)],
      ["Took", started && finished && state !== "Refused" && duration(finished - started)],
      ["Why", [reason && words(reason), message].filter(Boolean).join(": ") || "It began before the core did."],
    ]),
    steps.length > 0 && stepList(steps, finished ? undefined : scene.now),
  );
}

/** @type {Page} */
export async function migrationsPage(scene) {
  const { route, reader } = scene;
  const migrations = await reader.get("migrations", { ...route.pick(...FILTERS, "offset"), limit: ROWS });
  const none = isFiltered(route, FILTERS)
    ? "No migration matches."
    : "Nothing has moved since the core started. “kubectl berth migrate POD” moves a pod.";
  return [
    heading(
      "Migrations",
      filterChips(route, ["namespace"]),
      searchBox(route, "Search pods and nodes"),
      select("state", "State", route.get("state"), [["", "Any state"], ...STATES]),
    ),
    card(
      "Newest first",
      muted(plural(migrations.total, "migration")),
      paged(
        route,
        migrations,
        { none, rows: ROWS },
        migrations.items.map((each) => drawMigration(scene, each)),
      ),
    ),
  ];
}
