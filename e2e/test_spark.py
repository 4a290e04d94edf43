"""Berth as the scheduler of Spark jobs. As in Spark, executors are created only once their driver runs."""

import json
from collections import Counter

import pytest

from harness.api import NODES
from harness.objects import foreign_pod, pod, queues_yaml
from harness.programs import ROOT
from harness.spark import DEMANDS, driver, executor, node, size, wait_until_later_than
from harness.wait import wait_equal, wait_for

TIGHT = {"binpack": "tightly-pack"}
FRAGMENTATION = "single-az-minimal-fragmentation"


def three_nodes(group="batch", suffix=""):
    return [node(name + suffix, cpu, group=group) for name, cpu in {"a": 4, "b": 8, "c": 16}.items()]


def wait_packed(spark, app, driver_node, executors):
    """`executors` has the first letter of each slot's node."""

    def packed():
        slots = spark.slots(app)
        return slots.pop("driver", " ")[0], Counter(slot[0] for slot in slots.values())

    wait_equal(f"the nodes of {app}", packed, (driver_node, Counter(executors)))


def run(cluster, *pods):
    """Creates each once the one before runs, and returns their nodes."""
    for item in pods:
        cluster.create(item)
        cluster.wait_running(item["metadata"]["name"])
    return [cluster.node_of(item["metadata"]["name"]) for item in pods]


@pytest.mark.parametrize(
    ("binpack", "layouts"),
    [
        ("tightly-pack", ["abbb", "abbbb", "abbbbc", "abbbbccccc"]),
        ("distribute-evenly", ["abcb", "abcbc", "abcbcb", "abcbcbcbcc"]),
        (FRAGMENTATION, ["bbbb", "bbbba", "cccccc", "ccccccccbb"]),
    ],
)
def test_packers(cluster, spark, binpack, layouts):
    for count in [*map(len, layouts), 14]:
        cluster.create(*three_nodes(f"g{count}", str(count)), driver(f"job{count}", count, group=f"g{count}"))
    spark.start({"binpack": binpack})
    for layout in layouts:
        wait_packed(spark, f"job{len(layout)}", "a", layout)
    cluster.wait_refused("job14")
    assert spark.wait_demand("job14")["spec"] == {
        "instance-group": "g14",
        "is-long-lived": False,
        "enforce-single-zone-scheduling": binpack == FRAGMENTATION,
        "units": [
            {"count": 1, "resources": size(1), "pod-names-by-namespace": {"default": ["job14"]}},
            {"count": 14, "resources": size(2)},
        ],
    }
    assert "job14" not in spark.reservations()


@pytest.mark.parametrize("binpack", ["tightly-pack", "distribute-evenly"])
def test_the_driver_moves_on_until_its_executors_fit(cluster, spark, binpack):
    cluster.create(node("p", 4), node("q", 5), driver("job", 4))
    spark.start({"binpack": binpack})
    wait_packed(spark, "job", "q", "ppqq")


@pytest.mark.parametrize("binpack", ["single-az-tightly-pack", FRAGMENTATION, "az-aware-tightly-pack"])
def test_zones(cluster, spark, binpack):
    cluster.create(node("x", 8, zone="z1"), node("y", 16, zone="z2"), driver("old", 0, cpu=2, nodeName="y"))
    cluster.create(driver("two", 2))
    spark.start({"binpack": binpack})
    # Palantir's minimal fragmentation forgets the executors when it scores a zone, and takes y.
    wait_packed(spark, "two", "x", "xx")
    cluster.delete("two")
    cluster.create(driver("eight", 8))
    if binpack == "az-aware-tightly-pack":
        wait_packed(spark, "eight", "x", "xxxyyyyy")
    else:
        cluster.wait_refused("eight")


@pytest.mark.parametrize("same_zone", [False, True])
def test_extra_executors_stay_in_the_zone_if_asked(cluster, spark, same_zone):
    cluster.create(node("x", 3, zone="z1"), node("y", 16, zone="z2"))
    key = "should-schedule-dynamically-allocated-executors-in-same-az"
    spark.start({"binpack": "single-az-tightly-pack", key: same_zone})
    assert run(cluster, driver("job", 1, 2), executor("job", "e1")) == ["x", "x"]
    cluster.create(executor("job", "e2"))
    if same_zone:
        spec = spark.wait_demand("e2")["spec"]
        unit = {"count": 1, "resources": size(2), "pod-names-by-namespace": {"default": ["e2"]}}
        assert (spec["zone"], spec["units"]) == ("z1", [unit])
        cluster.create(node("w", 2, zone="z1"))
    assert cluster.wait_bound("e2") == ("w" if same_zone else "y")
    spark.wait_no_demands()


@pytest.mark.parametrize(
    ("values", "driver_node", "layout"), [([], "n", "nnnmmo"), (["gold", "silver"], "p", "pppmmn")]
)
def test_node_order(cluster, spark, values, driver_node, layout):
    cluster.create(node("m", 2, 16, zone="z1", tier="silver"), node("n", 8, 8, zone="z1"))
    cluster.create(node("o", 1, 4, zone="z2"), node("p", 4, 32, zone="z2", tier="gold"))
    cluster.create(driver("job", 6, executor_cpu=1))
    label = {"label-name": "tier", "label-values-descending-priority": values}
    spark.start({**TIGHT, "driver-prioritized-node-label": label, "executor-prioritized-node-label": label})
    wait_packed(spark, "job", driver_node, layout)


def test_fifo(cluster, spark):
    cluster.create(node("n", 8), node("other", 3, group="adhoc"))
    spark.start({"fifo": True})
    run(cluster, driver("holder", 1))
    wait_until_later_than(cluster.create(driver("d1", 3))[0])
    cluster.wait_refused("d1")
    cluster.create(driver("d2", 1), driver("elsewhere", 1, group="adhoc"))
    cluster.wait_refused("d2", "d1")
    spark.wait_demand("d2")
    wait_for("the outcome", lambda: spark.metric("requests_total", 'outcome="failure-earlier-driver"'))
    assert cluster.wait_bound("elsewhere") == "other"

    # Palantir's scheduler charges d1 for one executor only, and would start d2 too.
    cluster.delete("holder")
    spark.wait_slots("d1", "n", "n", "n", "n")
    cluster.wait_refused("d2", "cpu")
    cluster.delete("d1")
    cluster.wait_bound("d2")
    spark.wait_no_demands()


def test_fifo_lets_a_job_pass_a_young_driver_and_one_that_could_never_fit(cluster, spark):
    cluster.create(node("n", 8), node("m", 8, group="adhoc"), driver("holder", 0, cpu=3, nodeName="n"))
    wait_until_later_than(cluster.create(driver("young", 3), driver("huge", 4, group="adhoc"))[-1])
    cluster.create(driver("d1", 1), driver("d2", 1, group="adhoc"))
    spark.start({"fifo": True, "fifo-config": {"enforce-after-pod-age-by-instance-group": {"batch": "5m"}}})
    assert [cluster.wait_bound("d1"), cluster.wait_bound("d2")] == ["n", "m"]
    cluster.wait_refused("young")
    cluster.wait_refused("huge")


def test_dynamic_allocation(cluster, spark):
    cluster.create(*three_nodes())
    spark.start(TIGHT)
    assert run(cluster, driver("job", 1, 2), executor("job", "e1"), executor("job", "e2")) == ["a", "a", "b"]
    spark.wait_slots("job", "a", "a/e1")
    cluster.create(executor("job", "e3"))
    cluster.wait_refused("e3")
    wait_for("the outcome", lambda: spark.metric("requests_total", 'outcome="failure-unbound"'))
    wait_equal("the extra executors", lambda: spark.metric("softreservation_executorcount"), 1)
    # Palantir's scheduler leaves this slot on a.
    cluster.delete("e3", "e1")
    spark.wait_slots("job", "a", "b/e2")
    assert spark.demands() == {}
    cluster.check_books()


def test_a_slot_awaits_a_replacement_and_moves_when_it_must(cluster, spark):
    cluster.create(node("a", 3), node("b", 4))
    spark.start(TIGHT)
    run(cluster, driver("job", 3))
    spark.wait_slots("job", "a", "a", "b", "b")
    nodes = run(cluster, *(executor("job", name) for name in ("e1", "e2", "e3")))
    on_a = f"e{nodes.index('a') + 1}"
    wait_for("the claims", lambda: all("/" in slot for slot in spark.slots("job").values()))
    on_b = [spark.slots("job")[name] for name in ("executor-2", "executor-3")]
    cluster.create(pod("rival", 2))
    cluster.wait_refused("rival")

    cluster.set_status(on_a, phase="Failed")
    spark.wait_slots("job", "a", "a", *on_b)
    assert run(cluster, executor("job", "e4")) == ["a"]
    spark.wait_slots("job", "a", "a/e4", *on_b)
    cluster.wait_refused("rival")

    cluster.delete("rival", "e4")
    cluster.create(node("c", 8))
    cluster.api.patch(f"{NODES}/a", {"spec": {"unschedulable": True}})
    wait_for("the cordon", lambda: not cluster.core.nodes()["a"]["schedulable"])
    assert run(cluster, executor("job", "e5")) == ["c"]
    spark.wait_slots("job", "a", "c/e5", *on_b)


def test_the_reservation_object_and_a_finished_driver(cluster, spark):
    cluster.create(node("n", 4))
    spark.start()
    run(cluster, driver("job", 1))
    spark.wait_slots("job", "n", "n")
    shown = spark.reservations("v1beta2")["job"]
    slots = {"driver": {"node": "n", "resources": size(1)}, "executor-1": {"node": "n", "resources": size(2)}}
    assert (shown["spec"], shown["status"]) == ({"reservations": slots}, {"pods": {"driver": "job"}})
    metadata = shown["metadata"]
    assert json.loads(metadata["annotations"]["sparkscheduler.palantir.com/reservation-spec"]) == shown["spec"]
    assert metadata["labels"] == {"app-id": "job"}
    assert [owner["uid"] for owner in metadata["ownerReferences"]] == [cluster.pod("job")["metadata"]["uid"]]
    assert spark.metric("reservations_unbound_cpu") == 2

    cluster.create(pod("next", 4))
    cluster.wait_refused("next")
    cluster.set_status("job", phase="Succeeded")
    cluster.wait_bound("next")
    wait_equal("the reservations", spark.reservations, {})


def test_pods_count_as_at_least_what_the_annotations_say(cluster, spark):
    cluster.create(node("n", 5))
    spark.start()
    modest = driver("job", 1, annotations={"spark-driver-cpu": "3"})
    run(cluster, modest, executor("job", "e1", cpu=1))
    wait_equal("the CPU in use", lambda: cluster.used_cpu("n"), 5000)


def test_drivers_that_could_never_fit_are_marked(cluster, spark):
    def mark(name):
        conditions = cluster.pod(name)["status"].get("conditions", [])
        return next((c["status"] for c in conditions if c["type"] == "PodExceedsClusterCapacity"), None)

    cluster.create(node("n", 8), foreign_pod("foreign", 2, "n"), driver("holder", 0, cpu=3, nodeName="n"))
    # Palantir's scheduler ends its scan at a driver like the first.
    cluster.create(driver("broken", 1, annotations={"spark-driver-cpu": ""}), driver("three", 3), driver("two", 2))
    spark.start({"unschedulable-pod-timeout-duration": "2s"})
    wait_equal("the marks", lambda: [mark("three"), mark("two")], ["True", "False"])
    cluster.create(node("large", 16))
    cluster.wait_bound("three")
    wait_equal("the mark", lambda: mark("three"), "False")


def test_demands_go_when_their_pod_is_placed_or_gone(cluster, spark):
    cluster.create(node("small", 1), driver("job", 1), driver("gone", 1), driver("groupless", 1, nodeSelector={}))
    spark.start()
    demand = spark.wait_demand("job")
    assert demand["metadata"]["labels"] == {"spark-app-id": "job"}
    spark.wait_demand("gone")
    cluster.wait_refused("groupless")
    cluster.delete("gone")
    wait_equal("the Demands", lambda: list(spark.demands()), ["demand-job"])
    cluster.delete("groupless")

    fulfilled = {"phase": "fulfilled", "last-transition-time": demand["metadata"]["creationTimestamp"]}
    cluster.api.request("PUT", f"{DEMANDS}/demand-job/status", {**demand, "status": fulfilled})
    cluster.restart()
    cluster.wait_refused("job")
    assert spark.demands()["demand-job"]["metadata"]["uid"] == demand["metadata"]["uid"]
    cluster.create(node("bought", 4))
    cluster.wait_running("job")
    spark.wait_no_demands()
    run(cluster, executor("job", "e1"))
    for waste in ("before-demand-creation", "after-demand-fulfilled", "total-time-no-demand"):
        labels = (f'wastetype="{waste}"', 'instance_group="batch"')
        wait_equal(waste, lambda at=labels: spark.metric("scheduling_wasteperinstancegroup_seconds_count", *at), 1)

    # As if its creation had been under way while the pod was placed. That of another service stays.
    metadata = {key: demand["metadata"][key] for key in ("name", "namespace", "labels", "ownerReferences")}
    cluster.create({**demand, "metadata": {"name": "buffer", "namespace": "default"}}, {**demand, "metadata": metadata})
    wait_equal("the Demands", lambda: list(spark.demands()), ["buffer"])


def test_drivers_do_not_crowd_out_their_executors(cluster, spark):
    queues = queues_yaml(
        "{name: default, submitacl: '*', resources: {max: {vcore: 5}}}", "{name: tag, value: namespace}"
    )
    cluster.set_config({"queues.yaml": queues})
    waiting = {f"job{i}" for i in range(5)}
    cluster.create(node("n", 20), *(driver(app, 2) for app in waiting))
    spark.start()
    while waiting:
        [app] = wait_for("the next driver", lambda: waiting & cluster.bound().keys())
        waiting.remove(app)
        cluster.wait_running(app)
        run(cluster, executor(app, f"{app}-1"), executor(app, f"{app}-2"))
        assert not waiting & cluster.bound().keys()
        assert spark.demands() == {}, "more nodes would not help"
        cluster.delete(f"{app}-1", f"{app}-2")
        cluster.set_status(app, phase="Succeeded")


def test_malformed_jobs_wait_with_an_event_that_names_the_field(cluster, spark):
    mistakes = {"spark-executor-mem": "4g", "spark-executor-count": "20000", "spark-dynamic-allocation-enabled": "on"}
    pods = {field: driver(f"bad-{field}", 1, annotations={field: value}) for field, value in mistakes.items()}
    pods["spark-app-id"] = driver("unnamed", 1)
    del pods["spark-app-id"]["metadata"]["labels"]["spark-app-id"]
    cluster.create(node("n", 64), executor("absent", "orphan"))
    created = dict(zip(pods, cluster.create(*pods.values()), strict=True))
    spark.start()
    run(cluster, driver("good", 1))
    for field, item in created.items():
        cluster.wait_refused(item["metadata"]["name"], field)
        wait_for("the event", lambda f=field, i=item: any(f in event["note"] for event in cluster.events(i)))
    cluster.wait_refused("orphan", "no driver")

    cluster.api.patch(
        cluster.path("bad-spark-executor-mem"), {"metadata": {"annotations": {"spark-executor-mem": "4Gi"}}}
    )
    cluster.wait_bound("bad-spark-executor-mem")


def test_a_job_that_only_names_berth_is_one_ordinary_application(cluster, spark):
    cluster.create(node("n", 8))
    cluster.start()
    roles = {"d": "driver", "e1": "executor", "e2": "executor"}
    run(
        cluster,
        *(pod(name, labels={"spark-role": role, "spark-app-selector": "spark-1"}) for name, role in roles.items()),
    )
    assert {cluster.pod(name)["metadata"]["annotations"]["berth.dev/bound-application"] for name in roles} == {
        "default/spark-1"
    }
    cluster.check_books()
    assert spark.reservations() == {}


def test_the_example(cluster, spark):
    cluster.plane.kubectl("apply", "-f", ROOT / "examples/spark/driver.yaml")
    cluster.create(node("n", 8))
    cluster.configure_shim(cluster.plane.shim_kubeconfig, f"--spark-config={ROOT}/examples/spark/install.yml")
    cluster.start()
    spark.wait_slots("pi", "n", "n", "n")
    assert "install.yml" not in cluster.shim.log()
