"""Compares the solver with CBC on the same generated instances."""

import json
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.cbc import CbcRun, run_cbc
from bench.targets import Target
from harness.programs import ROOT, run
from harness.table import print_table

CBC_SECONDS = 60
# The cuts help CBC on small instances. On larger ones they keep it from solving even the relaxation in time.
MOST_WORKLOADS_WITH_CUTS = 30
# Workloads, channels and nodes.
INSTANCES = [(10, 15, 10), (15, 25, 20), (20, 30, 30), (30, 50, 50), (50, 100, 150), (100, 200, 500)]


@dataclass(frozen=True)
class Comparison:
    name: str
    value: float | None  # None if the solver found no solution.
    exact: bool
    cpu: float
    cbc: CbcRun

    @property
    def percent_of_cbc(self) -> float:
        if self.value is None:
            return 0
        return math.inf if self.cbc.value is None else 100 + 100 * (self.value - self.cbc.value) / abs(self.cbc.value)

    @property
    def speedup(self) -> float:
        return min(self.cbc.cpu, CBC_SECONDS) / self.cpu


def _compare(workloads: int, channels: int, nodes: int) -> Comparison:
    with tempfile.TemporaryDirectory() as directory:
        mip = Path(directory) / "instance.lp"
        flags = [f"--workloads={workloads}", f"--channels={channels}", f"--nodes={nodes}", f"--mip={mip}"]
        flags.append(f"--reach-cuts={str(workloads <= MOST_WORKLOADS_WITH_CUTS).lower()}")
        ours = json.loads(run(ROOT / "bazel-bin/core/bench/solve", *flags).stdout)
        cbc = run_cbc(mip, CBC_SECONDS)
    name = f"{workloads}/{channels}/{nodes}"
    # The two share only the instance, so each checks the other.
    if ours["value"] is not None and cbc.bound is not None and ours["value"] > cbc.bound + 0.001:
        raise RuntimeError(f"{name}: the solver's {ours['value']} is above CBC's bound of {cbc.bound}")
    if ours["exact"] and cbc.value is not None and (ours["value"] is None or cbc.value > ours["value"] + 0.0005):
        raise RuntimeError(f"{name}: CBC's {cbc.value} beats the solver's exact answer, {ours['value']}")
    return Comparison(name, ours["value"], ours["exact"], ours["cpu"], cbc)


def _outcome(value: float | None, proven: bool) -> str:
    return "no solution found" if value is None else f"{value:.3f}{' (proven)' if proven else ''}"


def measure_solver() -> list[Target]:
    print(f"\nsolver: beside CBC, which gets {CBC_SECONDS} s of CPU for each instance", flush=True)
    comparisons = [_compare(*size) for size in INSTANCES]
    print_table(
        ["workloads/channels/nodes", "Berth's value", "CPU, s", "CBC's value", "its bound", "CPU, s"],
        [
            [
                each.name,
                _outcome(each.value, each.exact),
                f"{each.cpu:.3f}",
                _outcome(each.cbc.value, each.cbc.optimal),
                "none" if each.cbc.bound is None else f"{each.cbc.bound:.3f}",
                f"{each.cbc.cpu:.2f}",
            ]
            for each in comparisons
        ],
    )
    return [
        Target("the solver's value in % of CBC's, at worst", min(each.percent_of_cbc for each in comparisons), 98),
        Target("CBC's CPU / the solver's, at worst", min(each.speedup for each in comparisons), 10),
    ]
