"""Times one contender as it drains a backlog through a restarted API server."""

import contextlib
import itertools
import re
import time
from dataclasses import dataclass

from bench.backlog import Backlog, check_drained
from bench.contenders import Contender
from bench.observer import pods_gaining
from bench.quiet import await_last_write, count_writes, wait_idle
from bench.usage import cpu_seconds, peak_mebibytes
from harness.berth import Shim
from harness.control_plane import ControlPlane
from harness.process import Process


@dataclass(frozen=True)
class Drain:
    pods: int
    first_binding: float  # Seconds since the processes were started.
    last_binding: float
    last_write: float
    dropped_events: int  # As the shim counts them.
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


def _measure(plane: ControlPlane, processes: list[Process], pods: int) -> Drain:
    api, servers = plane.api, [plane.etcd, plane.apiserver]
    wait_idle(servers)
    revision, servers_cpu, own_cpu = count_writes(api), cpu_seconds(servers), time.process_time()
    start = time.monotonic()
    for process in processes:
        process.spawn()
    with contextlib.closing(pods_gaining(api, "spec.nodeName", str(revision))) as seen:
        times = [time.monotonic() - start for _ in itertools.islice(seen, pods)]
    observer_cpu = time.process_time() - own_cpu
    last_write, cpu = await_last_write(api, processes)
    pages = "".join(process.get("/metrics")[1] for process in processes if isinstance(process, Shim))
    return Drain(
        pods=pods,
        first_binding=times[0],
        last_binding=times[-1],
        last_write=last_write - start,
        dropped_events=round(sum(map(float, re.findall(r"^berth_k8shim_events_dropped_total\S* (\S+)", pages, re.M)))),
        cpu=cpu,
        peak_mebibytes=peak_mebibytes(processes),
        writes=count_writes(api) - revision,
        control_plane_cpu=cpu_seconds(servers) - servers_cpu,
        observer_cpu=observer_cpu,
    )


def drain(contender: Contender, plane: ControlPlane, backlog: Backlog) -> Drain:
    """Starts from the objects that the plane had at its first drain. The contender's writes are the only ones."""
    plane.rewind()
    processes = contender(plane, backlog)
    try:
        result = _measure(plane, processes, len(backlog.pods))
    except OSError as error:
        logs = "\n".join(process.log_tail() for process in processes)
        raise RuntimeError(f"the backlog did not drain:\n{logs}") from error
    finally:
        for process in processes:
            process.kill()
    check_drained(plane.api, backlog)
    return result
