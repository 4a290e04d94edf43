"""The example server as a workload, and a client that reaches it as its Service would."""

import contextlib
import http.client
import itertools
import json
import threading
import time
from http import HTTPStatus
from typing import Self

from harness.api import CONNECTION_ERRORS, PODS, Api, Json
from harness.moves import Moves, is_ready
from harness.process import free_port
from harness.storage import claim, mounts, volume
from harness.swm import CRD_FILES, application, channel, group, workload
from harness.wait import TIMEOUT, wait_for
from harness.watcher import Watcher

SERVICE = "/api/v1/namespaces/default/services/requests"


def create_store(moves: Moves, quality: str, *, gated: bool = False, **spec: object) -> int:
    """Creates the Application kv, whose pod kv-store has the label app=store and starts on n1. Returns its port.

    A stateful one gets the claim "data". The handover of a gated one obeys the runner's `holds`.
    """
    moves.cluster.plane.install_crds(*CRD_FILES)
    port = free_port()
    if quality == "stateful":
        data = claim("data", "")
        data["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        data["spec"]["volumeName"] = "data"
        moves.cluster.create(volume("data", ""), data)
    volumes = mounts("data") if quality == "stateful" else [{"name": "data", "emptyDir": {}}]
    # Too small a liking to pay for a move back.
    store = workload("store", {"n1": 0.1}, migration=quality)
    store["template"]["spec"] |= {"volumes": volumes, **spec}
    store["template"]["metadata"]["labels"]["app"] = "store"
    store["template"]["spec"]["containers"][0] |= {
        "command": ["python3", "/app/store.py"],
        "args": ["--host", "$(POD_IP)", "--port", str(port), "--data", "/data"],
        "env": [{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
        "ports": [{"name": "berth-handover", "containerPort": free_port() if gated else port}],
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    }
    client = workload("client", None, channel("requests", "kv/store"), cpu=0, migration="never")
    moves.cluster.create(group(), application("kv", store, client))
    return port


class Client:
    """Follows which pods are behind the Service, since an EndpointSlice may not hold their loopback addresses."""

    def __init__(self, api: Api, port: int) -> None:
        self._api = api
        self._port = port
        self._behind: dict[str, str] = {}
        self._stopping = threading.Event()
        self._writer = threading.Thread(target=self._write, daemon=True)
        # How many pods were behind the Service after each change.
        self.sizes: list[int] = []
        # Each key, with the address that acknowledged it and when.
        self.acknowledged: list[tuple[str, str, float]] = []

    def __enter__(self) -> Self:
        def selector() -> Json:
            services = self._api.items(f"{SERVICE.rpartition('/')[0]}?fieldSelector=metadata.name=requests")
            return dict(services[0]["spec"]["selector"]) if services else {}

        self._selector = wait_for("the Service", selector)
        self._watcher = Watcher(self._api, PODS, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_writing()
        self._watcher.stop()

    def start_writing(self) -> None:
        """One new key after another, each tried until it is acknowledged."""
        self._writer.start()
        self.wait_write()

    def stop_writing(self) -> None:
        self._stopping.set()
        if self._writer.is_alive():
            self._writer.join()

    def wait_write(self) -> str:
        """Returns the address that has acknowledged a write begun after this call."""
        count = len(self.acknowledged)
        wait_for("an acknowledged write", lambda: len(self.acknowledged) > count + 1)
        return self.acknowledged[-1][1]

    def wait_other_than(self, address: str) -> None:
        wait_for("a write that another pod acknowledges", lambda: self.acknowledged[-1][1] != address)

    def put(self, key: str, value: bytes) -> None:
        wait_for(f"{key} to be stored", lambda: self._call("PUT", f"/keys/{key}", value))

    def lost_keys(self) -> set[str]:
        """Those that were acknowledged, and that the pod behind the Service does not have."""
        wanted = {key for key, _, _ in self.acknowledged}
        _, body = wait_for("the list of keys", lambda: self._call("GET", "/keys"))
        return wanted - set(json.loads(body))

    def handover_gap(self, first: int) -> float:
        """Seconds from the last acknowledgement of one pod to the first of the next, from that write on."""
        pairs = itertools.pairwise(self.acknowledged[first:])
        return max(later[2] - earlier[2] for earlier, later in pairs if later[1] != earlier[1])

    def _note(self, event: str, pod: Json) -> None:
        behind = {uid: address for uid, address in self._behind.items() if uid != pod["metadata"]["uid"]}
        if event != "DELETED" and is_ready(pod) and self._selector.items() <= pod["metadata"].get("labels", {}).items():
            behind[pod["metadata"]["uid"]] = pod["status"]["podIP"]
        if behind != self._behind:
            self._behind = behind
            self.sizes.append(len(behind))

    def _call(self, method: str, path: str, body: bytes = b"") -> tuple[str, bytes] | None:
        for address in self._behind.values():
            connection = http.client.HTTPConnection(address, self._port, timeout=TIMEOUT)
            with contextlib.closing(connection), contextlib.suppress(*CONNECTION_ERRORS):
                connection.request(method, path, body)
                answer = connection.getresponse()
                if answer.status == HTTPStatus.OK:
                    return address, answer.read()
        return None

    def _write(self) -> None:
        while not self._stopping.wait(0.002):
            key = f"k{len(self.acknowledged)}"
            if answer := self._call("PUT", f"/keys/{key}", b"value"):
                self.acknowledged.append((key, answer[0], time.monotonic()))
