"""Applications: their pods, Services, Channels and statuses."""

import json

from harness.control_plane import CRDS
from harness.objects import container, foreign_pod, node, pod
from harness.swm import CRD_FILES, application, channel, group, topology, workload
from harness.wait import wait_equal, wait_for


def shop(*more, **needs):
    front = workload("front", {"n1": 0.9}, channel("orders", "shop/back", **needs), schedulerName="qos-scheduler")
    return application("shop", front, workload("back", {"n2": "0.9"}), *more)


def start_shop(swm, **needs):
    network = topology("net", {"n1>n2": ("1G", "2e6")})
    swm.cluster.create(node("n1"), node("n2"), network, group(), shop(**needs))
    swm.cluster.start()
    swm.wait_placed({"shop/front": "n1", "shop/back": "n2"})
    swm.wait_at_rest()
    swm.wait_ok("shop")


def test_an_application_gets_its_objects_and_loses_them_again(swm):
    start_shop(swm, bandwidth="100M", maxDelay="4m")
    swm.wait_status("applications", "shop", phase="Running")
    back = swm.get("pods", "shop-back")["metadata"]
    [owner] = back["ownerReferences"]
    assert (owner["kind"], owner["name"], owner["controller"]) == ("Application", "shop", True)
    assert back["annotations"]["berth.dev/bound-application"] == "default/ApplicationGroup/g"

    service = wait_for("the Service", lambda: swm.get("services", "orders"))["spec"]
    assert service["ports"] == [{"port": 80, "protocol": "TCP", "targetPort": 80}]
    selected = [
        n for n, it in swm.all("pods").items() if service["selector"].items() <= it["metadata"]["labels"].items()
    ]
    assert selected == ["shop-back"]

    swm.wait_status("channels", "orders", status="RUNNING", latency=2_000_000)
    spec = swm.get("channels", "orders")["spec"]
    assert wait_for("its path", lambda: swm.get("networkpaths", spec["channelPath"]["name"]))["spec"]["links"] == [
        "n1-n2"
    ]
    assert {key: value for key, value in spec.items() if key != "channelPath"} == {
        "channelFrom": "n1",
        "channelTo": "n2",
        "sourceWorkload": "shop-front",
        "targetWorkload": "shop-back",
        "targetPort": 80,
        "bandwidthBits": 100_000_000,
        "maxDelayNanos": 4_000_000,
        "framesize": 500,
        "serviceClass": "BESTEFFORT",
    }
    swm.wait_status("networklinks", "n1-n2", bandWidthAvailable=900_000_000, embeddedChannels=["orders"])
    reply = swm.reply()
    assert (reply["feasible"], reply["exact"], round(reply["score"], 6)) == (True, True, 1.8)
    assert {it["workload"]: it["node"] for it in reply["assignment"]["workloads"]} == {"front": "n1", "back": "n2"}
    swm.cluster.check_books()

    swm.edit(application("shop", workload("back", {"n2": 0.9})))
    swm.wait_names("services")
    swm.wait_names("channels")
    wait_equal("the pods", swm.uids, {"shop-back": back["uid"]})
    swm.wait_status("networklinks", "n1-n2", bandWidthAvailable=1_000_000_000, embeddedChannels=[])

    swm.delete("applicationgroups", "g")
    swm.barrier()
    assert swm.uids() == {"shop-back": back["uid"]}
    swm.delete("applications", "shop")
    swm.wait_names("pods")
    swm.wait_names("assignmentplans")
    swm.cluster.check_books()


def test_a_group_waits_for_its_members_and_starts_whole(swm):
    first = application("first", workload("main", cpu=3))
    swm.cluster.create(node("n1", 4), first, application("alone", workload("main", cpu=0), of=None))
    swm.cluster.start()
    swm.wait_placed({"alone/main": "n1"})
    swm.wait_fault("first", "ApplicationGroup g does not exist")
    swm.cluster.create(group(minMember="2"))
    swm.wait_fault("first", "1 of the 2 Applications")
    swm.wait_status("applications", "first", phase="Waiting")

    swm.cluster.create(application("second", workload("main", cpu=3)))
    swm.wait_fault("g", "cpu", kind="applicationgroups")
    wait_for("the plan to say so", lambda: "cpu" in swm.reply()["messages"])
    assert list(swm.all("pods")) == ["alone-main"]

    swm.cluster.create(node("n2", 3))
    swm.wait_at_rest()
    assert {swm.cluster.node_of("first-main"), swm.cluster.node_of("second-main")} == {"n1", "n2"}

    swm.patch("applications", "first", {"metadata": {"labels": {"application-group": "other"}}})
    swm.wait_fault("first", "application-group has no effect", "group g")


def test_a_lost_or_failed_pod_is_made_again_but_not_one_that_succeeded(swm):
    workloads = [workload(name, restartPolicy="Never") for name in ("lost", "fails", "ends")]
    swm.cluster.create(node("n1"), group(), application("job", *workloads))
    swm.cluster.start()
    swm.wait_placed({"job/lost": "n1", "job/fails": "n1", "job/ends": "n1"})
    before = swm.uids()
    swm.cluster.set_status("job-ends", phase="Succeeded")
    swm.cluster.set_status("job-fails", phase="Failed")
    swm.cluster.delete("job-lost")
    wait_for("new pods", lambda: all(swm.uids().get(it, before[it]) != before[it] for it in ("job-lost", "job-fails")))
    swm.wait_status("applications", "job", phase="Running")
    assert swm.uids()["job-ends"] == before["job-ends"]

    plan = "g-assignment-plan"
    wait_for(
        "the record", lambda: "succeeded" in json.dumps(swm.get("assignmentplans", plan)["metadata"]["annotations"])
    )
    swm.cluster.delete("job-ends")
    swm.cluster.restart()
    swm.barrier()
    swm.wait_placed({"job/lost": "n1", "job/fails": "n1"})
    wait_equal("the CPU in use", lambda: swm.cluster.used_cpu("n1"), 2000)


def test_a_bad_edit_is_named_and_leaves_all_as_it_runs(swm):
    start_shop(swm, bandwidth="600M")
    before = swm.uids()
    nameless = workload("back", {"n2": 0.9}, migration="stateful", containers=[container("Not A Name")])
    on_host = workload("back", {"n2": 0.9}, migration="live", hostNetwork=True)
    front = shop(bandwidth="600M")["spec"]["workloads"][0]
    cases = [
        (shop(bandwidth="lots"), "orders", ["bandwidth", '"lots"']),
        (shop(workload("extra", {}, channel("astray", "shop/nobody"))), "astray", ["shop/nobody", "missing"]),
        (shop(*(workload(f"w{i}") for i in range(255))), "g", ["257 workloads", "256"]),
        (shop(workload("extra", cpu="much")), "shop-extra", ["cpu", "much"]),
        (application("shop", front, nameless), "shop-back", ["could not be created", "Not A Name"]),
        (application("shop", front, on_host), "shop-back", ["live", "host's network"]),
    ]
    for edit, entity, words in cases:
        swm.edit(edit)
        swm.wait_fault("shop", *words, about=entity)

    swm.cluster.restart()
    rival = application(
        "rival",
        workload("from", {}, channel("bulk", "rival/to", bandwidth="600M"), on="n1"),
        workload("to", on="n2"),
        of=None,
    )
    swm.cluster.create(rival)
    swm.wait_fault("rival", "bulk", about="bulk")
    assert swm.uids() == before
    swm.wait_status("applications", "shop", phase="Running")

    swm.edit(shop(bandwidth="400M"))
    swm.wait_ok("shop")
    swm.wait_ok("rival")
    swm.wait_status("networklinks", "n1-n2", bandWidthAvailable=0, embeddedChannels=["bulk", "orders"])


def test_objects_of_others_are_never_adopted(swm):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "orders", "namespace": "default"}}
    service["spec"] = {"ports": [{"port": 1}]}
    _, _, theirs, _ = swm.cluster.create(node("n1"), node("n2"), service, foreign_pod("shop-front", 1, "n1"))
    swm.cluster.create(group(), shop(), pod("bystander"))
    swm.cluster.start()
    swm.wait_fault("shop", "shop-front is taken")
    swm.cluster.wait_bound("bystander")
    swm.wait_placed({"shop/back": "n2"})
    assert "ownerReferences" not in swm.get("pods", "shop-front")["metadata"]

    swm.cluster.delete("shop-front")
    swm.wait_placed({"shop/front": "n1", "shop/back": "n2"})
    swm.wait_fault("shop", "Service orders", "already exists")
    swm.delete("applications", "shop")
    swm.wait_names("pods", "bystander")
    assert swm.get("services", "orders")["metadata"]["resourceVersion"] == theirs["metadata"]["resourceVersion"]


def test_an_unchanged_apply_and_restarts_write_nothing(swm):
    start_shop(swm, bandwidth="100M")
    swm.wait_status("channels", "orders", status="RUNNING")
    swm.wait_status("networklinks", "n1-n2", embeddedChannels=["orders"])
    swm.wait_status("networktopologies", "net", status="IMPLEMENTED")
    swm.barrier()
    before = swm.versions()
    swm.edit(shop(bandwidth="100M"))
    for which in ("shim", "core"):
        swm.cluster.restart(which)
        swm.barrier()
        assert swm.versions() == before


def test_pods_wait_for_the_network_operator(swm):
    swm.cluster.configure_shim(swm.cluster.plane.shim_kubeconfig, "--network-operator")
    swm.cluster.create(node("n1"), node("n2"), group(), shop())
    swm.cluster.start()
    swm.wait_status("channels", "orders", status="REQUESTED")
    swm.patch("channels", "orders/status", {"status": {"status": "REJECTED"}})
    swm.wait_fault("shop", "orders is REJECTED")
    assert not swm.all("pods")

    swm.patch("channels", "orders/status", {"status": {"status": "RUNNING"}})
    swm.wait_status("applications", "shop", phase="Running")
    pods = swm.uids()
    swm.edit(shop(bandwidth="5M"))
    swm.wait_status("channels", "orders", status="REQUESTED")
    assert swm.get("channels", "orders")["spec"]["bandwidthBits"] == 5_000_000
    assert swm.uids() == pods


def test_an_application_without_a_status_subresource(swm):
    plane = swm.cluster.plane
    file = next(name for name in CRD_FILES if name.startswith("applications."))
    change = [{"op": "remove", "path": "/spec/versions/0/subresources"}]
    plane.kubectl("patch", "crd", file.removesuffix(".yaml"), "--type=json", "--patch", json.dumps(change))
    try:
        wait_for("the subresource to go", lambda: "applications/status" not in swm.served())
        start_shop(swm)
        pods = swm.uids()
        swm.patch("applications", "shop", {"status": None})
        swm.wait_status("applications", "shop", phase="Running")
        assert swm.uids() == pods
    finally:
        plane.kubectl("apply", "--filename", CRDS / file)
        wait_for("the subresource to return", lambda: "applications/status" in swm.served())
