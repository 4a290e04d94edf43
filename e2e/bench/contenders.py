"""The three ways to drain a backlog. Each returns its processes, not yet started.

All three act as the administrator, so that the API server authorises and queues their requests alike.
"""

import json
from collections.abc import Callable

from bench.backlog import Backlog
from bench.rules import ZONES
from harness.api import pod_path
from harness.berth import Core, Shim
from harness.control_plane import ControlPlane
from harness.process import Process
from harness.programs import ROOT, program

Contender = Callable[[ControlPlane, Backlog], list[Process]]


def berth(plane: ControlPlane, _: Backlog, *flags: str) -> list[Process]:
    core = Core(plane.directory)
    return [core, Shim(plane.directory, core.address, plane.kubeconfig, *flags)]


def kube_scheduler(plane: ControlPlane, _: Backlog) -> list[Process]:
    """On its defaults, but for the client's rate limit. It answers to Berth's name, so the pods are the same."""
    config = plane.directory / "kube-scheduler.json"
    settings = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": str(plane.kubeconfig), "qps": 100_000, "burst": 100_000},
        "leaderElection": {"leaderElect": False},
        "profiles": [{"schedulerName": "berth"}],
    }
    config.write_text(json.dumps(settings))
    command = [str(program("kube-scheduler")), f"--config={config}", "--secure-port=0"]
    return [Process(command, plane.directory / "kube-scheduler.log")]


def bare_bindings(plane: ControlPlane, backlog: Backlog) -> list[Process]:
    """Deals the pods out to the nodes in turn, before the clock starts. Whole turns of the zones keep the rules."""
    nodes = backlog.nodes[: len(backlog.nodes) // ZONES * ZONES] or backlog.nodes
    lines = [f"Authorization: Bearer {plane.admin_token}"]
    for index, pod in enumerate(backlog.pods):
        name, namespace, uid = (pod["metadata"][key] for key in ("name", "namespace", "uid"))
        target = {"kind": "Node", "name": nodes[index % len(nodes)]["metadata"]["name"]}
        lines.append(f"{plane.url}{pod_path(name, namespace)}/binding")
        lines.append(json.dumps({"metadata": {"name": name, "uid": uid}, "target": target}))
    plan = plane.directory / "bindings.plan"
    plan.write_text("\n".join(lines))
    command = [ROOT / "bazel-bin/e2e/bench/bind", plane.authority.certificate, plan]
    return [Process(command, plane.directory / "bind.log")]


CONTENDERS: dict[str, Contender] = {"berth": berth, "kube-scheduler": kube_scheduler, "bindings": bare_bindings}
