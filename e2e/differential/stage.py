"""Puts scenes and their cases into the API server, and takes them out again."""

import contextlib
import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from differential.scene import Case, Scene
from harness import objects
from harness.api import Api, Json, collection_path

T = TypeVar("T")

# Metadata of an object that is being deleted, and stays so.
DELETING: Json = {"deletionTimestamp": "soon", "finalizers": ["example.com/hold"]}

_MERGE = "application/merge-patch+json"


def _path(item: Json) -> str:
    return f"{collection_path(item)}/{item['metadata']['name']}"


def _fence(node: str) -> str:
    """A resource that every other node has. Unlike node affinity, asking for it leaves spread's domains as they are."""
    return f"example.com/not-{node}"


def _with_fences(node: Json, names: Iterable[str]) -> Json:
    fences = {_fence(name): "100" for name in names if name != node["metadata"]["name"]}
    room = node["status"]["allocatable"] | fences
    return {**node, "status": {**node["status"], "capacity": room, "allocatable": room}}


def kept_off(case: Case, nodes: Iterable[str]) -> Case:
    """The same case, but its pod cannot go to these nodes."""
    changed = copy.deepcopy(case)
    if fences := {_fence(node): 1 for node in sorted(nodes)}:
        changed.pod["spec"]["containers"].append(objects.container("fences", 0, fences))
    return changed


class Stage:
    """No controller or kubelet may run, so that every object stays as the scene wrote it."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._pool = ThreadPoolExecutor(max_workers=4)
        self._serials = itertools.count()
        self._collections: set[str] = set()
        self._held: list[str] = []

    def _each(self, act: Callable[[T], object], items: Iterable[T]) -> None:
        list(self._pool.map(act, items))

    def create(self, item: Json) -> Json:
        self._collections.add(collection_path(item))
        metadata = {key: value for key, value in item["metadata"].items() if key != "deletionTimestamp"}
        created = self._api.request("POST", collection_path(item), {**item, "metadata": metadata})
        if "status" in item and item["kind"] != "Node":
            self._api.request("PATCH", f"{_path(item)}/status", {"status": item["status"]}, _MERGE)
        if "deletionTimestamp" in item["metadata"]:
            self._held.append(_path(item))
            self._api.delete(_path(item), grace_seconds=3600)
        return created

    @contextlib.contextmanager
    def showing(self, scene: Scene) -> Iterator[None]:
        try:
            for name, labels in scene.namespace_labels.items():
                namespace = objects.namespace(name)
                namespace["metadata"]["labels"] = labels
                self._api.ensure(namespace)
                self._api.request("PUT", _path(namespace), namespace)
            self._each(self.create, [_with_fences(node, scene.node_names) for node in scene.nodes] + scene.storage)
            # When a pod finishes, kube-scheduler frees its host ports even if another pod there holds them too.
            self._each(self.create, [pod for pod in scene.residents if "status" in pod])
            self._each(self.create, [pod for pod in scene.residents if "status" not in pod])
            yield
        finally:
            release = {"metadata": {"finalizers": None}}
            self._each(lambda path: self._api.request("PATCH", path, release, _MERGE), self._held)
            self._each(self._api.delete, self._collections)
            self._held, self._collections = [], set()

    def _create_pod(self, case: Case, scheduler: str) -> Json:
        name = f"{case.pod['metadata']['name']}-try-{next(self._serials)}"
        gates = [{"name": "example.com/claims"}] if case.ephemeral_claims else []
        pod = self.create(
            {
                **case.pod,
                "metadata": {**case.pod["metadata"], "name": name},
                "spec": {**case.pod["spec"], "schedulerName": scheduler, "schedulingGates": gates},
            }
        )
        owner = {"apiVersion": "v1", "kind": "Pod", "name": name, "uid": pod["metadata"]["uid"], "controller": True}
        for volume, claim in case.ephemeral_claims.items():
            self.create(
                {**claim, "metadata": {"ownerReferences": [owner], **claim["metadata"], "name": f"{name}-{volume}"}}
            )
        return pod

    @contextlib.contextmanager
    def trying(self, cases: Sequence[Case], scheduler: str) -> Iterator[list[Json]]:
        """A new pod for each case, which is gone afterwards."""
        pods = list(self._pool.map(lambda case: self._create_pod(case, scheduler), cases))
        gated = [_path(pod) for pod in pods if pod["spec"].get("schedulingGates")]
        self._each(lambda path: self._api.request("PATCH", path, {"spec": {"schedulingGates": None}}, _MERGE), gated)
        yield pods
        self._each(self._api.delete, map(_path, pods))
