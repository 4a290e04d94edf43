"""`kubectl berth`, run by the real kubectl."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from harness.cluster import Cluster
from harness.process import Process
from harness.programs import PLUGIN, program, run


class Plugin:
    """Is the cluster's administrator. Unless `direct`, it reaches the core through the API server."""

    def __init__(self, cluster: Cluster, direct: bool = True) -> None:
        self._cluster = cluster
        self._command = [str(program("kubectl")), "berth", *([f"--server={cluster.core.http}"] if direct else [])]
        self._env = {"PATH": f"{PLUGIN.parent}:{os.environ['PATH']}", "KUBECONFIG": str(cluster.plane.kubeconfig)}

    def run(self, *words: str | Path, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        return run(*self._command, *words, stdin=stdin, check=check, env=self._env)

    def out(self, *words: str | Path, stdin: str = "") -> str:
        return self.run(*words, stdin=stdin).stdout

    def data(self, *words: str | Path) -> Any:
        return json.loads(self.out(*words, "-o", "json"))

    def error(self, *words: str | Path, stdin: str = "", code: int = 1) -> str:
        """Asserts that it fails, and returns what it says."""
        done = self.run(*words, stdin=stdin, check=False)
        assert done.returncode == code, done
        return done.stderr

    def table(self, *words: str) -> list[dict[str, str]]:
        """Cuts each line where the headings begin, so cells that are not aligned come out wrong."""
        heading, *lines = self.out(*words).splitlines()
        starts = [found.start() for found in re.finditer(r"\S+", heading)]
        spans = [slice(start, end) for start, end in zip(starts, [*starts[1:], None], strict=True)]
        return [{heading[span].strip(): line[span].strip() for span in spans} for line in lines]

    def spawn(self, *words: str) -> Process:
        process = Process([*self._command, *words], self._cluster.directory / "kubectl-berth.log", self._env)
        process.spawn()
        return process
