"""Either binary, or the API server, may die at any moment."""

import random

import pytest

from harness import books
from harness.api import NODES, PODS
from harness.auditor import Auditor
from harness.objects import foreign_pod, node, pod
from harness.wait import wait_equal, wait_for

VICTIMS = ["core", "shim", "both"]
each_victim = pytest.mark.parametrize("victim", VICTIMS)


def test_the_shim_may_start_first(cluster):
    cluster.create(node("n1"), pod("a"))
    cluster.shim.start()
    assert cluster.shim.get("/readyz")[0] == 503
    cluster.core.start()
    assert cluster.wait_bound("a") == "n1"
    cluster.shim.wait_ready()


def test_the_shim_is_not_ready_while_the_core_is_away(cluster):
    cluster.start()
    cluster.core.kill()
    wait_equal("the answer of /readyz", lambda: cluster.shim.get("/readyz")[0], 503)
    assert cluster.shim.get("/healthz")[0] == 200


@pytest.mark.parametrize("order", [("core", "shim"), ("shim", "core")], ids="-then-".join)
def test_sigterm_ends_each_cleanly(cluster, order):
    cluster.create(node("n1"), pod("a"), pod("large", 100))
    cluster.start()
    cluster.wait_bound("a")
    assert [getattr(cluster, name).terminate() for name in order] == [0, 0]


def test_sigterm_ends_a_shim_whose_binding_hangs(cluster, gateway):
    gateway.bindings.close()
    cluster.create(node("n1"), pod("a"))
    cluster.start()
    gateway.bindings.wait_holding()
    assert cluster.shim.terminate() == 0


@each_victim
def test_one_release_after_a_restart_frees_one_pod(cluster, victim):
    cluster.create(node("n1", 6), *(pod(name, 2, application="x") for name in ["x1", "x2", "x3"]))
    cluster.start()
    for name in ["x1", "x2", "x3"]:
        cluster.wait_running(name)
    before = [cluster.pod("x1"), cluster.pod("x3")]

    cluster.restart(victim)
    cluster.wait_books()
    cluster.delete("x2")
    cluster.create(pod("y", 4))
    cluster.wait_refused("y", "cpu")
    cluster.check_books()
    assert cluster.used_cpu("n1") == 4000
    assert [cluster.pod("x1"), cluster.pod("x3")] == before


@each_victim
def test_a_pending_foreign_pod_costs_the_same_throughout(cluster, victim):
    cluster.kubelet.pause()
    cluster.create(node("n1", 7), foreign_pod("f", 3, "n1"), pod("a", 5))
    cluster.start()
    cluster.wait_refused("a", "cpu")

    cluster.restart(victim)
    cluster.check_books()
    assert cluster.used_cpu("n1") == 3000
    cluster.kubelet.resume()
    cluster.wait_running("f")
    cluster.create(pod("b", 4))
    cluster.wait_bound("b")
    assert cluster.used_cpu("n1") == 7000
    assert cluster.node_of("a") is None

    cluster.delete("f", "b")
    cluster.wait_bound("a")
    cluster.check_books()


def test_what_changed_while_the_shim_was_away_replaces_the_cores_beliefs(cluster):
    cluster.create(node("n1", 4), pod("ends", 2), pod("goes", 2), node("gone", 1), pod("gives-up", 9))
    cluster.start()
    cluster.wait_running("ends")
    cluster.wait_running("goes")
    cluster.shim.kill()

    cluster.set_status("ends", phase="Succeeded")
    cluster.delete("goes", "gives-up")
    cluster.api.delete(f"{NODES}/gone")
    cluster.create(foreign_pod("f", 1, "n1"), pod("new", 3))
    cluster.start()
    cluster.wait_bound("new")
    cluster.check_books()
    assert "pending" not in cluster.core.queues()["root"]


def test_recovery_trusts_the_binding_over_labels_edited_since(cluster):
    cluster.create(node("n1"), pod("a", application="x"))
    cluster.start()
    cluster.wait_running("a")
    assert cluster.pod("a")["metadata"]["annotations"]["berth.dev/bound-application"] == "default/x"
    cluster.plane.kubectl("label", "pod", "a", "berth.dev/application=y", "--overwrite")

    cluster.restart()
    cluster.check_books()
    assert cluster.core.nodes()["n1"]["allocations"][0]["applicationId"] == "x"


@pytest.mark.parametrize("gate_name", ["bindings", "binding_answers"])
def test_a_new_core_keeps_the_room_of_a_binding_in_flight(cluster, gateway, gate_name):
    gate = getattr(gateway, gate_name)
    gate.close()
    cluster.create(node("n1", 4), pod("z", 4))
    cluster.start()
    gate.wait_holding()

    cluster.core.kill()
    # Its namespace comes first, so it would take n1 if z were sent as waiting.
    cluster.create(pod("a", 4, namespace="a"))
    cluster.start()
    cluster.wait_refused("a/a", "cpu")
    gate.open()
    assert cluster.wait_bound("z") == "n1"
    cluster.check_books()


@pytest.mark.parametrize("victim", ["shim", "both"])
def test_a_new_shim_finds_a_binding_that_the_old_one_never_heard_of(cluster, gateway, victim):
    gateway.binding_answers.close()
    gateway.events["pods"].close()
    cluster.create(node("n1", 4), pod("z", 4))
    cluster.start()
    gateway.binding_answers.wait_holding()

    cluster.shim.kill()
    gateway.binding_answers.open()
    gateway.events["pods"].open()
    cluster.create(pod("a", 4, namespace="a"))
    cluster.restart(victim)
    cluster.wait_refused("a/a", "cpu")
    cluster.check_books()


def test_a_placement_that_died_with_the_shim_is_made_again(cluster, gateway):
    gateway.bindings.close()
    cluster.create(node("n1", 4), pod("a", 4))
    cluster.start()
    gateway.bindings.wait_holding()

    cluster.configure_shim(cluster.plane.shim_kubeconfig)
    cluster.start()
    assert cluster.wait_bound("a") == "n1"
    cluster.check_books()


def test_scheduling_goes_on_after_the_api_server_restarts(cluster):
    cluster.create(node("n1", 4), pod("a", 4))
    cluster.start()
    cluster.wait_running("a")
    cluster.plane.restart_apiserver()
    cluster.delete("a")
    cluster.create(pod("b", 4))
    assert cluster.wait_bound("b") == "n1"
    cluster.check_books()


def no_waiting_pod_fits(cluster):
    pods = cluster.api.items(PODS)
    rooms = {each["metadata"]["name"]: books.free_room(each, pods) for each in cluster.api.items(NODES)}
    for waiting in (each for each in pods if "nodeName" not in each["spec"]):
        needs = books.cost(waiting)
        for name, room in rooms.items():
            fits = all(amount <= room.get(resource, 0) for resource, amount in needs.items())
            assert not fits, f"{waiting['metadata']['name']} waits, but fits {name}"
    return True


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_kills_while_a_backlog_drains(cluster, seed):
    rng = random.Random(seed)
    # With few bindings at a time a burst lasts long enough to be hit: some are done, some sent, the rest queued.
    cluster.shim.command.append("--max-inflight-bindings=3")
    cluster.create(*(node(f"n{i}", rng.choice([8, 12, 16]), resources={"memory": "24Gi"}) for i in range(8)))
    cluster.create(*(foreign_pod(f"f{i}", 2, f"n{i}") for i in range(4)), pod("veteran", 1))
    cluster.start()
    untouched = ["veteran", *(f"f{i}" for i in range(4))]
    for name in untouched:
        cluster.wait_running(name)
    before = [cluster.pod(name) for name in untouched]
    victims = VICTIMS * 2
    rng.shuffle(victims)

    with Auditor(cluster.api) as auditor:
        for wave, victim in enumerate(victims):
            # With Berth away, free most of the room and build a backlog, which it then binds in one burst.
            cluster.shim.kill()
            running = sorted(name for name in cluster.bound() if name not in untouched)
            cluster.delete(*rng.sample(running, len(running) * 3 // 4))
            for i in range(40):
                size = {"cpu": rng.choice(["500m", 1, 2, 5]), "requests": {"memory": rng.choice(["1Gi", "4Gi"])}}
                owner = {"namespace": f"team-{rng.randrange(3)}", "application": f"app-{rng.randrange(4)}"}
                cluster.create(pod(f"p{wave}-{i}", **size, **owner))
            kill_at = len(auditor.audited) + rng.randint(1, 8)
            cluster.shim.spawn()
            auditor.wait_audited(kill_at)
            cluster.restart(victim)
            wait_for("every pod that fits to be bound", lambda: no_waiting_pod_fits(cluster))
            cluster.check_books()
        bound = {name.rpartition("/")[2] for name in cluster.bound()} - set(untouched)
        wait_for("the auditor to catch up", lambda: bound <= auditor.audited)

    assert auditor.violations == []
    assert [cluster.pod(name) for name in untouched] == before
