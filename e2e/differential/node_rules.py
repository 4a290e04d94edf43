"""Generates nodes, and the rules that look at one node alone."""

from differential.dice import Dice
from harness import objects
from harness.api import Json

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
BETA_ZONE = "failure-domain.beta.kubernetes.io/zone"
RACK = "rack"
ZONES = ["z1", "z2", "z3"]
REGIONS = ["east", "west"]

_GPU = "example.com/gpu"
# The share of nodes that have each label, and its values.
_LABELS = {
    ZONE: (0.85, ZONES),
    REGION: (0.4, REGIONS),
    BETA_ZONE: (0.1, ZONES),
    RACK: (0.7, ["r1", "r2", ""]),
    "generation": (0.8, ["1", "2", "3", "10", "old"]),
}
_SELECTABLE = [ZONE, RACK, "generation"]
_TAINT_KEYS = ["dedicated", "draining"]
_TAINT_VALUES = ["", "batch"]
_EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]


def node(dice: Dice, name: str) -> Json:
    labels = {key: dice.choice(values) for key, (share, values) in _LABELS.items() if dice.chance(share)}
    taints = [
        {"key": key, "value": dice.choice(_TAINT_VALUES), "effect": dice.choice(_EFFECTS)}
        for key in _TAINT_KEYS
        if dice.chance(0.15)
    ]
    room = {"memory": dice.choice(["4Gi", "8Gi"]), "pods": dice.weighted({"110": 9, "3": 1})}
    if dice.chance(0.4):
        room[_GPU] = "2"
    return objects.node(
        name, dice.choice([2, 4]), resources=room, labels=labels, taints=taints, unschedulable=dice.chance(0.08)
    )


def _requirement(dice: Dice) -> Json:
    operator = dice.weighted({"In": 3, "NotIn": 3, "Exists": 1, "DoesNotExist": 1, "Gt": 1.5, "Lt": 1.5})
    if operator in ("Gt", "Lt"):
        return {"key": "generation", "operator": operator, "values": [dice.choice(["1", "2", "3"])]}
    key = dice.choice(_SELECTABLE)
    values = dice.some(_LABELS[key][1]) if operator in ("In", "NotIn") else []
    return {"key": key, "operator": operator, "values": values}


def label_term(dice: Dice) -> Json:
    return {"matchExpressions": [_requirement(dice) for _ in range(dice.weighted({1: 3, 2: 1}))]}


def node_term(dice: Dice, nodes: list[str]) -> Json:
    by_name = {"key": "metadata.name", "operator": dice.choice(["In", "NotIn"]), "values": [dice.choice(nodes)]}
    terms = [label_term(dice), {"matchFields": [by_name]}, {**label_term(dice), "matchFields": [by_name]}, {}]
    return dice.choices(terms, [12, 2, 2, 1])[0]


def add_node_selector(dice: Dice, pod: Json) -> None:
    keys = dice.sample(_SELECTABLE, dice.weighted({1: 5, 2: 1}))
    pod["spec"]["nodeSelector"] = {key: dice.choice(_LABELS[key][1]) for key in keys}


def add_node_affinity(dice: Dice, pod: Json, nodes: list[str]) -> None:
    terms = dice.several(lambda: node_term(dice, nodes))
    affinity = pod["spec"].setdefault("affinity", {}).setdefault("nodeAffinity", {})
    affinity["requiredDuringSchedulingIgnoredDuringExecution"] = {"nodeSelectorTerms": terms}


def add_tolerations(dice: Dice, pod: Json) -> None:
    def toleration() -> Json:
        key = dice.choice(_TAINT_KEYS)
        forms: list[Json] = [
            {"key": key, "value": dice.choice(_TAINT_VALUES), **dice.maybe(0.5, operator="Equal")},
            {"key": key, "operator": "Exists"},
            {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"},
            {"operator": "Exists"},
        ]
        return {**dice.choices(forms, [4, 2, 1, 2])[0], **dice.maybe(0.4, effect=dice.choice(_EFFECTS))}

    pod["spec"]["tolerations"] = dice.several(toleration)


def add_requests(dice: Dice, pod: Json) -> None:
    """Round amounts, so that many pods fit exactly."""

    def container(name: str) -> Json:
        more = {**dice.maybe(0.4, memory=dice.choice(["1Gi", "2Gi", "4Gi"])), **({_GPU: "1"} if gpus else {})}
        return objects.container(name, dice.choice(["0", "500m", "1", "2"]), more)

    gpus = dice.chance(0.2)
    spec = pod["spec"]
    spec["containers"][0]["resources"] = container("main")["resources"]
    for index in range(dice.weighted({0: 2, 1: 2, 2: 1})):
        spec.setdefault("initContainers", []).append(
            {**container(f"init-{index}"), **dice.maybe(0.5, restartPolicy="Always")}
        )
