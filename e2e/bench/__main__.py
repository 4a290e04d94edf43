"""Measures Berth against kube-scheduler and against bare bindings. Exits with 1 if a target is missed."""

import argparse
import dataclasses
import os
import sys
from collections.abc import Callable

from bench.chart import draw_chart
from bench.contenders import CONTENDERS
from bench.core_report import CORE_PARTS, measure_core
from bench.drain_report import drain_targets, measure_drains
from bench.engine_report import measure_crowded, measure_day, measure_scan
from bench.failover import measure_failover
from bench.idle import measure_idle
from bench.latency import measure_latency
from bench.migration import measure_migration
from bench.observers import measure_observers
from bench.preemption_report import measure_preemption
from bench.rules import BACKLOGS
from bench.scale import measure_scale
from bench.sizes import Sizes
from bench.soak import measure_soak
from bench.solver_report import measure_solver
from bench.targets import Target, show_targets
from harness.programs import ROOT

# Those that need no other part's figures.
SEPARATE_PARTS: dict[str, Callable[[Sizes], list[Target]]] = {
    "scale": measure_scale,
    "crowded": measure_crowded,
    "scan": measure_scan,
    "day": measure_day,
    "preemption": lambda sizes: [measure_preemption(sizes)],
    "migration": lambda _: [measure_migration()],
    "failover": measure_failover,
    "idle": measure_idle,
    "observers": lambda sizes: [measure_observers(sizes)],
    "solver": lambda _: measure_solver(),
    "soak": measure_soak,
}
PARTS = [*CONTENDERS, *CORE_PARTS, "latency", *SEPARATE_PARTS]
CHART = ROOT / "docs/performance.svg"


def part(text: str) -> str:
    if text not in PARTS:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(PARTS)}")
    return text


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench ARGS=...", description=__doc__)
    parser.add_argument("parts", nargs="*", type=part, help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--backlog", action="append", choices=BACKLOGS, help="may be repeated (default: all)")
    for size in dataclasses.fields(Sizes):
        parser.add_argument(f"--{size.name}", type=count, default=size.default, help="default: %(default)s")
    arguments = parser.parse_args()
    has_rate = "kube-scheduler" in (arguments.parts or PARTS) and "plain" in (arguments.backlog or BACKLOGS)
    if "latency" in arguments.parts and not has_rate:
        parser.error("latency takes its rate from the part kube-scheduler, on the plain backlog")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    parts = arguments.parts or PARTS
    sizes = Sizes(**{size.name: getattr(arguments, size.name) for size in dataclasses.fields(Sizes)})
    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.2f}")
    drains = measure_drains(parts, arguments.backlog or list(BACKLOGS), sizes)
    stock = drains["plain"].get("kube-scheduler")
    if sizes == Sizes() and len(drains["plain"]) == len(CONTENDERS):
        draw_chart(drains, f"Pods bound per second: {sizes.pods:,} pods on {sizes.nodes:,} nodes", CHART)
    targets = drain_targets(drains) + measure_core(parts, sizes, stock)
    if "latency" in parts and stock:
        targets += measure_latency(sizes, stock.pods_per_second / 2)
    for name, measure in SEPARATE_PARTS.items():
        if name in parts:
            targets += measure(sizes)
    show_targets(targets)
    return 0 if all(target.met for target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
