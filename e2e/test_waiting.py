"""Pods that must not be placed, and what they are told."""

import pytest

from harness.cluster import scheduled_condition
from harness.objects import container, foreign_pod, node, pod

HOSTNAME = "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
NEAR_DB = {"labelSelector": {"matchLabels": {"app": "db"}}, "topologyKey": HOSTNAME}


def spread(when_unsatisfiable):
    return [{**NEAR_DB, "maxSkew": 1, "whenUnsatisfiable": when_unsatisfiable}]


def test_condition_gives_the_reason_with_numbers(cluster):
    cluster.create(node("n1", 3), node("n2", 4), foreign_pod("f", 2, "n2"), pod("a", 4))
    cluster.start()
    condition = cluster.wait_refused("a")
    assert condition["reason"] == "Unschedulable"
    assert condition["message"] == "0 of 2 nodes fit: 2 lack cpu (needs 4, most free is 3 on n1)."


def test_condition_follows_the_cause(cluster):
    cluster.start()
    cluster.create(pod("a", 4))
    cluster.wait_refused("a", "no nodes")
    cluster.create(node("n1", 2, unschedulable=True))
    cluster.wait_refused("a", "cordon")
    cluster.plane.kubectl("uncordon", "n1")
    cluster.wait_refused("a", "lack")
    cluster.create(node("n2", 4))
    cluster.wait_bound("a")
    assert scheduled_condition(cluster.pod("a"))["status"] == "True"


def test_condition_keeps_other_conditions_and_is_not_written_again(cluster):
    cluster.create(node("n1", 2), pod("a", 4))
    cluster.set_status("a", conditions=[{"type": "example.com/Checked", "status": "True"}])
    cluster.start()
    cluster.wait_refused("a")
    before = cluster.pod("a")
    assert {each["type"] for each in before["status"]["conditions"]} == {"example.com/Checked", "PodScheduled"}

    cluster.restart()
    cluster.create(pod("later", 5))
    cluster.wait_refused("later")
    assert cluster.pod("a") == before


def test_gated_pod_is_left_alone_until_its_last_gate_goes(cluster):
    gates = [{"name": "example.com/quota"}, {"name": "example.com/data"}]
    cluster.create(node("n1"), node("n2", 1, labels={"data": "here"}), pod("gated", schedulingGates=gates))
    cluster.start()
    change = "application/merge-patch+json"
    cluster.api.request("PATCH", cluster.path("gated"), {"spec": {"schedulingGates": gates[1:]}}, change)
    cluster.create(pod("later", 2))
    cluster.wait_bound("later")
    assert cluster.wait_refused("gated")["reason"] == "SchedulingGated"
    cluster.check_books()

    narrowed = {"schedulingGates": None, "nodeSelector": {"data": "here"}}
    cluster.api.request("PATCH", cluster.path("gated"), {"spec": narrowed}, change)
    assert cluster.wait_bound("gated") == "n2"


def test_another_schedulers_waiting_pod_is_left_alone(cluster):
    _, theirs, _ = cluster.create(node("n1", 1), pod("theirs", schedulerName="default-scheduler"), pod("ours"))
    cluster.start()
    cluster.wait_bound("ours")
    cluster.check_books()
    assert cluster.pod("theirs") == theirs


def test_pod_with_a_device_claim_waits_and_says_so(cluster):
    claims = [{"name": "gpu", "resourceClaimName": "gpu"}]
    cluster.create(node("n1", 1), pod("ruled", resourceClaims=claims), pod("without-rules"))
    cluster.start()
    assert cluster.wait_refused("ruled", 'resource claim "gpu"')["reason"] == "Unsupported"
    cluster.wait_bound("without-rules")
    cluster.check_books()
    assert cluster.bound() == {"without-rules": "n1"}


def test_soft_rules_do_not_hold_a_pod_back(cluster):
    preferred = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "podAffinityTerm": NEAR_DB}]}
    soft = {
        "affinity": {"podAffinity": preferred, "podAntiAffinity": preferred},
        "topologySpreadConstraints": spread("ScheduleAnyway"),
        "containers": [container("main", 1, ports=[{"containerPort": 80}])],
        "volumes": [{"name": "scratch", "emptyDir": {}}, {"name": "settings", "configMap": {"name": "settings"}}],
    }
    cluster.create(node("n1"), pod("a", **soft))
    cluster.start()
    assert cluster.wait_bound("a") == "n1"


@pytest.mark.parametrize("release", ["the running pod goes", "the label goes"])
def test_a_running_pods_anti_affinity_is_never_breached(cluster, release):
    cluster.create(node("n1"), foreign_pod("loner", 1, "n1", affinity={"podAntiAffinity": {REQUIRED: [NEAR_DB]}}))
    cluster.create(pod("db", labels={"app": "db"}), pod("web", labels={"app": "web"}))
    cluster.create(pod("db", labels={"app": "db"}, namespace="other"))
    cluster.start()
    assert cluster.wait_refused("db", "anti-affinity")["reason"] == "Unschedulable"
    cluster.wait_bound("web")
    cluster.wait_bound("other/db")
    assert cluster.node_of("db") is None

    if release == "the running pod goes":
        cluster.delete("loner")
    else:
        cluster.plane.kubectl("label", "pod", "db", "app-")
    assert cluster.wait_bound("db") == "n1"


def test_anti_affinity_that_arrives_while_a_pod_waits_is_honoured(cluster):
    cluster.create(node("n1", 2), foreign_pod("filler", 2, "n1"), pod("db", labels={"app": "db"}))
    cluster.start()
    cluster.wait_refused("db", "cpu")
    cluster.create(foreign_pod("loner", 0, "n1", affinity={"podAntiAffinity": {REQUIRED: [NEAR_DB]}}))
    cluster.delete("filler")
    cluster.wait_refused("db", "anti-affinity")
    cluster.create(pod("later", 2))
    cluster.wait_bound("later")
    assert cluster.node_of("db") is None
