"""YuniKorn's task groups, whose room is held for pods that do not exist yet."""

from harness.api import PODS
from harness.describe import wait_described
from harness.gangs import let_berth_decide, task, task_group, wait_all_bound
from harness.objects import foreign_pod, node, pod, queues_yaml
from harness.wait import wait_equal, wait_for

HOST = "kubernetes.io/hostname"


def driver(app, executors, **options):
    groups = (task_group("driver", 1, 1), task_group("executor", executors, 2))
    return task(f"{app}-driver", 1, "driver", *groups, labels={"spark-role": "driver"}, **options)


def executor(app, index):
    return task(f"{app}-exec{index}", 2, "executor", labels={"spark-role": "executor"})


def test_drivers_do_not_crowd_out_their_executors(cluster):
    cluster.set_config({"queues.yaml": queues_yaml("{name: default, submitacl: '*', resources: {max: {cpu: 5}}}")})
    apps = {f"app{index}" for index in range(5)}
    cluster.create(node("n1", 20), *(driver(app, 2) for app in sorted(apps)))
    cluster.start()
    while apps:
        (app,) = wait_for("a driver", lambda: [app for app in apps if cluster.node_of(f"{app}-driver")])
        cluster.wait_running(f"{app}-driver")
        cluster.create(executor(app, 1), executor(app, 2))
        wait_all_bound(cluster, f"{app}-exec1", f"{app}-exec2")
        apps.remove(app)
        for other in apps:
            assert cluster.wait_refused(f"{other}-driver", "root.default")["reason"] == "Waiting"
        # As Spark does: the driver deletes its executors, and stays itself.
        cluster.delete(f"{app}-exec1", f"{app}-exec2")
        cluster.set_status(f"{app}-driver", phase="Succeeded")
    cluster.check_books()


def test_room_for_executors_is_held_across_restarts_and_the_job_may_grow(cluster):
    cluster.create(node("n1", 10), driver("job", 1))
    cluster.start()
    cluster.wait_running("job-driver")
    for which in ("core", "shim", "both"):
        cluster.restart(which)
        cluster.create(pod("rival", 8))
        cluster.wait_refused("rival", "cpu")
        cluster.delete("rival")
    cluster.create(executor("job", 1))
    cluster.wait_bound("job-exec1")
    cluster.restart()
    cluster.create(executor("job", 2), executor("job", 3))
    wait_all_bound(cluster, "job-exec2", "job-exec3")
    cluster.check_books()
    assert cluster.used_cpu("n1") == 7000
    records = {item["metadata"]["annotations"]["berth.dev/bound-application"] for item in cluster.api.items(PODS)}
    assert records == {"default/job"}


def test_a_finished_driver_frees_the_room_although_an_executor_lingers(cluster):
    cluster.create(node("n1", 5), driver("job", 2))
    cluster.start()
    cluster.wait_running("job-driver")
    cluster.create(executor("job", 1), pod("next", 3))
    cluster.wait_bound("job-exec1")
    cluster.wait_refused("next", "cpu")
    cluster.set_status("job-driver", phase="Failed")
    cluster.wait_bound("next")


def test_the_rules_of_a_group_apply_to_its_missing_members(cluster):
    apart = [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"role": "worker"}}}]
    workers = task_group(
        "worker",
        2,
        1,
        labels={"role": "worker"},
        nodeSelector={"pool": "gpu"},
        tolerations=[{"key": "gpu", "operator": "Exists"}],
        affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}},
    )
    special = {"labels": {"pool": "gpu"}, "taints": [{"key": "gpu", "effect": "NoSchedule"}]}
    cluster.create(
        node("plain"), node("gpu1", **special), task("ray-head", 1, "head", task_group("head", 1, 1), workers)
    )
    cluster.start()
    cluster.wait_refused("ray-head", "of the 3 members")
    cluster.create(node("gpu2", **special))
    assert cluster.wait_bound("ray-head") == "plain"


def test_a_hard_gang_fails_at_its_timeout(cluster):
    policy = "gangSchedulingStyle=Hard placeholderTimeoutInSeconds=1"
    cluster.create(node("n1", 4), foreign_pod("f", 2, "n1"))
    cluster.create(*(task(f"job-{i}", 2, "all", task_group("all", 2, 2), policy=policy) for i in (1, 2)))
    cluster.start()
    for name in ("job-1", "job-2"):
        wait_equal("the reason", lambda n=name: cluster.pod(n)["status"].get("reason"), "ResourceReservationTimeout")
        assert cluster.pod(name)["status"]["phase"] == "Failed"
    assert cluster.bound() == {"f": "n1"}


def test_a_soft_gang_dissolves_at_its_timeout_and_stays_so(cluster):
    def worker(index):
        return task(f"job-{index}", 2, "all", task_group("all", 3, 2), policy="placeholderTimeoutInSeconds=1")

    cluster.create(node("n1", 6), foreign_pod("f", 4, "n1"), worker(1))
    cluster.start()
    cluster.wait_bound("job-1")
    assert cluster.pod("job-1")["metadata"]["annotations"]["berth.dev/bound-gang-start"] == "dissolved"
    wait_described(cluster, "job-1", "GangScheduling", "placed one by one")
    cluster.restart()
    cluster.delete("f")
    cluster.create(pod("rival", 2), worker(2))
    wait_all_bound(cluster, "rival", "job-2")


def test_malformed_task_groups_wait_unless_gangs_are_turned_off(cluster):
    cluster.create(node("n1"), task("job-1", 1, "all", {"name": "all", "minMember": 2}), task("job-2", 1, "all"))
    cluster.start()
    wait_described(cluster, "job-2", "FailedScheduling", "yunikorn.apache.org/task-groups, minResource is missing")
    let_berth_decide(cluster)
    assert cluster.bound() == {}
    cluster.set_config({"service.disableGangScheduling": "true"}, "yunikorn-configs")
    wait_all_bound(cluster, "job-1", "job-2")


def test_a_group_may_require_no_member(cluster):
    cluster.create(node("n1"), task("ray-head", 1, "head", task_group("head", 1, 1), task_group("workers", 0, 1)))
    cluster.start()
    cluster.wait_bound("ray-head")
    cluster.create(task("ray-worker", 1, "workers"))
    cluster.wait_bound("ray-worker")
