"""A simulated kubelet that really runs the chart's pods. It needs a network of its own, as their ports are fixed."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

from harness.api import PODS, ApiError, Json, pod_path
from harness.container import Container, ImageStore
from harness.control_plane import ControlPlane
from harness.kubelet import Kubelet
from harness.service_proxy import POD_ADDRESS


def _is_berths(pod: Json) -> bool:
    return all(container["image"].startswith("localhost/berth-") for container in pod["spec"]["containers"])


def _ports(pod: Json) -> set[int]:
    return {port["containerPort"] for container in pod["spec"]["containers"] for port in container.get("ports", [])}


class _OthersKubelet(Kubelet):
    def _handle(self, event: str, pod: Json) -> None:
        if not _is_berths(pod):
            super()._handle(event, pod)


class ImageKubelet:
    """Runs inside a `with` block. All pods share one address, so one whose ports are taken stays Pending."""

    def __init__(self, plane: ControlPlane, store: ImageStore, directory: Path) -> None:
        self._plane = plane
        self._store = store
        self._directory = directory
        self._others = _OthersKubelet(plane.api)
        self._stopping = threading.Event()
        self._taken: dict[str, set[int]] = {}
        self.containers: dict[str, list[Container]] = {}  # By pod.

    def __enter__(self) -> Self:
        self._others.resume()
        self._loop = ThreadPoolExecutor(max_workers=1).submit(self._run)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._others.pause()
        self._loop.result()

    def _run(self) -> None:
        try:
            while not self._stopping.wait(0.2):
                pods = list(filter(_is_berths, self._plane.api.items(f"{PODS}?fieldSelector=spec.nodeName!=")))
                for name in self.containers.keys() - {pod["metadata"]["name"] for pod in pods}:
                    self._stop(name)
                for pod in pods:
                    # A volume's object is yet to come, or the pod has gone.
                    with contextlib.suppress(ApiError):
                        self._follow(pod)
        finally:
            for containers in self.containers.values():
                for container in containers:
                    container.kill()

    def _stop(self, name: str) -> None:
        self._taken.pop(name, None)
        for container in self.containers.pop(name, []):
            if container.running:
                container.terminate()

    def _follow(self, pod: Json) -> None:
        name = pod["metadata"]["name"]
        path = pod_path(name, pod["metadata"]["namespace"])
        if "deletionTimestamp" in pod["metadata"]:
            self._stop(name)
            self._plane.api.delete(path)
        elif pod["status"]["phase"] in ("Succeeded", "Failed"):
            self._stop(name)
        elif name in self.containers:
            self._plane.api.patch(f"{path}/status", {"status": self._status(pod)})
        elif not any(_ports(pod) & ports for ports in self._taken.values()):
            specs = pod["spec"]["containers"]
            self.containers[name] = [Container(self._plane, self._store, pod, spec, self._directory) for spec in specs]
            self._taken[name] = _ports(pod)
            for container in self.containers[name]:
                container.spawn()

    def _status(self, pod: Json) -> Json:
        containers = self.containers[pod["metadata"]["name"]]
        if pod["spec"]["restartPolicy"] == "Never":
            (only,) = containers
            return {"phase": "Running" if only.running else "Failed" if only.wait_exit() else "Succeeded"}
        ready = all(container.running and container.passes("readinessProbe") for container in containers)
        return {
            "phase": "Running",
            "podIP": POD_ADDRESS,
            "podIPs": [{"ip": POD_ADDRESS}],
            "conditions": [{"type": "Ready", "status": str(ready)}],
        }
