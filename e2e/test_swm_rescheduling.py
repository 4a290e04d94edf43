"""What makes a running Application move, and what does not."""

import pytest

from harness import storage
from harness.api import NODES
from harness.objects import container, node
from harness.swm import application, channel, group, workload
from harness.wait import wait_equal, wait_for

EAST = {"n1": 0.9, "n2": 0.1}
WEST = {"n1": 0.1, "n2": 0.9}


def app(likes=EAST, **options):
    return application("app", workload("web", likes, **options))


def start(swm, item, *nodes):
    swm.cluster.create(*map(node, nodes or ("n1", "n2")), group(), item)
    swm.cluster.start()
    swm.wait_at_rest()
    assert swm.cluster.node_of("app-web") == "n1"


def lose_touch(swm):
    """What the node controller does to n1."""
    swm.api.patch(f"{NODES}/n1/status", {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}})
    taints = [{"key": "node.kubernetes.io/unreachable", "effect": effect} for effect in ("NoSchedule", "NoExecute")]
    swm.api.patch(f"{NODES}/n1", {"spec": {"taints": taints}})


def give_word(swm, word, uid):
    if word == "taint":
        swm.api.patch(
            f"{NODES}/n1", {"spec": {"taints": [{"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"}]}}
        )
    else:
        swm.patch("applications", "app", {"metadata": {"annotations": {"berth.dev/stopped-pods": uid}}})


def test_exchanged_recommendations_move_the_pod_behind_the_same_service(swm):
    client = workload("client", {}, channel("api", "app/web"), on="n1")
    start(swm, application("app", workload("web", EAST), client))
    service = wait_for("the Service", lambda: swm.get("services", "api"))
    swm.edit(application("app", workload("web", WEST), client))
    swm.wait_placed({"app/web": "n2", "app/client": "n1"})
    moved = swm.pods()["app/web"][0]["metadata"]
    assert moved["name"].startswith("app-web-")
    assert swm.get("services", "api") == service
    assert service["spec"]["selector"].items() <= moved["labels"].items()
    wait_equal("the Channel's target", lambda: swm.get("channels", "api")["spec"]["targetWorkload"], moved["name"])
    swm.wait_at_rest()
    web = {"application": "app", "workload": "web", "node": "n2", "oldNode": "n1"}
    wait_equal("the assignment", lambda: swm.reply()["assignment"]["workloads"][0], web)
    swm.cluster.check_books()


TRIGGERS = {
    "cost": lambda swm: swm.edit(app(costs={"n1": 2})),
    "template": lambda swm: swm.edit(app(on="n2")),
    "workload added": lambda swm: swm.edit(application("app", workload("web", EAST), workload("big", cpu=8, on="n1"))),
    "cordon": lambda swm: swm.api.patch(f"{NODES}/n1", {"spec": {"unschedulable": True}}),
    "taint": lambda swm: swm.api.patch(f"{NODES}/n1", {"spec": {"taints": [{"key": "k", "effect": "NoExecute"}]}}),
    "node lost": lambda swm: swm.api.delete(f"{NODES}/n1"),
}


@pytest.mark.parametrize("trigger", TRIGGERS)
def test_a_change_moves_the_pod(swm, trigger):
    start(swm, app())
    TRIGGERS[trigger](swm)
    swm.wait_placed({"app/web": "n2", **({"app/big": "n1"} if trigger == "workload added" else {})})
    swm.wait_at_rest()


def test_a_better_node_attracts_the_pod(swm):
    start(swm, app(WEST), "n1")
    swm.cluster.create(node("n2"))
    swm.wait_placed({"app/web": "n2"})


def test_small_changes_and_flapping_input_move_nothing(swm):
    start(swm, app())
    pods = swm.uids()
    for edit in (
        app({"n1": 0.5, "n2": 0.6}),
        app({"n1": 0.5, "n2": 0.6}, migration="stateful"),
        app(WEST, migration="never"),
    ):
        plan = swm.wait_solved(edit)
        assert plan["reply"]["assignment"]["workloads"][0]["node"] == "n1"
    swm.barrier()
    assert swm.uids() == pods

    swm.edit(app(WEST))
    swm.wait_placed({"app/web": "n2"})
    pods = swm.uids()
    # Both at once, so that the wish to return does not last however slow the machine is.
    for _ in range(5):
        swm.edit(app(EAST))
        swm.edit(app(WEST))
    swm.barrier()
    assert swm.uids() == pods


def test_an_edit_in_the_middle_of_a_move_leads_to_the_newest_plan(swm):
    start(swm, app(), "n1", "n2", "n3")
    swm.cluster.kubelet.pause()
    swm.edit(app(WEST))
    wait_equal("the nodes", lambda: {it["spec"].get("nodeName") for it in swm.pods()["app/web"]}, {"n1", "n2"})
    swm.edit(app(WEST, on="n3", cpu=2))
    swm.wait_fault("app", "still has an earlier template")
    swm.cluster.kubelet.resume()
    swm.wait_placed({"app/web": "n3"})
    swm.wait_at_rest()
    assert swm.pods()["app/web"][0]["spec"]["containers"][0]["resources"]["requests"] == {"cpu": "2"}
    swm.cluster.check_books()


def test_the_solver_heeds_limits_node_names_and_volumes(swm):
    limited = {**container("main"), "resources": {"limits": {"cpu": "6"}}}
    workloads = [
        workload("limited", {"small": 1}, containers=[limited]),
        workload("named", {"big": 1}, nodeName="small"),
        workload("stored", {"big": 1}, volumes=storage.mounts("data")),
    ]
    swm.cluster.create(node("small", 4), node("big"), group(), application("app", *workloads))
    swm.cluster.start()
    try:
        swm.wait_fault("app", "stored", "claim default/data does not exist")
        claim = storage.claim("data", "")
        claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        claim["spec"]["volumeName"] = "disk"
        swm.cluster.create(storage.volume("disk", "", on="small"), claim)
        swm.wait_placed({"app/limited": "big", "app/named": "small", "app/stored": "small"})
    finally:
        storage.clear_storage(swm.cluster.plane)


@pytest.mark.parametrize("word", ["taint", "annotation"])
def test_a_stateful_pod_that_vanishes_on_a_lost_node_is_not_replaced_until_it_is_known_to_have_stopped(swm, word):
    start(swm, app(migration="stateful"))
    uid = swm.uids()["app-web"]
    plan = "g-assignment-plan"
    wait_for(
        "the record", lambda: uid in swm.get("assignmentplans", plan)["metadata"]["annotations"]["berth.dev/last-pods"]
    )
    swm.cluster.shim.kill()
    if word == "taint":
        lose_touch(swm)
    else:
        swm.api.delete(f"{NODES}/n1")
    swm.cluster.delete("app-web")
    swm.cluster.start()
    swm.wait_fault("app", "may still run", "node n1", uid)
    swm.barrier()
    assert not swm.all("pods")

    give_word(swm, word, uid)
    swm.wait_placed({"app/web": "n2"})
    assert list(swm.all("pods")) == ["app-web"]


@pytest.mark.parametrize("word", ["taint", "annotation"])
def test_a_stateful_pod_outlasts_an_outage_until_it_is_known_to_have_stopped(swm, word):
    start(swm, application("app", workload("web", EAST, migration="stateful"), workload("cache", EAST)))
    uid = swm.uids()["app-web"]
    lose_touch(swm)
    swm.wait_placed({"app/web": "n1", "app/cache": "n2"})
    swm.wait_fault("app", "may still run", uid)
    assert swm.uids()["app-web"] == uid
    give_word(swm, word, uid)
    swm.wait_placed({"app/web": "n2", "app/cache": "n2"})


def test_a_lost_pod_is_made_again_while_its_group_has_no_solution(swm):
    start(swm, app())
    swm.edit(application("app", workload("web", EAST), workload("huge", cpu=100)))
    swm.wait_fault("app", "cpu", about="app-huge")
    swm.cluster.delete("app-web")
    swm.wait_placed({"app/web": "n1"})
