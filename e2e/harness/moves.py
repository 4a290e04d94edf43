"""The verbs that scenarios of migration are written in. All is in the default namespace."""

import contextlib
import itertools
from typing import Self

from harness.api import PODS, Json
from harness.cluster import Cluster
from harness.controllers import controller_manager
from harness.pod_runner import PodRunner
from harness.storage import clear_storage
from harness.wait import wait_equal, wait_for

MIGRATIONS = "/apis/berth.dev/v1alpha1/namespaces/default/migrations"
BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
SLICES = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices"
FINAL_PHASES = ("Succeeded", "Undone", "Refused", "Failed")
_LEFT_BEHIND = [
    "/apis/apps/v1/namespaces/default/replicasets",
    "/apis/apps/v1/namespaces/default/statefulsets",
    "/apis/apps/v1/namespaces/default/controllerrevisions",
    "/apis/batch/v1/namespaces/default/jobs",
    "/api/v1/namespaces/default/secrets",
    BUDGETS,
    SLICES,
]


class Moves:
    """Inside a `with` block a PodRunner replaces the cluster's kubelet. Afterwards the cluster is empty."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.api = cluster.api
        self.runner = PodRunner(cluster.api, cluster.directory)
        self._numbers = itertools.count(1)
        self._running = contextlib.ExitStack()

    def __enter__(self) -> Self:
        self.cluster.plane.install_crds("migrations.yaml")
        self.cluster.kubelet.pause()
        self._running.enter_context(self.runner)
        return self

    def __exit__(self, *_: object) -> None:
        crashed = self.cluster.shim.crashed
        self.cluster.shim.kill()
        self._running.close()
        for path in _LEFT_BEHIND:
            self.api.text("DELETE", path, {"propagationPolicy": "Background"})
        self.cluster.plane.drop_finalizers("/api/v1", "pods")
        self.cluster.plane.clear()
        clear_storage(self.cluster.plane)
        for service in self.api.items("/api/v1/namespaces/default/services?fieldSelector=metadata.name!=kubernetes"):
            self.api.delete(f"/api/v1/namespaces/default/services/{service['metadata']['name']}")
        assert not crashed, self.cluster.shim.log_tail()

    def start(self, *controllers: str, flags: tuple[str, ...] = ()) -> None:
        """Starts Berth, with these flags for the shim, and these controllers of kube-controller-manager."""
        if controllers:
            manager = controller_manager(self.cluster.plane, self.cluster.directory, *controllers)
            manager.spawn()
            self._running.callback(manager.kill)
        if flags:
            self.cluster.configure_shim(self.cluster.plane.shim_kubeconfig, *flags)
        self.cluster.start()

    def request(self, pod: Json | str, node: str = "") -> str:
        """Returns the name of the new Migration."""
        spec = {"pod": pod if isinstance(pod, str) else pod["metadata"]["name"], **({"node": node} if node else {})}
        metadata = {"name": f"request-{next(self._numbers)}", "namespace": "default"}
        self.api.create({"apiVersion": "berth.dev/v1alpha1", "kind": "Migration", "metadata": metadata, "spec": spec})
        return metadata["name"]

    def names(self) -> list[str]:
        return [item["metadata"]["name"] for item in self.api.items(MIGRATIONS)]

    def status(self, name: str) -> Json:
        return dict(self.api.get(f"{MIGRATIONS}/{name}").get("status", {}))

    def amend(self, name: str, **spec: object) -> None:
        self.api.request("PATCH", f"{MIGRATIONS}/{name}", {"spec": spec}, "application/merge-patch+json")

    def wait_phase(self, name: str, phase: str, saying: str = "") -> Json:
        """Returns the status. Fails at once if the move ends otherwise."""

        def reached() -> Json:
            status = self.status(name)
            if status.get("phase") == phase and saying in status["message"]:
                return status
            if status.get("phase") in FINAL_PHASES:
                raise RuntimeError(f"{name} should reach {phase}, saying {saying!r}, but ended as {status}")
            raise AssertionError(status)

        return wait_for(f"{name} to reach {phase}, saying {saying!r}", reached)

    def wait_end(self, name: str) -> Json:
        def ended() -> Json:
            status = self.status(name)
            assert status.get("phase") in FINAL_PHASES, status
            return status

        return wait_for(f"{name} to end", ended)

    def wait_automatic(self, count: int = 1) -> list[str]:
        """Waits until Berth has created just so many Migrations, and returns their names."""

        def names() -> list[str]:
            found = [
                item["metadata"]["name"] for item in self.api.items(f"{MIGRATIONS}?labelSelector=berth.dev/automatic")
            ]
            assert len(found) == count, found
            return found

        return wait_for(f"{count} automatic migrations", names)

    def wait_pods(self, app: str, *nodes: str) -> list[Json]:
        """Waits until the pods labelled app=<app> are ready on just these nodes, and returns them in that order."""

        def settled() -> list[Json]:
            pods = sorted(
                self.api.items(f"{PODS}?labelSelector=app={app}"), key=lambda it: it["spec"].get("nodeName", "")
            )
            found = [(pod["spec"].get("nodeName"), is_ready(pod)) for pod in pods]
            assert found == [(node, True) for node in sorted(nodes)], found
            return pods

        return wait_for(f"the pods of {app} to be ready on {nodes}", settled)

    def wait_events(self, pod: Json, *phases: str) -> None:
        def told() -> set[str]:
            return {event["reason"].removeprefix("Migration") for event in self.cluster.events(pod)} & set(phases)

        wait_equal(f"the events of {pod['metadata']['name']}", told, set(phases))

    def wait_budget(self, name: str, allowed: int, healthy: int) -> None:
        def counts() -> tuple[int, int]:
            status = self.api.get(f"{BUDGETS}/{name}")["status"]
            return status["disruptionsAllowed"], status["currentHealthy"]

        wait_equal(f"budget {name}", counts, (allowed, healthy))


def is_ready(pod: Json) -> bool:
    """And not terminating."""
    ready = any(it["type"] == "Ready" and it["status"] == "True" for it in pod["status"].get("conditions", []))
    return ready and "deletionTimestamp" not in pod["metadata"]
