"""Servers as child processes."""

import os
import random
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.wait import TIMEOUT, wait_for

# The kernel kills a child when the thread that started it ends, so one lasting thread starts them all.
_starter = ThreadPoolExecutor(max_workers=1)
_port_claims: list[socket.socket] = []


def free_port() -> int:
    """A loopback port that stays free while its server restarts.

    It lies below the range that outgoing connections draw from, and other runs of the harness leave it alone.
    """
    for port in random.SystemRandom().sample(range(15000, 32000), 1000):
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0berth-e2e-port-{port}")
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            claim.close()
            continue
        _port_claims.append(claim)
        return port
    raise RuntimeError("no free port on 127.0.0.1")


def free_address() -> str:
    return f"127.0.0.1:{free_port()}"


class Process:
    """A restartable child that never outlives this process. All its runs append to one log file."""

    def __init__(self, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None) -> None:
        """`env` adds to this process's environment."""
        self.command = [str(word) for word in command]
        self.env = dict(env or {})
        self.name = Path(command[0]).name
        self._log = log
        self._child: subprocess.Popen[bytes] | None = None

    def spawn(self) -> None:
        """Starts it and returns at once."""
        if self.running:
            raise RuntimeError(f"{self.name} is already running")
        if not os.access(self.command[0], os.X_OK):
            raise RuntimeError(f"{self.command[0]} is missing; `make build` builds Berth's binaries")

        def popen() -> subprocess.Popen[bytes]:
            with self._log.open("ab") as log:
                # Its own session keeps Ctrl-C from it, so that the harness can stop things in order.
                return subprocess.Popen(
                    ["setpriv", "--pdeathsig", "KILL", *self.command],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env={**os.environ, **self.env},
                    start_new_session=True,
                )

        self._child = _starter.submit(popen).result()

    @property
    def _started(self) -> subprocess.Popen[bytes]:
        if self._child is None:
            raise RuntimeError(f"{self.name} is not started")
        return self._child

    @property
    def pid(self) -> int:
        return self._started.pid

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def crashed(self) -> bool:
        """Whether it has ended without `kill`, `terminate` or `wait_exit`."""
        return self._child is not None and self._child.poll() is not None

    def wait_until(self, what: str, probe: Callable[[], bool]) -> None:
        """Like `wait_for`, but fails at once if the process ends."""

        def alive_and_true() -> bool:
            if not self.running:
                raise RuntimeError(f"{self.name} exited with {self._started.returncode}:\n{self.log_tail()}")
            return probe()

        wait_for(f"{self.name} {what}", alive_and_true)

    def wait_exit(self) -> int:
        status = self._started.wait(TIMEOUT)
        self._child = None
        return status

    def send_signal(self, number: signal.Signals) -> None:
        self._started.send_signal(number)

    def terminate(self) -> int:
        """Sends SIGTERM and returns the exit status."""
        self.send_signal(signal.SIGTERM)
        return self.wait_exit()

    def kill(self) -> None:
        """Sends SIGKILL, if it was started, and waits for its end."""
        if self._child is not None:
            self.send_signal(signal.SIGKILL)
            self.wait_exit()

    def log(self) -> str:
        return self._log.read_text(errors="replace") if self._log.exists() else ""

    def log_tail(self, lines: int = 60) -> str:
        return "\n".join(self.log().splitlines()[-lines:])
