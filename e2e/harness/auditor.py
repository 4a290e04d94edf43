"""Checks every binding as it happens, since a later deletion could hide an overfilled node."""

import threading
from typing import Self

from harness import books
from harness.api import NODES, PODS, Api, Json
from harness.wait import TIMEOUT
from harness.watcher import Watcher


class Auditor:
    """Follows the pods inside a `with` block. The nodes must not change meanwhile."""

    def __init__(self, api: Api) -> None:
        self.violations: list[str] = []
        self.audited: set[str] = set()  # The names of the pods whose binding it has checked.
        self._progress = threading.Condition()
        self._api = api
        self._nodes = {node["metadata"]["name"]: node for node in api.items(NODES)}
        self._bound: dict[str, Json] = {}
        self._lists = 0

    def __enter__(self) -> Self:
        self._watcher = Watcher(self._api, PODS, self._handle, field_selector="spec.nodeName!=", on_list=self._forget)
        return self

    def __exit__(self, *_: object) -> None:
        self._watcher.stop()

    def wait_audited(self, count: int) -> None:
        """Returns the moment that `count` bindings have been seen, while others are still in flight."""
        with self._progress:
            if not self._progress.wait_for(lambda: len(self.audited) >= count, TIMEOUT):
                raise TimeoutError(f"saw {len(self.audited)} bindings, and waited for {count}")

    def _forget(self) -> None:
        self._bound.clear()
        self._lists += 1

    def _handle(self, event: str, pod: Json) -> None:
        uid, name = pod["metadata"]["uid"], pod["metadata"]["name"]
        if event == "DELETED":
            self._bound.pop(uid, None)
            return
        self._bound[uid] = pod
        # A later list holds the bindings that the watch has missed.
        if (event == "ADDED" or (event == "LISTED" and self._lists > 1)) and books.is_ours(pod):
            node = pod["spec"]["nodeName"]
            room = books.free_room(self._nodes[node], self._bound.values())
            if any(room.get(resource, 0) < 0 for resource in books.cost(pod)):
                self.violations.append(f"binding {name} left {node} with {room}")
            with self._progress:
                self.audited.add(name)
                self._progress.notify_all()
