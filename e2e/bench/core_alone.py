"""Times the core by itself, driven over gRPC."""

import contextlib
import json
import socket
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.usage import cpu_seconds, peak_mebibytes
from harness.berth import Core
from harness.programs import ROOT, run
from harness.streams import STREAM


@dataclass(frozen=True)
class CoreRun:
    placements: int
    seconds: float
    cpu: float  # Of the core's whole life. The driver's is not counted.
    peak_mebibytes: float
    records: int = 0  # That its history holds at the end.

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


def _connect_stalled_reader(core: Core, number: int) -> socket.socket:
    host, _, port = core.http.rpartition(":")
    reader = socket.create_connection((host, int(port)))
    reader.sendall(f"GET {STREAM} HTTP/1.1\r\nHost: reader-{number}\r\n\r\n".encode())
    if not reader.recv(100).startswith(b"HTTP/1.1 200"):
        raise RuntimeError(f"the core refused reader {number}")
    return reader


def drive_once(
    nodes: int, asks: int, *more_flags: str, driver: str = "drive", stalled_readers: int = 0, journal: bool = False
) -> CoreRun:
    with tempfile.TemporaryDirectory() as directory, contextlib.ExitStack() as stack:
        core = Core(Path(directory), *(["--record", f"{directory}/journal"] if journal else []))
        stack.callback(core.kill)
        core.start()
        for number in range(stalled_readers):
            stack.enter_context(_connect_stalled_reader(core, number))
        flags = ["--core", core.address, "--nodes", str(nodes), "--asks", str(asks)]
        report = json.loads(run(ROOT / "bazel-bin/core/bench" / driver, *flags, *more_flags).stdout)
        if report["placements"] != asks:
            raise RuntimeError(f"the core placed {report['placements']} of {asks} asks")
        cpu = cpu_seconds([core])
        if journal and "berth_journal_recording 1" not in core.get("/metrics")[1]:
            raise RuntimeError(f"the recording stopped:\n{core.log_tail()}")
        page = core.rest("/ws/v1/events/batch?count=1") if "event.trackingEnabled=false" not in more_flags else None
        records = page["HighestID"] - page["LowestID"] + 1 if page else 0
        return CoreRun(asks, report["seconds"], cpu, peak_mebibytes([core]), records)


def drive_core(nodes: int, asks: int, *flags: str, driver: str = "drive") -> CoreRun:
    """The median of three fresh cores, since one run lasts only about a second."""
    runs = [drive_once(nodes, asks, *flags, driver=driver) for _ in range(3)]
    return sorted(runs, key=lambda each: each.cpu)[1]
