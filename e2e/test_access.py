"""Who may reach the core: mutual TLS for gRPC, and TLS, tokens and origins for HTTP."""

import contextlib
import http.client
import json
import shutil
import ssl

import pytest

from harness.berth import SCHEDULE, Core
from harness.browser import Browser
from harness.certificates import Authority, KeyPair
from harness.objects import node, pod
from harness.programs import CORE, PLUGIN, SHIM, program, run
from harness.streams import WebSocket
from harness.wait import wait_equal, wait_for

TOKEN = "a-token-of-some-length"
N1 = {"nodes": [{"name": "n1", "capacity": {"cpu": "4"}}]}


def install(pair, directory, name):
    """Copies a pair to where a program watches for it."""
    return KeyPair(
        shutil.copy(pair.certificate, directory / f"{name}.pem"), shutil.copy(pair.key, directory / f"{name}-key.pem")
    )


def mutual_core(directory, authority):
    pair = install(authority.issue("core"), directory, "serving")
    trusted = shutil.copy(authority.certificate, directory / "trusted.pem")
    return Core(directory, "--tls-cert", pair.certificate, "--tls-key", pair.key, "--tls-client-ca", trusted)


def call(core, authority, pair, method, data):
    """What grpcurl complains of, or "" if the call succeeds."""
    flags = ["-cacert", authority.certificate, *(["-cert", pair.certificate, "-key", pair.key] if pair else [])]
    flags += ["-connect-timeout=2", "-max-time=5", "-d", json.dumps(data)]
    return run(program("grpcurl"), *flags, core.address, method, check=False).stderr


@pytest.fixture
def started():
    with contextlib.ExitStack() as stack:

        def start(server, wait=True):
            stack.callback(server.kill)
            server.start() if wait else server.spawn()
            return server

        yield start


def test_a_certificate_limits_its_holder_to_its_partition(tmp_path, started):
    authority = Authority(tmp_path)
    core = started(mutual_core(tmp_path, authority))
    east, everywhere = authority.issue("partition:east"), authority.issue("partition:*")
    assert call(core, authority, east, SCHEDULE, {"hello": {"partition": "east"}, **N1}) == ""
    assert call(core, authority, everywhere, SCHEDULE, {"hello": {"partition": "west"}, **N1}) == ""
    for method in ["Query/GetPartition", "Events/List"]:
        assert call(core, authority, east, f"berth.v1.{method}", {"partition": "east"}) == ""
    for method, data in [
        (SCHEDULE, {"hello": {"partition": "west", "epoch": 9}}),
        (SCHEDULE, N1),
        ("berth.v1.Query/GetPartition", {"partition": "west"}),
        ("berth.v1.Query/Explain", {"partition": "west"}),
        ("berth.v1.WhatIf/Forecast", {"partition": "west"}),
        ("berth.v1.Events/List", {}),
        ("berth.v1.Events/Watch", {"partition": "west"}),
        ("si.v1.Scheduler/RegisterResourceManager", {"rmID": "rm"}),
        ("si.v1.Scheduler/UpdateNode", {"rmID": "rm"}),
    ]:
        assert 'yours has "partition:east"' in call(core, authority, east, method, data), method
    assert call(core, authority, everywhere, "si.v1.Scheduler/RegisterResourceManager", {"rmID": "rm"}) == ""

    assert "PermissionDenied" in call(core, authority, authority.issue("east"), SCHEDULE, N1)
    for pair in (None, Authority(tmp_path, "other").issue("partition:default")):
        assert "Failed to dial" in call(core, authority, pair, SCHEDULE, N1)
    assert list(core.nodes("west")) == ["n1"]


def test_core_and_shim_follow_a_new_authority_without_a_restart(cluster, tmp_path):
    old, new = Authority(tmp_path, "old"), Authority(tmp_path, "new")
    cluster.core = mutual_core(tmp_path, old)
    # At first the shim has only the new authority's files, which the core does not know.
    pair = install(new.issue("partition:default"), tmp_path, "shim")
    authority = shutil.copy(new.certificate, tmp_path / "shim-ca.pem")
    flags = ["--core-ca", authority, "--core-cert", pair.certificate, "--core-key", pair.key]
    cluster.configure_shim(cluster.plane.shim_kubeconfig, *flags)
    cluster.create(node("n1", 4), pod("a", 1))
    cluster.core.start()
    cluster.shim.start()
    wait_for("the shim to be turned away", lambda: "no stream to the core" in cluster.shim.log())
    install(new.issue("core"), tmp_path, "serving")
    shutil.copy(new.certificate, tmp_path / "trusted.pem")
    assert cluster.wait_bound("a") == "n1"
    assert "Failed to dial" in call(cluster.core, new, old.issue("partition:*"), SCHEDULE, N1)

    cluster.core.kill()
    install(old.issue("core"), tmp_path, "serving")
    install(old.issue("partition:default"), tmp_path, "shim")
    for path in (authority, tmp_path / "trusted.pem"):
        shutil.copy(old.certificate, path)
    cluster.core.start()
    cluster.create(pod("b", 1))
    assert cluster.wait_bound("b") == "n1"


def test_unsafe_and_incomplete_flags_are_refused_before_anything_listens(tmp_path):
    pair, other = (Authority(tmp_path).issue(name) for name in ("a", "b"))
    (tmp_path / "short").write_text("hunter2\n")
    for command, saying in [
        ([CORE, "--listen=0.0.0.0:0"], "--allow-plaintext"),
        ([CORE, "--tls-cert", pair.certificate], "go together"),
        ([CORE, "--http-tls-cert", pair.certificate, "--http-tls-key", other.key], f"PEM key {other.key}"),
        ([CORE, "--tls-cert", pair.certificate, "--tls-key", pair.key, "--tls-client-ca", pair.key], "PEM authority"),
        ([CORE, "--http-token-file", tmp_path / "none"], "No such file"),
        ([CORE, "--http-token-file", tmp_path / "short"], "16 or more"),
        ([SHIM, "--core=core.invalid:9090", "--kubeconfig", tmp_path / "none"], "--allow-plaintext"),
        ([SHIM, "--core=core.invalid:9090", "--kubeconfig", tmp_path / "none", "--allow-plaintext"], "No such file"),
        ([SHIM, "--core-ca", pair.certificate, "--kubeconfig", tmp_path / "none"], "go together"),
    ]:
        done = run(*command, check=False)
        assert (done.returncode, saying in done.stderr, "hunter2" in done.stderr) == (1, True, False), done.stderr


def test_https_needs_the_token_and_follows_rotation(tmp_path, started):
    old, new = Authority(tmp_path, "old"), Authority(tmp_path, "new")
    pair, tokens = install(old.issue("web"), tmp_path, "serving"), tmp_path / "tokens"
    tokens.write_text(f"\ufeff{TOKEN}\r\n")
    flags = ["--http-tls-cert", pair.certificate, "--http-tls-key", pair.key, "--http-token-file", tokens]
    core = started(Core(tmp_path, *flags), wait=False)

    def status(path, headers=None, authority=old):
        tls = ssl.create_default_context(cafile=authority.certificate)
        with contextlib.closing(http.client.HTTPSConnection(core.http, context=tls)) as connection:
            try:
                connection.request("GET", path, headers=headers or {})
                return connection.getresponse().status
            except OSError:
                return 0

    wait_equal("health", lambda: status("/healthz"), 200)
    core.schedule(N1)
    assert (status("/"), status("/ui/main.js"), core.get("/healthz")[0]) == (200, 200, 0)
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    for path in ["/metrics", "/ws/v1/partitions", "/ws/v1/view/partitions", "/ws/v1/events/stream"]:
        tries = [{}, {"X-Berth-Token": TOKEN[:-1]}, {"Authorization": "Bearer "}, bearer, {"X-Berth-Token": TOKEN}]
        assert [status(path, headers) for headers in tries] == [401, 401, 401, 200, 200], path
    assert status("/ws/v1/partition/default/what-if") == 401

    tls = ssl.create_default_context(cafile=old.certificate)
    with contextlib.closing(WebSocket(core, headers=f"X-Berth-Token: {TOKEN}\r\n", tls=tls)) as socket:
        assert "InstanceUUID" in socket.read()
        core.schedule({"nodes": [{"name": "n2"}]})
        assert socket.read()["objectID"] == "n2"
        socket.send(socket.PING, b"there?")
        wait_for("a pong", lambda: socket.receive() == (socket.PONG, b"there?"))

    plugin = [PLUGIN, "nodes", f"--server=https://{core.http}", "--certificate-authority", old.certificate]
    assert "n2" in run(*plugin, "--token-file", tokens).stdout
    assert "--token-file" in run(*plugin, check=False).stderr
    assert "token is wrong" in run(*plugin, "--token=another", check=False).stderr

    tokens.write_text(f"{TOKEN}-2\n{TOKEN}-3\n")
    assert [status("/metrics", {"X-Berth-Token": TOKEN + end}) for end in ("", "-2", "-3")] == [401, 200, 200]
    tokens.write_text("")
    assert status("/metrics") == 503
    install(new.issue("web"), tmp_path, "serving")
    wait_equal("health under the new certificate", lambda: status("/healthz", authority=new), 200)


def test_a_websocket_checks_its_origin(tmp_path, started):
    core = started(Core(tmp_path, "--websocket-origins=https://ops.example.com"))
    for origin, want in [
        (f"http://{core.http}", 101),
        ("https://ops.example.com", 101),
        ("https://ops.example.com.example.org", 403),
        ("http://127.0.0.1", 403),
        ("null", 403),
    ]:
        with contextlib.closing(WebSocket(core, headers=f"Origin: {origin}\r\n")) as socket:
            assert socket.status == want, origin


def test_the_ui_asks_for_the_token_and_keeps_it_out_of_the_url(tmp_path, started):
    (tmp_path / "tokens").write_text(TOKEN)
    core = started(Core(tmp_path, "--http-token-file", tmp_path / "tokens"))
    core.schedule(N1)
    with Browser() as browser:
        tab = browser.new_tab(f"http://{core.http}/")
        tab.open("nodes")
        for saying, typed in [("This core needs a token", "1-wrong"), ("That token is wrong", TOKEN)]:
            tab.wait_text(saying, within="dialog")
            tab.page.keyboard.type(typed + "\n")
        tab.wait_text("n1")
        assert tab.view == "nodes"
        assert tab.faults() == []
