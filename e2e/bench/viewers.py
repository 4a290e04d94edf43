"""Makes the requests of open web UIs, without the browsers' own use of the processor."""

import contextlib
import gzip
import http.client
import itertools
import json
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self
from urllib.parse import quote

from harness.api import Json
from harness.wait import TIMEOUT, wait_for

# What each page asks for, beside the partitions and the overview. test_ui.py compares these with the real UI's.
PAGES = {
    "overview": ["usage?resource=cpu", "causes?limit=5", "holders?by=queue&resource=cpu&limit=8"],
    "queues": ["queues?limit=100"],
    "nodes": ["node-map?resource=cpu", "nodes?resource=cpu"],
    "applications": ["applications?resource=cpu"],
    "pods": ["pods?resource=cpu"],
    "events": ["events?limit=100"],
    "node?name={node}": ["node?name={node}", "pods?node={node}&resource=cpu"],
    "application?id={application}": ["application?id={application}", "pods?application={application}&resource=cpu"],
    "migrations": ["migrations?limit=20"],
}


class Viewers:
    """Inside a `with` block, so many UIs are open on the pages in turn. Each reads its page whenever its stream speaks.

    The partition must exist. Leaving the block raises an error if a request has failed.
    """

    def __init__(self, address: str, count: int = 10, partition: str = "default") -> None:
        self.requests = 0
        self.slowest = 0.0  # Seconds, for all the requests of one page.
        self._address = address
        self._count = count
        self._views = f"/ws/v1/partition/{quote(partition, safe='')}/view/"
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._streams: list[socket.socket] = []
        self._pool = ThreadPoolExecutor(max(count, 1))
        self._viewers: list[Future[None]] = []

    def __enter__(self) -> Self:
        pages = itertools.islice(itertools.cycle(self._pages()), self._count)
        self._viewers = [self._pool.submit(self._view, page) for page in pages]
        wait_for("every UI to open", lambda: len(self._streams) == self._count or any(map(Future.done, self._viewers)))
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for stream in self._streams:
            with contextlib.suppress(OSError), stream:
                stream.shutdown(socket.SHUT_RDWR)
        self._pool.shutdown()
        for viewer in self._viewers:
            viewer.result()

    def _connect(self) -> contextlib.closing[http.client.HTTPConnection]:
        return contextlib.closing(http.client.HTTPConnection(self._address, timeout=TIMEOUT))

    def _get(self, connection: http.client.HTTPConnection, path: str) -> Callable[[], Json]:
        """The answer is parsed only if the result is called."""
        connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
        response = connection.getresponse()
        body = response.read()
        # A node or application may go while its page is open.
        if response.status != http.client.OK and not (response.status == http.client.NOT_FOUND and "?" in path):
            raise RuntimeError(f"{path}: {response.status} {body!r}")
        with self._lock:
            self.requests += 1
        return lambda: dict(json.loads(gzip.decompress(body) if response.getheader("Content-Encoding") else body))

    def _pages(self) -> list[list[str]]:
        with self._connect() as connection:
            nodes = self._get(connection, f"{self._views}nodes?limit=1")()["items"]
            applications = self._get(connection, f"{self._views}applications?limit=1")()["items"]
        names = {
            "node": quote(nodes[0]["name"], safe="") if nodes else "none",
            "application": quote(applications[0]["id"], safe="") if applications else "none",
        }
        return [[request.format(**names) for request in page] for page in PAGES.values()]

    def _show(self, connection: http.client.HTTPConnection, page: list[str]) -> None:
        start = time.monotonic()
        for path in ["/ws/v1/view/partitions", *(self._views + request for request in ["overview", *page])]:
            self._get(connection, path)
        with self._lock:
            self.slowest = max(self.slowest, time.monotonic() - start)

    def _view(self, page: list[str]) -> None:
        with self._connect() as connection, self._connect() as stream:
            stream.request("GET", f"{self._views}changes")
            # The connection gives up its socket with an answer that has no end.
            held = stream.sock.dup()
            with stream.getresponse() as lines:
                if lines.status != http.client.OK:
                    raise RuntimeError(f"changes: {lines.status} {lines.read()!r}")
                lines.readline()
                self._show(connection, page)
                self._streams.append(held)
                while not self._stopping.is_set():
                    with contextlib.suppress(http.client.IncompleteRead, ConnectionResetError):
                        if lines.readline():
                            self._show(connection, page)
                            continue
                    if not self._stopping.is_set():
                        raise RuntimeError("The core ended the stream of changes")
