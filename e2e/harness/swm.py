"""SWM's applications and networks, in the default namespace unless stated."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from harness import objects
from harness.api import PODS, Json, collection_path
from harness.cluster import Cluster
from harness.wait import wait_equal, wait_for

VERSION = "qos-scheduler.siemens.com/v1alpha1"
PLURALS = [
    "applicationgroups",
    "applications",
    "assignmentplans",
    "channels",
    "networktopologies",
    "networklinks",
    "networkpaths",
]
CRD_FILES = [*(f"{plural}.qos-scheduler.siemens.com.yaml" for plural in PLURALS), "migrations.yaml"]
MERGE_PATCH = "application/merge-patch+json"


def _object(kind: str, name: str, spec: Json, labels: Mapping[str, str] | None = None) -> Json:
    metadata = {"name": name, "namespace": "default", "labels": labels or {}}
    return {"apiVersion": VERSION, "kind": kind, "metadata": metadata, "spec": spec}


def group(name: str = "g", **spec: Any) -> Json:
    return _object("ApplicationGroup", name, spec)


def application(name: str, *workloads: Json, of: str | None = "g") -> Json:
    return _object("Application", name, {"workloads": workloads}, {"application-group": of} if of else None)


def workload(
    basename: str,
    likes: Mapping[str, object] | None = None,
    *channels: Json,
    cpu: int | str = 1,
    on: str = "",
    migration: str = "",
    costs: Mapping[str, object] | None = None,
    **spec: Any,
) -> Json:
    """`likes` are its recommendations, and `on` the only node that it may run on."""
    if on:
        spec["nodeSelector"] = {"kubernetes.io/hostname": on}
    template = {
        "metadata": {"labels": {"berth.dev/migration": migration} if migration else {}},
        "spec": {"containers": [objects.container("main", cpu)], **spec},
    }
    scores = {"nodeRecommendations": likes or {}, "costs": costs or {}}
    return {"basename": basename, "template": template, "channels": channels, **scores}


def channel(name: str, to: str, **needs: object) -> Json:
    """`to` is "application/workload"."""
    other, _, basename = to.partition("/")
    return {"basename": name, "otherWorkload": {"applicationName": other, "basename": basename, "port": 80}, **needs}


def topology(name: str, links: Mapping[str, tuple[object, object] | None], base: str = "", **spec: Any) -> Json:
    """Each link is "source>target", with its bandwidth and nanoseconds. It is named "source-target"."""
    written = []
    for ends, numbers in links.items():
        source, target = ends.split(">")
        stated = {"capabilities": {"bandWidthBits": numbers[0], "latencyNanos": numbers[1]}} if numbers else {}
        written.append({"name": f"{source}-{target}", "source": source, "target": target, **stated})
    nodes = [{"name": node} for node in sorted({end for ends in links for end in ends.split(">")})]
    fields = {"networkImplementation": name, "physicalBase": base, "nodes": nodes, "links": written, **spec}
    return _object("NetworkTopology", name, fields)


def link(source: str, target: str, **spec: Any) -> Json:
    ends = {"linkFrom": {"name": source}, "linkTo": {"name": target}}
    return _object("NetworkLink", f"{source}-{target}", {**ends, **spec})


class Swm:
    """The verbs for a cluster that has the CRDs. A kind is named by its plural."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.api = cluster.api
        self._barriers = count()

    @staticmethod
    def path(kind: str, name: str = "") -> str:
        start = "/api/v1" if kind in ("pods", "services") else f"/apis/{VERSION}"
        return f"{start}/namespaces/default/{kind}/{name}".removesuffix("/")

    def all(self, kind: str) -> dict[str, Json]:
        # With a limit, a list is answered even while the API server rebuilds its cache after a change of the CRD.
        found = {item["metadata"]["name"]: item for item in self.api.items(f"{self.path(kind)}?limit=10000")}
        return {name: item for name, item in found.items() if (kind, name) != ("services", "kubernetes")}

    def get(self, kind: str, name: str) -> Json:
        """Asserts that it exists, so it suits `wait_for`."""
        found = self.all(kind)
        assert name in found, f"there is no {name} among the {kind} {sorted(found)}"
        return found[name]

    def status(self, kind: str, name: str) -> Json:
        return dict(self.get(kind, name).get("status", {}))

    def edit(self, item: Json) -> None:
        """Gives an object the spec of `item`."""
        change = [{"op": "replace", "path": "/spec", "value": item["spec"]}]
        path = f"{collection_path(item)}/{item['metadata']['name']}"
        self.api.text("PATCH", path, change, "application/json-patch+json")

    def patch(self, kind: str, name: str, change: Json) -> None:
        self.api.request("PATCH", self.path(kind, name), change, MERGE_PATCH)

    def delete(self, kind: str, name: str) -> None:
        self.api.delete(self.path(kind, name))

    def pods(self) -> dict[str, list[Json]]:
        """By "application/workload"."""
        found: dict[str, list[Json]] = {}
        for pod in self.all("pods").values():
            if name := pod["metadata"].get("annotations", {}).get("berth.dev/workload"):
                found.setdefault(name, []).append(pod)
        return found

    def uids(self) -> dict[str, str]:
        return {name: pod["metadata"]["uid"] for name, pod in self.all("pods").items()}

    def wait_placed(self, want: Mapping[str, str]) -> None:
        """Waits until there are just these workloads, each with one pod, which runs on that node."""

        def place(pod: Json) -> str:
            runs = pod["status"]["phase"] == "Running" and "deletionTimestamp" not in pod["metadata"]
            return f"{pod['spec'].get('nodeName')}{'' if runs else ' (not running)'}"

        def places() -> dict[str, str]:
            return {name: " and ".join(map(place, pods)) for name, pods in self.pods().items()}

        wait_equal("the workloads' nodes", places, dict(want))

    def wait_names(self, kind: str, *names: str) -> None:
        wait_equal(f"the {kind}", lambda: sorted(self.all(kind)), sorted(names))

    def wait_status(self, kind: str, name: str, **want: object) -> None:
        wait_equal(f"the status of {name}", lambda: {key: self.status(kind, name).get(key) for key in want}, want)

    def wait_fault(self, name: str, *words: str, about: str = "", kind: str = "applications") -> None:
        """Waits until the condition Ok is false for a reason with these words, and has the entity `about`."""

        def fault() -> bool:
            ok: Json = next(iter(self.status(kind, name).get("conditions", [])), {})
            assert ok.get("status") == "False" and all(word in ok["reason"] for word in words), ok
            assert about in ("", ok["entity"]), ok
            return True

        wait_for(f"{name} to say {words}", fault)

    def wait_ok(self, name: str, kind: str = "applications") -> None:
        def conditions() -> list[tuple[str, str]]:
            return [(it["type"], it["status"]) for it in self.status(kind, name).get("conditions", [])]

        wait_equal(f"the conditions of {name}", conditions, [("Ok", "True")])

    def wait_at_rest(self, of: str = "g") -> None:
        self.wait_status("assignmentplans", f"{of}-assignment-plan", phase="Idle")
        self.wait_status("applicationgroups", of, phase="Waiting")
        self.wait_ok(of, "applicationgroups")

    def reply(self, of: str = "g") -> Json:
        """The solver's, as the group's plan shows it. Asserts that there is one."""
        status = self.status("assignmentplans", f"{of}-assignment-plan")
        assert "reply" in status, status
        return dict(status["reply"])

    def wait_solved(self, item: Json) -> Json:
        """Makes an edit that changes the solver's input, and returns the status of the plan that answers it."""
        plan = f"{item['metadata']['labels']['application-group']}-assignment-plan"
        before = wait_for("the first plan", lambda: self.status("assignmentplans", plan).get("solveHash"))
        self.edit(item)

        def answer() -> Json:
            status = self.status("assignmentplans", plan)
            assert status["solveHash"] != before
            return status

        return wait_for("the edit to be solved", answer)

    def barrier(self) -> None:
        """Runs an Application in another namespace, by when earlier changes have had their answer."""
        item = application(f"barrier-{next(self._barriers)}", workload("idle", cpu=0), of=None)
        item["metadata"]["namespace"] = "elsewhere"
        self.cluster.create(item)
        path = f"{collection_path(item)}/{item['metadata']['name']}"
        wait_equal("the barrier's phase", lambda: self.api.get(path).get("status", {}).get("phase"), "Running")
        self.api.delete(path)
        wait_for("the barrier to go", lambda: not self.api.items(f"{PODS}?fieldSelector=metadata.namespace=elsewhere"))

    def versions(self) -> dict[tuple[str, str], str]:
        """Of every object that the shim may write."""
        kinds = [*PLURALS, "pods", "services"]
        return {(k, name): it["metadata"]["resourceVersion"] for k in kinds for name, it in self.all(k).items()}

    def clear_services(self) -> None:
        for item in self.api.items("/api/v1/services"):
            metadata = item["metadata"]
            if metadata["name"] != "kubernetes":
                self.api.delete(f"/api/v1/namespaces/{metadata['namespace']}/services/{metadata['name']}")

    def served(self) -> list[str]:
        """The resources and subresources that the API server offers."""
        return [resource["name"] for resource in self.api.get(f"/apis/{VERSION}")["resources"]]
