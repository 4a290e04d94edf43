// Follows the stream on which the core says when its history last grew.

import { viewUrl } from "./api.js";
import { tokenHeaders } from "./token.js";

const RETRY_MS = 2000;
// The core sends a line at least every 5 s.
const SILENCE_MS = 15_000;

/** @type {(url: string, stop: AbortSignal, onChange: (time: number) => void) => Promise<void>} */
async function readLines(url, stop, onChange) {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), SILENCE_MS);
  let watchdog = watch();
  const response = await fetch(url, { headers: tokenHeaders(), signal: AbortSignal.any([stop, silence.signal]) });
  if (!response.ok || !response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    clearTimeout(watchdog);
    watchdog = watch();
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) onChange(JSON.parse(line).changed);
  }
}

export class Changes {
  /** By the core's clock. Infinite while there is no stream, since anything may then have changed. */
  latest = Infinity;
  #partition = "";
  #stop = new AbortController();

  /** @param {string} partition Empty for none. */
  follow(partition) {
    if (partition === this.#partition) return;
    this.#partition = partition;
    this.#stop.abort();
    this.#stop = new AbortController();
    if (partition) void this.#run(viewUrl(partition, "changes"), this.#stop.signal);
  }

  /** @type {(url: string, stop: AbortSignal) => Promise<void>} */
  async #run(url, stop) {
    while (!stop.aborted) {
      // The next refresh finds out whether the core has gone, and says so.
      await readLines(url, stop, (time) => (this.latest = time)).catch(() => {});
      this.latest = Infinity;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}
