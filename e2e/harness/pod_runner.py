"""A simulated kubelet that gives pods addresses, and runs the example server as a real process."""

import contextlib
import itertools
import socket
import sys
import threading
from base64 import b64decode
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Self

from harness.api import CONNECTION_ERRORS, PODS, Api, ApiError, Json, pod_path
from harness.handover_gate import Gate, Holds
from harness.process import Process
from harness.programs import ROOT
from harness.wait import wait_for
from harness.watcher import Watcher

STORE = ROOT / "examples/handover/store.py"
_POLL_SECONDS = 0.01


@dataclass
class Sandbox:
    """What a node keeps for one pod."""

    pod: Json
    address: str
    deleted: bool = False
    process: Process | None = None
    gate: Gate | None = None
    shown_ready: bool = False

    @property
    def container(self) -> Json:
        container: Json = self.pod["spec"]["containers"][0]
        return container

    @property
    def port(self) -> int:
        arguments = self.container["args"]
        return int(arguments[arguments.index("--port") + 1])

    def end(self) -> None:
        if self.process is not None:
            self.process.kill()
        if self.gate is not None:
            self.gate.close()
        self.process = self.gate = None


def _runs_store(pod: Json) -> bool:
    return any(word.endswith(f"/{STORE.name}") for word in pod["spec"]["containers"][0].get("command", []))


class PodRunner:
    """Stands in for every node's kubelet inside a `with` block.

    A pod that runs the example server gets a loopback address of its own, and is ready once it listens. A server that
    ends is started again. Other pods are ready at once, with an address that an EndpointSlice may hold and that nothing
    calls. If a pod's handover port is not the server's own, a Gate joins the two.
    """

    def __init__(self, api: Api, directory: Path) -> None:
        self._api = api
        self._directory = directory
        # Nodes on which pods do not start, or do not stop. A node in both is cut off, and what it runs keeps running.
        self.not_starting: set[str] = set()
        self.not_stopping: set[str] = set()
        self.holds = Holds()
        # Claims that were given to a server while another still ran with them.
        self.shared_claims: list[str] = []
        self._sandboxes: dict[str, Sandbox] = {}
        self._numbers = itertools.count(1)
        self._lock = threading.RLock()
        self._news = threading.Event()
        self._stopping = False

    def __enter__(self) -> Self:
        self._watcher = Watcher(self._api, PODS, self._note, field_selector="spec.nodeName!=")
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._watcher.stop()
        self._stopping = True
        self._thread.join()
        self.holds.release()
        for sandbox in self._sandboxes.values():
            sandbox.end()

    def kill_container(self, pod: Json) -> None:
        """With SIGKILL. It is started again, with the same volumes."""
        with self._lock:
            process = self._sandboxes[pod["metadata"]["uid"]].process
            assert process is not None, f"{pod['metadata']['name']} runs no server"
            process.kill()

    def wait_gone(self, pod: Json) -> None:
        """Until the server of a deleted pod has been killed."""
        wait_for(f"{pod['metadata']['name']} to be killed", lambda: pod["metadata"]["uid"] not in self._sandboxes)

    def power_off(self, node: str) -> None:
        """Ends what the node runs, and tells nobody."""
        with self._lock:
            self.not_starting.add(node)
            self.not_stopping.add(node)
            for sandbox in self._sandboxes.values():
                if sandbox.pod["spec"]["nodeName"] == node:
                    sandbox.end()

    def _note(self, event: str, pod: Json) -> None:
        with self._lock:
            uid = pod["metadata"]["uid"]
            if uid not in self._sandboxes:
                high, low = divmod(next(self._numbers), 250)
                self._sandboxes[uid] = Sandbox(pod, f"{'127.77' if _runs_store(pod) else '10.244'}.{high}.{low + 1}")
            self._sandboxes[uid].pod = pod
            self._sandboxes[uid].deleted = event == "DELETED"
        self._news.set()

    def _run(self) -> None:
        while not self._stopping:
            self._news.wait(_POLL_SECONDS)
            self._news.clear()
            with self._lock:
                for uid, sandbox in list(self._sandboxes.items()):
                    try:
                        self._tend(uid, sandbox)
                    except ApiError as error:
                        if error.status not in (
                            HTTPStatus.NOT_FOUND,
                            HTTPStatus.CONFLICT,
                            HTTPStatus.UNPROCESSABLE_ENTITY,
                        ):
                            raise
                    except CONNECTION_ERRORS:
                        break

    def _tend(self, uid: str, sandbox: Sandbox) -> None:
        metadata, node = sandbox.pod["metadata"], sandbox.pod["spec"]["nodeName"]
        path = pod_path(metadata["name"], metadata["namespace"])
        if sandbox.deleted or "deletionTimestamp" in metadata:
            if node in self.not_stopping:
                return
            sandbox.end()
            if sandbox.deleted:
                del self._sandboxes[uid]
            else:
                self._api.patch(f"{path}/status", {"metadata": {"uid": uid}, "status": {"phase": "Failed"}})
                self._api.text("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": uid}})
                sandbox.deleted = True
        elif node not in self.not_starting and sandbox.pod["status"]["phase"] in ("Pending", "Running"):
            ready = not _runs_store(sandbox.pod) or self._serves(sandbox)
            if ready != sandbox.shown_ready:
                conditions = [{"type": kind, "status": str(ready)} for kind in ("ContainersReady", "Ready")]
                addresses = {"podIP": sandbox.address, "podIPs": [{"ip": sandbox.address}]}
                status = {"phase": "Running", "conditions": conditions, **addresses}
                self._api.patch(f"{path}/status", {"metadata": {"uid": uid}, "status": status})
                sandbox.shown_ready = ready

    def _serves(self, sandbox: Sandbox) -> bool:
        if sandbox.process is None:
            sandbox.process = self._prepare(sandbox)
        if not sandbox.process.running:
            sandbox.process.spawn()
            return False
        if sandbox.shown_ready:
            return True
        with contextlib.suppress(OSError), socket.create_connection((sandbox.address, sandbox.port)):
            return True
        return False

    def _prepare(self, sandbox: Sandbox) -> Process:
        container, metadata = sandbox.container, sandbox.pod["metadata"]
        environment = {variable["name"]: self._value(sandbox, variable) for variable in container.get("env", [])}
        words = {f"$({name})": value for name, value in environment.items()}
        volumes = {volume["name"]: volume for volume in sandbox.pod["spec"].get("volumes", [])}
        for mount in container.get("volumeMounts", []):
            words[mount["mountPath"]] = str(self._mount(sandbox, volumes[mount["name"]]))
        for port in container.get("ports", []):
            if port.get("name") == "berth-handover" and port["containerPort"] != sandbox.port:
                sandbox.gate = Gate(sandbox.address, port["containerPort"], sandbox.port, self.holds)
        command = [sys.executable, STORE, *(words.get(word, word) for word in container["args"])]
        return Process(command, self._directory / f"pod-{metadata['name']}.log", environment)

    def _value(self, sandbox: Sandbox, variable: Json) -> str:
        source, metadata = variable.get("valueFrom", {}), sandbox.pod["metadata"]
        if reference := source.get("secretKeyRef"):
            secret = self._api.get(f"/api/v1/namespaces/{metadata['namespace']}/secrets/{reference['name']}")
            return b64decode(secret["data"][reference["key"]]).decode()
        if reference := source.get("fieldRef"):
            return str({"metadata.uid": metadata["uid"], "status.podIP": sandbox.address}[reference["fieldPath"]])
        return str(variable.get("value", ""))

    def _mount(self, sandbox: Sandbox, volume: Json) -> Path:
        claim = volume.get("persistentVolumeClaim", {}).get("claimName")
        others = (other for other in self._sandboxes.values() if other.process is not None)
        if claim and any(volume in other.pod["spec"].get("volumes", []) for other in others):
            self.shared_claims.append(claim)
        directory = self._directory / (
            f"claim-{claim}" if claim else f"{sandbox.pod['metadata']['uid']}-{volume['name']}"
        )
        directory.mkdir(exist_ok=True)
        return directory
