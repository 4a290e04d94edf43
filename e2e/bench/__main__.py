"""Measures Berth against kube-scheduler and against bare bindings. Exits with 1 if a target is missed."""

import argparse
import os
import sys
from collections.abc import Mapping

from bench.contenders import CONTENDERS
from bench.core_alone import CoreRun, drive_core
from bench.drain import Drain, drain
from harness.table import print_table

PARTS = [*CONTENDERS, "core"]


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
    for name, default in [("nodes", 5000), ("pods", 10_000), ("applications", 200), ("asks", 100_000)]:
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


def show_core(core: CoreRun) -> None:
    print(
        f"The core alone: {core.placements / core.seconds:,.0f} placements/s, "
        f"{core.cpu_per_placement * 1e6:.2f} µs of CPU each, peak memory {core.peak_mebibytes:.0f} MiB."
    )


def show_targets(stock: Drain, berth: Drain | None, core: CoreRun | None) -> bool:
    """Says whether every target that was measured is met."""
    factors: list[tuple[str, float, float]] = []
    if berth:
        factors.append(("more pods/s", berth.pods_per_second / stock.pods_per_second, 2.5))
        factors.append(("less CPU per pod", stock.cpu_per_pod / berth.cpu_per_pod, 10))
        factors.append(("less peak memory", stock.peak_mebibytes / berth.peak_mebibytes, 2))
    if core:
        factors.append(("less CPU per pod, core alone", stock.cpu_per_pod / core.cpu_per_placement, 400))
    rows = [[name, f"{got:.2f}x", f"{want:g}x", "met" if got >= want else "MISSED"] for name, got, want in factors]
    if rows:
        print()
        print_table(["Against kube-scheduler", "measured", "target", ""], rows)
    return all(got >= want for _, got, want in factors)


def main() -> int:
    arguments = parse_arguments()
    parts = arguments.parts or PARTS
    nodes, pods, applications = arguments.nodes, arguments.pods, arguments.applications
    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.2f}")
    drains = {}
    for name, contender in CONTENDERS.items():
        if name in parts:
            print(f"{name}: {nodes} nodes, {pods} pods, {applications} applications", flush=True)
            drains[name] = drain(contender, nodes, pods, applications)
    core = None
    if "core" in parts:
        print(f"core: {nodes} nodes, {arguments.asks} asks", flush=True)
        core = drive_core(nodes, arguments.asks)

    if drains:
        print()
        show_drains(drains)
    if core:
        print()
        show_core(core)
    stock = drains.get("kube-scheduler")
    return 0 if stock is None or show_targets(stock, drains.get("berth"), core) else 1


if __name__ == "__main__":
    sys.exit(main())
