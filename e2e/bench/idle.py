"""Measures what Berth does while many pods wait and nothing changes."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

from bench.sizes import Sizes
from bench.targets import Target
from bench.usage import cpu_seconds
from harness import objects
from harness.api import Api
from harness.berth import Core, Shim
from harness.control_plane import ControlPlane
from harness.table import print_table

# Longer than any of Berth's timers.
_SECONDS = 65
_QUIET_SECONDS = 10
# Only so that telling every pod takes minutes, and not most of an hour.
_FAST_WRITES = ("--status-writes-per-second=5000", "--event-writes-per-second=5000")


def _count_writes(api: Api) -> int:
    """To pods and events, as the API server counts them."""
    pattern = r'^apiserver_request_total\{.*resource="(?:pods|events)".*verb="(?:POST|PUT|PATCH)".*\} (\S+)$'
    return sum(int(float(count)) for count in re.findall(pattern, api.text("GET", "/metrics"), re.MULTILINE))


def _wait_until_told(api: Api, at_least: int) -> None:
    before = -1
    while (writes := _count_writes(api)) != before:
        before = writes
        time.sleep(_QUIET_SECONDS)
    if writes < at_least:
        raise RuntimeError(f"the writes stopped at {writes}, before {at_least}")


def measure_idle(sizes: Sizes) -> list[Target]:
    print(f"\nidle: {sizes.waiting} waiting pods", flush=True)
    with ControlPlane() as plane:
        api = plane.api
        pods = (objects.pod(f"p{i}", 16, application=f"app-{i % sizes.applications}") for i in range(sizes.waiting))
        with ThreadPoolExecutor(max_workers=4) as pool:
            list(pool.map(lambda item: api.create(item).clear(), [*(objects.node(f"n{i}") for i in range(4)), *pods]))
        core = Core(plane.directory)
        shim = Shim(plane.directory, core.address, plane.kubeconfig, *_FAST_WRITES)
        try:
            created = _count_writes(api)
            core.start()
            shim.start()
            shim.wait_ready()
            _wait_until_told(api, created + sizes.waiting)
            before, writes = [cpu_seconds([each]) for each in (core, shim)], _count_writes(api)
            time.sleep(_SECONDS)
            percents = [
                100 * (cpu_seconds([each]) - cpu) / _SECONDS for each, cpu in zip((core, shim), before, strict=True)
            ]
            writes = _count_writes(api) - writes
        finally:
            shim.kill()
            core.kill()
    print_table(
        ["core, % of a core", "shim, % of a core", "writes"], [[*(f"{each:.3f}" for each in percents), str(writes)]]
    )
    return [
        Target("1% of a core / the idle CPU of both", 1 / sum(percents), 1),
        Target("1 / (1 + the writes while idle)", 1 / (1 + writes), 1),
    ]
