"""Measures what a scheduler spends to make room for urgent pods on a full cluster."""

import contextlib
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from bench.backlog import Backlog
from bench.contenders import Contender
from bench.observer import pods_gaining
from bench.quiet import await_last_write, count_writes, wait_idle
from bench.usage import cpu_seconds
from harness import objects
from harness.api import PODS, Api, Json, pod_path
from harness.control_plane import ControlPlane
from harness.process import Process
from harness.wait import wait_for

_PODS_PER_NODE = 2
_POD_CPUS = 4


@dataclass(frozen=True)
class Preemptions:
    seconds: float  # From the first urgent pod's creation to the last nomination.
    cpu: dict[str, float]  # Seconds by process, from that creation until the last write.


def _create(api: Api, items: list[Json]) -> None:
    with ThreadPoolExecutor(max_workers=4) as pool:
        list(pool.map(api.create, items))


def _fill(api: Api, nodes: int) -> None:
    names = [f"node-{index:05}" for index in range(nodes)]
    _create(api, [objects.priority_class("urgent", 1000)])
    _create(api, [objects.node(name, _PODS_PER_NODE * _POD_CPUS) for name in names])
    running = [
        objects.pod(
            f"low-{index:06}",
            _POD_CPUS,
            application=f"app-{index % 200}",
            nodeName=name,
            terminationGracePeriodSeconds=3600,
        )
        for index, name in enumerate(names * _PODS_PER_NODE)
    ]
    _create(api, running)


def _measure(api: Api, processes: list[Process], count: int) -> Preemptions:
    for process in processes:
        process.spawn()
    api.create(objects.pod("probe", 0))
    wait_for("the scheduler to have read the cluster", lambda: api.get(pod_path("probe"))["spec"].get("nodeName"))
    wait_idle(processes)
    before = {process.name: cpu_seconds([process]) for process in processes}
    revision, start = count_writes(api), time.monotonic()
    urgent = [
        objects.pod(f"high-{index:06}", _POD_CPUS, application="urgent", priorityClassName="urgent")
        for index in range(count)
    ]
    with ThreadPoolExecutor(max_workers=1) as pool:
        created = pool.submit(_create, api, urgent)
        with contextlib.closing(pods_gaining(api, "status.nominatedNodeName", str(revision))) as nominated:
            list(itertools.islice(nominated, count))
        created.result()
    seconds = time.monotonic() - start
    _, after = await_last_write(api, processes)
    return Preemptions(seconds, {name: after[name] - before[name] for name in after})


def preempt(contender: Contender, nodes: int, count: int) -> Preemptions:
    """No kubelet runs, so the victims stay and nothing is bound: only planning and its writes are measured."""
    with ControlPlane() as plane:
        _fill(plane.api, nodes)
        processes = contender(plane, Backlog([], []))
        try:
            result = _measure(plane.api, processes, count)
        finally:
            for process in processes:
                process.kill()
        victims = sum("deletionTimestamp" in pod["metadata"] for pod in plane.api.items(PODS))
        if victims != count:
            raise RuntimeError(f"{count} urgent pods needed as many victims, and {victims} were stopped")
        return result
