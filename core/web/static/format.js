// Numbers and times as people read them.

/** @import {Amounts} from "./answers.js" */

const BINARY_UNITS = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const FIRST_RESOURCES = ["cpu", "memory"];
const digits = [0, 1, 2, 3].map((most) => new Intl.NumberFormat("en", { maximumFractionDigits: most }));

/** @param {number} value */
export const count = (value) => digits[0].format(value);

/** @type {(value: number, noun: string) => string} */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @type {(amounts: Amounts, resource: string) => number} */
export const amountOf = (amounts, resource) => (Object.hasOwn(amounts, resource) ? amounts[resource] : 0);

/** @type {(resource: string, value: number) => string} */
export function quantity(resource, value) {
  if (resource === "cpu") return digits[value < 100_000 ? 3 : value < 1_000_000 ? 1 : 0].format(value / 1000);
  if (!/^(memory|hugepages-.*|.*storage)$/.test(resource)) return count(value);
  const power = Math.floor(Math.log2(Math.max(value, 1)) / 10);
  return digits[1].format(value / 1024 ** power) + BINARY_UNITS[power];
}

/**
 * CPU and memory come first, and the number of pods last.
 * @param {string[]} resources
 */
export function inUsualOrder(resources) {
  /** @param {string} name */
  const rank = (name) => (FIRST_RESOURCES.includes(name) ? 0 : name === "pods" ? 2 : 1);
  return resources.toSorted((left, right) => rank(left) - rank(right) || left.localeCompare(right));
}

/** @param {Amounts} amounts */
export const amountTexts = (amounts) =>
  inUsualOrder(Object.keys(amounts))
    .filter((name) => name !== "pods")
    .map((name) => `${quantity(name, amounts[name])} ${name}`);

/** @type {(part: number, whole: number) => string} */
export const percent = (part, whole) => (whole > 0 ? `${Math.round((100 * part) / whole)}%` : "–");

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.floor(Math.max(milliseconds, 0) / 1000);
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit));
  if (days > 0) return `${days}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  if (minutes > 0) return `${minutes}m ${seconds % 60}s`;
  return seconds > 0 ? `${seconds}s` : "<1s";
}

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

/** @param {number} time */
export const clock = (time) => clockFormat.format(time);

/** @param {number} time */
export const dateAndClock = (time) => dateFormat.format(time);

/**
 * "UnderWay" becomes "Under way".
 * @param {string} name
 */
export const words = (name) => name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
