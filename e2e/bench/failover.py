"""Times the first binding in a busy cluster: from a start, and from a standby's getting the Lease."""

import contextlib
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from bench.backlog import Backlog
from bench.contenders import berth, kube_scheduler
from bench.observer import pods_gaining
from bench.quiet import count_writes, wait_idle
from bench.sizes import Sizes
from bench.targets import Target
from harness import controllers, objects
from harness.api import Api
from harness.control_plane import ControlPlane
from harness.replicas import Replicas, metric
from harness.swm import CRD_FILES
from harness.table import print_table
from harness.wait import wait_for

_ALLOWED_SECONDS = 2
_NAMESPACES = 20
_PATIENCE_SECONDS = 600


def _fill(api: Api, sizes: Sizes) -> None:
    def create_node(index: int) -> None:
        api.create(objects.node(f"n{index}", 64, resources={"pods": sizes.bound}))

    def create_pod(index: int) -> None:
        app = index % sizes.applications
        space, node = f"team-{app % _NAMESPACES}", f"n{index % sizes.nodes}"
        api.create(objects.pod(f"p{index}", "10m", namespace=space, application=f"app-{app}", nodeName=node))

    def create_job(index: int) -> None:
        api.create(controllers.job(f"j{index}"))

    for index in range(_NAMESPACES):
        api.create(objects.namespace(f"team-{index}"))
    with ThreadPoolExecutor(max_workers=4) as pool:
        list(pool.map(create_node, range(sizes.nodes)))
        list(pool.map(create_pod, range(sizes.bound)))
        list(pool.map(create_job, range(sizes.bound // 10)))
    for name in ("leader", "standby"):
        api.create(objects.foreign_pod(name, 0, "n0"))


def _time_of_binding(api: Api, name: str) -> float:
    """Creates a pod, and waits for it."""
    version = str(count_writes(api))
    api.create(objects.pod(name))
    with contextlib.closing(pods_gaining(api, "spec.nodeName", version)) as seen:
        next(seen)
    return time.time()


def _time_start(plane: ControlPlane, contender: str, turn: str) -> float:
    backlog = Backlog([], [])
    # As the chart starts it. After the first turn, that is a container's restart.
    flags = ("--leader-elect", "--pod-name=leader")
    processes = berth(plane, backlog, *flags) if contender == "berth" else kube_scheduler(plane, backlog)
    wait_idle([plane.etcd, plane.apiserver])
    with contextlib.ExitStack() as stack:
        started = time.time()
        for process in processes:
            stack.callback(process.kill)
            process.spawn()
        return _time_of_binding(plane.api, f"{contender}-{turn}") - started


def measure_failover(sizes: Sizes) -> list[Target]:
    print(f"\nfailover: {sizes.nodes} nodes, {sizes.bound} running pods", flush=True)
    with ControlPlane() as plane, Replicas(plane, plane.directory) as replicas:
        plane.install_crds("migrations.yaml")
        _fill(plane.api, sizes)
        turns = range(sizes.rounds)
        starts = [[_time_start(plane, name, f"{turn}") for name in ("berth", "kube-scheduler")] for turn in turns]
        cold, stock = map(statistics.median, zip(*starts, strict=True))
        plane.install_crds(*CRD_FILES)
        with_applications = statistics.median(_time_start(plane, "berth", f"swm-{turn}") for turn in turns)
        leader = replicas.add("--pod-name=leader").shim
        wait_for("the leader", lambda: leader.ready, _PATIENCE_SECONDS)
        _time_of_binding(plane.api, "first")
        standby = replicas.add("--pod-name=standby").shim
        wait_for("the standby", lambda: standby.ready, _PATIENCE_SECONDS)
        stopped = time.time()
        leader.terminate()
        bound = _time_of_binding(plane.api, "second")
        if replicas.holder()[0] != "standby":
            raise RuntimeError("the standby does not hold the Lease")
        acquired = datetime.fromisoformat(replicas.lease()["spec"]["acquireTime"]).timestamp()
        catch_up = metric(standby, 'catch_up_seconds{by="watch"}')
    print_table(
        [
            "start to binding, s",
            "with Applications, s",
            "kube-scheduler's, s",
            "SIGTERM to Lease, s",
            "Lease to caught up, s",
            "Lease to binding, s",
        ],
        [
            [
                f"{cold:.2f}",
                f"{with_applications:.2f}",
                f"{stock:.2f}",
                f"{acquired - stopped:.2f}",
                "by a list" if catch_up is None else f"{catch_up:.2f}",
                f"{bound - acquired:.2f}",
            ]
        ],
    )
    return [
        Target("2 s / a standby's time from the Lease to its first binding", _ALLOWED_SECONDS / (bound - acquired), 1),
        Target("From start to first binding, kube-scheduler / Berth", stock / cold, 1),
    ]
