"""Times one contender as it drains a backlog through a fresh API server."""

import contextlib
import itertools
import time
from dataclasses import dataclass

from bench.backlog import check_drained, create_backlog
from bench.contenders import Contender
from bench.observer import bindings
from bench.usage import cpu_seconds, peak_mebibytes
from harness.api import Api
from harness.control_plane import ControlPlane
from harness.process import Process
from harness.wait import wait_for

_QUIET_SECONDS = 1.0


@dataclass(frozen=True)
class Drain:
    pods: int
    first_binding: float  # Seconds since the processes were started.
    last_binding: float
    cpu: dict[str, float]  # Seconds by process, until the last write of any kind.
    peak_mebibytes: float
    writes: int
    control_plane_cpu: float
    observer_cpu: float

    @property
    def pods_per_second(self) -> float:
        return self.pods / self.last_binding

    @property
    def cpu_per_pod(self) -> float:
        return sum(self.cpu.values()) / self.pods


def _revision(api: Api) -> int:
    """etcd's count of writes."""
    return int(api.get("/api/v1/namespaces?limit=1")["metadata"]["resourceVersion"])


def _wait_idle(servers: list[Process]) -> None:
    def is_idle() -> bool:
        before = cpu_seconds(servers)
        time.sleep(_QUIET_SECONDS)
        return cpu_seconds(servers) - before < 0.1 * _QUIET_SECONDS

    wait_for("the control plane to be idle", is_idle)


def _cpu_at_last_write(api: Api, processes: list[Process]) -> dict[str, float]:
    """Writes such as events may trail the bindings."""
    revision, changed = 0, time.monotonic()
    cpu: dict[str, float] = {}
    while time.monotonic() - changed < _QUIET_SECONDS:
        if (latest := _revision(api)) != revision:
            revision, changed = latest, time.monotonic()
            cpu = {process.name: cpu_seconds([process]) for process in processes}
        time.sleep(0.05)
    return cpu


def _measure(plane: ControlPlane, processes: list[Process], pods: int) -> Drain:
    api, servers = plane.api, [plane.etcd, plane.apiserver]
    _wait_idle(servers)
    revision, servers_cpu, own_cpu = _revision(api), cpu_seconds(servers), time.process_time()
    start = time.monotonic()
    for process in processes:
        process.spawn()
    with contextlib.closing(bindings(api, str(revision))) as seen:
        times = [time.monotonic() - start for _ in itertools.islice(seen, pods)]
    observer_cpu = time.process_time() - own_cpu
    return Drain(
        pods=pods,
        first_binding=times[0],
        last_binding=times[-1],
        cpu=_cpu_at_last_write(api, processes),
        peak_mebibytes=peak_mebibytes(processes),
        writes=_revision(api) - revision,
        control_plane_cpu=cpu_seconds(servers) - servers_cpu,
        observer_cpu=observer_cpu,
    )


def drain(contender: Contender, nodes: int, pods: int, applications: int) -> Drain:
    """No kubelet runs, so the contender's writes are the only ones."""
    with ControlPlane() as plane:
        backlog = create_backlog(plane.api, nodes, pods, applications)
        processes = contender(plane, backlog)
        try:
            result = _measure(plane, processes, pods)
        except OSError as error:
            logs = "\n".join(process.log_tail() for process in processes)
            raise RuntimeError(f"the backlog did not drain:\n{logs}") from error
        finally:
            for process in processes:
                process.kill()
        check_drained(plane.api, backlog)
        return result
