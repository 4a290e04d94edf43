"""Replicas that compete for the Lease."""

import signal

import pytest

from harness.api import LEASES, PODS, ApiError
from harness.berth import Core
from harness.control_plane import CHART, ControlPlane
from harness.gateway import Gateway
from harness.objects import foreign_pod, node, pod, priority_class
from harness.replicas import Replicas, metric, wait_leading
from harness.wait import wait_equal, wait_for

SHORT = "--lease-duration=4s"
# Longer than any test waits, so whoever follows has not waited for expiry.
LONG = "--lease-duration=1h"


@pytest.fixture(scope="module")
def plane():
    """One of its own, with the chart's policy in force for every test."""
    with ControlPlane() as own:
        only = "--show-only=templates/fencing.yaml"
        own.kubectl("apply", "--filename=-", stdin=own.helm("template", "berth", CHART, only))
        yield own


@pytest.fixture
def replicas(cluster):
    with Replicas(cluster.plane, cluster.directory) as group:
        yield group
        for replica in group.all:
            assert not replica.shim.crashed, replica.shim.log_tail()


@pytest.fixture
def between(plane):
    with Gateway(plane) as gateway:
        yield gateway


def pair(replicas, *flags, core=None, kubeconfig=None):
    """A leader "a", which uses the kubeconfig, and a standby "b"."""
    first = replicas.add("--pod-name=a", *flags, core=core, kubeconfig=kubeconfig)
    wait_leading(first.shim)
    second = replicas.add("--pod-name=b", *flags, core=core)
    second.shim.wait_ready()
    return first, second


@pytest.fixture
def own_pods(cluster):
    cluster.create(foreign_pod("a", 0, "elsewhere"), foreign_pod("b", 0, "elsewhere"))


def labelled(cluster):
    return sorted(each["metadata"]["name"] for each in cluster.api.items(f"{PODS}?labelSelector=berth.dev/leader=true"))


def refuses_eviction(cluster, name, annotations):
    body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name, "annotations": annotations}}
    try:
        cluster.api.request("POST", f"{cluster.path(name)}/eviction?dryRun=All", body)
    except ApiError as error:
        assert "former leader" in str(error)
        return True
    return False


def test_the_standby_follows_a_killed_leader_and_takes_its_label(cluster, replicas, own_pods):
    marks = {"labels": {"berth.dev/leader": "true"}, "annotations": {"berth.dev/leader-of": "another"}}
    cluster.create(node("n1", 4), foreign_pod("other", 0, "elsewhere", **marks))
    first, second = pair(replicas, SHORT)
    cluster.create(pod("runs", 3))
    cluster.wait_bound("runs")
    cluster.create(pod("waits", 2))
    cluster.wait_refused("waits", "cpu")
    wait_equal("the standby's pods", lambda: metric(second.shim, "standby_pods"), 5)
    assert second.core.rest("/ws/v1/partitions") == []
    assert labelled(cluster) == ["a", "other"]

    first.kill()
    cluster.create(pod("next", 1))
    cluster.wait_bound("next")
    assert replicas.holder() == ("b", 1)
    assert cluster.pod("next")["metadata"]["annotations"]["berth.dev/lease-transitions"] == "1"
    assert cluster.node_of("waits") is None
    wait_equal("the labelled pods", lambda: labelled(cluster), ["b", "other"])
    cluster.api.patch(cluster.path("b"), {"metadata": {"labels": {"berth.dev/leader": None}}})
    wait_equal("the labelled pods", lambda: labelled(cluster), ["b", "other"])


def test_a_clean_shutdown_hands_a_shared_core_to_a_shim_that_started_earlier(cluster, replicas, own_pods):
    cluster.create(node("n1"))
    cluster.core.start()
    earliest = replicas.add("--pod-name=b", LONG, core=cluster.core)
    wait_leading(earliest.shim)
    patient = replicas.add("--pod-name=c", LONG, core=cluster.core)
    patient.shim.wait_ready()
    patient.shim.send_signal(signal.SIGSTOP)
    assert earliest.shim.terminate() == 0
    last = replicas.add("--pod-name=a", LONG, core=cluster.core)
    wait_leading(last.shim)
    patient.shim.send_signal(signal.SIGCONT)
    cluster.create(pod("before"))
    cluster.wait_bound("before")

    assert last.shim.terminate() == 0
    cluster.create(pod("after"))
    cluster.wait_bound("after")
    assert replicas.holder() == ("c", 2)
    cluster.check_books()


def test_a_restarted_container_and_a_deleted_lease_cost_no_wait(cluster, replicas, own_pods):
    cluster.create(node("n1"))
    first, _ = pair(replicas, LONG)
    first.shim.restart()
    wait_leading(first.shim)
    assert replicas.holder() == ("a", 1)
    cluster.api.delete(f"{LEASES}/berth")
    wait_for("a new Lease", lambda: cluster.api.items(LEASES))
    cluster.create(pod("p"))
    cluster.wait_bound("p")
    assert replicas.holder() == ("a", 1)


def test_a_leader_that_cannot_renew_stops_writing(cluster, replicas, own_pods, between):
    cluster.create(node("n1"))
    first = replicas.add("--pod-name=a", SHORT, kubeconfig=between.kubeconfig)
    wait_leading(first.shim)
    between.failing = "/leases"
    wait_equal("the gauge", lambda: metric(first.shim, "leader"), 0)
    assert "cannot read the Lease default/berth: 500" in first.shim.get("/readyz")[1]
    cluster.create(pod("p"))
    wait_equal("the bindings held back", lambda: metric(first.shim, 'backlog{kind="bindings"}'), 1)
    assert between.bindings_seen == []
    between.failing = None
    cluster.wait_bound("p")
    assert replicas.holder() == ("a", 0)

    second = replicas.add("--pod-name=b", SHORT)
    between.failing = "/leases"
    wait_leading(second.shim)
    cluster.create(pod("q"))
    cluster.wait_bound("q")
    between.failing = None
    assert first.shim.wait_exit() == 1
    assert "b has taken the Lease default/berth" in first.shim.log()
    assert [name for name, *_ in between.bindings_seen] == ["p"]


def test_only_a_shim_with_a_core_holds_the_lease(cluster, replicas, own_pods):
    cluster.create(node("n1"))
    first = replicas.add("--pod-name=a", SHORT)
    wait_leading(first.shim)
    second = replicas.add("--pod-name=b", SHORT, core=Core(cluster.directory))
    second.shim.wait_until("to miss its core", lambda: "no stream to the core" in second.shim.get("/readyz")[1])
    first.core.kill()
    wait_equal("the holder", replicas.holder, ("", 0))
    wait_equal("the labelled pods", lambda: labelled(cluster), [])
    first.core.start()
    wait_equal("the holder", replicas.holder, ("a", 0))

    first.core.kill()
    second.core.start()
    cluster.create(pod("p"))
    cluster.wait_bound("p")
    assert replicas.holder() == ("b", 1)
    assert first.shim.wait_exit() == 1


def test_the_policy_refuses_the_late_writes_of_a_frozen_leader(cluster, replicas, own_pods, between):
    cluster.api.ensure(priority_class("preempting-high", 1000))
    cluster.create(node("n1", 4), node("n2", 1), pod("victim", 4, nodeName="n1"))
    first, second = pair(replicas, SHORT, kubeconfig=between.kubeconfig)
    between.bindings.close()
    between.evictions.close()
    cluster.create(pod("late", 1))
    between.bindings.wait_holding()
    cluster.create(pod("urgent", 4, priorityClassName="preempting-high"))
    between.evictions.wait_holding()
    first.shim.send_signal(signal.SIGSTOP)
    # So that the new leader wants neither.
    cluster.delete("urgent")
    cluster.api.patch("/api/v1/nodes/n2", {"spec": {"unschedulable": True}})
    wait_leading(second.shim)
    stamp = {"berth.dev/lease-uid": replicas.lease()["metadata"]["uid"], "berth.dev/lease-transitions": "0"}
    wait_for("the policy to see the Lease", lambda: refuses_eviction(cluster, "victim", stamp))

    between.bindings.open()
    between.evictions.open()
    late = [f"{cluster.path('late')}/binding", f"{cluster.path('victim')}/eviction"]
    wait_equal("the answers", lambda: [between.statuses.get(path) for path in late], [403, 403])
    first.shim.send_signal(signal.SIGCONT)
    assert first.shim.wait_exit() == 1
    assert cluster.node_of("late") is None
    assert "deletionTimestamp" not in cluster.pod("victim")["metadata"]

    def others_pass(name):
        cluster.create(pod(name, 0, schedulerName="another"))
        binding = {"kind": "Binding", "apiVersion": "v1", "metadata": {"name": name}, "target": {"name": "n1"}}
        cluster.api.request("POST", f"{cluster.path(name)}/binding", binding)
        assert not refuses_eviction(cluster, "victim", {})
        assert not refuses_eviction(cluster, "victim", {**stamp, "berth.dev/lease-uid": "another"})

    others_pass("with-lease")
    second.kill()
    cluster.api.delete(f"{LEASES}/berth")
    wait_for("the policy to miss the Lease", lambda: not refuses_eviction(cluster, "victim", stamp))
    others_pass("without-lease")


@pytest.mark.parametrize("flags", [[], ["--pod-name=b"]], ids=["outside a pod", "in a pod"])
def test_a_new_leader_knows_what_its_stalled_watch_has_not_shown(cluster, replicas, own_pods, between, flags):
    held = {"holderIdentity": "someone", "leaseDurationSeconds": 3600}
    metadata = {"name": "berth", "namespace": "default"}
    lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": held}
    cluster.create(lease, node("n1", 4), pod("p", 3))
    standby = replicas.add(*flags, kubeconfig=between.kubeconfig)
    standby.shim.wait_ready()
    between.events["pods"].close()
    cluster.create(pod("unseen", 3, nodeName="n1"))
    cluster.api.patch(f"{LEASES}/berth", {"spec": {"holderIdentity": ""}})
    cluster.wait_refused("p", "cpu")
    assert between.bindings_seen == []


def test_other_scheduler_names_get_another_lease_and_a_dry_run_none(cluster, replicas):
    cluster.create(node("n1"), pod("p"), pod("q", schedulerName="second"))
    replicas.add()
    replicas.add("--scheduler-name=second", kubeconfig=cluster.plane.kubeconfig)
    replicas.add("--scheduler-name=third", "--dry-run", kubeconfig=cluster.plane.kubeconfig).shim.wait_ready()
    assert [cluster.wait_bound(name) for name in "pq"] == ["n1", "n1"]
    assert [lease["metadata"]["name"] for lease in cluster.api.items(LEASES)] == ["berth", "berth-second"]
    rival = replicas.add("--partition=east").shim
    rival.wait_until("to say why it stands by", lambda: "give each a --lease-name" in rival.log())
