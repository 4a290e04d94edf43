"""Arriving after YuniKorn, sharing nodes with kube-scheduler, and leaving. Palantir is in test_spark_recovery.py."""

import json

import pytest

from harness.admitting_kubelet import AdmittingKubelet
from harness.api import NODES, PODS
from harness.controllers import kube_scheduler
from harness.gangs import let_berth_decide, task, task_group, wait_all_bound
from harness.moves import MIGRATIONS
from harness.objects import foreign_pod, node, pod, queues_yaml
from harness.programs import SHIM, run
from harness.wait import wait_equal, wait_for

GROUPS = (task_group("driver", 1, 1), task_group("executor", 3, 2))
STOCK = {"schedulerName": "default-scheduler"}


@pytest.fixture(autouse=True)
def kubelets_reject_an_overfill(cluster):
    cluster.kubelet.pause()
    cluster.kubelet = AdmittingKubelet(cluster.api)
    cluster.kubelet.resume()


def yunikorns(name, group, on="", marks=None):
    """A pod of the application "train", as YuniKorn and its admission controller leave it."""
    labels = {"applicationId": "train", "queue": "root.ml"}
    item = task(
        name, 1 if group == "driver" else 2, group, *GROUPS, labels=labels, schedulerName="yunikorn", nodeName=on
    )
    item["metadata"]["annotations"] |= marks or {"yunikorn.apache.org/user.info": json.dumps({"user": "mira"})}
    return item


def placeholder(index, group, on=""):
    item = yunikorns(f"tg-train-{group}-{index}", group, on, {"internal.yunikorn.apache.org/placeholder": "true"})
    item["spec"]["terminationGracePeriodSeconds"] = 0
    return item


def take_over(cluster):
    queues = "{name: default, submitacl: '*'}, {name: ml, submitacl: mira}"
    cluster.set_config({"queues.yaml": queues_yaml(queues, "{name: provided}")}, "yunikorn-configs")
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--scheduler-name=berth,yunikorn")
    cluster.start()
    wait_equal("the placeholders", lambda: [name for name in phases(cluster) if name.startswith("tg-")], [])


def phases(cluster):
    return {item["metadata"]["name"]: item["status"]["phase"] for item in cluster.api.items(PODS)}


def test_yunikorns_running_job_keeps_its_pods_queue_user_and_room(cluster):
    cluster.create(node("a", 3), node("b", 4))
    running = cluster.create(yunikorns("train-driver", "driver", "a"), yunikorns("train-e1", "executor", "a"))
    cluster.create(placeholder(1, "executor", "b"), placeholder(2, "executor", "b"), pod("rival", 2))
    take_over(cluster)
    let_berth_decide(cluster)
    cluster.wait_refused("rival", "cpu")
    application = cluster.core.rest("/ws/v1/partition/default/application/train")
    assert (application["queueName"], application["user"]) == ("root.ml", "mira")

    cluster.restart()
    cluster.create(yunikorns("train-e2", "executor"), yunikorns("train-e3", "executor"))
    assert wait_all_bound(cluster, "train-e2", "train-e3") == ["b", "b"]
    cluster.wait_running("train-e3")
    for item in running:
        now = cluster.pod(item["metadata"]["name"])
        assert (now["metadata"]["uid"], now["status"]["phase"]) == (item["metadata"]["uid"], "Running")


def test_a_driver_that_waited_for_its_placeholders_starts_in_their_room(cluster):
    cluster.create(node("a", 7), pod("older-rival", 2), yunikorns("train-driver", "driver"))
    cluster.create(placeholder(0, "driver", "a"), *(placeholder(index, "executor", "a") for index in (1, 2, 3)))
    take_over(cluster)
    cluster.wait_running("train-driver")
    assert cluster.pod("train-driver")["metadata"]["annotations"]["berth.dev/bound-user"] == "mira"
    let_berth_decide(cluster)
    cluster.wait_refused("older-rival", "cpu")


def test_a_gang_that_yunikorn_had_half_placed_waits_whole(cluster):
    cluster.create(node("a", 4), yunikorns("train-driver", "driver"))
    cluster.create(placeholder(0, "driver", "a"), placeholder(1, "executor", "a"))
    cluster.create(placeholder(2, "executor"), placeholder(3, "executor"))
    take_over(cluster)
    cluster.create(pod("other", 4))
    cluster.wait_running("other")
    cluster.wait_refused("train-driver")
    cluster.create(node("b", 7))
    cluster.wait_running("train-driver")


def test_a_dry_run_beside_yunikorn_leaves_its_placeholders(cluster):
    cluster.create(node("a", 7), yunikorns("train-driver", "driver", "a"), placeholder(1, "executor", "a"))
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--scheduler-name=yunikorn", "--dry-run")
    cluster.start()
    cluster.create(yunikorns("train-e1", "executor"))
    wait_equal("the CPU in use", lambda: cluster.used_cpu("a"), 7000)
    assert cluster.shim.terminate() == 0
    assert "tg-train-executor-1" in phases(cluster)
    assert " warning " not in cluster.shim.log()


def test_beside_kube_scheduler(cluster, request):
    scheduler = kube_scheduler(cluster.plane, cluster.directory)
    scheduler.spawn()
    request.addfinalizer(scheduler.kill)
    cluster.create(*(node(f"n{index}", 4) for index in range(5)), pod("early"), pod("theirs", **STOCK))
    cluster.wait_running("theirs")
    assert cluster.outcome("early") == "undecided"

    cluster.start()
    cluster.create(*(pod(f"p{index}", **(STOCK if index % 2 else {})) for index in range(60)))
    wait_equal("the running pods", lambda: list(phases(cluster).values()).count("Running"), 20)
    wait_for("every pod's outcome", lambda: all(cluster.outcome(name) != "undecided" for name in phases(cluster)))
    cluster.check_books()

    cluster.shim.kill()
    cluster.core.kill()
    cluster.create(node("late", 1, labels={"late": "yes"}, taints=[{"key": "late", "effect": "NoSchedule"}]))
    cluster.create(pod("theirs-too", nodeSelector={"late": "yes"}, tolerations=[{"key": "late"}], **STOCK))
    cluster.wait_running("theirs-too")


def test_a_binding_that_loses_the_race_for_a_node_costs_only_that_pod(cluster, gateway):
    gateway.bindings.close()
    cluster.create(node("n1", 3), pod("loser", 2))
    cluster.start()
    gateway.bindings.wait_holding()
    cluster.create(foreign_pod("winner", 2, "n1"))
    gateway.bindings.open()
    wait_equal("the phases", lambda: phases(cluster), {"loser": "Failed", "winner": "Running"})
    cluster.create(pod("next"))
    cluster.wait_running("next")
    cluster.check_books()


def leave(cluster, *flags):
    return run(SHIM, f"--kubeconfig={cluster.plane.kubeconfig}", *flags, check=False)


def test_leaving_touches_only_what_is_berths(cluster):
    cluster.plane.install_crds("migrations.yaml")
    guarded = node("n1")
    theirs = {"karpenter.sh/do-not-disrupt": "true"}
    ours = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
    guarded["metadata"]["annotations"] = {**theirs, ours: "true", "berth.dev/scale-down-guards": ours}
    label = {"berth.dev/stand-in": "true"}
    metadata = {"name": "stuck", "namespace": "default", "finalizers": ["berth.dev/migration", "example.com/keep"]}
    cluster.create(guarded, pod("lookalike", labels=label), pod("left", labels=label, schedulerName="berth-stand-in"))
    cluster.create(
        {"apiVersion": "berth.dev/v1alpha1", "kind": "Migration", "metadata": metadata, "spec": {"pod": "a"}}
    )

    for mistake in (["--dry-run"], ["--end-migrations=1s"]):
        assert leave(cluster, "--remove-leftovers=1s", *mistake).returncode == 2
    unanswered = leave(cluster, "--end-migrations=1ms")
    assert unanswered.returncode == 1 and "Migration default/stuck has not ended" in unanswered.stderr
    assert leave(cluster, "--remove-leftovers=1m").returncode == 0
    assert list(phases(cluster)) == ["lookalike"]
    assert cluster.api.get(f"{NODES}/n1")["metadata"]["annotations"] == theirs
    assert cluster.api.get(f"{MIGRATIONS}/stuck")["metadata"]["finalizers"] == ["example.com/keep"]
