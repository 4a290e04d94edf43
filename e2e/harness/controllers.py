"""The real kube-controller-manager and kube-scheduler, and builders of what controllers act on."""

from pathlib import Path
from typing import Any

from harness.api import Json
from harness.control_plane import ControlPlane
from harness.objects import Quantity, pod
from harness.process import Process
from harness.programs import program

MOVABLE = {"berth.dev/movable": "true"}


def controller_manager(plane: ControlPlane, directory: Path, *controllers: str, user: Json | None = None) -> Process:
    """Not started yet. A controller is named without "-controller".

    With `user`, an entry of a kubeconfig, it is no administrator, and each controller has its own service account.
    """
    command = [
        str(program("kube-controller-manager")),
        f"--kubeconfig={plane.write_kubeconfig('controllers', user) if user else plane.kubeconfig}",
        f"--use-service-account-credentials={user is not None}",
        f"--controllers={','.join(f'{name}-controller' for name in controllers)}",
        f"--root-ca-file={plane.authority.certificate}",
        "--pvclaimbinder-sync-period=1s",
        "--kube-api-qps=200",
        "--leader-elect=false",
        "--secure-port=0",
    ]
    return Process(command, directory / "kube-controller-manager.log")


def kube_scheduler(plane: ControlPlane, directory: Path) -> Process:
    """With its defaults, and not started yet."""
    flags = [f"--kubeconfig={plane.kubeconfig}", "--leader-elect=false", "--secure-port=0"]
    return Process([str(program("kube-scheduler")), *flags], directory / "kube-scheduler.log")


def _owner(version: str, kind: str, name: str, template: Json, **spec: Any) -> Json:
    labels = {"app": name, **template["metadata"]["labels"]}
    spec["template"] = {"metadata": {"labels": labels}, "spec": template["spec"]}
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "default"}, "spec": spec}


def replicas(name: str, cpu: Quantity = 1, count: int = 1, kind: str = "ReplicaSet", **options: Any) -> Json:
    """Its pods have the label app=<name>, and are movable unless `labels` is given. Takes the options of `pod`."""
    template = pod(name, cpu, **{"labels": MOVABLE, **options})
    return _owner("apps/v1", kind, name, template, replicas=count, selector={"matchLabels": {"app": name}})


def job(name: str, *failure_rules: Json) -> Json:
    """Its pod is labelled movable, and one failure fails it."""
    policy = {"podFailurePolicy": {"rules": failure_rules}} if failure_rules else {}
    return _owner("batch/v1", "Job", name, pod(name, labels=MOVABLE, restartPolicy="Never"), backoffLimit=0, **policy)


def budget(name: str, labels: Json, least: int) -> Json:
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"minAvailable": least, "selector": {"matchLabels": labels}},
    }
