// What happened in turn, and how long each step lasted.

/** @import {Content} from "../dom.js" */
import { html } from "../dom.js";
import { clock, dateAndClock, duration } from "../format.js";
import { aside } from "./basics.js";

/**
 * @param {{time: number, title: string, tone: string, text?: Content}[]} steps
 * @param {number} [now] If the last one still lasts.
 */
export function stepList(steps, now) {
  const items = steps.map(({ time, title, tone, text }, at) => {
    const end = steps[at + 1]?.time ?? now;
    const lasted = end === undefined ? "" : ` · ${duration(end - time)}${at + 1 < steps.length ? "" : " so far"}`;
    return html(
      "li",
      { class: tone },
      html("b", {}, title),
      aside([html("time", { title: dateAndClock(time) }, clock(time)), lasted]),
      text && html("p", {}, text),
    );
  });
  return html("ol", { class: "steps" }, items);
}
