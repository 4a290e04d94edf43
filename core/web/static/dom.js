// Builds elements, and updates the document to match them. Text only ever becomes text nodes and attribute values.

/**
 * @typedef {Node | string | number | false | null | undefined} Leaf
 * @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Content
 * @typedef {Record<string, string | number | boolean | undefined>} Attributes
 */

/** @type {(element: Element, attributes: Attributes, content: Content[]) => Element} */
function fill(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of content.flat(2)) {
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  }
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...content: Content[]) => Element} */
export const html = (tag, attributes = {}, ...content) => fill(document.createElement(tag), attributes, content);

/** @type {(tag: string, attributes?: Attributes, ...content: Content[]) => Element} */
export const svg = (tag, attributes = {}, ...content) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);

/** @param {Node} node */
const keyOf = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;

/** @type {(shown: Node, wanted: Node) => void} */
function patch(shown, wanted) {
  if (!(shown instanceof Element && wanted instanceof Element)) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const name of wanted.getAttributeNames()) {
    const value = wanted.getAttribute(name) ?? "";
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const value = isField(wanted) ? wanted.value : "";
  patchChildren(shown, wanted);
  if (isField(shown) && shown.value !== value) shown.value = value;
}

/** @type {(shown: Element, wanted: Element) => void} */
function patchChildren(shown, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (let child = shown.lastChild; child; child = child.previousSibling) {
    const alike = spare.get(keyOf(child));
    if (alike) alike.push(child);
    else spare.set(keyOf(child), [child]);
  }
  const children = [...wanted.childNodes].map((child) => {
    const kept = spare.get(keyOf(child))?.pop();
    if (kept) patch(kept, child);
    return kept ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else shown.insertBefore(child, next);
  }
}

/** @param {unknown} target */
export const isField = (target) => target instanceof HTMLInputElement || target instanceof HTMLSelectElement;

/**
 * Keeps the elements that it can, so that focus, selection and scrolling outlive a refresh. Siblings are paired by tag
 * and `data-key`, in order.
 * @type {(container: Element, ...content: Content[]) => void}
 */
export const show = (container, ...content) => patchChildren(container, html("div", {}, ...content));
