"""Pods with volumes. The real kube-controller-manager binds the claims, and the tests play the provisioner."""

from collections import Counter

import pytest

from harness.objects import foreign_pod, node, pod
from harness.storage import (
    CLAIMS,
    DRIVER,
    SELECTED_NODE,
    STORAGE,
    VOLUMES,
    attachment,
    capacity,
    claim,
    clear_storage,
    csi_node,
    driver_with_capacity,
    mounts,
    storage_class,
    volume,
    volume_controllers,
)
from harness.wait import wait_equal, wait_for

ZONE = "topology.kubernetes.io/zone"


@pytest.fixture(scope="module")
def controllers(plane, tmp_path_factory):
    process = volume_controllers(plane, tmp_path_factory.mktemp("controllers"))
    process.spawn()
    yield process
    process.kill()


@pytest.fixture(autouse=True)
def classes(cluster, controllers):
    cluster.create(storage_class("local"), storage_class("dynamic", DRIVER))
    yield
    assert controllers.running, controllers.log_tail()
    cluster.shim.kill()
    cluster.plane.clear()
    clear_storage(cluster.plane)


def selected_node(cluster, name):
    return cluster.api.get(f"{CLAIMS}/{name}")["metadata"].get("annotations", {}).get(SELECTED_NODE)


def wait_selected(cluster, name):
    return wait_for(f"a node to be selected for {name}", lambda: selected_node(cluster, name))


def volume_of(cluster, name):
    """None until the claim is bound."""
    found = cluster.api.get(f"{CLAIMS}/{name}")
    completed = "pv.kubernetes.io/bind-completed" in found["metadata"].get("annotations", {})
    return found["spec"]["volumeName"] if completed else None


def provision(cluster, name):
    """Makes the claim's volume on its selected node, and returns that node."""
    selected = wait_selected(cluster, name)
    uid = cluster.api.get(f"{CLAIMS}/{name}")["metadata"]["uid"]
    reference = {"namespace": "default", "name": name, "uid": uid}
    cluster.create(volume(f"for-{name}", "dynamic", on=selected, claimRef=reference))
    return selected


def test_a_pod_wakes_when_its_claim_is_created_and_bound(cluster):
    cluster.create(node("n1", 64), node("n2"), pod("a", volumes=mounts("data")))
    cluster.start()
    assert cluster.wait_refused("a", "claim default/data does not exist")["reason"] == "Waiting"
    cluster.create(claim("data", ""))
    cluster.wait_refused("a", "claim default/data is not bound yet")
    cluster.create(volume("v", "", on="n2"))
    assert cluster.wait_bound("a") == "n2"
    cluster.check_books()


def test_a_volumes_zone_label_keeps_its_pod_waiting_for_a_node_there(cluster):
    cluster.create(node("n1", labels={ZONE: "a"}), volume("v", "", labels={ZONE: "b__c"}), claim("data", ""))
    cluster.create(pod("a", volumes=mounts("data")))
    cluster.start()
    assert cluster.wait_refused("a", "does not suit claim default/data")["reason"] == "Unschedulable"
    cluster.create(node("n2", 1, labels={ZONE: "c"}))
    assert cluster.wait_bound("a") == "n2"


def test_two_claims_of_a_pod_wait_for_a_node_with_a_volume_for_each(cluster):
    cluster.create(node("n1", 64), node("n2"), volume("only", "local", "9Gi", on="n1"))
    cluster.create(volume("huge", "local", "90Gi", on="n2"), claim("large", "local", "5Gi"), claim("small", "local"))
    cluster.create(pod("a", volumes=mounts("large", "small")))
    cluster.start()
    cluster.wait_refused("a", "do not suit claims default/small and default/large")
    cluster.create(volume("tiny", "local", on="n2"))
    assert cluster.wait_bound("a") == "n2"
    assert (volume_of(cluster, "small"), volume_of(cluster, "large")) == ("tiny", "huge")
    assert "claimRef" not in cluster.api.get(f"{VOLUMES}/only")["spec"]


def test_many_pods_share_out_the_local_volumes(cluster):
    hosts = {f"v{i}": f"n{i % 4}" for i in range(12)}
    # The largest node would get every pod.
    cluster.create(node("n0", 640), *(node(f"n{i}") for i in range(1, 4)))
    cluster.create(*(volume(name, "local", on=host) for name, host in hosts.items()))
    names = [f"p{i}" for i in range(13)]
    cluster.create(*(claim(name, "local") for name in names), *(pod(name, volumes=mounts(name)) for name in names))
    cluster.start()
    wait_equal("the bound pods", lambda: len(cluster.bound()), 12)
    bound = cluster.bound()
    assert {name: hosts[volume_of(cluster, name)] for name in bound} == bound
    (last,) = set(names) - set(bound)
    cluster.wait_refused(last, f"claim default/{last}")
    cluster.check_books()


def test_provisioning_waits_for_capacity_in_an_allowed_zone(cluster):
    allowed = [{"matchLabelExpressions": [{"key": ZONE, "values": ["a"]}]}]
    cluster.api.delete(f"{STORAGE}/storageclasses/dynamic")
    cluster.create(storage_class("dynamic", DRIVER, allowedTopologies=allowed), driver_with_capacity())
    cluster.create(
        node("n1", 64, labels={ZONE: "a"}), node("n2", labels={ZONE: "a"}), node("n3", 64, labels={ZONE: "b"})
    )
    cluster.create(capacity("dynamic", "n1", "1Mi"), capacity("dynamic", "n3", "1Ti"))
    cluster.create(claim("data", "dynamic"), pod("a", volumes=mounts("data")))
    cluster.start()
    cluster.wait_refused("a", "3 do not suit claim default/data")
    cluster.create(capacity("dynamic", "n2", "1Gi"))
    cluster.wait_refused("a", "holds room on node n2")
    assert provision(cluster, "data") == cluster.wait_bound("a") == "n2"


def test_a_pod_is_placed_again_when_its_provisioner_gives_up(cluster):
    cluster.create(node("n1"), claim("data", "dynamic"), pod("a", volumes=mounts("data")))
    cluster.start()
    assert wait_selected(cluster, "data") == "n1"
    cluster.plane.kubectl("cordon", "n1")
    cluster.create(node("n2"))
    cluster.api.patch(f"{CLAIMS}/data", {"metadata": {"annotations": {SELECTED_NODE: None}}})
    assert provision(cluster, "data") == cluster.wait_bound("a") == "n2"
    cluster.check_books()


def test_an_ephemeral_volume_uses_only_the_claim_made_for_its_pod(cluster):
    scratch = [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": claim("", "local")["spec"]}}}]
    cluster.create(node("n1", 64), node("n2"), volume("v", "local", on="n2"), claim("b-scratch", "local"))
    cluster.create(pod("b", volumes=scratch), pod("a", volumes=scratch))
    cluster.start()
    assert cluster.wait_bound("a") == "n2"
    assert volume_of(cluster, "a-scratch") == "v"
    cluster.wait_refused("b", "claim default/b-scratch does not belong to this pod")


def test_a_read_write_once_pod_claim_has_one_user_at_a_time(cluster):
    cluster.create(node("n1"), node("n2"), volume("v", "", accessModes=["ReadWriteOncePod"]))
    cluster.create(claim("data", "", mode="ReadWriteOncePod"), foreign_pod("f", 1, "n1", volumes=mounts("data")))
    cluster.create(pod("a", volumes=mounts("data")), pod("b", volumes=mounts("data")))
    cluster.start()
    cluster.wait_refused("a", "claim default/data, which is in use")
    cluster.delete("f")
    cluster.wait_bound("a")
    cluster.restart()
    cluster.create(pod("later"))
    cluster.wait_bound("later")
    cluster.wait_refused("b", "which is in use")
    cluster.delete("a")
    cluster.wait_bound("b")


def test_an_inline_disk_is_shared_by_readers_only(cluster):
    def disk(read_only):
        target = {"targetPortal": "127.0.0.1", "iqn": "iqn.2020-01.com.example:d", "lun": 0, "readOnly": read_only}
        return [{"name": "disk", "iscsi": target}]

    cluster.create(node("n1"), foreign_pod("f", 1, "n1", volumes=disk(True)))
    cluster.create(pod("a-writer", volumes=disk(False)), pod("reader", volumes=disk(True)))
    cluster.start()
    cluster.wait_bound("reader")
    cluster.wait_refused("a-writer", "iSCSI target")


def test_a_volume_that_is_still_attached_counts_against_the_limit_once(cluster):
    """Classes pair the claims with the volumes. Sizes would not: the controller takes the best that it has seen yet."""
    cluster.create(node("n1"), csi_node("n1", 1), volume("old", "x"), volume("new", "y"), attachment("old", "n1"))
    cluster.create(claim("old", "x"), claim("new", "y"), pod("a", volumes=mounts("new")))
    cluster.start()
    cluster.wait_refused("a", f"limit for volumes of {DRIVER}")
    cluster.create(pod("b", volumes=mounts("old")))
    cluster.wait_bound("b")
    cluster.delete("b")
    cluster.api.delete(f"{STORAGE}/volumeattachments/old")
    assert cluster.wait_bound("a") == "n1"


def test_an_in_tree_disk_counts_against_its_csi_driver(cluster):
    disk = {"csi": None, "awsElasticBlockStore": {"volumeID": "aws://a/vol-1"}}
    cluster.create(node("n1"), csi_node("n1", 1, "ebs.csi.aws.com"), volume("v", "", **disk), claim("data", ""))
    cluster.create(foreign_pod("f", 1, "n1", volumes=[{"name": "disk", "awsElasticBlockStore": {"volumeID": "vol-2"}}]))
    cluster.create(pod("a", volumes=mounts("data")))
    cluster.start()
    cluster.wait_refused("a", "limit for volumes of ebs.csi.aws.com")
    cluster.delete("f")
    assert cluster.wait_bound("a") == "n1"


def test_one_slow_volume_stalls_no_other_binding(cluster):
    """With a single binding slot, and the default timeout of ten minutes."""
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--max-inflight-bindings=1")
    cluster.create(node("n1", 8), claim("never", "dynamic"), pod("a", 2, volumes=mounts("never")))
    cluster.start()
    wait_selected(cluster, "never")
    cluster.create(*(pod(f"p{i}") for i in range(7)))
    cluster.wait_refused("p6", "cpu")
    wait_equal("the bound pods", cluster.bound, {f"p{i}": "n1" for i in range(6)})
    cluster.wait_refused("a", "until the claim default/never is bound")


def test_a_slow_volume_gives_its_room_back_and_names_the_claim(cluster):
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--volume-timeout=3s")
    cluster.create(node("n1", 8), claim("slow", "dynamic"), pod("a", 2, volumes=mounts("slow")))
    cluster.start()
    wait_selected(cluster, "slow")
    cluster.create(pod("whole-node", 8))
    assert cluster.wait_refused("a", "claim default/slow was not bound within 3s")["reason"] == "Waiting"
    cluster.wait_bound("whole-node")
    provision(cluster, "slow")
    cluster.delete("whole-node")
    assert cluster.wait_bound("a") == "n1"
    cluster.check_books()


@pytest.mark.parametrize("restart", [None, "core", "shim", "both"])
def test_the_attach_limit_counts_unbound_claims(cluster, restart):
    names = [f"p{i}" for i in range(5)]
    cluster.create(node("n1", 64), node("n2"), csi_node("n1", 2), csi_node("n2", 2))
    cluster.create(*(claim(name, "dynamic") for name in names), *(pod(name, volumes=mounts(name)) for name in names))
    cluster.start()
    selected = {name: wait_selected(cluster, name) for name in names[:4]}
    assert Counter(selected.values()) == {"n1": 2, "n2": 2}
    cluster.wait_refused("p4", f"2 are at the limit for volumes of {DRIVER}")
    if restart:
        cluster.restart(restart)
    for name in selected:
        provision(cluster, name)
    wait_equal("the bound pods", cluster.bound, selected)
    cluster.check_books()
    assert selected_node(cluster, "p4") is None

    cluster.delete("p0")
    assert provision(cluster, "p4") == cluster.wait_bound("p4") == selected["p0"]
