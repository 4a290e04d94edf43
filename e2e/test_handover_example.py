"""The example server alone keeps the rules of docs/handover.md."""

import contextlib
import http.client
import json
import sys

import pytest

from harness.pod_runner import STORE
from harness.process import Process, free_port


class Pod(Process):
    def __init__(self, directory, role):
        self.uid, port = role, free_port()
        self.address = f"127.0.0.1:{port}"
        (directory / role).mkdir()
        environment = {"BERTH_HANDOVER_ROLE": role, "BERTH_HANDOVER_POD_UID": role, "BERTH_HANDOVER_SECRET": "s"}
        command = [sys.executable, STORE, "--port", port, "--data", directory / role]
        super().__init__([str(word) for word in command], directory / f"{role}.log", environment)

    def restart(self):
        self.kill()
        self.spawn()
        self.wait_until("to serve", lambda: self.send("GET", "/healthz")[0] == 200)

    def send(self, method, path, body=b"", secret="s"):
        with contextlib.closing(http.client.HTTPConnection(self.address)) as connection:
            try:
                connection.request(method, path, body, {"Authorization": f"Bearer {secret}"})
            except ConnectionRefusedError:
                return 0, b""
            answer = connection.getresponse()
            return answer.status, answer.read()

    def call(self, verb, migration="m", secret="s", **fields):
        body = json.dumps({"migration": migration, "podUID": self.uid, **fields}).encode()
        return self.send("POST", f"/berth/v1/{verb}", body, secret)


@pytest.fixture
def pods(tmp_path):
    with contextlib.ExitStack() as stack:
        both = Pod(tmp_path, "active"), Pod(tmp_path, "standby")
        for pod in both:
            stack.callback(pod.kill)
            pod.restart()
        yield both


def test_calls_can_be_repeated_and_roles_outlive_a_restart(pods):
    source, standby = pods
    assert source.send("PUT", "/keys/k", b"v")[0] == 200
    assert standby.call("activate")[0] == 409
    paused = source.call("pause")
    source.restart()
    assert (source.send("PUT", "/keys/k", b"late")[0], source.call("pause")) == (503, paused)
    for _ in range(2):
        origin = {"address": source.address, "podUID": source.uid}
        assert standby.call("finish", source=origin, **json.loads(paused[1]))[0] == 200
        assert standby.call("activate")[0] == 200
        standby.restart()
        assert standby.send("GET", "/keys/k") == (200, b"v")


def test_a_stray_or_late_call_pauses_nothing(pods):
    source, _ = pods
    assert source.call("pause", secret="wrong")[0] == 401
    assert source.call("pause", podUID="another")[0] == 421
    assert source.send("POST", "/berth/v1/pause", b"[")[0] == 400
    assert (source.call("resume")[0], source.call("pause")[0]) == (200, 409)
    assert source.send("PUT", "/keys/k", b"v")[0] == 200
    assert (source.call("pause", "next")[0], source.call("resume")[0]) == (200, 200)
    assert source.send("PUT", "/keys/k", b"v")[0] == 503
