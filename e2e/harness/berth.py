"""The two binaries, reached as a user reaches them."""

import contextlib
import http.client
import json
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.api import CONNECTION_ERRORS, Json
from harness.process import Process, free_address
from harness.programs import CORE, SHIM, program, run
from harness.wait import TIMEOUT

SCHEDULE = "berth.v1.Scheduler/Schedule"
DOCUMENTED_ADDRESS = "127.0.0.1:9090"


def json_values(text: str) -> list[Json]:
    """Parses JSON objects that follow one another, as grpcurl prints them."""
    values = []
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end:]
    return values


class Server(Process):
    """One of Berth's binaries. It keeps its addresses across restarts."""

    def __init__(self, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None) -> None:
        self.http = free_address()
        super().__init__([*command, "--http", self.http], log, env)

    def get(self, path: str, accept: str = "*/*") -> tuple[int, str]:
        """The status and body. The status is 0 if nothing answers."""
        with contextlib.closing(http.client.HTTPConnection(self.http, timeout=TIMEOUT)) as connection:
            try:
                connection.request("GET", path, headers={"Accept": accept})
                response = connection.getresponse()
                return response.status, response.read().decode()
            except CONNECTION_ERRORS as error:
                return 0, str(error)

    def start(self) -> None:
        """Returns once it is healthy, which does not depend on any other process."""
        self.spawn()
        self.wait_until("to be healthy", lambda: self.get("/healthz")[0] == 200)

    def restart(self) -> None:
        self.kill()
        self.start()


class Core(Server):
    def __init__(self, directory: Path, *flags: str) -> None:
        self.address = free_address()
        super().__init__([CORE, "--listen", self.address, *flags], directory / "berth-core.log")

    def rest(self, path: str) -> Any:
        """A REST answer. Asserts that it is a success, so it suits `wait_for`."""
        status, body = self.get(path, accept="application/json")
        assert status == 200, f"the core answered {status}: {body}"
        return json.loads(body)

    def nodes(self, partition: str = "default") -> dict[str, Json]:
        """The REST view of the nodes, by name."""
        return {node["nodeID"]: node for node in self.rest(f"/ws/v1/partition/{partition}/nodes")}

    def unread_bytes(self) -> int:
        """How much its gRPC clients have sent that it has not read, as while it is stopped by SIGSTOP."""
        port = f":{int(self.address.rpartition(':')[2]):04X}"
        tables = [table for name in ("tcp", "tcp6") if (table := Path("/proc/net", name)).exists()]
        rows = [line.split() for table in tables for line in table.read_text().splitlines()]
        return sum(int(queues.split(":")[1], 16) for _, local, _, _, queues, *_ in rows if local.endswith(port))

    def grpcurl(self, *arguments: str, data: str | None = None, check: bool = True) -> subprocess.CompletedProcess[str]:
        flags = ["-plaintext"] if data is None else ["-plaintext", "-d", "@"]
        return run(program("grpcurl"), *flags, self.address, *arguments, stdin=data or "", check=check)

    def queues(self) -> dict[str, Json]:
        """The default partition's queues, by path."""
        partition = json.loads(self.grpcurl("berth.v1.Query/GetPartition", data="{}").stdout)
        return {queue["path"]: queue for queue in partition["queues"]}

    def knows(self, ask_id: str) -> bool:
        """Whether it has an ask or allocation with this id."""
        answer = self.grpcurl("berth.v1.Query/Explain", data=json.dumps({"ask_id": ask_id}), check=False)
        assert answer.returncode == 0 or "NotFound" in answer.stderr, answer.stderr
        return answer.returncode == 0

    def run_script(self, script: str) -> list[Json]:
        """Runs grpcurl calls from the docs against this core, and returns what they print."""
        if DOCUMENTED_ADDRESS not in script:
            raise ValueError(f"The script does not call {DOCUMENTED_ADDRESS}")
        env = {**os.environ, "PATH": f"{program('grpcurl').parent}:{os.environ['PATH']}"}
        done = run("bash", "-euo", "pipefail", "-c", script.replace(DOCUMENTED_ADDRESS, self.address), env=env)
        return json_values(done.stdout)

    def schedule(self, *updates: Json) -> dict[str, list[Json]]:
        """Makes one call with grpcurl, and gathers its placements, waiting, rejections and plans."""
        answers = json_values(self.grpcurl(SCHEDULE, data="\n".join(map(json.dumps, updates))).stdout)
        kinds = ("placements", "waiting", "rejections", "plans")
        return {kind: [item for answer in answers for item in answer.get(kind, [])] for kind in kinds}

    @contextlib.contextmanager
    def stream(self, update: Json) -> Iterator[None]:
        """Sends one update, and keeps its stream open as a shim would. It answers nothing."""
        command = [str(program("grpcurl")), "-plaintext", "-d", "@", self.address, SCHEDULE]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as client:
            print(json.dumps(update), file=client.stdin, flush=True)
            yield


class Shim(Server):
    def __init__(
        self, directory: Path, core: str, kubeconfig: Path | None, *flags: str, env: Mapping[str, str] | None = None
    ) -> None:
        credentials = ["--kubeconfig", str(kubeconfig)] if kubeconfig else []
        # The last of a flag counts, so `flags` can ask for election.
        flags = ("--leader-elect=false", *flags)
        super().__init__([SHIM, "--core", core, *credentials, *flags], directory / "berth-k8shim.log", env)

    @property
    def ready(self) -> bool:
        return self.get("/readyz")[0] == 200

    def wait_ready(self) -> None:
        self.wait_until("to be ready", lambda: self.ready)
