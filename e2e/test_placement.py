"""Which node a pod gets, and whose turn it is."""

from collections import Counter

import pytest

from harness.api import NODES
from harness.cluster import scheduled_condition
from harness.objects import foreign_pod, node, pod, priority_class
from harness.wait import wait_equal


def required(*terms):
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": list(terms)}}}


def term(*requirements):
    return {"matchExpressions": [{"key": k, "operator": op, "values": list(values)} for k, op, *values in requirements]}


def test_binding_records_queue_and_application(cluster):
    cluster.start()
    cluster.create(node("n1"), pod("a", namespace="analytics", application="etl"))
    assert cluster.wait_bound("analytics/a") == "n1"
    bound = cluster.pod("analytics/a")
    assert scheduled_condition(bound)["status"] == "True"
    assert bound["metadata"]["annotations"]["berth.dev/bound-queue"] == "root.analytics"
    assert "etl" in bound["metadata"]["annotations"]["berth.dev/bound-application"]
    cluster.check_books()


def test_pods_group_by_label_and_else_by_controller(cluster):
    def owned(name, job, **options):
        item = pod(name, **options)
        owner = {"apiVersion": "batch/v1", "kind": "Job", "name": job, "uid": f"uid-{job}", "controller": True}
        item["metadata"]["ownerReferences"] = [owner]
        return item

    cluster.start()
    cluster.create(node("n1"), owned("j1", "j"), owned("j2", "j"), owned("k1", "k"))
    cluster.create(owned("x1", "j", application="x"), pod("x2", application="x"))
    cluster.create(pod("x3", application="x", namespace="other"))
    groups = {}
    for name in ["j1", "j2", "k1", "x1", "x2", "other/x3"]:
        cluster.wait_bound(name)
        groups.setdefault(cluster.pod(name)["metadata"]["annotations"]["berth.dev/bound-application"], []).append(name)
    assert list(groups.values()) == [["j1", "j2"], ["k1"], ["x1", "x2"], ["other/x3"]]


def test_node_selector(cluster):
    cluster.create(node("n1", labels={"disk": "hdd"}), node("n2", labels={"disk": "ssd"}))
    cluster.start()
    cluster.create(*(pod(f"fast-{i}", nodeSelector={"disk": "ssd"}) for i in range(3)))
    cluster.create(pod("faster", nodeSelector={"disk": "nvme"}))
    assert [cluster.wait_bound(f"fast-{i}") for i in range(3)] == ["n2"] * 3
    cluster.wait_refused("faster", "disk=nvme")

    cluster.plane.kubectl("label", "node", "n1", "disk=nvme", "--overwrite")
    assert cluster.wait_bound("faster") == "n1"


def test_required_node_affinity(cluster):
    # Each case sends one pod more than its nodes can hold, so it finds every node that matches and no other.
    cases = {
        "in": ([term(("zone", "In", "a", "x"))], {"n1"}),
        "not-in": ([term(("zone", "NotIn", "a"))], {"n2", "n3"}),
        "exists": ([term(("zone", "Exists"))], {"n1", "n2"}),
        "does-not-exist": ([term(("zone", "DoesNotExist"))], {"n3"}),
        "greater": ([term(("cores", "Gt", "9"))], {"n2"}),
        "less": ([term(("cores", "Lt", "10"))], {"n1"}),
        "and": ([term(("zone", "Exists"), ("cores", "NotIn", "9"))], {"n2"}),
        "or": ([term(("zone", "In", "a")), term(("cores", "In", "many"))], {"n1", "n3"}),
        "name": ([{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n3"]}]}], {"n3"}),
        "empty-term": ([{}], set()),
    }
    slots = {f"example.com/{name}": 1 for name in cases}
    cluster.create(
        node("n1", resources=slots, labels={"zone": "a", "cores": "9"}),
        node("n2", resources=slots, labels={"zone": "b", "cores": "10"}),
        node("n3", resources=slots, labels={"cores": "many"}),
    )
    for name, (terms, nodes) in cases.items():
        options = {"requests": {f"example.com/{name}": 1}, "affinity": required(*terms)}
        cluster.create(*(pod(f"{name}-{i}", 0, **options) for i in range(len(nodes) + 1)))
    cluster.start()

    def outcome():
        return {
            name: sorted(cluster.outcome(f"{name}-{i}") for i in range(len(nodes) + 1))
            for name, (_, nodes) in cases.items()
        }

    wait_equal("the outcome", outcome, {name: [*sorted(nodes), "waits"] for name, (_, nodes) in cases.items()})


@pytest.mark.parametrize("effect", ["NoSchedule", "NoExecute"])
def test_taints(cluster, effect):
    cluster.create(node("n1", taints=[{"key": "team", "value": "ml", "effect": effect}]))
    cluster.start()
    tolerated = {
        "exact": {"key": "team", "value": "ml", "effect": effect},
        "any-value": {"key": "team", "operator": "Exists"},
        "anything": {"operator": "Exists"},
    }
    refused = {
        "other-value": {"key": "team", "value": "web"},
        "other-effect": {"key": "team", "value": "ml", "effect": "PreferNoSchedule"},
    }
    cluster.create(*(pod(name, tolerations=[each]) for name, each in (tolerated | refused).items()), pod("plain"))
    for name in tolerated:
        assert cluster.wait_bound(name) == "n1"
    for name in [*refused, "plain"]:
        cluster.wait_refused(name, f"team=ml:{effect}")

    cluster.api.patch(f"{NODES}/n1", {"spec": {"taints": [{"key": "team", "effect": "PreferNoSchedule"}]}})
    for name in [*refused, "plain"]:
        assert cluster.wait_bound(name) == "n1"


def test_toleration_added_to_a_waiting_pod(cluster):
    cluster.create(node("n1", taints=[{"key": "team", "effect": "NoSchedule"}]), pod("a"))
    cluster.start()
    cluster.wait_refused("a", "team")
    tolerations = [*cluster.pod("a")["spec"]["tolerations"], {"key": "team", "operator": "Exists"}]
    cluster.api.patch(cluster.path("a"), {"spec": {"tolerations": tolerations}})
    assert cluster.wait_bound("a") == "n1"


def test_cordon(cluster):
    cluster.create(node("n1"), pod("running"))
    cluster.start()
    cluster.wait_bound("running")
    cluster.plane.kubectl("cordon", "n1")
    wait_equal("whether n1 is schedulable", lambda: cluster.core.nodes()["n1"]["schedulable"], False)

    cluster.create(
        pod("a"), pod("daemon", tolerations=[{"key": "node.kubernetes.io/unschedulable", "operator": "Exists"}])
    )
    cluster.wait_refused("a", "cordon")
    assert cluster.wait_bound("daemon") == "n1"

    cluster.plane.kubectl("uncordon", "n1")
    assert cluster.wait_bound("a") == "n1"
    cluster.check_books()


@pytest.mark.parametrize(
    ("resource", "has", "each"),
    [
        ("memory", "1Gi", "512Mi"),
        ("ephemeral-storage", "10G", "4G"),
        ("hugepages-2Mi", "8Mi", "4Mi"),
        ("nvidia.com/gpu", 5, 2),
    ],
)
def test_any_named_resource_limits_a_node(cluster, resource, has, each):
    cluster.create(node("n1", resources={resource: has}), node("without", resources={"memory": 0}))
    cluster.start()
    for name in "ab":
        cluster.create(pod(name, requests={resource: each}))
        assert cluster.wait_bound(name) == "n1"
    cluster.create(pod("c", requests={resource: each}))
    cluster.wait_refused("c", resource)
    cluster.check_books()


def test_a_pod_that_requests_nothing_still_takes_a_slot(cluster):
    cluster.create(node("n1", resources={"pods": 1}), foreign_pod("f", 0, "n1"), pod("a", 0))
    cluster.start()
    cluster.wait_refused("a", "pods")
    cluster.delete("f")
    assert cluster.wait_bound("a") == "n1"


def test_a_node_that_grows_or_joins_wakes_waiting_pods(cluster):
    cluster.create(node("n1", 1), pod("a", 2), pod("b", 4))
    cluster.start()
    cluster.wait_refused("a", "cpu")
    cluster.api.patch(f"{NODES}/n1/status", {"status": {"allocatable": {"cpu": "2"}}})
    assert cluster.wait_bound("a") == "n1"
    cluster.create(node("n2", 4))
    assert cluster.wait_bound("b") == "n2"
    cluster.check_books()


def test_higher_priority_goes_first_across_namespaces(cluster):
    for name, value in [("low", -5), ("high", 1000)]:
        cluster.api.ensure(priority_class(name, value))
    cluster.create(node("n1", 1), pod("low", priorityClassName="low"), pod("normal"))
    cluster.create(pod("high", namespace="zone", priorityClassName="high"))
    cluster.start()
    for name in ["zone/high", "normal", "low"]:
        wait_equal("the bound pods", cluster.bound, {name: "n1"})
        cluster.delete(name)


def namespaces_of_bound_pods(cluster):
    return Counter(name.split("/")[0] for name in cluster.bound())


def test_namespaces_share_by_dominant_resource(cluster):
    # A pod of "mem" takes 2/9 of the memory and one of "cpu" 1/3 of the CPUs, so 3 and 2 pods are equal shares.
    cluster.create(node("n1", 9, resources={"memory": "18Gi"}))
    cluster.create(*(pod(f"p{i}", 1, requests={"memory": "4Gi"}, namespace="mem") for i in range(6)))
    cluster.create(*(pod(f"p{i}", 3, requests={"memory": "1Gi"}, namespace="cpu") for i in range(6)))
    cluster.start()
    wait_equal("pods per namespace", lambda: namespaces_of_bound_pods(cluster), {"mem": 3, "cpu": 2})
    cluster.check_books()


def test_freed_room_goes_to_the_namespace_with_the_smaller_share(cluster):
    cluster.create(node("n1", 4), *(pod(f"p{i}", namespace="early") for i in range(8)))
    cluster.start()
    wait_equal("pods per namespace", lambda: namespaces_of_bound_pods(cluster), {"early": 4})
    cluster.create(*(pod(f"p{i}", namespace="late") for i in range(4)))
    cluster.wait_refused("late/p3")

    cluster.delete(*list(cluster.bound())[:2])
    wait_equal("pods per namespace", lambda: namespaces_of_bound_pods(cluster), {"early": 2, "late": 2})


@pytest.mark.parametrize(
    ("flags", "want"),
    [
        ([], {"n1": 2, "n2": 2, "n3": 2}),
        (["--node-order", "spread"], {"n1": 2, "n2": 2, "n3": 2}),
        (["--node-order", "binpack"], {"n1": 4, "n2": 2}),
    ],
    ids=["default", "spread", "binpack"],
)
def test_node_order(cluster, flags, want):
    cluster.core.command += flags
    cluster.create(*(node(f"n{i}", 4) for i in (1, 2, 3)), *(pod(f"p{i}") for i in range(6)))
    cluster.start()
    wait_equal("pods per node", lambda: Counter(cluster.bound().values()), want)
