"""How large the benchmarks are."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sizes:
    nodes: int = 5000
    pods: int = 10_000
    applications: int = 200
    asks: int = 100_000
    running: int = 100_000
    bound: int = 50_000
    waiting: int = 100_000
    preemptions: int = 1000
    rounds: int = 3
