// Tables whose rows the core sorts and pages.

/** @import {Paged} from "../answers.js" */
/** @import {Content} from "../dom.js" */
/** @import {Route} from "../route.js" */
import { html } from "../dom.js";
import { count } from "../format.js";
import { empty, link } from "./basics.js";

export const PAGE_ROWS = 50;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Content} cell
 * @property {string} [sort] The view's key for it.
 * @property {"number" | "bar" | "prose" | "name"} [kind]
 */

/**
 * @typedef {object} Paging
 * @property {string} none What to say if there are no rows.
 * @property {number} [rows] To a page.
 * @property {string} [offset] The parameter, where a page has several lists.
 */

/** @type {(route: Route, column: {title: string, sort?: string, kind?: string}, usualSort?: string) => Element} */
function header(route, { title, sort, kind }, usualSort) {
  if (!sort || !usualSort) return html("th", { scope: "col", class: kind }, title);
  const isSorted = (route.get("sort") || usualSort) === sort;
  const ascends = route.get("order") ? route.get("order") === "asc" : sort === "name";
  const order = isSorted ? (ascends ? "desc" : "asc") : "";
  const attributes = { scope: "col", class: kind, "aria-sort": isSorted && (ascends ? "ascending" : "descending") };
  return html("th", attributes, link(route.with({ sort, order }), title));
}

/**
 * @template Row
 * @param {Route} route
 * @param {Row[]} rows
 * @param {{columns: Column<Row>[], key: (row: Row) => string | number, usualSort?: string}} layout
 */
export function table(route, rows, { columns, key, usualSort }) {
  /** @param {Row} row */
  const cells = (row) => columns.map(({ cell, kind }) => html("td", { class: kind }, cell(row)));
  const head = html(
    "thead",
    {},
    html(
      "tr",
      {},
      columns.map((column) => header(route, column, usualSort)),
    ),
  );
  const body = html(
    "tbody",
    {},
    rows.map((row) => html("tr", { "data-key": key(row) }, cells(row))),
  );
  return html("div", { class: "scroller", "data-key": "table" }, html("table", {}, head, body));
}

/**
 * A button that leads nowhere stays in its place, so that it keeps the focus.
 * @type {(label: string, shortcut: string, href: string | false) => Element}
 */
export const stepButton = (label, shortcut, href) =>
  html(
    "a",
    { class: "button", href, tabindex: href ? 0 : -1, "aria-keyshortcuts": shortcut, "aria-disabled": !href && "true" },
    label,
  );

/**
 * The content with links to the pages around it, or else why there is none.
 * @type {(route: Route, page: Paged<unknown>, paging: Paging, content: Content) => Content}
 */
export function paged(route, { total, offset, items }, { none, rows = PAGE_ROWS, offset: name = "offset" }, content) {
  /** @param {number} first */
  const from = (first) => route.scrolled(name, first);
  if (total === 0) return empty(none);
  if (items.length === 0) return empty("The list ends before this page. ", link(from(0), "Go to its start"));
  const end = offset + items.length;
  const pager = html(
    "nav",
    { class: "pager", "aria-label": "Rows" },
    html("span", {}, `${count(offset + 1)}–${count(end)} of ${count(total)}`),
    stepButton("Previous", "[", offset > 0 && from(offset - rows)),
    stepButton("Next", "]", end < total && from(end)),
  );
  return [html("div", {}, content), items.length < total && pager];
}
