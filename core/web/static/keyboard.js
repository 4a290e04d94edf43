// Shortcuts. All else is links and fields, which the browser's own keys reach.

import { isField } from "./dom.js";
import { neighbourCell } from "./parts/heat_map.js";

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (isField(event.target)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const cell = neighbourCell(event.target, event.key);
  const target = cell ?? document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  if (cell || isField(target)) target.focus();
  else target.click();
}
