"""Stateless and stateful moves of an Application's workloads."""

import pytest

from harness.api import NODES, PODS
from harness.controllers import budget
from harness.moves import BUDGETS, MIGRATIONS, SLICES, is_ready
from harness.objects import node, pod
from harness.replicas import Replicas, wait_leading
from harness.store import Client, create_store
from harness.swm import CRD_FILES, Swm, application, channel, group, workload
from harness.wait import wait_equal, wait_for
from harness.watcher import Watcher


def start_web(moves, *controllers, flags=()):
    """The stateless pod shop-web on n1, behind the Service "orders". It fills a node."""
    moves.cluster.plane.install_crds(*CRD_FILES)
    web = workload("web", {"n1": 0.1}, cpu=4)
    web["template"]["metadata"]["labels"]["app"] = "web"
    till = workload("till", None, channel("orders", "shop/web"), cpu=0, migration="never")
    moves.cluster.create(node("n1", 4), node("n2", 4), group(), application("shop", web, till))
    moves.start(*controllers, flags=flags)
    return moves.wait_pods("web", "n1")[0]


def start_stateful(moves):
    moves.cluster.create(node("n1"), node("n2"))
    port = create_store(moves, "stateful")
    moves.start()
    return moves.wait_pods("store", "n1")[0], port


def uid(item):
    return item["metadata"]["uid"]


def check_room_is_free(moves, name):
    moves.cluster.create(pod("filler", 4, nodeSelector={"kubernetes.io/hostname": name}))
    assert moves.cluster.wait_bound("filler") == name
    moves.cluster.check_books()


def test_a_stateless_move_never_leaves_the_service_without_a_ready_pod(moves):
    old = start_web(moves, "endpointslice")
    seen = []

    def note(_, item):
        if item["metadata"]["labels"]["kubernetes.io/service-name"] == "orders":
            seen.append({it["targetRef"]["uid"] for it in item.get("endpoints") or [] if it["conditions"]["ready"]})

    watcher = Watcher(moves.api, SLICES, note)
    try:
        wait_equal("the endpoints", lambda: seen[-1:], [{uid(old)}])
        before = len(seen)
        status = moves.wait_phase(moves.request(old), "Succeeded")
        (new,) = moves.wait_pods("web", "n2")
        wait_equal("the endpoints", lambda: seen[-1], {uid(new)})
    finally:
        watcher.stop()
    assert all(seen[before:])
    assert status["quality"] == "stateless" and new["metadata"]["name"].startswith("shop-web-")
    moves.wait_events(old, "Starting", "Evicting", "Stopping", "Succeeded")
    check_room_is_free(moves, "n1")


def test_a_copy_that_is_not_ready_in_time_is_removed_with_its_room(moves):
    old = start_web(moves, flags=("--migration-timeout=3s",))
    moves.runner.not_starting.add("n2")
    moves.wait_phase(moves.request(old, "n2"), "Undone", "took more than 3s")
    assert uid(moves.wait_pods("web", "n1")[0]) == uid(old)
    check_room_is_free(moves, "n2")


def test_a_copy_that_is_not_ready_is_given_up_when_its_node_fails(moves):
    old = start_web(moves)
    moves.runner.not_starting.add("n2")
    name = moves.request(old, "n2")
    wait_for("the copy's binding", lambda: moves.cluster.bound().get(moves.status(name).get("target", {}).get("name")))
    moves.api.patch(f"{NODES}/n2/status", {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}})
    moves.wait_phase(name, "Undone", "node n2 is not ready")


@pytest.mark.parametrize(("quality", "end"), [("stateless", "Undone"), ("stateful", "Failed")])
def test_a_corrected_template_need_not_wait_for_the_copy_that_never_gets_ready(moves, quality, end):
    def shop(image):
        web = workload("web", migration=quality)
        web["template"]["metadata"]["labels"]["app"] = "web"
        web["template"]["spec"]["containers"][0]["image"] = image
        return application("shop", web, of=None)

    def images():
        return [it["spec"]["containers"][0]["image"] for it in moves.api.get(PODS)["items"] if is_ready(it)]

    def typo_is_bound():
        pods = moves.api.get(PODS)["items"]
        return any(it["spec"]["containers"][0]["image"] == "typo" and "nodeName" in it["spec"] for it in pods)

    moves.cluster.plane.install_crds(*CRD_FILES)
    moves.cluster.create(node("n1"), shop("v1"))
    moves.start()
    moves.wait_pods("web", "n1")
    moves.runner.not_starting.add("n1")
    Swm(moves.cluster).edit(shop("typo"))
    (name,) = moves.wait_automatic()
    wait_for("the bad copy's binding", typo_is_bound)
    Swm(moves.cluster).edit(shop("v2"))
    moves.wait_phase(name, end, "changed again")
    moves.runner.not_starting.clear()
    wait_equal("the images", images, ["v2"])


def test_deleting_a_migration_undoes_it_before_the_commit_and_not_after(moves):
    old = start_web(moves)
    moves.runner.not_starting.add("n2")
    name = moves.request(old, "n2")
    moves.wait_phase(name, "Starting", "The new pod")
    moves.api.delete(f"{MIGRATIONS}/{name}")
    wait_equal("the Migrations", moves.names, [])
    assert uid(moves.wait_pods("web", "n1")[0]) == uid(old)

    moves.runner.not_starting.clear()
    moves.runner.not_stopping.add("n1")
    name = moves.request(old, "n2")
    moves.wait_phase(name, "Stopping")
    moves.api.delete(f"{MIGRATIONS}/{name}")
    moves.runner.not_stopping.clear()
    wait_equal("the Migrations", moves.names, [])
    moves.wait_pods("web", "n2")


@pytest.mark.parametrize("victim", ["shim", "core"])
def test_a_stateless_move_keeps_its_budget_and_survives_a_kill_in_each_phase(moves, victim):
    old = start_web(moves, "disruption")
    moves.cluster.create(budget("web", {"app": "web"}, 2))
    moves.wait_budget("web", allowed=0, healthy=1)
    moves.runner.not_starting.add("n2")
    moves.runner.not_stopping.add("n1")
    name = moves.request(old, "n2")
    moves.wait_phase(name, "Starting")
    moves.cluster.restart(victim)
    moves.runner.not_starting.clear()
    moves.wait_phase(name, "Evicting", "disruption budget")
    moves.cluster.restart(victim)
    moves.wait_pods("web", "n1", "n2")
    moves.api.patch(f"{BUDGETS}/web", {"spec": {"minAvailable": 1}})
    moves.wait_phase(name, "Stopping")
    moves.cluster.restart(victim)
    moves.runner.not_stopping.clear()
    moves.wait_phase(name, "Succeeded")
    moves.wait_pods("web", "n2")
    check_room_is_free(moves, "n1")


def test_a_standby_finishes_a_move_from_the_phase_that_its_leader_reached(moves):
    cluster = moves.cluster
    old = start_web(moves, flags=("--leader-elect",))
    with Replicas(cluster.plane, cluster.directory) as replicas:
        standby = replicas.add().shim
        standby.wait_ready()
        moves.runner.not_stopping.add("n1")
        name = moves.request(old, "n2")
        target = moves.wait_phase(name, "Stopping")["target"]
        cluster.shim.terminate()
        wait_leading(standby)
        moves.runner.not_stopping.clear()
        moves.wait_phase(name, "Succeeded")
        assert uid(moves.wait_pods("web", "n2")[0]) == target["uid"]


def test_a_stateless_move_outlives_the_loss_of_either_pod(moves):
    old = start_web(moves)
    moves.runner.not_starting.add("n2")
    name = moves.request(old, "n2")
    moves.cluster.delete(
        wait_for("the copy", lambda: (it := moves.status(name).get("target", {})).get("uid") and it["name"])
    )
    moves.wait_phase(name, "Undone", "has ended")
    name = moves.request(old, "n2")
    wait_for("the copy", lambda: moves.status(name).get("target", {}).get("uid"))
    moves.cluster.delete("shop-web")
    moves.runner.not_starting.clear()
    moves.wait_phase(name, "Succeeded")
    moves.wait_pods("web", "n2")


@pytest.mark.parametrize("victim", ["shim", "core"])
def test_a_stateful_move_keeps_name_and_data_through_a_kill_in_each_phase(moves, victim):
    old, port = start_stateful(moves)
    with Client(moves.api, port) as client:
        client.start_writing()
        moves.runner.not_stopping.add("n1")
        moves.runner.not_starting.add("n2")
        name = moves.request(old, "n2")
        moves.wait_phase(name, "Stopping")
        moves.cluster.restart(victim)
        moves.runner.not_stopping.clear()
        moves.wait_phase(name, "Starting")
        moves.cluster.restart(victim)
        moves.runner.not_starting.clear()
        status = moves.wait_phase(name, "Succeeded")
        (new,) = moves.wait_pods("store", "n2")
        assert client.wait_write() == new["status"]["podIP"]
        assert client.lost_keys() == set()
    assert (new["metadata"]["name"], moves.runner.shared_claims) == ("kv-store", [])
    assert status["quality"] == "stateful" and status["pauseMilliseconds"] > 0
    moves.cluster.check_books()


@pytest.mark.parametrize("loss", ["not ready", "deleted"])
def test_a_stateful_pod_on_a_lost_node_is_not_started_again_without_proof(moves, loss):
    cluster = moves.cluster
    old, _ = start_stateful(moves)
    moves.runner.not_stopping.add("n1")
    name = moves.request(old, "n2")
    moves.wait_phase(name, "Stopping")
    if loss == "deleted":
        moves.api.delete(f"{NODES}/n1")
    else:
        moves.api.patch(f"{NODES}/n1/status", {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}})
    moves.wait_phase(name, "Fencing", loss)
    # The object goes, while the server runs on.
    cluster.delete("kv-store")
    cluster.restart("shim")
    cluster.create(pod("later", nodeSelector={"kubernetes.io/hostname": "n2"}))
    cluster.wait_bound("later")
    assert moves.status(name)["phase"] == "Fencing" and "kv-store" not in cluster.bound()

    moves.runner.power_off("n1")
    if loss == "deleted":
        moves.amend(name, sourceStopped=True)
    else:
        moves.api.patch(
            f"{NODES}/n1", {"spec": {"taints": [{"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"}]}}
        )
    moves.wait_phase(name, "Succeeded")
    moves.wait_pods("store", "n2")
    assert moves.runner.shared_claims == []
