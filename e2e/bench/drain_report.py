"""Compares the contenders on each backlog."""

import dataclasses
from collections.abc import Mapping, Sequence

from bench.backlog import create_backlog
from bench.contenders import CONTENDERS
from bench.drain import Drain, drain
from bench.rules import BACKLOGS
from bench.sizes import Sizes
from bench.targets import Target
from harness.control_plane import ControlPlane
from harness.table import print_table

# What the targets need.
_RUNS_ON = {"berth": set(BACKLOGS), "kube-scheduler": {"plain", "required"}, "bindings": {"plain", "required", "gang"}}

# By backlog, then by contender.
Drains = dict[str, dict[str, Drain]]


def _show(backlog: str, drains: Mapping[str, Drain]) -> None:
    def each_process(run: Drain) -> str:
        return " + ".join(f"{seconds:.2f}" for seconds in run.cpu.values())

    runs = drains.values()
    print_table(
        [f"The {backlog} backlog", *drains],
        [
            ["pods/s, from start", *(f"{run.pods_per_second:.0f}" for run in runs)],
            ["CPU per pod, ms", *(f"{run.cpu_per_pod * 1e3:.3f}" for run in runs)],
            ["peak memory, MiB", *(f"{run.peak_mebibytes:.0f}" for run in runs)],
            ["first binding, s", *(f"{run.first_binding:.2f}" for run in runs)],
            ["last binding, s", *(f"{run.last_binding:.2f}" for run in runs)],
            ["last write of any kind, s", *(f"{run.last_write:.2f}" for run in runs)],
            ["events dropped", *(str(run.dropped_events) for run in runs)],
            ["CPU, s (core + shim)", *map(each_process, runs)],
            ["writes per pod", *(f"{run.writes / run.pods:.2f}" for run in runs)],
            ["etcd and API server CPU per pod, ms", *(f"{run.control_plane_cpu / run.pods * 1e3:.3f}" for run in runs)],
            ["observer CPU per pod, ms", *(f"{run.observer_cpu / run.pods * 1e3:.3f}" for run in runs)],
        ],
    )


def _median(runs: Sequence[Drain]) -> Drain:
    """The run of the median length, with the median CPU and memory."""
    middle = len(runs) // 2
    return dataclasses.replace(
        sorted(runs, key=lambda run: run.last_binding)[middle],
        cpu=sorted(runs, key=lambda run: run.cpu_per_pod)[middle].cpu,
        peak_mebibytes=sorted(run.peak_mebibytes for run in runs)[middle],
    )


def _median_drains(names: Sequence[str], kind: str, sizes: Sizes) -> dict[str, Drain]:
    runs: dict[str, list[Drain]] = {name: [] for name in names}
    with ControlPlane() as plane:
        backlog = create_backlog(plane.api, sizes.nodes, sizes.pods, sizes.applications, kind)
        for name in list(names) * sizes.rounds:
            runs[name].append(run := drain(CONTENDERS[name], plane, backlog))
            print(f"{name}, {kind}: {run.pods_per_second:.0f} pods/s, {run.cpu_per_pod * 1e3:.3f} ms each", flush=True)
    return {name: _median(each) for name, each in runs.items()}


def measure_drains(contenders: Sequence[str], backlogs: Sequence[str], sizes: Sizes) -> Drains:
    drains: Drains = {backlog: {} for backlog in BACKLOGS}
    for backlog in drains:
        names = [name for name in CONTENDERS if name in contenders and backlog in _RUNS_ON[name]]
        if backlog in backlogs and names:
            print(f"\n{sizes.nodes} nodes, {sizes.pods} pods", flush=True)
            drains[backlog] = _median_drains(names, backlog, sizes)
            print()
            _show(backlog, drains[backlog])
    return drains


def drain_targets(drains: Drains) -> list[Target]:
    """Those for which both sides were measured."""
    targets = []
    for backlog, rate, cpu in [("plain", 3, 20), ("required", 15, 100)]:
        berth, stock = drains[backlog].get("berth"), drains[backlog].get("kube-scheduler")
        if berth and stock:
            faster = berth.pods_per_second / stock.pods_per_second
            targets += [
                Target(f"Berth's pods/s / kube-scheduler's, {backlog}", faster, rate),
                Target(
                    f"kube-scheduler's CPU per pod / Berth's, {backlog}", stock.cpu_per_pod / berth.cpu_per_pod, cpu
                ),
            ]
    plain, stock = drains["plain"].get("berth"), drains["plain"].get("kube-scheduler")
    if plain and stock:
        targets.append(Target("kube-scheduler's peak memory / Berth's", stock.peak_mebibytes / plain.peak_mebibytes, 3))
    for backlog in ("gang", "required", "preferred"):
        if plain and (ruled := drains[backlog].get("berth")):
            targets.append(
                Target(f"Berth's pods/s, {backlog} / plain", ruled.pods_per_second / plain.pods_per_second, 0.85)
            )
    for backlog in ("plain", "required", "gang"):
        if (ceiling := drains[backlog].get("bindings")) and (ours := drains[backlog].get("berth")):
            targets.append(
                Target(
                    f"Berth's pods/s, {backlog} / bare bindings'", ours.pods_per_second / ceiling.pods_per_second, 0.9
                )
            )
    return targets
