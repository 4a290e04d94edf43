"""The shim's view of the cluster survives what happens to its connections."""

import pytest

from harness.objects import node, pod
from harness.relay import Relay


@pytest.fixture
def relay(cluster):
    with Relay(cluster.plane) as between:
        server = {"server": f"https://{between.address}"}
        cluster.configure_shim(cluster.plane.write_kubeconfig("relay", cluster=server))
        yield between


def start_with_a_full_node(cluster):
    cluster.create(node("n1", 4), pod("a", 4))
    cluster.start()
    cluster.wait_bound("a")


def assert_catches_up(cluster):
    """Only a shim that has seen a go and b come can place b."""
    assert cluster.wait_bound("b") == "n1"
    cluster.check_books()


def test_changes_missed_across_an_api_server_restart(cluster, relay):
    start_with_a_full_node(cluster)
    relay.stall()
    cluster.delete("a")
    cluster.create(pod("b", 4))
    # The new server's cache starts after these changes, so it expires the shim's watch.
    cluster.plane.restart_apiserver()
    assert_catches_up(cluster)
    assert "cannot watch /api/v1/pods: 410 Expired" in cluster.shim.log()


def test_the_api_server_may_start_last(cluster):
    cluster.create(node("n1", 4), pod("b", 4))
    cluster.plane.apiserver.kill()
    cluster.core.start()
    cluster.shim.start()
    cluster.shim.wait_until("to name the server", lambda: f"not sent: {cluster.plane.url}" in cluster.shim.log())
    assert not cluster.shim.ready
    cluster.plane.start_apiserver()
    assert_catches_up(cluster)


@pytest.mark.parametrize("form", ["protobuf", "json"])
def test_a_watch_that_expires_in_mid_stream(cluster, gateway, form):
    if form == "json":
        gateway.passed_headers.remove("Accept")
    start_with_a_full_node(cluster)
    assert form in gateway.media_types["pods"]
    gateway.expire_watches()
    cluster.delete("a")
    cluster.create(pod("b", 4))
    assert_catches_up(cluster)
    assert "410 Expired" in cluster.shim.log()


def test_a_throttled_list(cluster, gateway):
    cluster.create(node("n1", 4), pod("b", 4))
    gateway.throttle_reads = True
    cluster.shim.start()
    cluster.shim.wait_until("to be throttled", lambda: "cannot list /api/v1/pods: 429" in cluster.shim.log())
    gateway.throttle_reads = False
    cluster.start()
    assert_catches_up(cluster)


def test_stalled_http2_connections_are_replaced(cluster, relay):
    start_with_a_full_node(cluster)
    cluster.create(pod("b", 4))
    cluster.wait_refused("b")
    relay.stall()
    cluster.delete("a")
    assert_catches_up(cluster)
    assert "the connection has been silent" in cluster.shim.log()
