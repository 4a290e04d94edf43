"""What `kubectl describe` and the core's explain route tell a user."""

import re
from typing import NamedTuple

from harness.api import Json
from harness.cluster import Cluster
from harness.wait import wait_for

_EVENT = re.compile(r"^ +(Normal|Warning) +(\S+) +(.+?) +berth +(.*)$", re.MULTILINE)


class EventLine(NamedTuple):
    type: str
    reason: str
    age: str
    message: str


def described_events(cluster: Cluster, name: str, kind: str = "pod") -> list[EventLine]:
    """Berth's lines under "Events"."""
    text = cluster.plane.kubectl("describe", kind, name)
    return [EventLine(*line) for line in _EVENT.findall(text.rpartition("\nEvents:")[2])]


def wait_described(cluster: Cluster, name: str, reason: str, saying: str = "", kind: str = "pod") -> EventLine:
    def find() -> EventLine:
        lines = described_events(cluster, name, kind)
        found = [line for line in lines if line.reason == reason and saying in line.message]
        assert found, lines
        return found[-1]

    return wait_for(f"a {reason} event on {name}, saying {saying!r}", find)


def explanation(cluster: Cluster, name: str) -> Json:
    answer: Json = cluster.core.rest(f"/ws/v1/partition/default/explain/default/{name}")
    return answer
