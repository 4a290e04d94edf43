"""Builders of storage objects, and the real controllers that bind claims."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness.api import Json
from harness.control_plane import ControlPlane
from harness.controllers import controller_manager
from harness.process import Process

CLAIMS = "/api/v1/namespaces/default/persistentvolumeclaims"
VOLUMES = "/api/v1/persistentvolumes"
STORAGE = "/apis/storage.k8s.io/v1"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
DRIVER = "csi.example.com"


def _object(version: str, kind: str, metadata: Json, **fields: Any) -> Json:
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def storage_class(name: str, provisioner: str = "kubernetes.io/no-provisioner", **fields: Any) -> Json:
    fields = {"provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer", **fields}
    return _object("storage.k8s.io/v1", "StorageClass", {"name": name}, **fields)


def claim(name: str, of_class: str, size: str = "1Gi", mode: str = "ReadWriteOnce") -> Json:
    spec = {"storageClassName": of_class, "accessModes": [mode], "resources": {"requests": {"storage": size}}}
    return _object("v1", "PersistentVolumeClaim", {"name": name, "namespace": "default"}, spec=spec)


def volume(
    name: str, of_class: str, size: str = "1Gi", *, on: str = "", labels: Mapping[str, str] | None = None, **spec: Any
) -> Json:
    """A volume of DRIVER, which only the node `on` reaches if that is given."""
    if on:
        host = {"key": "kubernetes.io/hostname", "operator": "In", "values": [on]}
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [{"matchExpressions": [host]}]}}
    defaults = {
        "storageClassName": of_class,
        "capacity": {"storage": size},
        "accessModes": ["ReadWriteOnce"],
        "csi": {"driver": DRIVER, "volumeHandle": name},
    }
    return _object("v1", "PersistentVolume", {"name": name, "labels": labels or {}}, spec={**defaults, **spec})


def csi_node(name: str, limit: int, driver: str = DRIVER) -> Json:
    drivers = [{"name": driver, "nodeID": name, "allocatable": {"count": limit}}]
    return _object("storage.k8s.io/v1", "CSINode", {"name": name}, spec={"drivers": drivers})


def driver_with_capacity() -> Json:
    return _object("storage.k8s.io/v1", "CSIDriver", {"name": DRIVER}, spec={"storageCapacity": True})


def capacity(of_class: str, on: str, size: str) -> Json:
    nodes = {"matchLabels": {"kubernetes.io/hostname": on}}
    fields = {"storageClassName": of_class, "capacity": size, "nodeTopology": nodes}
    return _object("storage.k8s.io/v1", "CSIStorageCapacity", {"name": on, "namespace": "default"}, **fields)


def attachment(of_volume: str, on: str) -> Json:
    spec = {"attacher": DRIVER, "nodeName": on, "source": {"persistentVolumeName": of_volume}}
    return _object("storage.k8s.io/v1", "VolumeAttachment", {"name": of_volume}, spec=spec)


def mounts(*claims: str) -> list[Json]:
    """A pod's `volumes`."""
    return [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]


def volume_controllers(plane: ControlPlane, directory: Path) -> Process:
    """A kube-controller-manager, not started yet, that binds claims and creates those of ephemeral volumes."""
    return controller_manager(plane, directory, "persistentvolume-binder", "ephemeral-volume")


def clear_storage(plane: ControlPlane) -> None:
    """Removes the storage objects, of those with a namespace only the default one's."""
    kinds = ["storageclasses", "csinodes", "csidrivers", "volumeattachments", "namespaces/default/csistoragecapacities"]
    for path in [CLAIMS, VOLUMES, *(f"{STORAGE}/{kind}" for kind in kinds)]:
        plane.api.delete(path)
    for path in (CLAIMS, VOLUMES):
        for item in plane.api.items(path):
            # No controller runs that would take its protection off.
            plane.api.patch(f"{path}/{item['metadata']['name']}", {"metadata": {"finalizers": None}})
