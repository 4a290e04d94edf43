"""What autoscalers, which see only pods and nodes, are shown of gangs."""

import pytest

from harness.api import NODES, PODS
from harness.cluster import scheduled_condition
from harness.gangs import task, task_group
from harness.objects import node, queues_yaml
from harness.wait import wait_equal

AUTOSCALER = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
KARPENTER = "karpenter.sh/do-not-disrupt"
WORKERS = task_group("worker", 2, 4, nodeSelector={"pool": "big"}, tolerations=[{"key": "big", "operator": "Exists"}])


@pytest.fixture
def with_stand_ins(cluster):
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--stand-in-pods")


def head(app, **options):
    return task(f"{app}-head", 1, "head", task_group("head", 1, 1), WORKERS, **options)


def big_node(name):
    return node(name, 4, labels={"pool": "big"}, taints=[{"key": "big", "effect": "NoSchedule"}])


def stand_ins(cluster):
    return cluster.api.items(f"{PODS}?labelSelector=berth.dev/stand-in")


def wait_stand_ins(cluster, *owners):
    def seen():
        return [
            (item["metadata"]["ownerReferences"][0]["name"], scheduled_condition(item).get("reason"))
            for item in stand_ins(cluster)
        ]

    wait_equal("the stand-ins", seen, [(owner, "Unschedulable") for owner in owners])


def wait_annotations(cluster, name, *keys):
    def seen():
        annotations = cluster.api.get(f"{NODES}/{name}")["metadata"].get("annotations", {})
        return {key for key, value in annotations.items() if value == "true"}

    wait_equal(f"the annotations of {name}", seen, set(keys))


def test_stand_ins_show_what_is_missing_until_the_gang_is_admitted(cluster, with_stand_ins):
    queues = "{name: default, submitacl: '*'}, {name: tiny, submitacl: '*', resources: {max: {cpu: 2}}}"
    cluster.set_config({"queues.yaml": queues_yaml(queues, "{name: provided}")})
    cluster.create(node("small", 2), head("over", labels={"queue": "root.tiny"}), head("job"))
    cluster.start()
    cluster.wait_refused("over-head", "root.tiny")
    wait_stand_ins(cluster, "job-head", "job-head")
    for item in stand_ins(cluster):
        assert item["spec"]["containers"][0]["resources"]["requests"] == {"cpu": "4"}
        assert item["spec"]["nodeSelector"] == {"pool": "big"}
        assert {"key": "big", "operator": "Exists"} in item["spec"]["tolerations"]
    cluster.create(big_node("big1"), big_node("big2"))
    cluster.wait_bound("job-head")
    wait_stand_ins(cluster)
    assert cluster.bound() == {"job-head": "small"}


def test_stand_ins_go_with_their_job_even_while_the_shim_is_down(cluster, with_stand_ins):
    cluster.create(node("small", 2), head("old"))
    cluster.start()
    wait_stand_ins(cluster, "old-head", "old-head")
    cluster.shim.kill()
    cluster.delete("old-head")
    cluster.create(head("new"))
    cluster.start()
    wait_stand_ins(cluster, "new-head", "new-head")
    cluster.delete("new-head")
    wait_stand_ins(cluster)


def test_nodes_are_protected_while_they_hold_slots(cluster):
    precious = big_node("big2")
    precious["metadata"]["annotations"] = {AUTOSCALER: "true"}
    cluster.create(node("small", 2), big_node("big1"), precious, head("job"))
    cluster.start()
    for name in ("big1", "big2"):
        wait_annotations(cluster, name, AUTOSCALER, KARPENTER)
    wait_annotations(cluster, "small")
    cluster.shim.kill()
    cluster.delete("job-head")
    cluster.start()
    wait_annotations(cluster, "big1")
    wait_annotations(cluster, "big2", AUTOSCALER)
