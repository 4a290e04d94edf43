"""The placement rules that each backlog's pods carry."""

from collections import Counter, defaultdict
from collections.abc import Callable

from harness.api import Json

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
ZONES = 3

# From an application's number and labels to fields of its pods' spec.
Rules = Callable[[int, Json], Json]


def zone_name(index: int) -> str:
    return f"zone-{index % ZONES}"


def _same_host(labels: Json) -> Json:
    return {"labelSelector": {"matchLabels": labels}, "topologyKey": HOST}


def _zone_spread(labels: Json, when_unsatisfiable: str) -> Json:
    selector = {"matchLabels": labels}
    return {"labelSelector": selector, "topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": when_unsatisfiable}


def _required(_: int, labels: Json) -> Json:
    return {
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [_same_host(labels)]}},
        "topologySpreadConstraints": [_zone_spread(labels, "DoNotSchedule")],
    }


def _preferred(application: int, labels: Json) -> Json:
    field = "preferredDuringSchedulingIgnoredDuringExecution"
    zone = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone_name(application)]}]}
    return {
        "affinity": {
            "nodeAffinity": {field: [{"weight": 50, "preference": zone}]},
            "podAntiAffinity": {field: [{"weight": 100, "podAffinityTerm": _same_host(labels)}]},
        },
        "topologySpreadConstraints": [_zone_spread(labels, "ScheduleAnyway")],
    }


def _none(*_: object) -> Json:
    return {}


BACKLOGS: dict[str, Rules] = {"plain": _none, "gang": _none, "required": _required, "preferred": _preferred}


def check_hard_rules(nodes: list[Json], pods: list[Json]) -> None:
    """Raises if an application of the required backlog has two pods on a node, or is uneven across zones."""
    zone_of = {node["metadata"]["name"]: node["metadata"]["labels"][ZONE] for node in nodes}
    zones = set(zone_of.values())
    hosts_of = defaultdict[str, list[str]](list)
    for pod in pods:
        if any(
            each["whenUnsatisfiable"] == "DoNotSchedule" for each in pod["spec"].get("topologySpreadConstraints", [])
        ):
            hosts_of[pod["metadata"]["labels"]["berth.dev/application"]].append(pod["spec"]["nodeName"])
    for application, hosts in hosts_of.items():
        if len(set(hosts)) < len(hosts):
            raise RuntimeError(f"{application} has two pods on one node")
        per_zone = Counter(zone_of[host] for host in hosts)
        if max(per_zone.values()) - min(per_zone[zone] for zone in zones) > 1:
            raise RuntimeError(f"{application} is uneven across zones: {dict(per_zone)}")
