// All that a page shows follows from the URL's fragment, such as "#/nodes?sort=load", so every view has a link.

/** @typedef {Record<string, string | number | undefined>} Query */

const KEPT_BETWEEN_PAGES = ["partition", "resource"];
const FIRST_ROWS = { offset: undefined, holders: undefined, placed: undefined, evicted: undefined };

/**
 * Without what is empty.
 * @param {Query} query
 */
export function queryText(query) {
  const entries = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const text = new URLSearchParams(entries.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

export class Route {
  /** @param {string} fragment */
  constructor(fragment) {
    const [page, ...query] = fragment.replace(/^#?\/?/, "").split("?");
    this.page = page || "overview";
    this.parameters = new URLSearchParams(query.join("?"));
  }

  /** @param {string} name */
  get(name) {
    return this.parameters.get(name) ?? "";
  }

  /** @type {(...names: string[]) => Query} */
  pick(...names) {
    return Object.fromEntries(names.map((name) => [name, this.get(name)]));
  }

  /**
   * A link to another page.
   * @type {(page: string, query?: Query) => string}
   */
  to(page, query = {}) {
    return `#/${page}${queryText({ ...this.pick(...KEPT_BETWEEN_PAGES), ...query })}`;
  }

  /**
   * A link to this page with other parameters, with each list from its first row on.
   * @param {Query} changes
   */
  with(changes) {
    return this.to(this.page, { ...Object.fromEntries(this.parameters), ...FIRST_ROWS, ...changes });
  }

  /**
   * A link to this page with one of its lists from another row on.
   * @type {(name: string, first: number) => string}
   */
  scrolled(name, first) {
    return this.to(this.page, { ...Object.fromEntries(this.parameters), [name]: first > 0 ? first : undefined });
  }
}
