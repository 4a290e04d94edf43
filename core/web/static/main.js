// Draws the page that the URL names, and draws it again when the URL or the cluster changes.

/** @import {Partitions} from "./answers.js" */
/** @import {Content} from "./dom.js" */
/** @import {Situation} from "./frame.js" */
import { getPartitions, Reader, Refused, Unreachable } from "./api.js";
import { Changes } from "./changes.js";
import { isField, show } from "./dom.js";
import { drawBanners, drawMenu, drawStatus } from "./frame.js";
import { onKey } from "./keyboard.js";
import { findPage } from "./pages.js";
import { link, notice } from "./parts/basics.js";
import { Route } from "./route.js";
import { startTheme } from "./theme.js";
import { askForToken } from "./token.js";

const TICK_MS = 100;
const LEAST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5000;
const TYPING_PAUSE_MS = 150;
// Some changes, such as a binding's confirmation, follow an event without being one.
const AFTERMATH_MS = 1000;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const changes = new Changes();
/** @type {Situation} */
const situation = { partitions: [] };
/** @type {AbortController | undefined} */
let running;
let notBefore = 0;
let notAfter = 0;
let readAt = 0; // By the core's clock.
let shownPlace = "";

/** @type {(route: Route, partitions: Partitions, signal: AbortSignal) => Promise<Content>} */
async function drawPage(route, { instance }, signal) {
  const names = situation.partitions;
  const partition = route.get("partition") || (names.includes("default") ? "default" : (names[0] ?? ""));
  changes.follow(names.includes(partition) && !document.hidden ? partition : "");
  if (!names.includes(partition)) {
    situation.overview = undefined;
    if (names.length === 0)
      return notice("No cluster yet", "The core is running. Start berth-k8shim to connect a cluster.");
    return notice("Not found", `There is no partition ${partition}. `, link("#/", "Go to the overview"));
  }
  const reader = new Reader(instance, partition, signal);
  const overview = (situation.overview = await reader.get("overview"));
  const page = findPage(route.page);
  if (!page) throw new Refused(404, `There is no page ${route.page}`);
  const content = await page.draw({
    route,
    reader,
    overview,
    resource: route.get("resource") || "cpu",
    now: overview.time,
  });
  readAt = reader.oldest;
  return content;
}

/** @type {(route: Route, error: unknown) => Content} */
function drawFailure(route, error) {
  if (error instanceof Unreachable) return notice("The core cannot be reached", `${error.message} Trying again.`);
  if (!(error instanceof Refused)) reportError(error);
  const title = error instanceof Refused && error.status === 404 ? "Not found" : "This cannot be shown";
  const page = findPage(route.page);
  const way = link(route.to(page?.below ?? page?.name ?? "overview"), "Start again");
  return notice(title, `${error instanceof Error ? error.message : error}`.replace(/\.?$/, ". "), way);
}

/** @type {(route: Route, content: Content) => void} */
function showPage(route, content) {
  const subject = route.get("name") || route.get("id");
  const place = `${route.page} ${subject}`;
  if (place !== shownPlace) part("page").replaceChildren();
  show(part("page"), content);
  document.title = [subject, findPage(route.page)?.title, "Berth"].filter(Boolean).join(" · ");
  if (shownPlace && place !== shownPlace) {
    part("page").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shownPlace = place;
}

async function refresh() {
  const { signal } = (running = new AbortController());
  const route = new Route(location.hash);
  /** @type {Content} */
  let content;
  let outage;
  try {
    const partitions = await getPartitions(signal);
    situation.partitions = partitions.items.map(({ name }) => name);
    content = await drawPage(route, partitions, signal);
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof Unreachable) outage = error.message;
    if (error instanceof Refused && error.status === 401) askForToken(() => onNewUrl(0));
    content = drawFailure(route, error);
  }
  if (signal.aborted) return;
  running = undefined;
  notBefore = performance.now() + LEAST_PAUSE_MS;
  notAfter = performance.now() + (outage ? LEAST_PAUSE_MS : LONGEST_PAUSE_MS);
  situation.outage = outage;
  if (!outage) situation.updated = Date.now();
  // During an outage, what was last known is of more use than an error.
  if (!outage || situation.updated === undefined) showPage(route, content);
  part("page").ariaBusy = "false";
  part("page").classList.toggle("stale", outage !== undefined && situation.updated !== undefined);
  show(part("menu"), drawMenu(route, situation));
  show(part("status"), drawStatus(situation));
  show(part("banners"), drawBanners(route, situation));
}

function tick() {
  const now = performance.now();
  if (running || document.hidden || now < notBefore) return;
  if (now >= notAfter || readAt < changes.latest + AFTERMATH_MS) void refresh();
}

/** @param {number} pause */
function onNewUrl(pause) {
  running?.abort();
  running = undefined;
  situation.updated = undefined;
  notBefore = notAfter = performance.now() + pause;
  part("page").ariaBusy = "true";
  tick();
}

addEventListener("hashchange", () => onNewUrl(0));
addEventListener("keydown", onKey);
addEventListener("input", ({ target }) => {
  if (!isField(target)) return;
  const url = new Route(location.hash).with({ [target.name]: target.value });
  if (target instanceof HTMLSelectElement) history.pushState(null, "", url);
  else history.replaceState(null, "", url);
  onNewUrl(target instanceof HTMLSelectElement ? 0 : TYPING_PAUSE_MS);
});
// A browser opens only six connections to a host, so tabs that nobody sees give up their streams.
document.addEventListener("visibilitychange", () => document.hidden && changes.follow(""));
part("skip").addEventListener("click", () => part("page").focus());
startTheme(part("theme"));
setInterval(tick, TICK_MS);
void refresh();
