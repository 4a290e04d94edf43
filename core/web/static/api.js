// Reads the core's views. Every URL is relative, so that the UI works below any path of a proxy.

/** @import {Partitions, Views} from "./answers.js" */
/** @import {Query} from "./route.js" */
import { queryText } from "./route.js";
import { tokenHeaders } from "./token.js";

const TIMEOUT_MS = 20_000;

/** The core could not be reached, or is stopping. */
export class Unreachable extends Error {}

/** The core, or a proxy before it, answered that it will not. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {(partition: string, view: string) => string} */
export const viewUrl = (partition, view) => `ws/v1/partition/${encodeURIComponent(partition)}/view/${view}`;

/** @type {(url: string, signal: AbortSignal) => Promise<unknown>} */
async function getJson(url, signal) {
  const response = await fetch(url, {
    headers: tokenHeaders(),
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  }).catch(() => {
    throw new Unreachable("It does not answer.");
  });
  const answer = await response.json().catch(() => undefined);
  if (response.ok && answer) return answer;
  const message = answer?.message ?? `The answer, with status ${response.status}, was not one of Berth's.`;
  throw response.status >= 400 && response.status < 500
    ? new Refused(response.status, message)
    : new Unreachable(message);
}

/** @param {AbortSignal} signal */
export const getPartitions = async (signal) =>
  /** @type {Partitions} */ (await getJson("ws/v1/view/partitions", signal));

/** The requests of one refresh. */
export class Reader {
  /** By the core's clock, when the oldest of the answers was read. */
  oldest = Infinity;

  /**
   * @param {string} instance
   * @param {string} partition
   * @param {AbortSignal} signal
   */
  constructor(instance, partition, signal) {
    this.instance = instance;
    this.partition = partition;
    this.signal = signal;
  }

  /**
   * @template {keyof Views} Name
   * @param {Name} view
   * @param {Query} query
   */
  async get(view, query = {}) {
    const url = viewUrl(this.partition, view) + queryText(query);
    const answer = /** @type {Views[Name] & {time: number}} */ (await getJson(url, this.signal));
    this.oldest = Math.min(this.oldest, answer.time);
    return answer;
  }
}
