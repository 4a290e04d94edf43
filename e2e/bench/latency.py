"""Times pods from creation to binding as they arrive at a steady rate."""

import contextlib
import itertools
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from bench.backlog import Backlog, create_backlog
from bench.contenders import CONTENDERS
from bench.observer import pods_gaining
from bench.quiet import count_writes, wait_idle
from bench.sizes import Sizes
from bench.targets import Target
from harness import objects
from harness.api import Api, pod_path
from harness.control_plane import ControlPlane
from harness.table import print_table

_SECONDS = 10
_SCHEDULERS = ("berth", "kube-scheduler")


def _waits(api: Api, backlog: Backlog, prefix: str, count: int, rate: float, bind: bool) -> list[float]:
    """From just before each request to create a pod, until a watch shows it bound."""
    sent: dict[int, float] = {}
    waits = []

    def submit(index: int) -> None:
        name = f"{prefix}-{index}-pod"
        sent[index] = time.monotonic()
        api.create(objects.pod(name, application=f"{prefix}-{index // 50}"))
        if bind:
            target = {"kind": "Node", "name": backlog.nodes[index % len(backlog.nodes)]["metadata"]["name"]}
            api.text("POST", f"{pod_path(name)}/binding", {"metadata": {"name": name}, "target": target})

    def observe(version: str) -> None:
        with contextlib.closing(pods_gaining(api, "spec.nodeName", version)) as seen:
            for event in itertools.islice(seen, count):
                waits.append(time.monotonic() - sent[int(re.findall(rb"-(\d+)-pod", event)[0])])

    with ThreadPoolExecutor(max_workers=9) as pool:
        tasks = [pool.submit(observe, str(count_writes(api)))]
        start = time.monotonic()
        for index in range(count):
            time.sleep(max(start + index / rate - time.monotonic(), 0))
            tasks.append(pool.submit(submit, index))
        for task in tasks:
            task.result()
    return waits


def _measure(plane: ControlPlane, backlog: Backlog, name: str, turn: int, rate: float) -> tuple[float, float]:
    processes = CONTENDERS[name](plane, backlog) if name in _SCHEDULERS else []
    with contextlib.ExitStack() as stack:
        for process in processes:
            stack.callback(process.kill)
            process.spawn()
        _waits(plane.api, backlog, f"warm-{name}-{turn}", 50, rate, bind=not processes)
        wait_idle([plane.etcd, plane.apiserver, *processes])
        waits = _waits(plane.api, backlog, f"{name}-{turn}", round(rate * _SECONDS), rate, bind=not processes)
    return statistics.median(waits), statistics.quantiles(waits, n=100)[-1]


def measure_latency(sizes: Sizes, rate: float) -> list[Target]:
    """They take turns on one control plane. For bare bindings, whoever creates a pod binds it straight afterwards."""
    print(f"\nlatency: {sizes.nodes} nodes, {rate:.0f} pods/s", flush=True)
    with ControlPlane() as plane:
        backlog = create_backlog(plane.api, sizes.nodes, 0, 1, "plain")
        turns = [
            {name: _measure(plane, backlog, name, turn, rate) for name in CONTENDERS} for turn in range(sizes.rounds)
        ]
    p50, p99 = ({name: statistics.median(turn[name][i] for turn in turns) for name in CONTENDERS} for i in (0, 1))
    print_table(
        ["Creation to binding", "median, ms", "99th percentile, ms"],
        [[name, f"{p50[name] * 1e3:.1f}", f"{p99[name] * 1e3:.1f}"] for name in CONTENDERS],
    )
    ours, theirs = (max(p99[name] - p99["bindings"], 1e-4) for name in _SCHEDULERS)
    return [Target("The 99th percentile beyond a bare binding's, kube-scheduler / Berth", theirs / ours, 2)]
