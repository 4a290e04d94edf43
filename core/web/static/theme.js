// The colours follow the system's until the button is pressed. The browser remembers that choice.

const KEY = "berth-theme";

/**
 * A browser may forbid storage, and then the choice lasts until the page is left.
 * @param {(storage: Storage) => void} use
 */
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

/** @param {Element} button */
export function startTheme(button) {
  const root = document.documentElement;
  withStorage((storage) => (root.dataset.theme = storage.getItem(KEY) ?? ""));
  button.addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const other = system === "dark" ? "light" : "dark";
    const theme = root.dataset.theme === other ? "" : other;
    root.dataset.theme = theme;
    withStorage((storage) => storage.setItem(KEY, theme));
  });
}
