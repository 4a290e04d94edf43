"""Finds the moments at which a measurement can begin and end."""

import time

from bench.usage import cpu_seconds
from harness.api import Api
from harness.process import Process
from harness.wait import wait_for

_QUIET_SECONDS = 1.0


def count_writes(api: Api) -> int:
    """etcd's count of writes."""
    return int(api.get("/api/v1/namespaces?limit=1")["metadata"]["resourceVersion"])


def wait_idle(processes: list[Process]) -> None:
    def is_idle() -> bool:
        before = cpu_seconds(processes)
        time.sleep(_QUIET_SECONDS)
        return cpu_seconds(processes) - before < 0.1 * _QUIET_SECONDS

    wait_for("the processes to be idle", is_idle)


def await_last_write(api: Api, processes: list[Process]) -> tuple[float, dict[str, float]]:
    """Writes such as events may trail the bindings. Gives its time, and each process's CPU until then."""
    revision, changed = 0, time.monotonic()
    cpu: dict[str, float] = {}
    while time.monotonic() - changed < _QUIET_SECONDS:
        if (latest := count_writes(api)) != revision:
            revision, changed = latest, time.monotonic()
            cpu = {process.name: cpu_seconds([process]) for process in processes}
        time.sleep(0.05)
    return changed, cpu
