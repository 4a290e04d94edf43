// The small parts that most pages have.

/** @import {Amounts} from "../answers.js" */
/** @import {Content} from "../dom.js" */
/** @import {Scene} from "../scene.js" */
import { html } from "../dom.js";
import { amountTexts, dateAndClock, duration, words } from "../format.js";

const STATES_BY_TONE = {
  good: ["Running", "Bound", "Schedulable", "Done", "Started"],
  warn: ["Waiting", "Accepted", "Cordoned", "Undone", "Interrupted", "Draining", "Undeclared", "Resuming"],
  bad: ["Rejected", "Failing", "Failed", "Victim", "Refused"],
  info: ["Placed", "Moving", "UnderWay", "Completing", "Reserved", "Slot", "Booking"],
};

/** @param {string} state */
export const toneOf = (state) => Object.entries(STATES_BY_TONE).find(([, all]) => all.includes(state))?.[0] ?? "plain";

/** @type {(state: string, label?: string) => Element} */
export const badge = (state, label = words(state)) => html("span", { class: `badge ${toneOf(state)}` }, label);

/** @type {(href: string, ...content: Content[]) => Element} */
export const link = (href, ...content) => html("a", { href }, ...content);

/** @type {(...content: Content[]) => Element} */
export const muted = (...content) => html("span", { class: "muted" }, ...content);

/** @param {Content} content A second, smaller line. */
export const aside = (content) => content && html("div", { class: "aside" }, content);

/** @type {(title: Content, ...tools: Content[]) => Element} */
export const heading = (title, ...tools) =>
  html("div", { class: "heading" }, html("h1", {}, title), html("div", { class: "tools" }, ...tools));

/** @type {(title: string, tools: Content, ...content: Content[]) => Element} */
export const card = (title, tools, ...content) =>
  html(
    "section",
    { class: "card", "aria-label": title, "data-key": title },
    html("div", { class: "heading" }, html("h2", {}, title), html("div", { class: "tools" }, tools)),
    ...content,
  );

/** @type {(...content: Content[]) => Element} */
export const empty = (...content) => html("p", { class: "empty" }, ...content);

/**
 * In place of a whole page.
 * @type {(title: string, ...content: Content[]) => Element}
 */
export const notice = (title, ...content) =>
  html("div", { class: "card notice", "data-key": "notice" }, html("h1", {}, title), html("p", {}, ...content));

/** @param {[string, Content][]} entries Those without content are left out. */
export const facts = (entries) =>
  html(
    "dl",
    { class: "facts" },
    entries.map(([name, value]) => value && html("div", {}, html("dt", {}, name), html("dd", {}, value))),
  );

/** @param {Amounts} all */
export function amounts(all) {
  const texts = amountTexts(all);
  return (
    texts.length > 0 &&
    html(
      "span",
      { class: "amounts" },
      texts.map((text) => [html("span", {}, text), " "]),
    )
  );
}

/** @type {(scene: Scene, time?: number) => Content} */
export const age = ({ now }, time) =>
  time && html("time", { title: dateAndClock(time) }, `${duration(now - time)} ago`);

/** @type {(scene: Scene, name?: string) => Content} */
export const nodeLink = ({ route }, name) => name && link(route.to("node", { name }), name);

/** @type {(scene: Scene, queue?: string) => Content} */
export const queueLink = ({ route }, queue) => queue && link(route.to("queues", { queue }), queue);

/**
 * Its label leaves out a namespace that is shown beside it.
 * @type {(scene: Scene, id?: string, namespace?: string) => Content}
 */
export const applicationLink = ({ route }, id, namespace) =>
  id &&
  link(
    route.to("application", { id }),
    namespace && id.startsWith(`${namespace}/`) ? id.slice(namespace.length + 1) : id,
  );
