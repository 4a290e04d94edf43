"""Topologies, links and paths, and the channels that they carry."""

import json

from harness.objects import node
from harness.swm import application, channel, group, link, topology, workload
from harness.wait import wait_equal, wait_for


def pair(source, target, name="pair", **needs):
    ends = workload("from", {}, channel(name, f"{name}/to", **needs), on=source), workload("to", on=target)
    return application(name, *ends, of=None)


def route(swm, name="pair"):
    text = swm.get("channels", name)["metadata"]["annotations"].get("berth.dev/route", '{"links": []}')
    return [it.removeprefix("default/") for it in json.loads(text)["links"]]


def test_delays_add_up_along_directed_links(swm):
    there = {"a>b": 2e6, "b>d": 2.5e6, "d>e": 2.5e6, "a>c": 3e6, "c>d": 2e6}
    back = {"e>d": 2.5e6, "d>b": 2e6, "b>a": "0.002e9"}
    network = topology("overlay", {ends: ("1G", delay) for ends, delay in (there | back).items()}, base="undefined")
    swm.cluster.create(*map(node, "abcde"), network)
    swm.cluster.create(pair("a", "e", maxDelay="6.8m"), pair("e", "a", "reverse", maxDelay="6.8m"))
    swm.cluster.start()
    swm.wait_status("networktopologies", "overlay", status="IMPLEMENTED")
    swm.wait_status("channels", "reverse", status="RUNNING", latency=6_500_000)
    swm.wait_fault("pair", about="pair")
    assert "pair/from" not in swm.pods()

    swm.edit(pair("a", "e", maxDelay="7ms"))
    swm.wait_status("channels", "pair", status="RUNNING", latency=7_000_000)
    assert route(swm) == ["a-b", "b-d", "d-e"]
    swm.wait_ok("pair")


def test_links_that_are_edited_deleted_or_written_by_hand_count(swm):
    network = topology("default", {"n1>n2": ("1G", "1e6"), "n1>n3": ("1G", "1e6")})
    swm.cluster.create(node("n1"), node("n2"), node("n3"), network, group())
    camera = workload("camera", {}, channel("frames", "app/viewer", bandwidth="100M", maxDelay=0.003), on="n1", cpu=8)
    swm.cluster.create(application("app", camera, workload("viewer", {"n2": 0.9, "n3": 0.1})))
    swm.cluster.start()
    swm.wait_placed({"app/camera": "n1", "app/viewer": "n2"})
    swm.wait_status("networktopologies", "default", status="IMPLEMENTED")

    swm.patch("networklinks", "n1-n2", {"spec": {"latencyNanos": 9_000_000}})
    swm.wait_placed({"app/camera": "n1", "app/viewer": "n3"})
    wait_equal("the route", lambda: route(swm, "frames"), ["n1-n3"])
    swm.wait_at_rest()

    swm.delete("networklinks", "n1-n3")
    swm.wait_status("channels", "frames", status="OOQOS")
    pods = swm.uids()
    swm.cluster.restart("shim")
    swm.cluster.create(link("n1", "switch", latencyNanos=5), link("switch", "n3", bandWidthBits="1G"))
    wait_equal("the route", lambda: route(swm, "frames"), ["n1-switch", "switch-n3"])
    swm.wait_status("channels", "frames", status="RUNNING", latency=5)
    assert "n1-n3" not in swm.all("networklinks")
    assert pods["app-camera"] == swm.uids()["app-camera"]


def test_a_logical_network_takes_bandwidth_from_its_physical_one(swm):
    swm.cluster.create(node("n1"), node("n2"), topology("overlay", {"n1>n2": None}, base="wire"))
    swm.cluster.start()
    swm.wait_status("networktopologies", "overlay", status="REJECTED")
    assert '"wire" has no link from "n1" to "n2"' in swm.status("networktopologies", "overlay")["message"]

    swm.cluster.create(topology("wire", {"n1>n2": ("1G", "2e6")}))
    for name in ("overlay", "wire"):
        swm.wait_status("networktopologies", name, status="IMPLEMENTED")
    swm.cluster.create(pair("n1", "n2", "first", bandwidth="700M"))
    swm.wait_ok("first")
    for name in ("n1-n2", "overlay-n1-n2" if "overlay-n1-n2" in swm.all("networklinks") else "wire-n1-n2"):
        swm.wait_status("networklinks", name, bandWidthAvailable=300_000_000, latencyNanos=2_000_000)

    swm.cluster.create(pair("n1", "n2", "second", framesize=125_000, sendInterval="2m"))
    swm.wait_fault("second", about="second")
    swm.delete("applications", "first")
    swm.wait_status("channels", "second", status="RUNNING")
    assert swm.get("channels", "second")["spec"]["bandwidthBits"] == 500_000_000


def test_only_declared_paths_are_used_and_an_edit_replaces_them(swm):
    links = {"n1>n2": ("1G", 1), "n1>n3": ("1G", 5), "n3>n2": ("1G", 5)}
    detour = topology("net", links, paths=[{"nodes": ["n1", "n3", "n2"]}])
    swm.cluster.create(node("n1"), node("n2"), detour, pair("n1", "n2"))
    swm.cluster.start()
    wait_equal("the route", lambda: route(swm), ["n1-n3", "n3-n2"])
    assert swm.get("channels", "pair")["spec"]["channelPath"] == {"name": "net-n1-n3-n2", "namespace": "default"}

    swm.edit(topology("net", {"n1>n2": ("fast", 1)}))
    wait_for("a refusal", lambda: '"fast"' in swm.status("networktopologies", "net").get("message", ""))
    assert route(swm) == ["n1-n3", "n3-n2"]

    swm.edit(topology("net", {"n1>n2": ("1G", 1)}))
    wait_equal("the route", lambda: route(swm), ["n1-n2"])
    swm.wait_status("networktopologies", "net", status="IMPLEMENTED")
    swm.delete("networktopologies", "net")
    swm.barrier()
    swm.wait_names("networklinks", "n1-n2", "net-n1-n1", "net-n2-n2")


def test_a_channel_that_cannot_get_more_bandwidth_keeps_what_it_has(swm):
    network = topology("net", {"n1>n2": ("1G", 1)})
    swm.cluster.create(node("n1"), node("n2"), network, pair("n1", "n2", bandwidth="100M"))
    swm.cluster.start()
    swm.wait_ok("pair")
    swm.edit(pair("n1", "n2", bandwidth="2G"))
    swm.wait_fault("pair", "2 Gbit/s", about="pair")
    swm.cluster.create(pair("n1", "n2", "other", bandwidth="800M"))
    swm.wait_ok("other")
    swm.cluster.restart()
    swm.cluster.create(pair("n1", "n2", "last", bandwidth="50M"))
    swm.wait_ok("last")
    swm.wait_status("networklinks", "n1-n2", bandWidthAvailable=50_000_000)
    assert swm.get("channels", "pair")["spec"]["bandwidthBits"] == 100_000_000
