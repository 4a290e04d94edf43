"""Follows what the schedulers do to pods."""

import threading
from dataclasses import dataclass

from harness.api import PODS, Api, Json
from harness.cluster import scheduled_condition
from harness.watcher import Watcher

# The shim checks a placement again before it binds. That must not hide a wrong choice by the core.
_STOPPED_BY_SHIM = "The last placement failed"


@dataclass(frozen=True)
class Verdict:
    node: str | None
    refusal: str = ""
    # The pod is unbound, but not because every node was refused.
    failed: bool = False


class Verdicts:
    """The latest verdict on each pod, from one watch."""

    def __init__(self, api: Api) -> None:
        self._changed = threading.Condition()
        self._by_uid: dict[str, Verdict] = {}
        self._watcher = Watcher(api, PODS, self._handle)

    def stop(self) -> None:
        self._watcher.stop()

    def _handle(self, event: str, pod: Json) -> None:
        uid, condition = pod["metadata"]["uid"], scheduled_condition(pod)
        with self._changed:
            if event == "DELETED":
                self._by_uid.pop(uid, None)
            elif node := pod["spec"].get("nodeName"):
                self._by_uid[uid] = Verdict(node)
            elif condition.get("status") == "False" and condition["reason"] != "SchedulingGated":
                message = condition["message"]
                self._by_uid[uid] = Verdict(None, message, failed=_STOPPED_BY_SHIM in message)
            self._changed.notify_all()

    def wait(self, pod: Json, seconds: float, other_than: Verdict | None = None) -> Verdict | None:
        """Returns as soon as the pod's verdict differs from `other_than`, or when the time is up."""
        uid = pod["metadata"]["uid"]
        with self._changed:
            self._changed.wait_for(lambda: self._by_uid.get(uid) != other_than, seconds)
            return self._by_uid.get(uid)
