"""Generates the rules that relate a pod to other pods."""

from differential.dice import Dice
from differential.node_rules import HOST, RACK, ZONE, node_term
from harness import objects
from harness.api import Json

# Most pods share one namespace, so that they meet.
BUSY_NAMESPACE = "red"
NAMESPACES = {BUSY_NAMESPACE: 6, "green": 2, "blue": 1}

_POD_LABELS = {"app": ["web", "db", "cache"], "tier": ["front", "back"]}
_NAMESPACE_LABELS = {"team": ["ml", "ads"]}
# No selector names it, since the API server refuses a key that is also in matchLabelKeys.
_REVISION = "revision"
_TOPOLOGY_KEYS = {HOST: 3, ZONE: 4, RACK: 2}
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def pod_labels(dice: Dice) -> dict[str, str]:
    values = {**_POD_LABELS, _REVISION: ["1", "2"]}
    return {key: dice.choice(each) for key, each in values.items() if dice.chance(0.8)}


def namespace_labels(dice: Dice) -> dict[str, str]:
    return {key: dice.choice(each) for key, each in _NAMESPACE_LABELS.items() if dice.chance(0.7)}


def _selector(dice: Dice, labels: dict[str, list[str]], *, negative: bool = True) -> Json:
    key = dice.choice(list(labels))
    forms = {"label": 5, "In": 2, "Exists": 1, "empty": 1.5, **({"NotIn": 2, "DoesNotExist": 1} if negative else {})}
    form = dice.weighted(forms)
    if form == "empty":
        return {}
    if form == "label":
        return {"matchLabels": {key: dice.choice(labels[key])}}
    values = dice.some(labels[key]) if form in ("In", "NotIn") else []
    return {"matchExpressions": [{"key": key, "operator": form, "values": values}]}


def _selection(dice: Dice, pod: Json, own_share: float) -> Json:
    """The fields that affinity terms and spread constraints have in common."""
    fields: Json = {"topologyKey": dice.weighted(_TOPOLOGY_KEYS)}
    if dice.chance(0.07):
        return fields
    own = {key: value for key, value in pod["metadata"]["labels"].items() if key in _POD_LABELS}
    if own and dice.chance(own_share):
        fields["labelSelector"] = {"matchLabels": {key: own[key] for key in dice.some(list(own))}}
    else:
        fields["labelSelector"] = _selector(dice, _POD_LABELS)
    return {**fields, **dice.maybe(0.2, matchLabelKeys=[_REVISION])}


def _affinity_term(dice: Dice, pod: Json, own_share: float) -> Json:
    term = _selection(dice, pod, own_share)
    if "labelSelector" in term and "matchLabelKeys" not in term and dice.chance(0.1):
        term["mismatchLabelKeys"] = [_REVISION]
    # A known difference: see docs/conformance.md.
    namespace_selector = _selector(dice, _NAMESPACE_LABELS, negative="nodeName" in pod["spec"])
    return {**term, **dice.maybe(0.3, namespaces=dice.some(list(NAMESPACES)), namespaceSelector=namespace_selector)}


def _rules(pod: Json, kind: str) -> Json:
    rules: Json = pod["spec"].setdefault("affinity", {}).setdefault(kind, {})
    return rules


def add_affinity(dice: Dice, pod: Json) -> None:
    own_share = dice.choice([0.0, 1.0])
    _rules(pod, "podAffinity")[_REQUIRED] = dice.several(lambda: _affinity_term(dice, pod, own_share))


def add_anti_affinity(dice: Dice, pod: Json) -> None:
    _rules(pod, "podAntiAffinity")[_REQUIRED] = dice.several(lambda: _affinity_term(dice, pod, 0.3))


def add_spread(dice: Dice, pod: Json, when_unsatisfiable: str = "DoNotSchedule") -> None:
    def constraint() -> Json:
        hard = when_unsatisfiable == "DoNotSchedule"
        return {
            **_selection(dice, pod, 0.6),
            "whenUnsatisfiable": when_unsatisfiable,
            "maxSkew": dice.weighted({1: 4, 2: 1}),
            **dice.maybe(0.3 if hard else 0, minDomains=dice.randint(2, 4)),
            **dice.maybe(0.5, nodeAffinityPolicy=dice.weighted({"Honor": 1, "Ignore": 3})),
            **dice.maybe(0.5, nodeTaintsPolicy=dice.weighted({"Honor": 3, "Ignore": 1})),
        }

    one_for_each_key = {each["topologyKey"]: each for each in dice.several(constraint)}
    pod["spec"].setdefault("topologySpreadConstraints", []).extend(one_for_each_key.values())


def add_wide_spread(dice: Dice, pod: Json) -> None:
    """It counts most pods, so that the answer turns on which nodes form domains."""
    labelled = {"matchExpressions": [{"key": dice.choice(list(_POD_LABELS)), "operator": "Exists"}]}
    constraint = {
        # The empty selector looks the widest of all, but counts nothing.
        "labelSelector": {} if dice.chance(0.12) else labelled,
        "topologyKey": dice.weighted({HOST: 2, ZONE: 1}),
        "whenUnsatisfiable": "DoNotSchedule",
        "maxSkew": 1,
        **dice.maybe(0.3, minDomains=dice.randint(2, 4)),
        **dice.maybe(0.6, nodeAffinityPolicy="Ignore", nodeTaintsPolicy="Honor"),
    }
    # Its only effect is to leave out the nodes that lack its key.
    lax = {**constraint, "topologyKey": RACK, "maxSkew": 100}
    pod["spec"]["topologySpreadConstraints"] = [constraint, lax] if dice.chance(0.4) else [constraint]


def add_preferences(dice: Dice, pod: Json, nodes: list[str]) -> None:
    def weighted(**term: Json) -> Json:
        return {"weight": dice.randint(1, 100), **term}

    for kind in dice.some(["nodeAffinity", "podAffinity", "podAntiAffinity", "spread"], 4):
        if kind == "spread":
            add_spread(dice, pod, "ScheduleAnyway")
        elif kind == "nodeAffinity":
            _rules(pod, kind)[_PREFERRED] = dice.several(lambda: weighted(preference=node_term(dice, nodes)))
        else:
            _rules(pod, kind)[_PREFERRED] = dice.several(
                lambda: weighted(podAffinityTerm=_affinity_term(dice, pod, 0.3))
            )


def add_ports(dice: Dice, pod: Json) -> None:
    spec = pod["spec"]
    for number in dice.sample([80, 443], dice.weighted({1: 3, 2: 1})):
        address = dice.weighted({"0.0.0.0": 1, "10.0.0.1": 3, "10.0.0.2": 2, "::": 1})
        port: Json = {"containerPort": number, **dice.maybe(0.9, hostPort=number), **dice.maybe(0.65, hostIP=address)}
        port |= dice.maybe(0.6, protocol=dice.weighted({"TCP": 1, "UDP": 3}))
        container = objects.container(f"port-{number}", ports=[port])
        role = dice.weighted({"main": 3, "sidecar": 2, "init": 1})
        if role == "sidecar":
            container["restartPolicy"] = "Always"
        spec.setdefault("containers" if role == "main" else "initContainers", []).append(container)
    spec |= dice.maybe(0.15, hostNetwork=True)
