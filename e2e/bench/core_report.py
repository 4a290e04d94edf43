"""Compares the core's cost under several loads."""

from collections.abc import Sequence

from bench.core_alone import CoreRun, drive_core, drive_once
from bench.drain import Drain
from bench.sizes import Sizes
from bench.targets import Target
from harness.table import print_table

CORE_PARTS = ["core", "si", "queues", "rules", "shapes", "history", "journal", "gangs"]

_QUEUED_APPLICATIONS = ("--applications", "10000")

# By the name of their row in the table.
Runs = dict[str, CoreRun]


def _medians(rounds: Sequence[Sequence[CoreRun]]) -> list[CoreRun]:
    return [sorted(each, key=lambda run: run.rate)[len(each) // 2] for each in zip(*rounds, strict=True)]


def _in_turns(sizes: Sizes, rounds: int, *flags: Sequence[str]) -> list[CoreRun]:
    """For loads that differ by less than the machine's speed drifts."""
    return _medians([[drive_once(sizes.nodes, sizes.asks, *each) for each in flags] for _ in range(rounds)])


def _protocols(sizes: Sizes, runs: Runs, stock: Drain | None, with_si: bool) -> list[Target]:
    targets = []
    plain = runs["berth.v1"] = drive_core(sizes.nodes, sizes.asks)
    if stock:
        cheaper = stock.cpu_per_pod / plain.cpu_per_placement
        targets.append(Target("kube-scheduler's CPU per pod / the core's", cheaper, 1000))
    if with_si:
        si = runs["si.v1"] = drive_core(sizes.nodes, sizes.asks, driver="drive_si")
        targets.append(Target("si.v1's rate / berth.v1's", si.rate / plain.rate, 0.5))
    return targets


def _queues(sizes: Sizes, runs: Runs) -> Target:
    one = drive_core(sizes.nodes, sizes.asks, *_QUEUED_APPLICATIONS, "--namespaces", "1")
    tree = drive_core(sizes.nodes, sizes.asks, *_QUEUED_APPLICATIONS, "--queue-tree")
    runs |= {"10,000 applications, 1 queue": one, "10,000 applications, 1,000 queues": tree}
    return Target("CPU with 1 queue / with 1,000", one.cpu / tree.cpu, 0.5)


def _rules(sizes: Sizes, runs: Runs, running: int) -> Target:
    """Reading the cluster is not charged to the placements, where it would hide what the rules cost."""
    scene = ("--running", str(running))
    setup = drive_core(sizes.nodes, 1, *scene)
    costs = {}
    for name, rules in {"plain": "none", "required": "required", "preferred": "preferred"}.items():
        run = drive_core(sizes.nodes, sizes.asks, *scene, "--rules", rules).beyond(setup)
        runs[f"{name}, {running:,} running"] = run
        costs[name] = run.cpu_per_placement
    return Target(f"The core's CPU, plain / required, {running:,} running", costs["plain"] / costs["required"], 0.25)


def _shapes(sizes: Sizes, runs: Runs) -> Target:
    """The nodes grow with the asks, so that a table of shapes by nodes would show. It would make the ratio 0.5."""
    peaks = []
    for divisor in (4, 2, 1):
        nodes, asks = sizes.nodes // divisor, sizes.asks // divisor
        run = runs[f"{asks:,} shapes, {nodes:,} nodes"] = drive_core(nodes, asks, "--rules", "own")
        peaks.append(run.peak_mebibytes)
    quarter, half, whole = peaks
    return Target("Memory per shape, second quarter / second half", 2 * (half - quarter) / (whole - half), 0.75)


def _history(sizes: Sizes, runs: Runs) -> list[Target]:
    """The three take turns, since they differ by less than the machine's speed drifts."""
    rounds = [
        (
            drive_once(sizes.nodes, sizes.asks, "--settings", "event.trackingEnabled=false"),
            drive_once(sizes.nodes, sizes.asks),
            drive_once(sizes.nodes, sizes.asks, stalled_readers=100),
        )
        for _ in range(9)
    ]
    off, on, stalled = _medians(rounds)
    small, large = (
        drive_once(3 * sizes.nodes, 3 * sizes.asks, "--settings", f"event.ringBufferCapacity={capacity}")
        for capacity in (1, 10 * sizes.asks)
    )
    runs |= {"not recording": off, "recording": on, "recording, 100 stalled readers": stalled}
    runs |= {f"history of {run.records:,}": run for run in (small, large)}
    per_million = (large.peak_mebibytes - small.peak_mebibytes) * 1e6 / large.records
    return [
        Target("The core's rate, recording / not", on.rate / off.rate, 0.85),
        Target("The same with 100 stalled readers", stalled.rate / off.rate, 0.85),
        Target("150 MiB / the memory of a million records", 150 / per_million, 1),
    ]


def _journal(sizes: Sizes, runs: Runs) -> Target:
    rounds = [[drive_once(sizes.nodes, sizes.asks, journal=each) for each in (False, True)] for _ in range(9)]
    without, recorded = _medians(rounds)
    runs |= {"without a journal": without, "with --record": recorded}
    return Target("The core's rate, with a journal / without", recorded.rate / without.rate, 0.85)


def _gangs(sizes: Sizes, runs: Runs) -> list[Target]:
    targets = []
    for size in (50, 5000):
        jobs = ("--applications", str(max(sizes.asks // size, 1)))
        plain, gangs = _in_turns(sizes, 5, jobs, (*jobs, "--gangs"))
        runs |= {f"applications of {size:,}": plain, f"gangs of {size:,}": gangs}
        targets.append(Target(f"The core's CPU, plain / in gangs of {size:,}", plain.cpu / gangs.cpu, 1 / 3))
    kinds = ("impossible", "blocked")
    alone, *beside = _in_turns(sizes, 9, ("--churn",), *(("--churn", f"--{kind}-gangs", "1000") for kind in kinds))
    runs["with releases"] = alone
    for kind, run in zip(kinds, beside, strict=True):
        runs[f"with releases, 1,000 {kind} gangs"] = run
        targets.append(Target(f"The core's rate, beside 1,000 {kind} gangs / alone", run.rate / alone.rate, 0.9))
    return targets


def measure_core(parts: Sequence[str], sizes: Sizes, stock: Drain | None) -> list[Target]:
    runs: Runs = {}
    targets = []
    if "core" in parts or "si" in parts:
        targets += _protocols(sizes, runs, stock, with_si="si" in parts)
    if "queues" in parts:
        targets.append(_queues(sizes, runs))
    if "rules" in parts:
        targets += [_rules(sizes, runs, running) for running in (0, sizes.running)]
    if "shapes" in parts:
        targets.append(_shapes(sizes, runs))
    if "history" in parts:
        targets += _history(sizes, runs)
    if "journal" in parts:
        targets.append(_journal(sizes, runs))
    if "gangs" in parts:
        targets += _gangs(sizes, runs)
    rows = [
        [name, f"{run.rate:,.0f}", f"{run.cpu_per_placement * 1e6:.2f}", f"{run.peak_mebibytes:.0f}"]
        for name, run in runs.items()
    ]
    if rows:
        print_table(["The core alone", "placements/s", "CPU each, µs", "peak memory, MiB"], rows)
    return targets
