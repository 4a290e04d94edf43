// Lets browser.py call Playwright. Each line of input names an object's method, and each line of output is its result.

const { createInterface } = require("node:readline");
const { chromium } = require("playwright-core");

/** Playwright's objects, which stay here and travel as their positions. */
const objects = /** @type {any[]} */ ([chromium]);

/** @type {(value: unknown) => unknown} */
function plain(value) {
  if (value instanceof Error) return value.message;
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== "object" || value === null || value.constructor === Object) return value ?? null;
  return { $object: objects.push(value) - 1 };
}

async function serve() {
  for await (const line of createInterface({ input: process.stdin })) {
    const { object, path, values } = JSON.parse(line);
    const method = path.pop();
    let answer;
    try {
      let target = objects[object];
      for (const name of path) target = target[name];
      answer = { value: plain(await target[method](...values)) };
    } catch (error) {
      answer = { error: plain(error) };
    }
    console.log(JSON.stringify(answer));
  }
  // Playwright closes its browsers on the way out.
  process.exit();
}

void serve();
