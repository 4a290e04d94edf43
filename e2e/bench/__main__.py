"""Measures Berth against kube-scheduler and against bare bindings. Exits with 1 if a target is missed."""

import argparse
import dataclasses
import os
import sys

from bench.contenders import CONTENDERS
from bench.core_report import CORE_PARTS, measure_core
from bench.drain_report import drain_targets, measure_drains
from bench.failover import measure_failover
from bench.idle import measure_idle
from bench.migration import measure_migration
from bench.observers import measure_observers
from bench.preemption_report import measure_preemption
from bench.rules import BACKLOGS
from bench.sizes import Sizes
from bench.solver_report import measure_solver
from bench.targets import show_targets

PARTS = [*CONTENDERS, *CORE_PARTS, "preemption", "migration", "failover", "idle", "observers", "solver"]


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
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    parts = arguments.parts or PARTS
    sizes = Sizes(**{size.name: getattr(arguments, size.name) for size in dataclasses.fields(Sizes)})
    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.2f}")
    drains = measure_drains(parts, arguments.backlog or list(BACKLOGS), sizes)
    targets = drain_targets(drains) + measure_core(parts, sizes, drains["plain"].get("kube-scheduler"))
    if "preemption" in parts:
        targets.append(measure_preemption(sizes))
    if "migration" in parts:
        targets.append(measure_migration())
    if "failover" in parts:
        targets.append(measure_failover(sizes))
    if "idle" in parts:
        targets += measure_idle(sizes)
    if "observers" in parts:
        targets.append(measure_observers(sizes))
    if "solver" in parts:
        targets += measure_solver()
    show_targets(targets)
    return 0 if all(target.met for target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
