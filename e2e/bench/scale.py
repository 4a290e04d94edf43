"""Compares the core's costs in a cluster of the usual size and in one of twenty times that."""

from bench.core_alone import drive_core
from bench.sizes import Sizes
from bench.targets import Target
from harness.table import print_table

_FACTOR = 20


def measure_scale(sizes: Sizes) -> list[Target]:
    rows, placing, recovering, held = [], [], [], []
    for factor in (1, _FACTOR):
        nodes, asks = sizes.nodes * factor, sizes.asks * factor
        placed = drive_core(nodes, asks)
        empty, recovered = (drive_core(nodes, 1, f"--recovered={count}") for count in (0, asks))
        placing.append(placed.cpu_per_placement * 1e6)
        recovering.append(recovered.seconds)
        held.append((recovered.peak_mebibytes - empty.peak_mebibytes) * 2**20 / asks)
        figures = [f"{placing[-1]:.2f}", f"{placed.peak_mebibytes:.0f}", f"{held[-1]:.0f}", f"{recovered.seconds:.2f}"]
        rows.append([f"{nodes:,}", f"{asks:,}", *figures])
    print()
    print_table(["Nodes", "asks", "CPU each, µs", "peak memory, MiB", "bytes per allocation", "recovery, s"], rows)
    return [
        Target(f"The core's CPU per placement, usual / {_FACTOR} times the size", placing[0] / placing[1], 0.5),
        Target("500 bytes / the memory of an allocation there", 500 / held[1], 1),
        Target("Recovery time per allocation, usual / there", recovering[0] * _FACTOR / recovering[1], 0.75),
    ]
