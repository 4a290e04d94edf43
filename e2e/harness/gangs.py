"""Builders of gangs in each dialect, and the verbs that their scenarios share."""

import json
import secrets
from collections.abc import Mapping
from typing import Any

from harness.api import Json, collection_path
from harness.cluster import Cluster
from harness.objects import Quantity, pod

PLUGINS = "scheduling.x-k8s.io/v1alpha1"
VOLCANO = "scheduling.volcano.sh/v1beta1"
POD_GROUP_CRDS = ("podgroups.scheduling.x-k8s.io.yaml", "podgroups.scheduling.volcano.sh.yaml")


def member(name: str, size: int | str, cpu: Quantity, more: Mapping[str, str] | None = None, **options: Any) -> Json:
    """Of the gang that is named by its first letter. `more` are further annotations."""
    annotations = {"berth.dev/gang": name[0], "berth.dev/gang-size": str(size), **(more or {})}
    return pod(name, cpu, annotations=annotations, **options)


def gang(letter: str, size: int, cpu: Quantity, more: Mapping[str, str] | None = None, **options: Any) -> list[Json]:
    """The members g1, g2 and so on."""
    return [member(f"{letter}{index + 1}", size, cpu, more, **options) for index in range(size)]


def task_group(name: str, count: int, cpu: Quantity, **fields: Any) -> Json:
    return {"name": name, "minMember": count, "minResource": {"cpu": str(cpu)}, **fields}


def task(name: str, cpu: Quantity, group: str, *groups: Json, policy: str = "", **options: Any) -> Json:
    """A pod of a YuniKorn application, which is named by what precedes the first hyphen. It defines any `groups`."""
    annotations = {"yunikorn.apache.org/task-group-name": group}
    if groups:
        annotations["yunikorn.apache.org/task-groups"] = json.dumps(groups)
    if policy:
        annotations["yunikorn.apache.org/schedulingPolicyParameters"] = policy
    labels = {"applicationId": name.partition("-")[0], **options.pop("labels", {})}
    return pod(name, cpu, labels=labels, annotations=annotations, **options)


def pod_group(api_version: str, name: str, **spec: Any) -> Json:
    metadata = {"name": name, "namespace": "default"}
    return {"apiVersion": api_version, "kind": "PodGroup", "metadata": metadata, "spec": spec}


def grouped(group: Json, name: str, cpu: Quantity, **options: Any) -> Json:
    """A pod of a PodGroup."""
    item = pod(name, cpu, **options)
    if group["apiVersion"] == VOLCANO:
        item["metadata"]["annotations"]["scheduling.k8s.io/group-name"] = group["metadata"]["name"]
    else:
        item["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] = group["metadata"]["name"]
    return item


def status_of(cluster: Cluster, group: Json) -> Json:
    return dict(cluster.api.get(f"{collection_path(group)}/{group['metadata']['name']}").get("status", {}))


def wait_all_bound(cluster: Cluster, *names: str) -> list[str]:
    return [cluster.wait_bound(name) for name in names]


def let_berth_decide(cluster: Cluster) -> None:
    """Returns once a new pod that needs no room has been bound, and so whatever could be placed before it."""
    name = f"probe-{secrets.token_hex(4)}"
    cluster.create(pod(name, 0))
    cluster.wait_bound(name)
    cluster.delete(name)
