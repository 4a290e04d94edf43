"""Builders of Kubernetes objects. Further keywords are fields of the spec, spelled as Kubernetes spells them."""

import base64
from collections.abc import Mapping
from typing import Any

from harness.api import Json

Quantity = int | str


def node(
    name: str,
    cpu: Quantity = 8,
    *,
    resources: Mapping[str, Quantity] | None = None,
    labels: Mapping[str, str] | None = None,
    **spec: Any,
) -> Json:
    room = {key: str(value) for key, value in {"cpu": cpu, "memory": "64Gi", "pods": 110, **(resources or {})}.items()}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, **(labels or {})}},
        "spec": spec,
        "status": {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]},
    }


def container(name: str, cpu: Quantity = 0, resources: Mapping[str, Quantity] | None = None, **fields: Any) -> Json:
    requests = {key: str(value) for key, value in {"cpu": cpu, **(resources or {})}.items() if value}
    # The API server wants a limit for whatever cannot be overcommitted.
    limits = {key: value for key, value in requests.items() if "/" in key or key.startswith("hugepages-")}
    return {"name": name, "image": "example.com/idle", "resources": {"requests": requests, "limits": limits}, **fields}


def pod(
    name: str,
    cpu: Quantity = 1,
    *,
    requests: Mapping[str, Quantity] | None = None,
    namespace: str = "default",
    application: str | None = None,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
    **spec: Any,
) -> Json:
    """A pod for Berth to place."""
    all_labels = {**({"berth.dev/application": application} if application else {}), **(labels or {})}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": namespace, "labels": all_labels, "annotations": annotations or {}},
        "spec": {"schedulerName": "berth", "containers": [container("main", cpu, requests)], **spec},
    }


def foreign_pod(name: str, cpu: Quantity, on: str, **options: Any) -> Json:
    """A pod that another scheduler has placed. Takes the options of `pod`."""
    return pod(name, cpu, schedulerName="default-scheduler", nodeName=on, **options)


def namespace(name: str) -> Json:
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}


def priority_class(name: str, value: int) -> Json:
    return {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": name}, "value": value}


def config_map(name: str, values: Mapping[str, str | bytes], namespace: str = "default") -> Json:
    """Bytes go under binaryData."""
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name, "namespace": namespace},
        "data": {key: text for key, text in values.items() if isinstance(text, str)},
        "binaryData": {key: base64.b64encode(data).decode() for key, data in values.items() if isinstance(data, bytes)},
    }


def queues_yaml(queues: str, rules: str = "") -> str:
    """`queues` are the root's children and `rules` the placement rules, each as the inside of a YAML list."""
    return (
        f"partitions:\n- name: default\n  placementrules: [{rules}]\n  queues: [{{name: root, queues: [{queues}]}}]\n"
    )
