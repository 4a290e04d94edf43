"""Events in an unlucky order, and bindings that go wrong."""

import signal

import pytest

from harness.objects import foreign_pod, node, pod
from harness.wait import wait_equal, wait_for


def uid(item):
    return item["metadata"]["uid"]


def wait_forgotten(cluster, item):
    wait_for(f"the core to forget {item['metadata']['name']}", lambda: not cluster.core.knows(uid(item)))


def test_pod_recreated_under_the_same_name_while_the_watch_is_broken(cluster, gateway):
    _, old = cluster.create(node("n1", 5), pod("w-0", 5))
    cluster.start()
    cluster.wait_running("w-0")

    gateway.events["pods"].close()
    cluster.delete("w-0")
    (new,) = cluster.create(pod("w-0", 2))
    gateway.events["pods"].wait_holding()
    gateway.expire_watches()
    gateway.events["pods"].open()

    assert cluster.wait_bound("w-0") == "n1"
    cluster.check_books()
    assert cluster.used_cpu("n1") == 2000
    assert gateway.bindings_seen == [("w-0", uid(old), "n1"), ("w-0", uid(new), "n1")]


def test_a_late_binding_does_not_touch_a_namesake(cluster, gateway):
    _, old = cluster.create(node("n1", 5), pod("w-0", 5))
    gateway.bindings.close()
    cluster.start()
    gateway.bindings.wait_holding()
    cluster.delete("w-0")
    cluster.create(pod("w-0", 6))

    gateway.binding_answers.close()
    gateway.bindings.open()
    gateway.binding_answers.wait_holding()
    gateway.binding_answers.open()
    cluster.wait_refused("w-0", "cpu")
    wait_forgotten(cluster, old)
    cluster.check_books()


@pytest.mark.parametrize("scheduler", ["berth", "default-scheduler"])
def test_pod_seen_before_its_node(cluster, scheduler):
    cluster.start()
    cluster.create(pod("a", 5, nodeName="n1", schedulerName=scheduler), pod("b", 4))
    cluster.wait_refused("b")
    cluster.create(node("n1", 8))
    cluster.wait_refused("b", "cpu")
    cluster.check_books()
    assert cluster.used_cpu("n1") == 5000


def test_nothing_is_placed_until_the_last_page_is_in(cluster):
    # More pods than one page holds, with the waiting one first and the one that fills its node last.
    cluster.kubelet.pause()
    cluster.create(node("n1", 8), pod("a", 4), foreign_pod("z", 5, "n1"))
    cluster.create(*(pod(f"m-{i}", schedulerName="default-scheduler") for i in range(520)))
    cluster.start()
    cluster.wait_refused("a", "cpu")
    cluster.check_books()


def check_room_passes_on(cluster, deleted):
    cluster.create(pod("b", 3))
    assert cluster.wait_bound("b") == "n1"
    wait_forgotten(cluster, deleted)
    cluster.check_books()
    assert "pending" not in cluster.core.queues()["root"]


def test_pod_deleted_before_the_shim_reads_its_placement(cluster):
    cluster.create(node("n1", 3))
    cluster.start()
    cluster.wait_books()
    cluster.core.send_signal(signal.SIGSTOP)
    (a,) = cluster.create(pod("a", 3))
    wait_for("the ask to reach the core's socket", lambda: cluster.core.unread_bytes() > len(uid(a)))
    cluster.shim.send_signal(signal.SIGSTOP)
    cluster.core.send_signal(signal.SIGCONT)
    wait_equal("the CPU used on n1", lambda: cluster.used_cpu("n1"), 3000)
    cluster.delete("a")
    cluster.shim.send_signal(signal.SIGCONT)
    check_room_passes_on(cluster, a)


@pytest.mark.parametrize("gate_name", ["bindings", "binding_answers"])
def test_pod_deleted_during_its_binding(cluster, gateway, gate_name):
    gate = getattr(gateway, gate_name)
    gate.close()
    _, a = cluster.create(node("n1", 3), pod("a", 3))
    cluster.start()
    gate.wait_holding()
    cluster.delete("a")
    gate.open()
    check_room_passes_on(cluster, a)
    assert [name for name, *_ in gateway.bindings_seen] == ["a", "b"]


def test_pod_deleted_while_it_does_not_fit(cluster):
    _, a = cluster.create(node("n1", 3), pod("a", 4))
    cluster.start()
    cluster.wait_refused("a")
    assert cluster.core.knows(uid(a))
    cluster.delete("a")
    check_room_passes_on(cluster, a)


def test_pod_bound_elsewhere_during_its_binding(cluster, gateway):
    gateway.bindings.close()
    cluster.create(node("n1", 3), node("n2", 3, unschedulable=True), pod("a", 3))
    cluster.start()
    gateway.bindings.wait_holding()
    binding = {"metadata": {"name": "a"}, "target": {"kind": "Node", "name": "n2"}}
    cluster.api.request("POST", f"{cluster.path('a')}/binding", binding)
    gateway.bindings.open()

    cluster.create(pod("b", 3))
    wait_equal("the bound pods", cluster.bound, {"a": "n2", "b": "n1"})
    cluster.check_books()


def test_many_bindings_are_in_flight_at_once(cluster, gateway):
    gateway.bindings.close()
    cluster.create(node("n1", 16), *(pod(f"p{i}") for i in range(16)))
    cluster.start()
    assert sorted(gateway.bindings.wait_holding(16)) == sorted(f"p{i}" for i in range(16))
    gateway.bindings.open()
    wait_equal("the number of bound pods", lambda: len(cluster.bound()), 16)


def test_a_binding_whose_answer_is_lost_keeps_its_room(cluster, gateway):
    gateway.binding_faults.append("lose answer")
    gateway.bindings.close()
    cluster.create(node("n1", 4), pod("a", 3))
    cluster.start()
    gateway.bindings.wait_holding()
    cluster.create(pod("c", 3))
    cluster.wait_refused("c", "cpu")
    # With the watch silent too, only asking again can tell the shim what happened.
    gateway.events["pods"].close()
    gateway.bindings.open()

    wait_for("a second attempt", lambda: len(gateway.bindings_seen) >= 2)
    assert cluster.used_cpu("n1") == 3000
    gateway.events["pods"].open()
    cluster.check_books()
    assert {(name, target) for name, _, target in gateway.bindings_seen} == {("a", "n1")}


@pytest.mark.parametrize("fault", ["throttle", "forbid"])
def test_a_refused_binding_is_tried_again(cluster, gateway, fault):
    gateway.binding_faults.append(fault)
    cluster.create(node("n1", 2), pod("a"), pod("b"))
    cluster.start()
    wait_equal("the bound pods", cluster.bound, {"a": "n1", "b": "n1"})
    cluster.check_books()
    assert len(gateway.bindings_seen) == 3
