"""Gangs start whole or not at all, and keep their room, through restarts and failures."""

import json

import pytest

from harness.api import NODES
from harness.berth import Core
from harness.describe import wait_described
from harness.gangs import gang, let_berth_decide, member, wait_all_bound
from harness.objects import foreign_pod, node, pod, priority_class
from harness.wait import wait_equal, wait_for

ZONE = "topology.kubernetes.io/zone"


def annotation(cluster, name, key):
    return cluster.pod(name)["metadata"]["annotations"].get(key)


def cordon(cluster, name, unschedulable):
    cluster.api.patch(f"{NODES}/{name}", {"spec": {"unschedulable": unschedulable}})


def test_no_restart_lets_a_gang_start_in_part(cluster):
    cluster.create(node("n1", 8), foreign_pod("f", 2, "n1"), *gang("g", 4, 2))
    cluster.start()
    assert cluster.wait_refused("g1", "3 of the 4")["reason"] == "Unschedulable"
    for which in ("core", "shim", "both"):
        cluster.restart(which)
        let_berth_decide(cluster)
        assert cluster.bound() == {"f": "n1"}
    cluster.delete("f")
    names = ("g1", "g2", "g3", "g4")
    wait_all_bound(cluster, *names)
    (start,) = {annotation(cluster, name, "berth.dev/bound-gang-start") for name in names}
    assert int(start) > 0
    cluster.check_books()


def test_members_of_different_shapes_wait_for_each_other(cluster):
    cluster.create(node("small", 1), node("large", 4), member("g1", 2, 1))
    cluster.start()
    assert cluster.wait_refused("g1", "1 of the 2")["reason"] == "Waiting"
    cluster.create(member("g2", 2, 4))
    assert wait_all_bound(cluster, "g1", "g2") == ["small", "large"]


def test_two_gangs_do_not_each_hold_a_part(cluster):
    cluster.create(node("n1", 4))
    cluster.start()
    cluster.create(*(item for pair in zip(gang("g", 3, 1), gang("h", 3, 1), strict=True) for item in pair))
    wait_equal("the number of bound members", lambda: len(cluster.bound()), 3)
    first = cluster.bound().keys()
    (letter,) = {name[0] for name in first}
    second = [f"{'h' if letter == 'g' else 'g'}{index}" for index in (1, 2, 3)]
    cluster.wait_refused(second[0], "Only 1 of the 3")
    cluster.delete(*first)
    wait_all_bound(cluster, *second)


def test_an_impossible_gang_blocks_nobody(cluster):
    cluster.create(node("n1", 6), node("n2", 6), *gang("g", 3, 4), pod("big", 7), pod("s", 5))
    cluster.start()
    cluster.wait_bound("s")
    for name in ("g1", "big"):
        cluster.wait_refused(name, "even on an empty cluster")


def test_a_gang_preempts_only_if_all_of_it_then_fits(cluster):
    cluster.api.ensure(priority_class("gangs-high", 1000))
    cluster.create(node("n1", 4), node("n2", 4), pod("low", 4, nodeName="n1"), foreign_pod("f", 4, "n2"))
    cluster.create(*gang("g", 2, 4, priorityClassName="gangs-high"))
    cluster.start()
    cluster.wait_refused("g1", "of the 2")
    let_berth_decide(cluster)
    assert "deletionTimestamp" not in cluster.pod("low")["metadata"]
    cluster.delete("f")
    wait_all_bound(cluster, "g1", "g2")
    assert cluster.bound().keys() == {"g1", "g2"}


def test_small_pods_do_not_starve_a_gang(cluster):
    cluster.core = Core(cluster.directory, "--gang-hold-after=0s")
    cluster.configure_shim(cluster.plane.shim_kubeconfig)
    cluster.create(node("n1", 2), pod("a", nodeName="n1"), pod("b", nodeName="n1"), *gang("g", 2, 1))
    cluster.start()
    cluster.wait_refused("g1", "Only 0 of the 2")
    cluster.delete("a")
    cluster.create(pod("small"))
    cluster.wait_refused("small", "is reserved for gang default/Gang/g")
    cluster.delete("b")
    wait_all_bound(cluster, "g1", "g2")


def terminate(cluster, *names):
    """They stay until they are deleted for good."""
    cluster.kubelet.pause()
    for name in names:
        cluster.api.text("DELETE", cluster.path(name), {"gracePeriodSeconds": 600})


def test_a_job_that_is_applied_again_while_its_pods_terminate_starts_whole(cluster):
    cluster.create(node("n1", 6), *gang("g", 2, 2))
    cluster.start()
    wait_all_bound(cluster, "g1", "g2")
    terminate(cluster, "g1", "g2")
    again = [f"g-again-{index}" for index in range(3)]
    cluster.create(*(member(name, 3, 2) for name in again))
    cluster.wait_refused(again[0], "Only 1 of the 3")
    cluster.restart()
    cluster.delete("g1")
    let_berth_decide(cluster)
    assert cluster.bound() == {"g2": "n1"}
    cluster.delete("g2")
    wait_all_bound(cluster, *again)
    cluster.check_books()


def test_pods_that_never_finish_terminating_do_not_keep_a_gang_in_their_zone(cluster):
    in_one_zone = {"berth.dev/gang-required-domain": ZONE}
    cluster.create(node("n1", 2, labels={ZONE: "a"}), node("n2", 4, labels={ZONE: "b"}), *gang("g", 2, 1, in_one_zone))
    cluster.start()
    assert wait_all_bound(cluster, "g1", "g2") == ["n1", "n1"]
    terminate(cluster, "g1", "g2")
    cluster.create(member("g3", 2, 1, in_one_zone), member("g4", 2, 1, in_one_zone))
    assert wait_all_bound(cluster, "g3", "g4") == ["n2", "n2"]


def test_a_replacement_is_bound_alone_and_a_member_that_succeeded_needs_none(cluster):
    cluster.create(node("n1", 6), *gang("g", 3, 2))
    cluster.start()
    for name in ("g1", "g2", "g3"):
        cluster.wait_running(name)
    cluster.set_status("g1", phase="Succeeded")
    cluster.set_status("g2", phase="Failed")
    progress = wait_for("a record", lambda: annotation(cluster, "g3", "berth.dev/gang-progress"))
    assert json.loads(progress)[""]["finished"] == 1
    cluster.delete("g1", "g2")
    cluster.restart()
    cluster.create(pod("first", 2))
    cluster.wait_bound("first")
    cluster.create(pod("second", 2))
    cluster.wait_refused("second", "cpu")
    cluster.create(member("g2-again", 3, 2))
    cluster.wait_bound("g2-again")
    cluster.check_books()


def test_the_last_pod_of_a_job_is_replaced_alone(cluster):
    def of_the_job(item):
        owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "j", "uid": "j", "controller": True}
        item["metadata"]["ownerReferences"] = [owner]
        return item

    cluster.create(node("n1", 2), *map(of_the_job, gang("g", 2, 1)))
    cluster.start()
    for name, phase in (("g1", "Succeeded"), ("g2", "Failed")):
        cluster.wait_running(name)
        cluster.set_status(name, phase=phase)
    cluster.create(of_the_job(member("g2-again", 2, 1)))
    cluster.wait_bound("g2-again")


def test_a_member_whose_binding_fails_keeps_its_room(cluster, gateway):
    gateway.binding_faults += [None, None, *["forbid"] * 100]
    cluster.create(node("n1", 6), *gang("g", 3, 2))
    cluster.start()
    wait_equal("the number of bound members", lambda: len(cluster.bound()), 2)
    (unlucky,) = {"g1", "g2", "g3"} - cluster.bound().keys()
    cluster.wait_refused(unlucky, "403 Forbidden")
    cluster.create(pod("rival", 2))
    cluster.wait_refused("rival", "cpu")
    gateway.binding_faults.clear()
    cluster.wait_bound(unlucky)
    cluster.check_books()


def test_a_gang_that_stays_partly_bound_is_flagged(cluster, gateway):
    gateway.binding_faults += [None, *["fail"] * 100]
    cluster.create(node("n1", 4), *gang("g", 2, 2, {"berth.dev/gang-claim-timeout": "3s"}))
    cluster.start()
    assert wait_described(cluster, "g1", "GangScheduling", "of its 2 required members are bound").type == "Warning"


def test_a_crash_between_two_bindings_leaves_the_rest_their_room(cluster, gateway):
    gateway.binding_faults += [None, *["throttle"] * 100]
    cluster.api.ensure(priority_class("gangs-patient", 1000) | {"preemptionPolicy": "Never"})
    cluster.create(node("n1", 6), *gang("g", 3, 2))
    cluster.start()
    wait_equal("the number of bound members", lambda: len(cluster.bound()), 1)
    cluster.core.kill()
    cluster.configure_shim(cluster.plane.shim_kubeconfig)
    cluster.create(pod("rival", 2, priorityClassName="gangs-patient"))
    cluster.start()
    wait_all_bound(cluster, "g1", "g2", "g3")
    cluster.wait_refused("rival", "cpu")


def test_a_drained_member_gets_its_node_back_ahead_of_an_older_pod(cluster):
    cluster.create(node("n1", 4), node("n2", 4), node("n3", 4), *gang("g", 3, 4))
    cluster.start()
    drained = wait_all_bound(cluster, "g1", "g2", "g3")[2]
    cluster.create(pod("f", 4))
    cluster.wait_refused("f", "cpu")
    cordon(cluster, drained, True)
    cluster.wait_refused("f", "cordoned")
    cluster.delete("g3")
    cluster.create(member("g3-again", 3, 4))
    cluster.wait_refused("g3-again")
    cordon(cluster, drained, False)
    assert cluster.wait_bound("g3-again") == drained


def test_unclaimed_room_is_given_up_for_good(cluster):
    cluster.create(node("n1", 6), *gang("g", 2, 3, {"berth.dev/gang-claim-timeout": "1s"}))
    cluster.start()
    wait_all_bound(cluster, "g1", "g2")
    cluster.delete("g2")
    wait_described(cluster, "g1", "GangScheduling", "gave up the room of 1 member")
    wait_for("a record", lambda: annotation(cluster, "g1", "berth.dev/gang-progress"))
    cluster.shim.kill()
    cluster.api.patch(cluster.path("g1"), {"metadata": {"annotations": {"berth.dev/gang-claim-timeout": "never"}}})
    cluster.restart()
    cluster.create(pod("next", 3))
    cluster.wait_bound("next")


def test_a_gang_takes_the_tightest_domain_or_crosses_them_if_it_may(cluster):
    sizes = {"a1": 2, "b1": 2, "b2": 2, "c1": 2, "c2": 2, "c3": 2}
    cluster.create(*(node(name, cpu, labels={ZONE: name[0]}) for name, cpu in sizes.items()))
    cluster.create(*gang("g", 2, 2, {"berth.dev/gang-required-domain": ZONE}))
    cluster.start()
    assert sorted(wait_all_bound(cluster, "g1", "g2")) == ["b1", "b2"]
    cluster.create(*gang("r", 4, 2, {"berth.dev/gang-required-domain": ZONE}))
    cluster.wait_refused("r1", "3 of the 4")
    cluster.create(*gang("p", 4, 2, {"berth.dev/gang-preferred-domain": ZONE}))
    assert sorted(wait_all_bound(cluster, "p1", "p2", "p3", "p4")) == ["a1", "c1", "c2", "c3"]


@pytest.mark.parametrize(
    ("size", "saying"),
    [("3", 'disagree on berth.dev/gang-size, with "2" and "3"'), ('<b>"two"', "berth.dev/gang-size must be")],
)
def test_a_mistake_keeps_the_whole_job_waiting_until_it_is_mended(cluster, size, saying):
    cluster.create(node("n1"), member("g1", 2, 1), member("g2", 2, 1), member("g3", size, 1), pod("other"))
    cluster.start()
    cluster.wait_bound("other")
    for name in ("g1", "g2", "g3"):
        assert cluster.wait_refused(name, saying)["reason"] == "Rejected"
    wait_described(cluster, "g1", "FailedScheduling", saying)
    cluster.api.patch(cluster.path("g3"), {"metadata": {"annotations": {"berth.dev/gang-size": "2"}}})
    wait_all_bound(cluster, "g1", "g2", "g3")
