// What waits, grouped by cause.

/** @import {Cause} from "../answers.js" */
/** @import {Scene} from "../scene.js" */
import { html } from "../dom.js";
import { amountTexts, count, duration, plural } from "../format.js";
import { aside, card, link } from "./basics.js";
import { paged } from "./table.js";

const ROWS = 5;

/** @type {(scene: Scene, cause: Cause) => Element} */
function drawCause({ route, now }, cause) {
  const details = [
    plural(cause.applications, "application"),
    cause.oldest && `for up to ${duration(now - cause.oldest)}`,
    amountTexts(cause.request).join(", "),
  ];
  return html(
    "li",
    { "data-key": cause.id },
    html("div", { class: "tally" }, html("b", {}, count(cause.pods)), cause.pods === 1 ? " pod" : " pods"),
    html(
      "div",
      {},
      html("h3", {}, link(route.to("pods", { cause: cause.id }), cause.title)),
      html("p", {}, cause.message),
      aside(details.filter(Boolean).join(" · ")),
    ),
  );
}

/** @type {(scene: Scene, title: string) => Promise<Element>} */
export async function causesCard(scene, title) {
  const causes = await scene.reader.get("causes", { limit: ROWS, offset: scene.route.get("causes") });
  const list = html(
    "ol",
    { class: "causes" },
    causes.items.map((cause) => drawCause(scene, cause)),
  );
  return card(title, null, paged(scene.route, causes, { none: "Nothing waits.", rows: ROWS, offset: "causes" }, list));
}
