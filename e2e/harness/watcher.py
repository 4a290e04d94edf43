"""Follows a collection on a thread."""

import contextlib
import json
import socket
import threading
from collections.abc import Callable

from harness.api import CONNECTION_ERRORS, Api, ApiError, Json


class Watcher:
    """Calls `handle(type, object)` in order: with "LISTED" for what exists, then with the watch's events.

    After an error it lists again, and deletions in between are not reported. `on_list` precedes each list's items.
    """

    def __init__(
        self,
        api: Api,
        path: str,
        handle: Callable[[str, Json], None],
        field_selector: str = "",
        on_list: Callable[[], None] = lambda: None,
    ) -> None:
        self._api = api
        self._on_list = on_list
        self._path = f"{path}?fieldSelector={field_selector}"
        self._handle = handle
        self._stopping = threading.Event()
        self._socket: socket.socket | None = None
        # Listed here, so that every change after the constructor comes as an event.
        self._thread = threading.Thread(target=self._run, args=[self._list()], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """When this returns, `handle` is not running and never will again."""
        self._stopping.set()
        if self._socket is not None:
            with contextlib.suppress(OSError):
                # The plain socket's method, because that of TLS must not run beside a read.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
        self._thread.join()

    def _list(self) -> str:
        listed = self._api.get(self._path)
        self._on_list()
        for item in listed["items"]:
            self._handle("LISTED", item)
        return str(listed["metadata"]["resourceVersion"])

    def _watch(self, version: str) -> str | None:
        """Returns where to resume, or None if only a new list will do."""
        with contextlib.closing(self._api.connect(timeout=None)) as connection:
            connection.request("GET", f"{self._path}&watch=1&resourceVersion={version}", headers=self._api.headers)
            self._socket = connection.sock
            if self._stopping.is_set():
                return None
            for line in connection.getresponse():
                event = json.loads(line) if line.endswith(b"\n") else {}
                if self._stopping.is_set() or event.get("type") not in ("ADDED", "MODIFIED", "DELETED"):
                    return None
                self._handle(event["type"], event["object"])
                version = event["object"]["metadata"]["resourceVersion"]
        return version

    def _run(self, version: str | None) -> None:
        while True:
            try:
                version = self._watch(version or self._list())
            except (ApiError, *CONNECTION_ERRORS):
                version = None
            if self._stopping.wait(0.1):
                return
