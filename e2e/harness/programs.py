"""Where the programs are, and how to run one to its end."""

import functools
import subprocess
from collections.abc import Mapping
from pathlib import Path

from harness.wait import TIMEOUT

ROOT = Path(__file__).resolve().parents[2]
CORE = ROOT / "bazel-bin/core/berth-core"
PLUGIN = ROOT / "bazel-bin/cli/kubectl-berth"
SHIM = ROOT / "bazel-bin/k8shim/berth-k8shim"


@functools.cache
def program(name: str) -> Path:
    """The path of a third-party program, which is installed if it is missing."""
    found = subprocess.run([ROOT / "tools/provide", name], stdout=subprocess.PIPE, text=True, check=True)
    return Path(found.stdout.strip())


def run(
    *command: str | Path,
    stdin: str = "",
    check: bool = True,
    env: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT,
) -> subprocess.CompletedProcess[str]:
    """Captures the output. With `check`, a failure raises an error that quotes it."""
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=timeout, env=env, check=False)
    if check and done.returncode != 0:
        raise RuntimeError(f"{Path(command[0]).name} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done
