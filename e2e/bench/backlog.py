"""The cluster that every contender starts from."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from bench.rules import BACKLOGS, ZONE, check_hard_rules, zone_name
from harness import books, objects
from harness.api import PODS, Api, Json

NAMESPACES = 20
SIZES = [
    ("100m", "128Mi"),
    ("250m", "512Mi"),
    ("500m", "1Gi"),
    ("1", "2Gi"),
    ("1", "8Gi"),
    ("2", "4Gi"),
    ("4", "16Gi"),
    ("8", "32Gi"),
]


@dataclass(frozen=True)
class Backlog:
    nodes: list[Json]
    pods: list[Json]


def create_backlog(api: Api, nodes: int, pods: int, applications: int, kind: str) -> Backlog:
    """Equal nodes, and waiting pods whose applications each have one size and one namespace."""

    def create_node(index: int) -> Json:
        zone = {ZONE: zone_name(index)}
        return api.create(objects.node(f"node-{index:05}", 64, resources={"memory": "256Gi"}, labels=zone))

    def create_pod(index: int) -> Json:
        app = index * applications // pods
        cpu, memory = SIZES[app % len(SIZES)]
        space = f"team-{app % NAMESPACES}"
        name = f"pod-{index:06}"
        pod = objects.pod(name, cpu, requests={"memory": memory}, namespace=space, application=f"app-{app}")
        pod["spec"] |= BACKLOGS[kind](app, pod["metadata"]["labels"])
        if kind == "gang":
            gang = {"berth.dev/gang": f"app-{app}", "berth.dev/gang-size": str(pods // applications)}
            pod["metadata"]["annotations"] = gang
        return api.create(pod)

    for index in range(NAMESPACES):
        api.create(objects.namespace(f"team-{index}"))
    with ThreadPoolExecutor(max_workers=4) as pool:
        return Backlog(list(pool.map(create_node, range(nodes))), list(pool.map(create_pod, range(pods))))


def check_drained(api: Api, backlog: Backlog) -> None:
    """Raises unless every pod is bound, no node is overfilled and the hard rules hold."""
    by_node = defaultdict[str | None, list[Json]](list)
    pods = api.items(PODS)
    for pod in pods:
        by_node[pod["spec"].get("nodeName")].append(pod)
    if by_node[None]:
        raise RuntimeError(f"{len(by_node[None])} pods are not bound")
    for node in backlog.nodes:
        name = node["metadata"]["name"]
        if min(books.free_room(node, by_node[name]).values(), default=0) < 0:
            raise RuntimeError(f"{name} is overfilled")
    check_hard_rules(backlog.nodes, pods)
