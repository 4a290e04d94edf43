// The token that a guarded core asks for. It stays in this tab's storage, and never goes into a URL.

import { html } from "./dom.js";

const KEY = "berth-token";

/** @returns {Record<string, string>} */
export function tokenHeaders() {
  const token = sessionStorage.getItem(KEY);
  return token ? { "X-Berth-Token": token } : {};
}

/** @param {() => void} onGiven */
export function askForToken(onGiven) {
  if (document.querySelector("dialog")) return;
  const field = /** @type {HTMLInputElement} */ (
    html("input", { type: "password", required: true, pattern: " *[!-~]+ *", autocomplete: "off" })
  );
  const form = html(
    "form",
    {},
    html("h2", {}, sessionStorage.getItem(KEY) ? "That token is wrong" : "This core needs a token"),
    html("p", {}, "It is in the core's --http-token-file. With the chart, that is the Secret berth-token."),
    html("label", {}, "Token ", field),
    " ",
    html("button", {}, "Sign in"),
  );
  const dialog = /** @type {HTMLDialogElement} */ (html("dialog", { "aria-label": "Sign in" }, form));
  // The page would take what is typed for a filter or a shortcut.
  for (const type of ["input", "keydown"]) dialog.addEventListener(type, (event) => event.stopPropagation());
  dialog.addEventListener("close", () => dialog.remove());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sessionStorage.setItem(KEY, field.value.trim());
    dialog.remove();
    onGiven();
  });
  document.body.append(dialog);
  dialog.showModal();
}
