"""Compares what preemption costs the two schedulers."""

from bench.contenders import CONTENDERS
from bench.preemption import preempt
from bench.sizes import Sizes
from bench.targets import Target
from harness.table import print_table


def measure_preemption(sizes: Sizes) -> Target:
    print(f"\npreemption: {sizes.nodes} full nodes, {sizes.preemptions} urgent pods", flush=True)
    runs = {name: preempt(CONTENDERS[name], sizes.nodes, sizes.preemptions) for name in ("berth", "kube-scheduler")}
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
