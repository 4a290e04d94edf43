"""What running processes have consumed since they started."""

import re
import time
from collections.abc import Iterable
from pathlib import Path

from harness.process import Process


def cpu_seconds(processes: Iterable[Process]) -> float:
    """User and system time of all threads, ended ones too."""
    # What clock_getcpuclockid(3) returns. It counts nanoseconds, where /proc counts hundredths of a second.
    return sum(time.clock_gettime((~process.pid << 3) | 2) for process in processes)


def peak_mebibytes(processes: Iterable[Process]) -> float:
    """The sum of their peak resident sizes."""
    statuses = "".join(Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+) kB", statuses))) / 1024
