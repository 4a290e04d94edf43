"""A control plane, its simulated kubelet and Berth, with the verbs that scenarios are written in."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

from harness import books, objects
from harness.api import CONFIG_MAPS, NODES, PODS, Json, collection_path, pod_path
from harness.berth import Core, Server, Shim
from harness.control_plane import ControlPlane
from harness.kubelet import Kubelet
from harness.wait import wait_equal, wait_for


def scheduled_condition(pod: Json) -> Json:
    """Empty if there is none."""
    return next((c for c in pod["status"].get("conditions", []) if c["type"] == "PodScheduled"), {})


class Cluster:
    """Inside a `with` block the kubelet runs. Berth runs from `start`, so a scenario can set the scene first.

    Pods are named "name" in the default namespace, and "namespace/name" elsewhere.
    """

    def __init__(self, plane: ControlPlane, directory: Path) -> None:
        self.plane = plane
        self.api = plane.api
        self.directory = directory
        self.kubelet = Kubelet(plane.api)
        self.core = Core(directory)
        self.shim = Shim(directory, self.core.address, plane.shim_kubeconfig)

    def __enter__(self) -> Self:
        self.kubelet.resume()
        return self

    def __exit__(self, *_: object) -> None:
        self.shim.kill()
        self.core.kill()
        self.kubelet.pause()

    def configure_shim(self, kubeconfig: Path | None, *flags: str, env: Mapping[str, str] | None = None) -> None:
        """Replaces the shim with one that is not started yet."""
        self.shim.kill()
        self.shim = Shim(self.directory, self.core.address, kubeconfig, *flags, env=env)

    def start(self) -> None:
        """Starts whichever binary is not running, and waits until the shim is ready."""
        for server in (self.core, self.shim):
            if server.crashed:
                raise RuntimeError(f"{server.name} crashed:\n{server.log_tail()}")
            if not server.running:
                server.start()
        self.shim.wait_ready()

    def restart(self, which: str = "both") -> None:
        """Sends SIGKILL to "core", "shim" or "both", and starts again."""
        victims: dict[str, list[Server]] = {"core": [self.core], "shim": [self.shim], "both": [self.core, self.shim]}
        for server in victims[which]:
            server.kill()
        self.start()

    def create(self, *items: Json) -> list[Json]:
        """Creates them in order, and their namespaces too."""
        for namespace in {item["metadata"].get("namespace", "default") for item in items} - {"default"}:
            self.api.ensure(objects.namespace(namespace))
        return [self.api.create(item) for item in items]

    def set_config(
        self, values: Mapping[str, str | bytes], name: str = "berth-config", namespace: str = "default"
    ) -> Json:
        """Creates or replaces a ConfigMap, and returns it."""
        item = objects.config_map(name, values, namespace)
        self.api.ensure(item)
        return self.api.request("PUT", f"{collection_path(item)}/{name}", item)

    def last_accepted(self) -> Json:
        """The shim's own ConfigMap. Empty if there is none."""
        return next(iter(self.api.items(f"{CONFIG_MAPS}?fieldSelector=metadata.name=berth-last-accepted")), {})

    def wait_accepted(self, text: str) -> None:
        wait_equal("the last accepted text", lambda: self.last_accepted().get("data", {}), {"queues.yaml": text})

    def events(self, item: Json) -> list[Json]:
        """Those about an object."""
        return self.api.items(f"/apis/events.k8s.io/v1/events?fieldSelector=regarding.uid={item['metadata']['uid']}")

    @staticmethod
    def path(name: str) -> str:
        namespace, _, name = name.rpartition("/")
        return pod_path(name, namespace or "default")

    def pod(self, name: str) -> Json:
        return self.api.get(self.path(name))

    def node_of(self, name: str) -> str | None:
        node: str | None = self.pod(name)["spec"].get("nodeName")
        return node

    def outcome(self, name: str) -> str:
        """The pod's node, or "waits" once it has been refused, or "undecided"."""
        pod = self.pod(name)
        refused = scheduled_condition(pod).get("status") == "False"
        return str(pod["spec"].get("nodeName", "waits" if refused else "undecided"))

    def bound(self) -> dict[str, str]:
        """The node of every bound pod."""
        return {
            f"{pod['metadata']['namespace']}/{pod['metadata']['name']}".removeprefix("default/"): node
            for pod in self.api.items(PODS)
            if (node := pod["spec"].get("nodeName"))
        }

    def delete(self, *names: str) -> None:
        """Removes pods at once."""
        for name in names:
            self.api.delete(self.path(name))

    def set_status(self, name: str, **status: object) -> None:
        self.api.patch(f"{self.path(name)}/status", {"status": status})

    def wait_bound(self, name: str) -> str:
        """Returns the node."""
        return wait_for(f"{name} to be bound", lambda: self.node_of(name))

    def wait_running(self, name: str) -> None:
        wait_equal(f"the phase of {name}", lambda: self.pod(name)["status"]["phase"], "Running")

    def wait_refused(self, name: str, saying: str = "") -> Json:
        """Waits for PodScheduled=False with `saying` in its message, and returns that. Fails if the pod is bound."""

        def refusal() -> Json:
            pod = self.pod(name)
            if node := pod["spec"].get("nodeName"):
                raise RuntimeError(f"{name} should wait, but was bound to {node}")
            condition = scheduled_condition(pod)
            assert condition.get("status") == "False" and saying in condition.get("message", ""), condition
            return condition

        return wait_for(f"{name} to be refused, saying {saying!r}", refusal)

    def used_cpu(self, node: str) -> int:
        """Thousandths of a CPU that the core charges to a node, for our pods and foreign ones."""
        view = self.core.nodes().get(node)
        assert view is not None, f"the core does not know {node}"
        return sum(view.get(key, {}).get("vcore", 0) for key in ("allocated", "occupied"))

    def wait_books(self, before_each_look: Callable[[], object] = lambda: None) -> None:
        """Waits until the core's nodes and allocations are exactly those of the API server."""

        def agree() -> bool:
            before_each_look()
            pods = self.api.items(PODS)
            want = {node["metadata"]["name"]: books.expected_books(node, pods) for node in self.api.items(NODES)}
            got = {name: books.reported_books(view) for name, view in self.core.nodes().items()}
            assert got.keys() == want.keys(), f"the core has nodes {sorted(got)}, the API server {sorted(want)}"
            for name, entries in want.items():
                for key, value in entries.items():
                    assert got[name][key] == value, f"{key} of {name} is {got[name][key]}, and should be {value}"
            return True

        wait_for("the core's books to equal the API server's", agree)

    def check_books(self, before_each_look: Callable[[], object] = lambda: None) -> None:
        """`wait_books`, and no node is overfilled."""
        self.wait_books(before_each_look)
        pods = self.api.items(PODS)
        for node in self.api.items(NODES):
            room = books.free_room(node, pods)
            assert min(room.values(), default=0) >= 0, f"{node['metadata']['name']} is overfilled: {room}"
