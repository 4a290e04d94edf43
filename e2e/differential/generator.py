"""Makes a scene from a seed."""

import dataclasses
from collections.abc import Callable

from differential import node_rules, pod_rules
from differential.dice import Dice
from differential.scene import Case, Scene
from differential.stage import DELETING
from differential.volume_rules import Storage
from harness import objects
from harness.api import Json

CASES_PER_SCENE = 40


def _plain_pod(dice: Dice, name: str) -> Json:
    return objects.pod(name, 0, namespace=dice.weighted(pod_rules.NAMESPACES), labels=pod_rules.pod_labels(dice))


def _resident(dice: Dice, name: str, on: str, nodes: list[str], storage: Storage) -> Json:
    pod = _plain_pod(dice, name)
    pod["spec"] |= {"nodeName": on, "schedulerName": dice.choice(["berth", "default-scheduler"])}
    pod["spec"]["containers"] = [objects.container("main", dice.weighted({"0": 4, "500m": 1}))]
    rules: list[tuple[float, Callable[[], None]]] = [
        (0.1, lambda: pod_rules.add_anti_affinity(dice, pod)),
        (0.4, lambda: pod_rules.add_ports(dice, pod)),
        (0.3, lambda: storage.add_shared_claims(pod)),
        (0.3, lambda: storage.add_inline_disk(pod)),
        # These must have no effect on other pods.
        (0.1, lambda: pod_rules.add_affinity(dice, pod)),
        (0.1, lambda: pod_rules.add_spread(dice, pod)),
        (0.1, lambda: pod_rules.add_preferences(dice, pod, nodes)),
    ]
    for share, add in rules:
        if dice.chance(share):
            add()
    if dice.chance(0.2):
        pod["metadata"] |= DELETING
    elif dice.chance(0.08):
        pod["status"] = {"phase": dice.choice(["Succeeded", "Failed"])}
    return pod


def _case(dice: Dice, name: str, nodes: list[str], storage: Storage) -> Case:
    """Few rules for each pod, since with many nearly every node would be refused twice over."""
    pod = _plain_pod(dice, name)
    rules: dict[str, tuple[float, Callable[[], Case | None]]] = {
        "node selector": (1, lambda: node_rules.add_node_selector(dice, pod)),
        "node affinity": (2, lambda: node_rules.add_node_affinity(dice, pod, nodes)),
        "requests": (2, lambda: node_rules.add_requests(dice, pod)),
        "ports": (4, lambda: pod_rules.add_ports(dice, pod)),
        "affinity": (4, lambda: pod_rules.add_affinity(dice, pod)),
        "anti-affinity": (3, lambda: pod_rules.add_anti_affinity(dice, pod)),
        "spread": (5, lambda: pod_rules.add_spread(dice, pod)),
        "wide spread": (5, lambda: pod_rules.add_wide_spread(dice, pod)),
        "shared claims": (2, lambda: storage.add_shared_claims(pod)),
        "bound claim": (2, lambda: storage.add_bound_claim(pod)),
        "waiting claims": (6, lambda: storage.add_waiting_claims(pod)),
        "unusable claim": (2, lambda: storage.add_unusable_claim(pod)),
        "inline disk": (1.5, lambda: storage.add_inline_disk(pod)),
        "ephemeral volume": (1, lambda: storage.add_ephemeral_volume(pod)),
    }
    weights = {rule: weight for rule, (weight, _) in rules.items()}
    chosen = {dice.weighted(weights) for _ in range(dice.weighted({1: 6, 2: 3, 3: 1}))}
    if "wide spread" in chosen:
        pod["metadata"]["namespace"] = pod_rules.BUSY_NAMESPACE
    # Spread's domains depend on node selection.
    if chosen & {"spread", "wide spread"} and dice.chance(0.5):
        chosen.add(dice.weighted({"node selector": 1, "node affinity": 2}))
    case = Case(pod)
    for rule in sorted(chosen):
        case = rules[rule][1]() or case
    if dice.chance(0.5):
        node_rules.add_tolerations(dice, pod)
    if dice.chance(0.25):
        pod_rules.add_preferences(dice, pod, nodes)
    return dataclasses.replace(case, binds_claims=True) if "waiting claims" in chosen else case


def generate(seed: int) -> Scene:
    dice = Dice(seed)
    names = [f"node-{index}" for index in range(dice.randint(3, 6))]
    storage = Storage(Dice(dice.random()), names)
    nodes = [node_rules.node(dice, name) for name in names]
    # Tainted nodes are emptier, as in real clusters, and so they often decide spread's minimum.
    appeal = [0.2 if node["spec"]["taints"] else 1 for node in nodes]
    hosts = dice.choices(names, appeal, k=dice.randint(2 * len(names), 4 * len(names)))
    return Scene(
        name=f"seed {seed}",
        namespace_labels={name: pod_rules.namespace_labels(dice) for name in pod_rules.NAMESPACES},
        nodes=nodes,
        residents=[_resident(dice, f"resident-{index}", on, names, storage) for index, on in enumerate(hosts)],
        cases=[_case(dice, f"case-{index}", names, storage) for index in range(CASES_PER_SCENE)],
        storage=storage.objects,
    )
