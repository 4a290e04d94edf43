"""Asks the real kube-scheduler which nodes it accepts for a pod, without letting it place anything.

An extender is shown the nodes that passed every filter. This one refuses each under its name, so the pod's condition
lists them beside the filters' own reasons.
"""

import json
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from differential.rules import PLUGINS
from differential.scene import Case
from differential.stage import Stage
from differential.verdicts import Verdicts
from harness.api import Json
from harness.control_plane import ControlPlane
from harness.process import Process
from harness.programs import program
from harness.wait import TIMEOUT


@dataclass(frozen=True)
class Answer:
    accepted: frozenset[str]
    message: str


class _Extender(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        nodes = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["NodeNames"]
        refusals = {node: f"accepted <{node}>" for node in nodes}
        body = json.dumps({"NodeNames": [], "FailedAndUnresolvableNodes": refusals}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def _profile_name(without: str | None) -> str:
    return f"without-{without.lower()}" if without else "default-scheduler"


def _profile(without: str | None) -> Json:
    disabled = [{"name": name} for name in ("DefaultPreemption", without) if name]
    return {"schedulerName": _profile_name(without), "plugins": {"multiPoint": {"disabled": disabled}}}


class Oracle:
    """Runs inside a `with` block."""

    def __init__(self, plane: ControlPlane, stage: Stage, verdicts: Verdicts) -> None:
        self._stage = stage
        self._verdicts = verdicts
        self._extender = ThreadingHTTPServer(("127.0.0.1", 0), _Extender)
        url = f"http://127.0.0.1:{self._extender.server_port}"
        settings = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(plane.kubeconfig), "qps": 100_000, "burst": 100_000},
            "leaderElection": {"leaderElect": False},
            "profiles": [_profile(without) for without in [None, *PLUGINS]],
            "extenders": [{"urlPrefix": url, "filterVerb": "filter", "nodeCacheCapable": True}],
            # With the feature gate below: it judges each pod once.
            "podInitialBackoffSeconds": 3600,
            "podMaxBackoffSeconds": 3600,
        }
        config = plane.directory / "oracle.json"
        config.write_text(json.dumps(settings))
        flags = [f"--config={config}", "--secure-port=0", "--feature-gates=SchedulerPopFromBackoffQ=false"]
        self._scheduler = Process([str(program("kube-scheduler")), *flags], plane.directory / "oracle.log")

    def __enter__(self) -> Self:
        threading.Thread(target=self._extender.serve_forever, daemon=True).start()
        self._scheduler.spawn()
        return self

    def __exit__(self, *_: object) -> None:
        self._scheduler.kill()
        self._extender.shutdown()
        self._extender.server_close()

    def _answer(self, pod: Json) -> Answer:
        verdict = self._verdicts.wait(pod, TIMEOUT)
        if verdict is None or verdict.node:
            raise RuntimeError(f"kube-scheduler should refuse, and gave {verdict}:\n{self._scheduler.log_tail()}")
        return Answer(frozenset(re.findall(r"accepted <(.*?)>", verdict.refusal)), verdict.refusal)

    def ask(self, cases: Sequence[Case], without: str | None = None) -> list[Answer]:
        """`without` names a plugin to leave out."""
        with self._stage.trying(cases, _profile_name(without)) as pods:
            answers = [self._answer(pod) for pod in pods]
        for index, case in enumerate(cases):
            # Such a claim is younger than its pod, and the scheduler may not have heard of it in time.
            if case.ephemeral_claims and "waiting for ephemeral volume controller" in answers[index].message:
                [answers[index]] = self.ask([case], without)
        return answers
