// Fields and links that change the URL's parameters. A field's name is its parameter.

/** @import {Scene} from "../scene.js" */
/** @import {Route} from "../route.js" */
import { html } from "../dom.js";
import { inUsualOrder } from "../format.js";

/** @type {(route: Route, label: string) => Element} */
export const searchBox = (route, label) =>
  html("input", {
    type: "search",
    name: "search",
    value: route.get("search"),
    placeholder: label,
    "aria-label": label,
    "aria-keyshortcuts": "/",
    autocomplete: "off",
    spellcheck: "false",
  });

/**
 * Each option is a value and its label.
 * @type {(name: string, label: string, chosen: string, options: string[][]) => Element}
 */
export function select(name, label, chosen, options) {
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  return html(
    "select",
    { name, "aria-label": label, "data-key": name },
    all.map(([value, text]) => html("option", { value, selected: value === chosen }, text)),
  );
}

/** @param {Scene} scene */
export const resourceSelect = ({ overview, resource }) =>
  select(
    "resource",
    "Resource",
    resource,
    inUsualOrder(overview.resources).map((name) => [name, name]),
  );

/**
 * Links, of which one is chosen: the first, if the parameter is absent.
 * @type {(route: Route, name: string, label: string, options: string[][]) => Element}
 */
export function tabs(route, name, label, options) {
  const chosen = route.get(name) || options[0][0];
  return html(
    "div",
    { class: "tabs", role: "group", "aria-label": label },
    options.map(([value, text]) =>
      html("a", { href: route.with({ [name]: value }), "aria-current": value === chosen && "true" }, text),
    ),
  );
}

/**
 * Shows the filters that a link has set and that have no field, each as a link that removes it.
 * @type {(route: Route, names: string[]) => Element[]}
 */
export const filterChips = (route, names) =>
  names
    .filter((name) => route.get(name))
    .map((name) =>
      html(
        "a",
        { class: "chip removable", href: route.with({ [name]: "" }), title: "Remove this filter" },
        `${name}: ${name === "cause" ? route.get(name).replace(/^\w+:/, "") : route.get(name)}`,
      ),
    );

/** @type {(route: Route, names: string[]) => boolean} */
export const isFiltered = (route, names) => names.some((name) => route.get(name));
