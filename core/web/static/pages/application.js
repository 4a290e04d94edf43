/** @import {Gang, Group, Views} from "../answers.js" */
/** @import {Page, Scene} from "../scene.js" */
import { html, svg } from "../dom.js";
import { count, dateAndClock, duration } from "../format.js";
import { stackedBar, swatch } from "../parts/bars.js";
import { amounts, badge, card, empty, facts, heading, link, muted, queueLink, toneOf } from "../parts/basics.js";
import { searchBox, select } from "../parts/controls.js";
import { podTable } from "../parts/pod_table.js";
import { stepList } from "../parts/steps.js";
import { table } from "../parts/table.js";

const POD_STATES = [
  ["", "Any state"],
  ["Waiting,Reserved", "Waiting"],
  ["Placed,Bound,Moving", "On a node"],
  ["Slot,Booking", "Slots"],
  ["Victim,Ending", "Ending"],
];

/** @type {(scene: Scene, application: Views["application"]) => Element} */
function timelineCard({ now }, { timeline, submitted, finished }) {
  if (timeline.length === 0) return card("Timeline", null, empty("It has not been submitted: only its pods name it."));
  const steps = timeline.map(({ time, state }) => ({ time, title: state, tone: toneOf(state) }));
  // The core's own record begins when it first heard of the application, which may be much later.
  const first = { time: Math.min(submitted ?? Infinity, steps[0].time), title: "Submitted", tone: "plain" };
  steps.splice(0, steps[0].title === "New" ? 1 : 0, first);
  const end = Math.max(finished ?? now, steps[steps.length - 1].time);
  /** @param {number} span */
  const share = (span) => `${((100 * Math.max(span, 0)) / (end - first.time || 1)).toFixed(2)}%`;
  const spans = steps.map(({ time, title, tone }, at) =>
    svg(
      "rect",
      { class: tone, x: share(time - first.time), width: share((steps[at + 1]?.time ?? end) - time) },
      svg("title", {}, title),
    ),
  );
  return card(
    "Timeline",
    muted(`${duration(end - first.time)} ${finished ? "from submission to end" : "since submission"}`),
    html("div", { class: "padded" }, svg("svg", { class: "stack", "aria-hidden": "true" }, spans)),
    stepList(steps, finished ? undefined : end),
  );
}

/** @param {Group} group */
const membersBar = ({ placed, slots, waiting, min }) =>
  stackedBar(
    "pods",
    [
      ["used", placed],
      ["reserved", slots],
      ["pending", waiting],
    ],
    { scale: Math.max(min, placed + slots + waiting) },
  );

/** @type {(scene: Scene, gang: Gang) => Element} */
const gangCard = ({ route }, gang) =>
  card(
    `Gang ${gang.id}`,
    [
      html(
        "div",
        { class: "legend" },
        swatch("used", "Placed"),
        swatch("reserved", "Slots"),
        swatch("pending", "Waiting"),
      ),
      gang.domain && muted(`in ${gang.domain}`),
      badge(gang.state),
    ],
    gang.message && html("p", { class: "padded" }, gang.message),
    table(route, gang.groups, {
      key: (group) => group.name,
      columns: [
        { title: "Group", kind: "name", cell: (group) => group.name || "members" },
        { title: "Members", kind: "bar", cell: membersBar },
        {
          title: "Needs",
          kind: "number",
          cell: ({ min, max }) => count(min) + (max !== undefined && max > min ? `–${count(max)}` : ""),
        },
        { title: "Placed", kind: "number", cell: (group) => count(group.placed) },
        { title: "Slots", kind: "number", cell: (group) => count(group.slots) },
        { title: "Waiting", kind: "number", cell: (group) => count(group.waiting) },
        { title: "Finished", kind: "number", cell: (group) => count(group.finished) },
      ],
    }),
  );

/** @type {(scene: Scene, id: string) => Promise<Element>} */
async function podsCard(scene, id) {
  const { route, reader, resource } = scene;
  const pods = await reader.get("pods", {
    application: id,
    resource,
    ...route.pick("search", "state", "sort", "order", "offset"),
  });
  const none = route.get("search") || route.get("state") ? "No pod matches." : "It has no pods now.";
  return card(
    "Pods and slots",
    [searchBox(route, "Search pods"), select("state", "State", route.get("state"), POD_STATES)],
    podTable(scene, pods, { none, without: ["application", "kind"] }),
  );
}

/** @type {Page} */
export async function applicationPage(scene) {
  const { route, reader } = scene;
  const application = await reader.get("application", route.pick("id", "run"));
  const { id, namespace, user, submitted, message } = application;
  const summary = facts([
    ["Namespace", namespace && link(route.to("applications", { namespace }), namespace)],
    ["Queue", queueLink(scene, application.queue)],
    ["User", user && link(route.to("applications", { user }), user)],
    ["Submitted", submitted ? dateAndClock(submitted) : undefined],
    ["Used", amounts(application.used)],
    ["Reserved", amounts(application.reserved)],
    ["Pending", amounts(application.pending)],
    ["Peak", amounts(application.peak)],
  ]);
  return [
    heading(
      [application.name, " ", badge(application.state)],
      link(route.to("events", { application: id }), "Its events"),
    ),
    message &&
      html(
        "p",
        { class: "banner warn" },
        html("strong", {}, application.waitingPods > 0 ? "Why it waits." : "Why it is rejected."),
        " ",
        message,
      ),
    card("Summary", null, summary),
    timelineCard(scene, application),
    application.gangs.map((gang) => gangCard(scene, gang)),
    application.run === undefined && (await podsCard(scene, id)),
  ];
}
