"""Times the core by itself, driven over gRPC."""

import json
import tempfile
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


def drive_core(nodes: int, asks: int) -> CoreRun:
    with tempfile.TemporaryDirectory() as directory:
        core = Core(Path(directory))
        try:
            core.start()
            flags = ["--core", core.address, "--nodes", str(nodes), "--asks", str(asks)]
            report = json.loads(run(ROOT / "bazel-bin/core/bench/drive", *flags).stdout)
            if report["placements"] != asks:
                raise RuntimeError(f"the core placed {report['placements']} of {asks} asks")
            return CoreRun(asks, report["seconds"], cpu_seconds([core]), peak_mebibytes([core]))
        finally:
            core.kill()
