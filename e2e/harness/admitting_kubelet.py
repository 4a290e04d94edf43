"""A simulated kubelet that checks what it is given, as the real one does."""

from harness import books
from harness.api import NODES, Api, Json, pod_path
from harness.kubelet import Kubelet


class AdmittingKubelet(Kubelet):
    """Takes pods in the order of their binding, and fails one that does not fit beside those that it has taken."""

    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._admitted: dict[str, Json] = {}

    def _handle(self, event: str, pod: Json) -> None:
        metadata = pod["metadata"]
        if event == "DELETED" or not books.holds_room(pod):
            self._admitted.pop(metadata["uid"], None)
        elif metadata["uid"] not in self._admitted:
            node = self._api.get(f"{NODES}/{pod['spec']['nodeName']}")
            room = books.free_room(node, [*self._admitted.values(), pod])
            if lacking := [resource for resource, amount in room.items() if amount < 0]:
                status = {"phase": "Failed", "reason": f"OutOf{lacking[0]}"}
                self._api.patch(f"{pod_path(metadata['name'], metadata['namespace'])}/status", {"status": status})
                return
            self._admitted[metadata["uid"]] = pod
        super()._handle(event, pod)
