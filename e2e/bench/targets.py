"""Ratios that a run must reach."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.table import print_table


@dataclass(frozen=True)
class Target:
    what: str
    measured: float
    at_least: float

    @property
    def met(self) -> bool:
        return self.measured >= self.at_least


def show_targets(targets: Sequence[Target]) -> None:
    rows = [
        [each.what, f"{each.measured:.2f}", f"{each.at_least:g}", "met" if each.met else "MISSED"] for each in targets
    ]
    if rows:
        print()
        print_table(["Ratio", "measured", "at least", ""], rows)
