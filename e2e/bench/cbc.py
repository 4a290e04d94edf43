"""Runs CBC on a program in LP format that minimises a negated value."""

import re
import resource
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness.programs import program

# CBC does not look at its clock within a linear relaxation, so past this many further seconds it is killed.
GRACE = 5


@dataclass(frozen=True)
class CbcRun:
    value: float | None  # None if it found no solution.
    bound: float | None  # None if it did not even solve the relaxation.
    optimal: bool
    cpu: float


def _last_negated(pattern: str, log: str) -> float | None:
    found = re.findall(pattern + r"\s*(-?\d[\d.e+-]*)", log)
    return -float(found[-1]) if found else None


def read_log(log: str, cpu: float) -> CbcRun:
    optimal = "Result - Optimal solution found" in log
    value = _last_negated(r"(?:Objective value:|Integer solution of)", log)
    bound = _last_negated(r"(?:Lower bound:|best possible|Continuous objective value is)", log)
    return CbcRun(value, value if optimal else bound, optimal, cpu)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_cbc(mip: Path, seconds: int) -> CbcRun:
    """On its defaults and one thread, for at most about `seconds` of CPU."""
    limits = ["prlimit", f"--cpu={seconds + GRACE}", "stdbuf", "--output=L"]
    command = [*limits, str(program("cbc")), str(mip), "seconds", str(seconds), "solve"]
    before = _children_cpu()
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode != -signal.SIGKILL and "Result - " not in done.stdout:
        raise RuntimeError(f"cbc exited with {done.returncode} and no result:\n{done.stdout}{done.stderr}")
    return read_log(done.stdout, _children_cpu() - before)
