"""Chromium, driven by Playwright's library for Node.js."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any, Self

from harness.programs import program
from harness.wait import TIMEOUT, wait_equal, wait_for

# Chromium otherwise calls its maker's servers.
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--no-proxy-server"]
_CELLS = r"""[...document.querySelectorAll("section")].filter(card => card.ariaLabel === TITLE)
  .flatMap(card => [...card.querySelectorAll("tr")])
  .map(row => [...row.cells].map(cell => cell.innerText.trim().replace(/\s+/g, " ")))"""


def _camel(name: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), name)


class Remote:
    """One of Playwright's objects. `page.get_by_role("link", exact=True)` calls `getByRole("link", {exact: true})`."""

    def __init__(self, bridge: subprocess.Popen[str], position: int, path: tuple[str, ...] = ()) -> None:
        self._bridge, self._position, self._path = bridge, position, path

    def __getattr__(self, name: str) -> "Remote":
        return Remote(self._bridge, self._position, (*self._path, _camel(name)))

    def __call__(self, *values: object, **options: object) -> Any:
        assert self._bridge.stdin and self._bridge.stdout
        last = [{_camel(name): value for name, value in options.items()}] if options else []
        call = {"object": self._position, "path": self._path, "values": [*values, *last]}
        print(json.dumps(call), file=self._bridge.stdin, flush=True)
        answer = json.loads(
            self._bridge.stdout.readline() or '{"error": "Node.js has exited"}',
            object_hook=lambda value: Remote(self._bridge, value["$object"]) if "$object" in value else value,
        )
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer["value"]


class Tab:
    """A page with cookies and storage of its own. The UI is at `url`."""

    def __init__(self, context: Remote, url: str) -> None:
        self.url = url
        self.context = context
        context.set_default_timeout(TIMEOUT * 1000)
        self.page: Remote = context.new_page()

    def open(self, view: str = "") -> None:
        self.page.goto(f"{self.url}#/{view}")
        self.settle()

    def settle(self) -> None:
        """Until the page is the one that the URL names."""
        self.page.evaluate("new Promise(resume => setTimeout(resume))")
        self.page.wait_for_selector("main[aria-busy=false]")

    @property
    def view(self) -> str:
        return str(self.page.evaluate("location.hash")).removeprefix("#/")

    def card(self, title: str) -> Any:
        return self.page.get_by_role("region", name=title, exact=True)

    def click(self, link: str, card: str = "") -> None:
        (self.card(card) if card else self.page).get_by_role("link", name=link, exact=True).first().click()
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def rows(self, card: str, *columns: str) -> list[list[str]]:
        """The text under these headings in a card's table."""
        head, *body = self.page.evaluate(_CELLS.replace("TITLE", json.dumps(card))) or [list(columns)]
        assert set(columns) <= set(head), head
        return [[row[head.index(column)] for column in columns] for row in body]

    def wait_rows(self, card: str, columns: list[str], *rows: list[str]) -> None:
        wait_equal(f"the rows of {card}", lambda: self.rows(card, *columns), list(rows))

    def wait_text(self, *texts: str, within: str = "body") -> None:
        def is_shown() -> bool:
            shown = " ".join(" ".join(self.page.locator(within).all_inner_texts()).split())
            assert all(text in shown for text in texts), shown
            return True

        wait_for(f"the page to say {texts}", is_shown)

    def faults(self) -> list[str]:
        """Exceptions, and all that was logged but for requests that failed: the UI reports those itself."""
        logged = [message.text() for message in self.page.console_messages()]
        return [*self.page.page_errors(), *(text for text in logged if not text.startswith("Failed to load resource"))]


class Browser:
    """Runs inside a `with` block. It ends when its input does, so it never outlives this process."""

    def __enter__(self) -> Self:
        self._bridge = subprocess.Popen(
            [program("node"), Path(__file__).with_name("playwright_bridge.cjs")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "NODE_PATH": str(program("node_modules"))},
        )
        self._chromium: Remote = Remote(self._bridge, 0).launch(executable_path=str(program("chromium")), args=_FLAGS)
        return self

    def __exit__(self, *_: object) -> None:
        self._chromium.close()
        self._bridge.communicate(timeout=TIMEOUT)

    def new_tab(self, url: str, **options: object) -> Tab:
        """Takes the options of Playwright's newContext."""
        return Tab(self._chromium.new_context(**{"viewport": {"width": 1360, "height": 900}, **options}), url)
