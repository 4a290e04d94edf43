"""What the shim makes of pods and nodes in protobuf is what the API server says of them in JSON."""

import contextlib
import json

from harness.api import NODES, ApiError, pod_path
from harness.objects import container, node, pod, priority_class
from harness.programs import ROOT, run
from harness.protobuf import MEDIA_TYPE
from harness.wait import wait_for

TRANSCRIBE = ROOT / "bazel-bin/k8shim/testing/transcribe"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def selector(word):
    return {"matchLabels": {word: ""}, "matchExpressions": [{"key": word, "operator": "In", "values": ["", "b"]}]}


def node_term(word):
    by_name = {"key": "metadata.name", "operator": "NotIn", "values": [word]}
    return {"matchExpressions": selector(word)["matchExpressions"], "matchFields": [by_name]}


def pod_terms(word):
    term = {
        "labelSelector": selector(word),
        "namespaces": ["one", "two"],
        "topologyKey": "zone",
        "namespaceSelector": selector("space"),
    }
    everywhere = {"labelSelector": {}, "namespaceSelector": {}, "topologyKey": "rack"}
    return {REQUIRED: [term, everywhere, {"topologyKey": "row"}], PREFERRED: [{"weight": 7, "podAffinityTerm": term}]}


def sidecar_or_main(name, number):
    port = {"name": name, "hostPort": number, "containerPort": number, "protocol": "UDP", "hostIP": "127.0.0.2"}
    return container(name, "250m", {"memory": "1Gi"}, ports=[port], restartPolicy="Always")


def pod_with_everything():
    sources = {
        "gcePersistentDisk": {"pdName": "pd", "readOnly": True},
        "awsElasticBlockStore": {"volumeID": "ebs"},
        "iscsi": {"targetPortal": "portal", "iqn": "iqn.2001-04.com.example:a", "lun": 1, "readOnly": True},
        "persistentVolumeClaim": {"claimName": "claim"},
        "rbd": {"monitors": ["m1", "m2"], "image": "image", "pool": "pool", "readOnly": True},
        "cinder": {"volumeID": "cinder"},
        "azureDisk": {"diskName": "disk", "diskURI": "https://example.com/disk"},
        "portworxVolume": {"volumeID": "portworx"},
        "ephemeral": {
            "volumeClaimTemplate": {
                "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
            }
        },
    }
    spread = {
        "maxSkew": 2,
        "topologyKey": "zone",
        "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": selector("spread"),
        "minDomains": 3,
        "nodeAffinityPolicy": "Ignore",
        "nodeTaintsPolicy": "Honor",
        "matchLabelKeys": ["absent"],
    }
    nodes = {
        REQUIRED: {"nodeSelectorTerms": [node_term("a"), {}]},
        PREFERRED: [{"weight": 3, "preference": node_term("b")}],
    }
    item = pod(
        "full",
        labels={"app": "x"},
        annotations={"note": '<b>"é"\n', "empty": ""},
        volumes=[{"name": kind.lower(), kind: source} for kind, source in sources.items()],
        containers=[sidecar_or_main("main", 80)],
        initContainers=[sidecar_or_main("side", 81)],
        nodeSelector={"disk": "ssd"},
        hostNetwork=True,
        affinity={"nodeAffinity": nodes, "podAffinity": pod_terms("near"), "podAntiAffinity": pod_terms("far")},
        tolerations=[{"key": "k", "operator": "Equal", "value": "v", "effect": "NoSchedule"}, {"operator": "Exists"}],
        priorityClassName="below-zero",
        runtimeClassName="heavy",
        topologySpreadConstraints=[spread],
        resourceClaims=[{"name": "gpu", "resourceClaimName": "a-gpu"}],
        resources={"requests": {"cpu": "1500m"}},
    )
    del item["spec"]["containers"][0]["restartPolicy"]
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "set", "uid": "1", "controller": True}
    item["metadata"] |= {"ownerReferences": [owner], "finalizers": ["example.com/keep"]}
    return item


def container_status(name):
    sizes = {"allocatedResources": {"cpu": "2"}, "resources": {"requests": {"cpu": "3"}}}
    return {"name": name, "image": "i", "imageID": "i", "ready": True, "restartCount": 0, **sizes}


def kept(value, paths, at=""):
    """The parts of an object that the paths name, without the values that JSON may leave out."""
    if isinstance(value, list):
        return [kept(each, paths, at) for each in value]
    if not isinstance(value, dict):
        return value
    if at in paths:
        return {} if at.endswith("/ephemeral") else value
    wanted = {key for key in value if any(f"{path}/".startswith(f"{at}/{key}/") for path in paths)}
    return {key: kept(value[key], paths, f"{at}/{key}") for key in wanted if value[key] not in (None, 0, "")}


def paths_in(value, at=""):
    if isinstance(value, list):
        return {at}.union(*(paths_in(each, at) for each in value))
    if isinstance(value, dict):
        return {at}.union(*(paths_in(each, f"{at}/{key}") for key, each in value.items()))
    return {at}


def compare(cluster, kind, path):
    """Returns the fields that the shim keeps and the object lacks."""
    with contextlib.closing(cluster.api.connect()) as connection:
        connection.request("GET", path, headers={**cluster.api.headers, "Accept": MEDIA_TYPE})
        (cluster.directory / kind).write_bytes(connection.getresponse().read())
    paths = set(run(TRANSCRIBE, kind).stdout.split())
    ours = kept(json.loads(run(TRANSCRIBE, kind, cluster.directory / kind).stdout), paths)
    assert ours == kept(cluster.api.get(path), paths)
    return paths - paths_in(ours)


def test_every_field_of_a_pod(cluster):
    cluster.kubelet.pause()
    classes = [
        {**priority_class("below-zero", -5), "preemptionPolicy": "Never"},
        {
            "apiVersion": "node.k8s.io/v1",
            "kind": "RuntimeClass",
            "metadata": {"name": "heavy"},
            "handler": "heavy",
            "overhead": {"podFixed": {"cpu": "10m"}},
        },
    ]
    for each in classes:
        cluster.api.ensure(each)
    wait_for("the classes to be admitted", lambda: admitted(cluster, pod_with_everything()))
    cluster.create(pod("gated", schedulingGates=[{"name": "gate"}]), pod("bound", nodeName="n1"))
    cluster.set_status(
        "full",
        conditions=[{"type": "PodScheduled", "status": "False", "reason": "Why", "message": "Because."}],
        podIP="10.0.0.1",
        nominatedNodeName="n1",
        containerStatuses=[container_status("main")],
        initContainerStatuses=[container_status("side")],
    )
    cluster.api.delete(pod_path("full"))
    try:
        untried = set.intersection(*(compare(cluster, "pod", pod_path(name)) for name in ("full", "gated", "bound")))
    finally:
        cluster.api.patch(pod_path("full"), {"metadata": {"finalizers": None}})
    # It is read only of init containers, and has the same number there.
    assert untried == {"/spec/containers/restartPolicy"}


def admitted(cluster, item):
    try:
        return cluster.api.create(item)
    except ApiError as error:
        if error.status != 403:
            raise
        return None


def test_every_field_of_a_node(cluster):
    cluster.kubelet.pause()
    item = node("n1", "1500m", unschedulable=True, taints=[{"key": "k", "value": "v", "effect": "NoExecute"}])
    item["metadata"]["annotations"] = {"note": "text"}
    item["status"]["conditions"][0]["lastTransitionTime"] = "2001-02-03T04:05:06Z"
    cluster.create(item)
    assert not compare(cluster, "node", f"{NODES}/n1")
