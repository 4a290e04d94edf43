"""Spark jobs across restarts, and across the change from Palantir's scheduler."""

import json

import pytest

from harness.cluster import Cluster
from harness.control_plane import ControlPlane
from harness.objects import pod
from harness.process import free_address
from harness.programs import ROOT
from harness.replicas import Replicas
from harness.spark import Spark, driver, executor, node, size
from harness.wait import wait_equal

GROUP = "sparkscheduler.palantir.com"


def palantirs_reservation(owner, nodes, pods):
    """As its scheduler stores one, in v1beta1."""
    cpus = {name: 1 if name == "driver" else 2 for name in nodes}
    spec = {"reservations": {name: {"node": on, "resources": size(cpus[name])} for name, on in nodes.items()}}
    old = {name: {"node": on, "cpu": str(cpus[name]), "memory": f"{2 * cpus[name]}Gi"} for name, on in nodes.items()}
    name, uid = owner["metadata"]["name"], owner["metadata"]["uid"]
    return {
        "apiVersion": f"{GROUP}/v1beta1",
        "kind": "ResourceReservation",
        "metadata": {
            "name": name,
            "namespace": "default",
            "labels": {"app-id": name},
            "annotations": {f"{GROUP}/reservation-spec": json.dumps(spec)},
            "ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": name, "uid": uid, "controller": True}],
        },
        "spec": {"reservations": old},
        "status": {"pods": {"driver": name, **pods}},
    }


def palantirs_crd():
    """Its conversion webhook has gone with its scheduler."""
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    slot = {"type": "object", "properties": {key: {"type": "string"} for key in ("node", "cpu", "memory")}}
    spec = {"type": "object", "properties": {"reservations": {"type": "object", "additionalProperties": slot}}}
    schemas = {"v1beta1": {"type": "object", "properties": {"spec": spec, "status": anything}}}
    schemas["v1beta2"] = {"type": "object", "properties": {"spec": anything, "status": anything}}
    webhook = {"conversionReviewVersions": ["v1"], "clientConfig": {"url": f"https://{free_address()}/convert"}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"resourcereservations.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"kind": "ResourceReservation", "plural": "resourcereservations"},
            "conversion": {"strategy": "Webhook", "webhook": webhook},
            "versions": [
                {"name": name, "served": True, "storage": name == "v1beta1", "schema": {"openAPIV3Schema": schema}}
                for name, schema in schemas.items()
            ],
        },
    }


@pytest.mark.parametrize("which", ["core", "shim", "both"])
def test_slots_keep_their_nodes_and_names(cluster, spark, which):
    cluster.create(node("a", 3), node("b", 4), driver("job", 3))
    spark.start({"binpack": "tightly-pack"})
    spark.wait_slots("job", "a", "a", "b", "b")
    cluster.create(executor("job", "e1", nodeSelector={"kubernetes.io/hostname": "b"}))
    spark.wait_slots("job", "a", "a", "b/e1", "b")
    # Packing anew would fill this node first.
    cluster.create(node("c", 2, 4), pod("rival", 2, nodeSelector={"kubernetes.io/hostname": "b"}))
    cluster.wait_refused("rival")
    cluster.restart(which)
    cluster.create(executor("job", "e2"), executor("job", "e3"))
    assert {cluster.wait_bound("e2"), cluster.wait_bound("e3")} == {"a", "b"}
    on = {cluster.node_of(name): name for name in ("e2", "e3")}
    spark.wait_slots("job", "a", f"a/{on['a']}", "b/e1", f"b/{on['b']}")
    cluster.wait_refused("rival")


def test_a_standby_keeps_the_slots_that_its_leader_reserved(cluster, spark):
    cluster.create(node("a", 5))
    with Replicas(cluster.plane, cluster.directory) as replicas:
        leader = replicas.add("--scheduler-name=berth,spark-scheduler").shim
        leader.wait_ready()
        replicas.add("--scheduler-name=berth,spark-scheduler").shim.wait_ready()
        cluster.create(driver("job", 2))
        spark.wait_slots("job", "a", "a", "a")
        leader.terminate()
        cluster.create(pod("rival", 2))
        cluster.wait_refused("rival")
        cluster.create(executor("job", "e1"))
        spark.wait_slots("job", "a", "a/e1", "a")


def test_failover_remembers_that_a_job_may_grow(cluster, spark):
    cluster.create(node("n", 10), driver("job", 1, 3))
    spark.start()
    cluster.wait_running("job")
    cluster.create(executor("job", "e1"))
    cluster.wait_running("e1")
    cluster.restart()
    cluster.create(executor("job", "e2"), executor("job", "e3"))
    for name in ("e2", "e3"):
        cluster.wait_bound(name)
        annotations = cluster.pod(name)["metadata"]["annotations"]
        assert annotations["berth.dev/bound-application"] == "default/job"
        assert annotations["berth.dev/bound-queue"] == "root.default"
    wait_equal("the CPU in use", lambda: cluster.used_cpu("n"), 7000)
    cluster.check_books()


def test_a_reservation_is_rebuilt_or_honoured_or_removed(cluster, spark):
    cluster.create(node("a", 3), node("b", 8), node("c", 5, group="other"))
    cluster.create(driver("unrecorded", 2, group="other", nodeName="c"))
    cluster.create(executor("unrecorded", "e1", group="other", nodeName="c"))
    unbound, finished = cluster.create(driver("unbound", 1), driver("finished", 1, nodeName="a"))
    cluster.set_status("finished", phase="Succeeded")
    cluster.create(palantirs_reservation(unbound, {"driver": "b", "executor-1": "b"}, {}))
    cluster.create(palantirs_reservation(finished, {"driver": "a", "executor-1": "a"}, {}))
    spark.start({"binpack": "tightly-pack"})
    assert cluster.wait_bound("unbound") == "b"
    wait_equal("the slots", lambda: sorted(spark.slots("unrecorded").values()), ["c", "c/e1", "c/unrecorded"])
    wait_equal("the reservations", lambda: sorted(spark.reservations()), ["unbound", "unrecorded"])
    spark.wait_slots("unbound", "b", "b")


def test_beside_palantirs_scheduler_its_objects_are_left_alone(cluster, spark):
    [theirs] = cluster.create(driver("theirs", 1))
    cluster.create(node("n", 8), palantirs_reservation(theirs, {"driver": "n", "executor-1": "n"}, {}))
    cluster.create(driver("ours", 1, schedulerName="berth"))
    cluster.start()
    spark.wait_slots("ours", "n", "n")
    cluster.delete("ours")
    wait_equal("the reservations", lambda: list(spark.reservations()), ["theirs"])


def test_taking_over_from_palantirs_scheduler(tmp_path):
    with ControlPlane() as plane, Cluster(plane, tmp_path) as cluster:
        spark = Spark(cluster)
        (tmp_path / "crd.json").write_text(json.dumps(palantirs_crd()))
        plane.install_crds(tmp_path / "crd.json")
        cluster.create(node("a", 8), node("b", 16), executor("job", "e1", nodeName="b"), driver("large", 20))
        [job] = cluster.create(driver("job", 3, nodeName="a"))
        nodes = {"driver": "a", "executor-1": "b", "executor-2": "b", "executor-3": "b"}
        cluster.create(palantirs_reservation(job, nodes, {"executor-1": "dead", "executor-2": "e1"}))
        spark.start({"binpack": "tightly-pack"})
        cluster.create(executor("job", "e2"))
        assert cluster.wait_bound("e2") == "b"
        spark.wait_slots("job", "a", "b/e2", "b/e1", "b")

        cluster.wait_refused("large")
        plane.install_crds("demands.yaml")
        spark.wait_demand("large")

        plane.kubectl("replace", "-f", ROOT / "deploy/crds/resourcereservations.yaml")
        crd = plane.api.get(f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/resourcereservations.{GROUP}")
        assert crd["spec"]["conversion"] == {"strategy": "None"}
        cluster.create(executor("job", "e3"))
        spark.wait_slots("job", "a", "b/e2", "b/e1", "b/e3")
