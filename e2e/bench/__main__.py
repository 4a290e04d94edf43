"""Measures Berth against kube-scheduler and against bare bindings. Exits with 1 if a target is missed."""

import argparse
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass

from bench.contenders import CONTENDERS
from bench.core_alone import CoreRun, drive_core
from bench.drain import Drain, drain
from bench.preemption import preempt
from harness.table import print_table

PARTS = [*CONTENDERS, "core", "queues", "si", "preemption"]
QUEUED_APPLICATIONS = ("--applications", "10000")


@dataclass(frozen=True)
class Target:
    what: str
    measured: float
    at_least: float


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
    sizes = {"nodes": 5000, "pods": 10_000, "applications": 200, "asks": 100_000, "preemptions": 1000}
    for name, default in sizes.items():
        parser.add_argument(f"--{name}", type=count, default=default, help="default: %(default)s")
    return parser.parse_args()


def show_drains(drains: Mapping[str, Drain]) -> None:
    def each_process(run: Drain) -> str:
        return " + ".join(f"{seconds:.2f}" for seconds in run.cpu.values())

    runs = drains.values()
    print_table(
        ["", *drains],
        [
            ["pods/s, from start", *(f"{run.pods_per_second:.0f}" for run in runs)],
            ["CPU per pod, ms", *(f"{run.cpu_per_pod * 1e3:.3f}" for run in runs)],
            ["peak memory, MiB", *(f"{run.peak_mebibytes:.0f}" for run in runs)],
            ["first binding, s", *(f"{run.first_binding:.2f}" for run in runs)],
            ["last binding, s", *(f"{run.last_binding:.2f}" for run in runs)],
            ["CPU, s (core + shim)", *map(each_process, runs)],
            ["writes per pod", *(f"{run.writes / run.pods:.2f}" for run in runs)],
            ["etcd and API server CPU per pod, ms", *(f"{run.control_plane_cpu / run.pods * 1e3:.3f}" for run in runs)],
            ["observer CPU per pod, ms", *(f"{run.observer_cpu / run.pods * 1e3:.3f}" for run in runs)],
        ],
    )
    if "berth" in drains and "bindings" in drains:
        share = drains["berth"].pods_per_second / drains["bindings"].pods_per_second
        print(f"\nBerth reaches {share:.0%} of the ceiling.")


def measure_drains(arguments: argparse.Namespace) -> dict[str, Drain]:
    drains = {}
    for name, contender in CONTENDERS.items():
        if name in arguments.parts:
            print(f"{name}: {arguments.nodes} nodes, {arguments.pods} pods", flush=True)
            drains[name] = drain(contender, arguments.nodes, arguments.pods, arguments.applications)
    if drains:
        print()
        show_drains(drains)
    return drains


def measure_core(arguments: argparse.Namespace, stock: Drain | None) -> list[Target]:
    rows: list[list[str]] = []

    def measure(name: str, *flags: str, driver: str = "drive") -> CoreRun:
        run = drive_core(arguments.nodes, arguments.asks, *flags, driver=driver)
        rows.append([name, f"{run.rate:,.0f}", f"{run.cpu_per_placement * 1e6:.2f}", f"{run.peak_mebibytes:.0f}"])
        return run

    targets = []
    if {"core", "si"} & set(arguments.parts):
        plain = measure("berth.v1")
        if stock:
            targets.append(
                Target("kube-scheduler's CPU per pod / the core's", stock.cpu_per_pod / plain.cpu_per_placement, 400)
            )
        if "si" in arguments.parts:
            targets.append(
                Target("si.v1's rate / berth.v1's", measure("si.v1", driver="drive_si").rate / plain.rate, 0.5)
            )
    if "queues" in arguments.parts:
        one = measure("10,000 applications, 1 queue", *QUEUED_APPLICATIONS, "--namespaces", "1")
        tree = measure("10,000 applications, 1,000 queues", *QUEUED_APPLICATIONS, "--queue-tree")
        targets.append(Target("CPU with 1 queue / with 1,000", one.cpu / tree.cpu, 0.5))
    if rows:
        print()
        print_table(["The core alone", "placements/s", "CPU each, µs", "peak memory, MiB"], rows)
    return targets


def measure_preemption(arguments: argparse.Namespace) -> Target:
    print(f"\npreemption: {arguments.nodes} full nodes, {arguments.preemptions} urgent pods", flush=True)
    runs = {
        name: preempt(CONTENDERS[name], arguments.nodes, arguments.preemptions) for name in ("berth", "kube-scheduler")
    }
    print_table(
        ["", *runs],
        [
            [
                "CPU, s (core + shim)",
                *(" + ".join(f"{each:.2f}" for each in run.cpu.values()) for run in runs.values()),
            ],
            ["last nomination, s", *(f"{run.seconds:.1f}" for run in runs.values())],
        ],
    )
    ours, theirs = (sum(run.cpu.values()) for run in runs.values())
    return Target("kube-scheduler's CPU to preempt / Berth's", theirs / ours, 20)


def main() -> int:
    arguments = parse_arguments()
    arguments.parts = arguments.parts or PARTS
    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.2f}")
    drains = measure_drains(arguments)
    berth, stock = drains.get("berth"), drains.get("kube-scheduler")
    targets = []
    if berth and stock:
        targets += [
            Target("Berth's pods/s / kube-scheduler's", berth.pods_per_second / stock.pods_per_second, 2.5),
            Target("kube-scheduler's CPU per pod / Berth's", stock.cpu_per_pod / berth.cpu_per_pod, 10),
            Target("kube-scheduler's peak memory / Berth's", stock.peak_mebibytes / berth.peak_mebibytes, 2),
        ]
    targets += measure_core(arguments, stock)
    if "preemption" in arguments.parts:
        targets.append(measure_preemption(arguments))

    met = [target.measured >= target.at_least for target in targets]
    if targets:
        print()
        print_table(
            ["Ratio", "measured", "at least", ""],
            [
                [target.what, f"{target.measured:.2f}", f"{target.at_least:g}", "met" if ok else "MISSED"]
                for target, ok in zip(targets, met, strict=True)
            ],
        )
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
