"""Affinity, spread, host ports and preferences, from the pod's spec to its binding."""

from collections import Counter

import pytest

from harness.objects import container, foreign_pod, namespace, node, pod, priority_class
from harness.wait import wait_for

HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
WEB, DB = {"app": "web"}, {"app": "db"}


def zoned(name, zone, cpu=8, **options):
    return node(name, cpu, labels={ZONE: zone}, **options)


def term(labels, key=HOSTNAME, **fields):
    return {"labelSelector": {"matchLabels": labels}, "topologyKey": key, **fields}


def near(*terms):
    return {"podAffinity": {REQUIRED: terms}}


def away_from(*terms):
    return {"podAntiAffinity": {REQUIRED: terms}}


def spread(labels, key=ZONE, when="DoNotSchedule", **fields):
    return [term(labels, key, maxSkew=1, whenUnsatisfiable=when, **fields)]


def with_port(number, **fields):
    return [container("main", 1, ports=[{"containerPort": number, "hostPort": number, **fields}])]


def create_and_count(cluster, pods):
    """How many of them each node gets."""
    cluster.create(*pods)
    return Counter(cluster.wait_bound(each["metadata"]["name"]) for each in pods)


def test_affinity_waits_for_a_label_edit_and_then_follows_it_to_its_zone(cluster):
    cluster.create(zoned("n1", "a"), zoned("n2", "b", 1), zoned("n3", "b", 2), foreign_pod("f", 1, "n2"))
    cluster.create(pod("web", affinity=near(term(DB, ZONE))))
    cluster.start()
    assert cluster.wait_refused("web", f"pod affinity over {ZONE}")["reason"] == "Unschedulable"
    cluster.plane.kubectl("label", "pod", "f", "app=db")
    assert cluster.wait_bound("web") == "n3"


def test_the_first_of_a_group_starts_anywhere_and_the_rest_join_it(cluster):
    cluster.create(node("n1"), node("n2"), node("n3"))
    cluster.start()
    pods = [pod(f"web-{i}", labels=WEB, affinity=near(term(WEB))) for i in range(4)]
    assert list(create_and_count(cluster, pods).values()) == [4]


def test_anti_affinity_holds_across_a_restart_and_wakes_when_a_pod_is_gone(cluster):
    def replica(name):
        return pod(name, labels=WEB, affinity=away_from(term(WEB)))

    cluster.create(node("n1"), node("n2"))
    cluster.start()
    assert create_and_count(cluster, [replica("a"), replica("b")]) == {"n1": 1, "n2": 1}
    cluster.restart()
    cluster.create(replica("c"), pod("without-rules", labels=WEB))
    cluster.wait_refused("c", "anti-affinity")
    cluster.wait_refused("without-rules", "another pod's anti-affinity")
    freed = cluster.node_of("a")
    cluster.delete("without-rules", "a")
    assert cluster.wait_bound("c") == freed
    cluster.check_books()


@pytest.mark.parametrize(
    "selector",
    [
        {"matchLabels": {"team": "red"}},
        {"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["blue"]}]},
    ],
    ids=["positive", "negative"],
)
def test_a_namespace_selector_follows_the_namespaces_labels(cluster, selector):
    cluster.api.ensure(namespace("neighbours"))
    cluster.plane.kubectl("label", "--overwrite", "namespace", "neighbours", "team=red")
    cluster.create(node("n1"), foreign_pod("db", 1, "n1", namespace="neighbours", labels=DB))
    cluster.create(pod("web", affinity=away_from(term(DB, namespaceSelector=selector))))
    cluster.start()
    cluster.wait_refused("web", "anti-affinity")
    cluster.plane.kubectl("label", "--overwrite", "namespace", "neighbours", "team=blue")
    assert cluster.wait_bound("web") == "n1"


def test_a_full_zone_limits_the_spread_until_it_has_room(cluster):
    cluster.create(zoned("n1", "a"), zoned("n2", "b", 1), node("no-zone", 64))
    cluster.start()
    pods = [pod(f"web-{i}", labels=WEB, topologySpreadConstraints=spread(WEB)) for i in range(4)]
    assert create_and_count(cluster, pods[:3]) == {"n1": 2, "n2": 1}
    cluster.create(pods[3])
    assert "lacks the topology label" in cluster.wait_refused("web-3", "topology spread")["message"]
    cluster.create(zoned("n3", "b"))
    assert cluster.wait_bound("web-3") == "n3"


@pytest.mark.parametrize(
    ("options", "fits"),
    [
        ({}, False),
        ({"nodeTaintsPolicy": "Honor"}, True),
        ({"nodeTaintsPolicy": "Honor", "minDomains": 2}, False),
        ({"matchLabelKeys": ["revision"]}, True),
        ({"labelSelector": {}}, True),
    ],
    ids=["a tainted zone counts", "nodeTaintsPolicy", "minDomains", "matchLabelKeys", "empty selector"],
)
def test_spread_options(cluster, options, fits):
    cluster.create(zoned("n1", "a"), zoned("n2", "b", taints=[{"key": "spot", "effect": "NoSchedule"}]))
    cluster.create(foreign_pod("old", 1, "n1", labels={**WEB, "revision": "1"}))
    cluster.create(pod("new", labels={**WEB, "revision": "2"}, topologySpreadConstraints=spread(WEB, **options)))
    cluster.start()
    if fits:
        assert cluster.wait_bound("new") == "n1"
    else:
        cluster.wait_refused("new", "topology spread")


def test_host_ports_conflict_by_number_protocol_and_address(cluster):
    sidecar = {**with_port(80, hostIP="10.0.0.1")[0], "name": "proxy", "restartPolicy": "Always"}
    cluster.create(node("n1"), foreign_pod("f", 1, "n1", initContainers=[sidecar]))
    cluster.create(pod("host-network", hostNetwork=True, containers=[container("main", ports=[{"containerPort": 80}])]))
    cluster.create(pod("udp", containers=with_port(80, protocol="UDP")))
    cluster.create(pod("other-address", containers=with_port(80, hostIP="10.0.0.2")))
    cluster.start()
    cluster.wait_bound("udp")
    cluster.wait_bound("other-address")
    cluster.wait_refused("host-network", "host port 80/TCP")
    cluster.delete("f", "other-address")
    assert cluster.wait_bound("host-network") == "n1"


@pytest.mark.parametrize(
    ("affinity", "want"),
    [
        ({}, "large"),
        (
            {
                "nodeAffinity": {
                    PREFERRED: [
                        {
                            "weight": weight,
                            "preference": {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]},
                        }
                        for weight, zone in [(10, "a"), (20, "b")]
                    ]
                }
            },
            "small",
        ),
        ({"podAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term(DB)}]}}, "small"),
        ({"podAntiAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term(WEB)}]}}, "small"),
    ],
    ids=["none", "node affinity", "pod affinity", "pod anti-affinity"],
)
def test_a_preference_goes_before_free_room_and_refuses_nothing(cluster, affinity, want):
    cluster.create(zoned("large", "a", 64), zoned("small", "b", 2))
    cluster.create(foreign_pod("web", 1, "large", labels=WEB), foreign_pod("db", 1, "small", labels=DB))
    cluster.start()
    assert create_and_count(cluster, [pod("first", affinity=affinity)]) == {want: 1}
    assert create_and_count(cluster, [pod("second", affinity=affinity)]) == {"large": 1}


def test_a_node_with_a_soft_taint_is_used_last(cluster):
    cluster.create(node("spot", 64, taints=[{"key": "spot", "effect": "PreferNoSchedule"}]), node("steady", 2))
    cluster.start()
    assert create_and_count(cluster, [pod(f"p{i}") for i in range(3)]) == {"steady": 2, "spot": 1}


@pytest.mark.parametrize(
    ("owner", "constraints", "on_small"),
    [("Job", [], 0), ("Job", spread(WEB, when="ScheduleAnyway"), 2), ("ReplicaSet", [], 2), ("StatefulSet", [], 2)],
    ids=["not spread", "ScheduleAnyway", "ReplicaSet", "StatefulSet"],
)
def test_soft_spread(cluster, owner, constraints, on_small):
    def replica(index):
        made = pod(
            f"web-{index}",
            labels={**WEB, "apps.kubernetes.io/pod-index": str(index)},
            topologySpreadConstraints=constraints,
        )
        made["metadata"]["ownerReferences"] = [
            {"apiVersion": "apps/v1", "kind": owner, "name": "web", "uid": "1", "controller": True}
        ]
        return made

    cluster.create(zoned("large", "a", 64), zoned("small", "b", 4), foreign_pod("f", 2, "small"))
    cluster.start()
    assert create_and_count(cluster, [replica(i) for i in range(7)])["small"] == on_small


@pytest.mark.parametrize(
    ("holder", "preemptor"),
    [
        ({"labels": DB}, {"affinity": away_from(term(DB))}),
        ({"affinity": away_from(term(WEB))}, {"labels": WEB}),
        ({"containers": with_port(80)}, {"containers": with_port(80)}),
    ],
    ids=["its anti-affinity", "the victim's anti-affinity", "host port"],
)
def test_preemption_evicts_only_the_pod_that_a_rule_is_about(cluster, holder, preemptor):
    cluster.kubelet.pause()
    cluster.api.ensure(priority_class("preempting-high", 1000))
    cluster.create(node("n1"))
    cluster.start()
    create_and_count(cluster, [pod("holder", **holder), pod("bystander")])
    cluster.create(pod("urgent", priorityClassName="preempting-high", **preemptor))
    wait_for("the eviction", lambda: cluster.pod("holder")["metadata"].get("deletionTimestamp"))
    cluster.wait_refused("urgent", "holder")
    cluster.delete("holder")
    assert cluster.wait_bound("urgent") == "n1"
    assert "deletionTimestamp" not in cluster.pod("bystander")["metadata"]


def test_rules_beyond_the_limits_stop_a_waiting_pod_alone_and_still_guard_a_running_one(cluster):
    too_many = away_from(*(term({"app": f"app-{i}"}) for i in range(257)))
    cluster.create(node("n1", 64), node("n2", 2), foreign_pod("running", 1, "n1", affinity=too_many))
    cluster.create(pod("waiting", affinity=too_many), pod("last", labels={"app": "app-256"}))
    cluster.start()
    assert cluster.wait_refused("waiting", "over the limit of 256")["reason"] == "Rejected"
    assert cluster.wait_bound("last") == "n2"
    cluster.check_books()
