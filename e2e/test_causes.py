"""Every cause of waiting, as `kubectl describe pod`, the pod's condition and the explain route tell it.

A scene makes pods wait. Its keywords name each cause, with a pod that has it and what that pod must be told: the
core's rules in capitals, and the shim's own causes in lower case.
"""

import re
import time
from pathlib import Path

import pytest

from harness.api import NODES
from harness.describe import explanation, wait_described
from harness.gangs import gang, member, task, task_group
from harness.objects import container, foreign_pod, node, pod, priority_class, queues_yaml
from harness.storage import CLAIMS, DRIVER, claim, clear_storage, csi_node, mounts, storage_class, volume
from harness.wait import wait_for

ROOT = Path(__file__).parent.parent
HOST = "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"

NOT_ON_KUBERNETES = {
    "APPLICATION_UNKNOWN": "The shim declares an application with its first pod, in one message.",
    "GANG_UNKNOWN": "The shim declares a gang before its members, and holds them back while it cannot describe it.",
    "GANG_FAILED": "The shim fails such pods at once, so they tell it in their status. See test_gang_task_groups.py.",
}
SCENES = {}


def scene(**causes):
    def register(function):
        SCENES[function] = causes
        return function

    return register


def rules_of_the_protocol():
    model = (ROOT / "proto/berth/v1/model.proto").read_text()
    rules = re.search(r"^message Refusal \{\s*enum Rule \{(.*?)^  \}", model, re.DOTALL | re.MULTILINE)[1]
    return set(re.findall(r"^\s*(\w+) = \d+;", rules, re.MULTILINE)) - {"RULE_UNSPECIFIED"}


def term(app, key=HOST):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


def spread(app, key=HOST, **fields):
    return [{**term(app, key), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **fields}]


def in_queue(queue, name, cpu=1, **options):
    return pod(name, cpu, annotations={"berth.dev/queue": queue, "berth.dev/user": "bo"}, **options)


def bound_claim(name):
    item = claim(name, "")
    item["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
    item["spec"]["volumeName"] = name
    return volume(name, ""), item


@scene(
    NO_NODES=("a", "The cluster has no nodes."),
    missing_claim=("unclaimed", "The claim default/data does not exist."),
    unbound_claim=("early", "The claim default/unbound is not bound yet."),
    device_claim=("device", 'resource claim "gpu"'),
    rejected_by_the_shim=("greedy", "65 kinds of resource"),
    rejected_by_the_core=("tolerant", "Berth cannot accept this pod"),
)
def an_empty_cluster(cluster, _):
    cluster.create(
        pod("a"),
        pod("unclaimed", volumes=mounts("data")),
        claim("unbound", ""),
        pod("early", volumes=mounts("unbound")),
        pod("device", resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}]),
        pod("greedy", requests={f"example.com/r{index}": 1 for index in range(63)}),
        pod("tolerant", tolerations=[{"key": f"t{index}", "operator": "Exists"} for index in range(4097)]),
    )
    cluster.start()


@scene(
    NODE_RESOURCE=("large", "1 lacks cpu (needs 9, most free is 8 on n1)"),
    NODE_CORDONED=("large", "1 is cordoned"),
    NODE_TAINT=("large", "1 has taint spot:NoSchedule"),
    NEVER_FITS=("large", "It would not fit even on an empty cluster."),
    NODE_SELECTOR=("selecting", "3 do not match the node selector disk=ssd"),
    NODE_AFFINITY=("choosy", "3 do not match the node affinity"),
)
def nodes_that_do_not_suit(cluster, _):
    wanted = {"nodeSelectorTerms": [{"matchExpressions": [{"key": "disk", "operator": "Exists"}]}]}
    cluster.create(
        node("n1"),
        node("n2", unschedulable=True),
        node("n3", taints=[{"key": "spot", "effect": "NoSchedule"}]),
        pod("large", 9),
        pod("selecting", nodeSelector={"disk": "ssd"}),
        pod("choosy", affinity={"nodeAffinity": {REQUIRED: wanted}}),
    )
    cluster.start()


@scene(
    PORT_IN_USE=("listening", "1 has host port 80/TCP in use"),
    TOPOLOGY_KEY_MISSING=("racked", "1 lacks the topology label rack"),
    SPREAD=("replica", f"1 would break the topology spread over {HOST}"),
    AFFINITY=("attached", f"1 does not match the pod affinity over {HOST}"),
    ANTI_AFFINITY=("averse", f"1 would break the pod anti-affinity over {HOST}"),
    OTHERS_ANTI_AFFINITY=("noisy", f"1 would break another pod's anti-affinity over {HOST}"),
)
def a_neighbour_in_the_way(cluster, _):
    listener = [container("main", 1, ports=[{"containerPort": 80, "hostPort": 80}])]
    quiet = {"podAntiAffinity": {REQUIRED: [term("noisy")]}}
    cluster.create(
        node("n1"),
        foreign_pod("db", 1, "n1", labels={"app": "db"}, containers=listener, affinity=quiet),
        pod("listening", containers=listener),
        pod("racked", topologySpreadConstraints=spread("db", "rack")),
        pod("replica", labels={"app": "db"}, topologySpreadConstraints=spread("db", minDomains=2)),
        pod("attached", affinity={"podAffinity": {REQUIRED: [term("cache")]}}),
        pod("averse", affinity={"podAntiAffinity": {REQUIRED: [term("db")]}}),
        pod("noisy", labels={"app": "noisy"}),
    )
    cluster.start()


@scene(
    NODE_REQUIREMENT=("local", "1 does not suit claim default/local"),
    TOKEN_IN_USE=("sharing", "1 has GCE disk d in use"),
    TOKEN_LIMIT=("attaching", f"1 is at the limit for volumes of {DRIVER}"),
    slow_claim=("provisioned", "It holds room on node n1 until the claim default/new is bound."),
)
def volumes(cluster, _):
    disk = [{"name": "d", "gcePersistentDisk": {"pdName": "d"}}]
    cluster.create(node("n1"), csi_node("n1", 1), storage_class("local"), storage_class("dynamic", "other.example.com"))
    cluster.create(claim("local", "local"), claim("new", "dynamic"), *bound_claim("one"), *bound_claim("two"))
    cluster.create(
        foreign_pod("holder", 1, "n1", volumes=disk),
        pod("local", volumes=mounts("local")),
        pod("sharing", volumes=disk),
        pod("attaching", volumes=mounts("one", "two")),
        pod("provisioned", volumes=mounts("new")),
    )
    cluster.start()


@scene(late_claim=("a", "The claim default/new was not bound within 1s"))
def a_provisioner_that_never_answers(cluster, _):
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--volume-timeout=1s")
    cluster.create(
        node("n1"), storage_class("dynamic", DRIVER), claim("new", "dynamic"), pod("a", volumes=mounts("new"))
    )
    cluster.start()


@scene(failed_claim=("a", "The claim default/new was to be bound for node n1, which is gone."))
def a_node_that_goes_while_a_claim_is_provisioned(cluster, _):
    cluster.create(
        node("n1"), storage_class("dynamic", DRIVER), claim("new", "dynamic"), pod("a", volumes=mounts("new"))
    )
    cluster.start()
    wait_for("a selected node", lambda: cluster.api.get(f"{CLAIMS}/new")["metadata"].get("annotations"))
    cluster.api.delete(NODES)


@scene(NO_CONFIGURATION=("a", "The scheduler has no valid queue configuration"))
def a_broken_configuration(cluster, _):
    cluster.set_config({"queues.yaml": "partitions: 7"})
    cluster.create(node("n1"), pod("a"))
    cluster.start()


@scene(
    QUEUE_MISSING=("misspelt", "Queue root.typo does not exist."),
    QUEUE_DENIED=("stranger", "User bo may not submit to queue root.private."),
    QUEUE_NOT_LEAF=("vague", "Queue root.ml is a parent"),
    QUEUE_INVALID=("odd", 'Queue root.a "b" cannot exist'),
    QUEUE_DRAINING=("late", "Queue root.old has been removed"),
    RESOURCE_LIMIT=("over", "Queue root.ml is at its limit for cpu: 3 of 4 in use, this pod needs 2."),
    APPLICATION_LIMIT=("second", "Queue root.single is at its limit of 1 running application."),
)
def queues(cluster, _):
    kept = (
        "{name: private, submitacl: ann}, {name: single, submitacl: bo, maxapplications: 1}, "
        "{name: ml, submitacl: bo, resources: {max: {vcore: 4}}, queues: [{name: train}]}"
    )
    cluster.set_config({"queues.yaml": queues_yaml(kept + ", {name: old, submitacl: bo}", "{name: provided}")})
    running = [in_queue(f"root.{queue}", queue, 3, nodeName="n1") for queue in ("ml.train", "single", "old")]
    cluster.create(node("n1", 20), *running)
    cluster.start()
    cluster.wait_books()
    text = queues_yaml(kept, "{name: provided}")
    cluster.set_config({"queues.yaml": text})
    cluster.wait_accepted(text)
    cluster.create(
        in_queue("root.typo", "misspelt"),
        in_queue("root.private", "stranger"),
        in_queue("root.ml", "vague"),
        in_queue('root.a "b"', "odd"),
        in_queue("root.old", "late"),
        in_queue("root.ml.train", "over", 2),
        in_queue("root.single", "second"),
    )


@scene(
    VICTIMS_ENDING=("urgent", "Room is reserved on n1; waiting for default/low to end."),
    ASK_AHEAD=("behind", "The room on n1 is reserved for default/urgent, which is ahead of it."),
    OTHERS_SPREAD=("crowding", f"1 would break a preempting pod's topology spread over {HOST}"),
    DISRUPTION_BUDGET=("held", "disruption budget default/web forbids it"),
)
def preemption(cluster, _):
    def on(host, name, cpu, **options):
        return pod(name, cpu, nodeSelector={HOST: host}, **options)

    cluster.kubelet.pause()
    cluster.api.ensure(priority_class("causes-high", 1000))
    budget = {"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}}
    metadata = {"name": "web", "namespace": "default"}
    cluster.create(
        {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata, "spec": budget},
        node("n1", 4),
        node("n2", 4),
        pod("low", 2, nodeName="n1"),
        pod("web", 4, nodeName="n2", labels={"app": "web"}),
        on("n1", "urgent", 4, priorityClassName="causes-high", topologySpreadConstraints=spread("crowd")),
        on("n2", "held", 4, priorityClassName="causes-high"),
    )
    cluster.start()
    cluster.wait_refused("urgent", "reserved")
    cluster.create(on("n1", "behind", 2), on("n1", "crowding", 0, labels={"app": "crowd"}))


@scene(
    GANG_INCOMPLETE=("few", "has 1 of the 2 members"),
    GANG_SHORT=("g1", "Only 1 of the 2 members"),
    malformed_gang=("odd", "berth.dev/gang-size must be a whole number"),
    missing_pod_group=("early", 'the PodGroup "later"'),
    gang_rejected_by_the_core=("long-1", "Gang default/TaskGroups/long cannot be scheduled"),
)
def gangs(cluster, _):
    cluster.create(
        node("n1"),
        member("few", 2, 1),
        *gang("g", 2, 5),
        member("odd", "many", 1),
        pod("early", labels={"scheduling.x-k8s.io/pod-group": "later"}),
        task("long-1", 1, "all", task_group("all", 1, 1, labels={"key": "x" * 513})),
    )
    cluster.start()


@scene(GANG_AHEAD=("second", "is ahead of it in line"), GANG_FULL=("surplus", "that it may have"))
def spark_jobs(cluster, _):
    def driver(name, executor_cpu):
        sizes = {"driver-cpu": 1, "driver-mem": "1Gi", "executor-cpu": executor_cpu, "executor-mem": "1Gi"}
        annotations = {f"spark-{key}": str(value) for key, value in (sizes | {"executor-count": 1}).items()}
        labels = {"spark-role": "driver", "spark-app-id": name}
        return pod(name, labels=labels, annotations=annotations, nodeSelector={"resource_channel": "batch"})

    def executor(name):
        return pod(name, labels={"spark-role": "executor", "spark-app-id": "running"})

    config = cluster.directory / "install.yml"
    config.write_text("fifo: true\n")
    cluster.configure_shim(cluster.plane.shim_kubeconfig, f"--spark-config={config}")
    cluster.create(node("n1", labels={"resource_channel": "batch"}), driver("running", 1), executor("required"))
    cluster.start()
    cluster.wait_bound("required")
    created = cluster.create(executor("surplus"), driver("first", 7))[1]["metadata"]["creationTimestamp"]
    cluster.wait_refused("first")
    # Kubernetes counts ages in whole seconds.
    wait_for("the next second", lambda: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()) > created)
    cluster.create(driver("second", 1))


def owned(item, kind):
    owner = {"apiVersion": "apps/v1", "kind": kind, "name": "owner", "uid": "owner", "controller": True}
    item["metadata"]["ownerReferences"] = [owner]
    return item


@scene(
    AWAITS_PLAN=("stray", "Its group default/g has no free room reserved for it yet."),
    ROOM_BEING_CLEARED=("large", "Room is being made on n1 by moving default/small."),
)
def moves_that_have_yet_to_end(cluster, _):
    cluster.plane.install_crds("migrations.yaml")
    cluster.kubelet.pause()
    cluster.create(
        node("n1", 8),
        node("n2", 4),
        owned(pod("small", 4, nodeName="n1", labels={"berth.dev/movable": "true"}), "ReplicaSet"),
        pod("large", 8),
        owned(pod("stray", annotations={"berth.dev/ensemble": "default/g", "berth.dev/workload": "a/w"}), "Group"),
    )
    cluster.start()


@scene(PLACEMENT_FAILED=("a", "the API server refused the binding: 403 Forbidden"))
def a_refused_binding(cluster, request):
    request.getfixturevalue("gateway").binding_faults += ["forbid"] * 100
    cluster.create(node("n1"), pod("a"))
    cluster.start()


@scene(stalled_binding=("a", "The binding to node n1 is being retried after: 500 InternalError"))
def a_binding_without_a_verdict(cluster, request):
    request.getfixturevalue("gateway").binding_faults += ["fail"] * 100
    cluster.create(node("n1"), pod("a"))
    cluster.start()


@pytest.fixture
def tidy_cluster(cluster):
    yield cluster
    cluster.shim.kill()
    cluster.plane.clear()
    clear_storage(cluster.plane)
    cluster.api.delete(BUDGETS)


def test_every_rule_has_a_scene_and_is_documented():
    rules = rules_of_the_protocol()
    staged = {cause for causes in SCENES.values() for cause in causes if cause.isupper()}
    assert staged == rules - NOT_ON_KUBERNETES.keys()
    assert {rule for rule in rules if f"`{rule}`" not in (ROOT / "docs/waiting.md").read_text()} == set()


@pytest.mark.parametrize("set_up", SCENES, ids=lambda function: function.__name__)
def test_each_cause_is_told(tidy_cluster, request, set_up):
    cluster = tidy_cluster
    set_up(cluster, request)
    for cause, (name, saying) in SCENES[set_up].items():
        cluster.wait_refused(name, saying)
        assert wait_described(cluster, name, "FailedScheduling", saying).type == "Warning"
        if cause.isupper():
            wait_explained(cluster, name, cause)


def wait_explained(cluster, name, rule):
    def has_rule():
        answer = explanation(cluster, name)
        assert rule in [refusal["rule"] for refusal in answer.get("refusals", [])], answer
        return True

    wait_for(f"the explanation of {name} to have {rule}", has_rule)
