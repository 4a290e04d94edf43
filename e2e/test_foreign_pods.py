"""Pods that another scheduler, or a node itself, has placed."""

import json

from harness.api import NODES
from harness.objects import foreign_pod, node, pod


def test_each_is_listed_beside_ours(cluster):
    (n1,) = cluster.create(node("n1", 8))
    mirror = foreign_pod("etcd-n1", 1, "n1", namespace="kube-system", annotations={"kubernetes.io/config.mirror": "x"})
    owner = {"apiVersion": "v1", "kind": "Node", "name": "n1", "uid": n1["metadata"]["uid"], "controller": True}
    mirror["metadata"]["ownerReferences"] = [owner]
    created = cluster.create(mirror, foreign_pod("web", 2, "n1", labels={"app": "web"}), pod("ours", 4))
    mirror_uid, web_uid, our_uid = (each["metadata"]["uid"] for each in created)
    cluster.start()
    cluster.wait_bound("ours")
    cluster.check_books()

    view = cluster.core.nodes()["n1"]
    assert [view[key]["vcore"] for key in ("capacity", "allocated", "occupied", "available")] == [
        8000,
        4000,
        3000,
        1000,
    ]
    assert [each["allocationKey"] for each in view["allocations"]] == [our_uid]
    foreign = {each["allocationKey"]: each for each in view["foreignAllocations"]}
    assert foreign[mirror_uid]["allocationTags"]["foreign"] == "static"
    assert "preemptable" not in foreign[mirror_uid]
    assert foreign[web_uid]["preemptable"] is True
    assert foreign[web_uid]["nodeId"] == "n1"
    tags = {
        "foreign": "default",
        "kubernetes.io/meta/namespace": "default",
        "kubernetes.io/meta/podName": "web",
        "kubernetes.io/label/app": "web",
    }
    assert tags.items() <= foreign[web_uid]["allocationTags"].items()
    assert cluster.core.queues()["root"]["used"]["cpu"] == "4"

    status, body = cluster.core.get("/ws/v1/partition/default/node/n1")
    assert (status, json.loads(body)) == (200, view)


def test_unknown_partition_and_node_are_not_found(cluster):
    def error(path):
        status, body = cluster.core.get(f"/ws/v1/partition/{path}")
        return status, json.loads(body)["message"]

    cluster.core.start()
    assert error("default/nodes") == (404, "Partition not found")
    cluster.start()
    cluster.wait_books()
    assert error("default/node/n1") == (404, "Node not found")


def test_one_that_its_scheduler_binds_later_takes_room_until_it_ends(cluster):
    cluster.create(node("n1", 4), pod("theirs", 3, schedulerName="default-scheduler"))
    cluster.start()
    binding = {"metadata": {"name": "theirs"}, "target": {"kind": "Node", "name": "n1"}}
    cluster.api.request("POST", f"{cluster.path('theirs')}/binding", binding)
    cluster.create(pod("ours", 2))
    cluster.wait_refused("ours", "cpu")
    cluster.check_books()

    cluster.set_status("theirs", phase="Succeeded")
    cluster.wait_bound("ours")
    cluster.check_books()


def test_they_may_overfill_a_node(cluster):
    cluster.create(node("n1", 4), foreign_pod("f", 3, "n1"), foreign_pod("g", 3, "n1"))
    cluster.create(pod("needs-cpu", "1m"), pod("needs-memory", 0, requests={"memory": "1Gi"}))
    cluster.start()
    cluster.wait_refused("needs-cpu", "cpu")
    cluster.wait_bound("needs-memory")
    cluster.wait_books()
    assert cluster.core.nodes()["n1"]["available"]["vcore"] == -2000


def test_pods_count_again_when_their_node_returns(cluster):
    cluster.create(node("n1", 4), foreign_pod("f", 2, "n1"), pod("a", 1))
    cluster.start()
    cluster.wait_bound("a")
    cluster.api.delete(f"{NODES}/n1")
    cluster.wait_books()

    cluster.create(pod("b", 2), node("n1", 4))
    cluster.wait_refused("b", "cpu")
    cluster.check_books()
