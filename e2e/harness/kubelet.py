"""The one simulated part of the cluster."""

from http import HTTPStatus

from harness.api import PODS, Api, ApiError, Json, pod_path
from harness.watcher import Watcher


class Kubelet:
    """Stands in for every node's kubelet: marks bound pods Running and Ready, and finishes their deletion."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._watcher: Watcher | None = None

    def resume(self) -> None:
        if self._watcher is None:
            self._watcher = Watcher(self._api, PODS, self._handle, field_selector="spec.nodeName!=")

    def pause(self) -> None:
        """Until `resume`, bound pods stay Pending and deleted ones stay terminating."""
        if self._watcher is not None:
            self._watcher.stop()
            self._watcher = None

    def _handle(self, event: str, pod: Json) -> None:
        if event == "DELETED":
            return
        metadata = pod["metadata"]
        path = pod_path(metadata["name"], metadata["namespace"])
        try:
            if "deletionTimestamp" in metadata:
                self._api.text("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
            elif pod["status"]["phase"] == "Pending":
                conditions = [{"type": kind, "status": "True"} for kind in ("Initialized", "ContainersReady", "Ready")]
                unchanged = {"resourceVersion": metadata["resourceVersion"]}
                status = {"phase": "Running", "conditions": conditions}
                self._api.patch(f"{path}/status", {"metadata": unchanged, "status": status})
        except ApiError as error:
            # The pod has changed since, and another event is on its way.
            if error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
                raise
