"""Storage objects in more forms than harness.storage builds, and in states that controllers would not leave them in."""

from typing import Any

from harness import storage
from harness.api import Json

BIND_COMPLETED = "pv.kubernetes.io/bind-completed"


def _storage_object(kind: str, name: str, **fields: Any) -> Json:
    return {"apiVersion": "storage.k8s.io/v1", "kind": kind, "metadata": {"name": name}, **fields}


def driver(name: str, *, reports_capacity: bool) -> Json:
    return _storage_object("CSIDriver", name, spec={"storageCapacity": reports_capacity})


def node_drivers(node: str, limits: dict[str, int | None]) -> Json:
    drivers = [
        {"name": name, "nodeID": node, **({} if limit is None else {"allocatable": {"count": limit}})}
        for name, limit in limits.items()
    ]
    return _storage_object("CSINode", node, spec={"drivers": drivers})


def capacity(name: str, class_name: str, **fields: Any) -> Json:
    item = _storage_object("CSIStorageCapacity", name, storageClassName=class_name, **fields)
    item["metadata"]["namespace"] = "default"
    return item


def volume(name: str, driver_name: str, size: str = "1Gi", of_class: str = "") -> Json:
    return storage.volume(name, of_class, size, csi={"driver": driver_name, "volumeHandle": name})


def claim(name: str, namespace: str, mode: str = "ReadWriteOnce") -> Json:
    item = storage.claim(name, "", mode=mode)
    item["metadata"] |= {"namespace": namespace, "annotations": {}}
    return item


def reference(its_claim: Json) -> Json:
    metadata = its_claim["metadata"]
    return {key: metadata[key] for key in ("name", "namespace", "uid") if key in metadata}


def bind(its_claim: Json, its_volume: Json) -> None:
    its_volume["spec"] |= {"claimRef": reference(its_claim), "accessModes": its_claim["spec"]["accessModes"]}
    its_claim["spec"]["volumeName"] = its_volume["metadata"]["name"]
    its_claim["metadata"].setdefault("annotations", {})[BIND_COMPLETED] = "yes"


def mount(claim_name: str) -> Json:
    return {"persistentVolumeClaim": {"claimName": claim_name}}
