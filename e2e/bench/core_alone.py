"""Times the core by itself, driven over gRPC."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.usage import cpu_seconds, peak_mebibytes
from harness.berth import Core
from harness.programs import ROOT, run


@dataclass(frozen=True)
class CoreRun:
    placements: int
    seconds: float
    cpu: float  # Of the core's whole life. The driver's is not counted.
    peak_mebibytes: float

    @property
    def cpu_per_placement(self) -> float:
        return self.cpu / self.placements

    @property
    def rate(self) -> float:
        return self.placements / self.seconds

    def beyond(self, setup: "CoreRun") -> "CoreRun":
        """Without the time of a run that only set the scene."""
        placements = self.placements - setup.placements
        return CoreRun(placements, self.seconds - setup.seconds, self.cpu - setup.cpu, self.peak_mebibytes)


def _drive_once(driver: str, nodes: int, asks: int, more_flags: Sequence[str]) -> CoreRun:
    with tempfile.TemporaryDirectory() as directory:
        core = Core(Path(directory))
        try:
            core.start()
            flags = ["--core", core.address, "--nodes", str(nodes), "--asks", str(asks)]
            report = json.loads(run(ROOT / "bazel-bin/core/bench" / driver, *flags, *more_flags).stdout)
            if report["placements"] != asks:
                raise RuntimeError(f"the core placed {report['placements']} of {asks} asks")
            return CoreRun(asks, report["seconds"], cpu_seconds([core]), peak_mebibytes([core]))
        finally:
            core.kill()


def drive_core(nodes: int, asks: int, *flags: str, driver: str = "drive") -> CoreRun:
    """The median of three fresh cores, since one run lasts only about a second."""
    runs = [_drive_once(driver, nodes, asks, flags) for _ in range(3)]
    return sorted(runs, key=lambda each: each.cpu)[1]
