"""What the API server's objects add up to, worked out with none of Berth's code."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction

from harness.api import Json

# Thousandths of a CPU, and whole units of the rest. Zeroes are left out.
Resources = dict[str, int]

_SUFFIXES = {
    **{suffix: Fraction(1000) ** (i - 3) for i, suffix in enumerate(["n", "u", "m", "", "k", "M", "G", "T", "P", "E"])},
    **{suffix: Fraction(1024) ** (i + 1) for i, suffix in enumerate(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"])},
}


def _exact(resource: str, quantity: str) -> Fraction:
    suffix = re.sub(r".*[\d.]", "", quantity)
    return Fraction(quantity.removesuffix(suffix)) * _SUFFIXES[suffix] * (1000 if resource == "cpu" else 1)


def _requests(holder: Json) -> dict[str, str]:
    return dict(holder.get("resources", {}).get("requests", {}))


def _container_cost(pod: Json, container: Json, resource: str) -> Fraction:
    status = pod["status"]
    infeasible = any(c["type"] == "PodResizePending" and c["reason"] == "Infeasible" for c in _conditions(pod))
    sources = [_requests(container)]
    for reported in status.get("containerStatuses", []) + status.get("initContainerStatuses", []):
        if reported["name"] == container["name"] and "resources" in reported:
            sources = [*([] if infeasible else sources), _requests(reported), reported.get("allocatedResources", {})]
    return max(_exact(resource, source.get(resource, "0")) for source in sources)


def _conditions(pod: Json) -> list[Json]:
    return list(pod["status"].get("conditions", []))


def _resource_cost(pod: Json, resource: str) -> int:
    spec = pod["spec"]
    sidecars = init_peak = Fraction(0)
    for container in spec.get("initContainers", []):
        if container.get("restartPolicy") == "Always":
            sidecars += _container_cost(pod, container, resource)
        else:
            init_peak = max(init_peak, sidecars + _exact(resource, _requests(container).get(resource, "0")))
    amount = max(init_peak, sidecars + sum(_container_cost(pod, each, resource) for each in spec["containers"]))
    if resource in _requests(spec):
        amount = _exact(resource, _requests(spec)[resource])
    return math.ceil(amount + _exact(resource, spec.get("overhead", {}).get(resource, "0")))


def cost(pod: Json) -> Resources:
    """What the kubelet would charge."""
    spec = pod["spec"]
    holders = [spec, *spec["containers"], *spec.get("initContainers", [])]
    names = {name for holder in holders for name in _requests(holder)} | set(spec.get("overhead", {}))
    return total([{name: _resource_cost(pod, name) for name in names}, {"pods": 1}])


def capacity(node: Json) -> Resources:
    return total([{name: math.floor(_exact(name, text)) for name, text in node["status"]["allocatable"].items()}])


def total(parts: Iterable[Mapping[str, int]]) -> Resources:
    sums = Counter[str]()
    for part in parts:
        sums.update(part)
    return {name: amount for name, amount in sums.items() if amount}


def holds_room(pod: Json) -> bool:
    return "nodeName" in pod["spec"] and pod["status"]["phase"] not in ("Succeeded", "Failed")


def is_ours(pod: Json) -> bool:
    return pod["spec"]["schedulerName"] in ("berth", "spark-scheduler")


def holders(node: Json, pods: Iterable[Json]) -> list[Json]:
    return [pod for pod in pods if holds_room(pod) and pod["spec"]["nodeName"] == node["metadata"]["name"]]


def free_room(node: Json, pods: Iterable[Json]) -> Resources:
    """Negative where the node is overfilled."""
    used = total(map(cost, holders(node, pods)))
    return total([capacity(node), {name: -amount for name, amount in used.items()}])


def expected_books(node: Json, pods: list[Json]) -> Json:
    held = holders(node, pods)
    ours = {pod["metadata"]["uid"]: cost(pod) for pod in held if is_ours(pod)}
    foreign = {pod["metadata"]["uid"]: cost(pod) for pod in held if not is_ours(pod)}
    return {
        "capacity": capacity(node),
        "allocated": total(ours.values()),
        "occupied": total(foreign.values()),
        "available": free_room(node, held),
        "allocations": ours,
        "foreignAllocations": foreign,
    }


def reported_books(view: Json) -> Json:
    """A node of the core's REST answer, in the form of `expected_books`."""

    def resources(shown: Mapping[str, int]) -> Resources:
        return total([{"cpu" if name == "vcore" else name: amount for name, amount in shown.items()}])

    books: Json = {key: resources(view.get(key, {})) for key in ("capacity", "allocated", "occupied", "available")}
    for key in ("allocations", "foreignAllocations"):
        books[key] = {item["allocationKey"]: resources(item["resource"]) for item in view.get(key, [])}
        assert len(books[key]) == len(view.get(key, [])), f"{view['nodeID']} lists an allocation twice"
    return books
