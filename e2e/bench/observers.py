"""The core's throughput in a full-sized cluster while people look and ask, against without them."""

import contextlib
import json
import re
import statistics
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.sizes import Sizes
from bench.targets import Target
from bench.viewers import Viewers
from harness.berth import Core
from harness.process import Process
from harness.programs import ROOT
from harness.table import print_table
from harness.wait import TIMEOUT

_VIEWERS = 10
_ROUNDS = 5
_SECONDS = 6
_JOB = {
    "shapes": [{"id": 1, "resources": {"cpu": "2", "memory": "8Gi", "pods": "1"}}],
    "applications": [{"id": "trial", "namespace": "team-0"}],
    "asks": [{"id": f"trial-{index}", "application": "trial", "shape_id": 1} for index in range(100)],
}


@dataclass(frozen=True)
class _Answer:
    seconds: float
    pause: float  # Of scheduling, while the partition was copied.


def _placements(core: Core) -> float:
    found = re.search(r"^berth_placements_total\S* (\S+)$", core.get("/metrics")[1], re.MULTILINE)
    return float(found[1]) if found else 0


def _rate(core: Core) -> float:
    before, start = _placements(core), time.monotonic()
    time.sleep(_SECONDS)
    return (_placements(core) - before) / (time.monotonic() - start)


def _ask(core: Core) -> _Answer:
    url = f"http://{core.http}/ws/v1/partition/default/what-if"
    request = urllib.request.Request(url, json.dumps(_JOB).encode(), {"Content-Type": "application/json"})
    start = time.monotonic()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=TIMEOUT) as response:
        answer = json.load(response)
    if not answer["yes"]:
        raise RuntimeError(f"the job should fit: {answer['message']}")
    return _Answer(time.monotonic() - start, int(answer["pause"]) / 1e9)


@contextlib.contextmanager
def _asking_each_second(core: Core, answers: list[_Answer]) -> Iterator[None]:
    stop = threading.Event()

    def keep_asking() -> None:
        while True:
            answers.append(_ask(core))
            if stop.wait(max(1 - answers[-1].seconds, 0)):
                return

    with ThreadPoolExecutor(1) as pool:
        asker = pool.submit(keep_asking)
        try:
            yield
        finally:
            stop.set()
        asker.result()


def measure_observers(sizes: Sizes) -> Target:
    """The two take turns on one core, since they differ by less than the machine's speed drifts."""
    alone, observed = [], []
    answers: list[_Answer] = []
    with tempfile.TemporaryDirectory() as directory, contextlib.ExitStack() as stack:
        core = Core(Path(directory))
        stack.callback(core.kill)
        core.start()
        flags = ["--core", core.address, "--nodes", str(sizes.nodes), "--asks", str(sizes.running), "--turnover"]
        driver = Process([ROOT / "bazel-bin/core/bench/drive", *flags], Path(directory, "drive.log"))
        stack.callback(driver.kill)
        driver.spawn()
        driver.wait_until("to fill the history", lambda: _placements(core) > 5 * sizes.running)
        for _ in range(_ROUNDS):
            alone.append(_rate(core))
            with Viewers(core.http, _VIEWERS), _asking_each_second(core, answers):
                observed.append(_rate(core))
        if not driver.running:
            raise RuntimeError(f"the driver has stopped:\n{driver.log_tail()}")
    rates = {"alone": alone, f"{_VIEWERS} UIs and a what-if a second": observed}
    print_table(
        [f"The core with {sizes.running:,} pods", "placements/s"],
        [[name, f"{statistics.median(each):,.0f}"] for name, each in rates.items()],
    )
    times = {"answer": [each.seconds for each in answers], "pause of scheduling": [each.pause for each in answers]}
    print_table(
        [f"{len(answers)} what-ifs", "median, ms", "longest, ms"],
        [[name, f"{statistics.median(each) * 1e3:.1f}", f"{max(each) * 1e3:.1f}"] for name, each in times.items()],
    )
    ratio = statistics.median(with_them / without for with_them, without in zip(observed, alone, strict=True))
    return Target("The core's rate, with UIs and what-ifs / alone", ratio, 0.9)
