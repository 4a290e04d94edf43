"""Generates volumes, and the storage objects behind them."""

import itertools

from differential import storage_objects as build
from differential.dice import Dice
from differential.node_rules import BETA_ZONE, HOST, RACK, REGION, REGIONS, ZONE, ZONES, label_term
from differential.scene import Case
from differential.stage import DELETING
from harness.api import Json
from harness.storage import DRIVER, SELECTED_NODE, attachment, storage_class

_LIMITED = DRIVER
_NO_PROVISIONER = "kubernetes.io/no-provisioner"
_MEASURED = "measured.example.com"
_SIZES = ["1Gi", "2Gi", "3Gi"]
_CLAIM_FAULTS = ["missing", "lost", "deleting", "half bound", "no volume", "immediate", "no class"]


def _on_hosts(hosts: list[str]) -> Json:
    return {"matchExpressions": [{"key": HOST, "operator": "In", "values": hosts}]}


class Storage:
    """One scene's storage. Each method that is given a pod adds volumes to it, and what they need to `objects`."""

    def __init__(self, dice: Dice, nodes: list[str]) -> None:
        self._dice = dice
        self._nodes = nodes
        self._serials = itertools.count()
        self._claim_faults = itertools.cycle(dice.sample(_CLAIM_FAULTS, len(_CLAIM_FAULTS)))
        self._shared_claims: set[tuple[str, str]] = set()
        self.objects = [build.driver(_LIMITED, reports_capacity=False), build.driver(_MEASURED, reports_capacity=True)]
        for node in nodes:
            if dice.chance(0.85):
                limits = {_LIMITED: dice.weighted({0: 0.3, 1: 3, 2: 3, 3: 1, None: 1}), _MEASURED: None}
                self.objects.append(build.node_drivers(node, limits))
            if dice.chance(0.3):
                # No pod uses this volume. That would be a known difference: see docs/conformance.md.
                left_behind = build.volume(self._name("left"), _LIMITED)
                self.objects += [left_behind, attachment(left_behind["metadata"]["name"], node)]

    def _name(self, prefix: str) -> str:
        return f"{prefix}-{next(self._serials)}"

    def _mount(self, pod: Json, source: Json) -> str:
        name = self._name("mount")
        pod["spec"].setdefault("volumes", []).append({"name": name, **source})
        return name

    def _mount_claim(self, pod: Json, claim: Json) -> None:
        self.objects.append(claim)
        self._mount(pod, build.mount(claim["metadata"]["name"]))

    def _new_claim(self, pod: Json) -> Json:
        return build.claim(self._name("claim"), pod["metadata"]["namespace"])

    def _node_affinity(self) -> Json:
        dice = self._dice
        by_host = _on_hosts(dice.some(self._nodes, 3))
        return {"required": {"nodeSelectorTerms": dice.several(lambda: dice.choice([by_host, label_term(dice)]))}}

    def _bind(self, claim: Json, driver: str) -> Json:
        volume = build.volume(self._name("volume"), driver)
        build.bind(claim, volume)
        self.objects.append(volume)
        return volume

    def _bind_somewhere(self, claim: Json, by_labels: bool) -> None:
        dice = self._dice
        volume = self._bind(claim, dice.weighted({_LIMITED: 1, _MEASURED: 3}))
        if not by_labels:
            volume["spec"]["nodeAffinity"] = self._node_affinity()
        else:
            for key in dice.sample([ZONE, BETA_ZONE, REGION], dice.weighted({1: 4, 2: 1})):
                volume["metadata"]["labels"][key] = "__".join(dice.some(REGIONS if key == REGION else ZONES))

    def add_shared_claims(self, pod: Json) -> None:
        """From a few that other pods use too, so that they compete for them and for attachments."""
        namespace = pod["metadata"]["namespace"]
        for name in self._dice.some(["shared-a", "shared-b", "shared-c", "shared-d", "single"]):
            if (namespace, name) not in self._shared_claims:
                self._shared_claims.add((namespace, name))
                mode = "ReadWriteOncePod" if name == "single" else "ReadWriteOnce"
                claim = build.claim(name, namespace, mode)
                self._bind(claim, _LIMITED)
                self.objects.append(claim)
            self._mount(pod, build.mount(name))

    def add_bound_claim(self, pod: Json) -> None:
        claim = self._new_claim(pod)
        self._bind_somewhere(claim, by_labels=self._dice.chance(0.6))
        self._mount_claim(pod, claim)

    def add_inline_disk(self, pod: Json) -> None:
        dice = self._dice
        disk, access = dice.weighted({"a": 4, "b": 1}), {"readOnly": dice.chance(0.6)}
        sources: dict[str, Json] = {
            "gcePersistentDisk": {"pdName": disk},
            "awsElasticBlockStore": {"volumeID": f"vol-{disk}"},
            "iscsi": {"targetPortal": "192.0.2.1", "iqn": f"iqn.2001-04.com.example:{disk}", "lun": dice.randint(0, 1)},
            "rbd": {"monitors": dice.some(["192.0.2.1", "192.0.2.2"]), "image": disk},
        }
        for kind in dice.some(list(sources), 3):
            self._mount(pod, {kind: sources[kind] | access})

    def add_unusable_claim(self, pod: Json) -> None:
        claim = self._new_claim(pod)
        fault = next(self._claim_faults)
        if fault == "missing":
            self._mount(pod, build.mount(claim["metadata"]["name"]))
            return
        if fault == "immediate":
            claim["spec"]["storageClassName"] = name = self._name("class")
            self.objects.append(storage_class(name, "unlimited.example.com", volumeBindingMode="Immediate"))
        elif fault == "no class":
            claim["spec"] |= self._dice.maybe(0.5, storageClassName="absent")
        else:
            self._bind(claim, _MEASURED)
        if fault == "lost":
            claim["status"] = {"phase": "Lost"}
        elif fault == "deleting":
            claim["metadata"] |= DELETING
        elif fault == "half bound":
            del claim["metadata"]["annotations"][build.BIND_COMPLETED]
        elif fault == "no volume":
            claim["spec"]["volumeName"] = "absent"
        self._mount_claim(pod, claim)

    def _waiting_class(self, provisioner: str) -> str:
        """A class of its own keeps what one case binds away from the others."""
        dice, name = self._dice, self._name("class")
        terms = [{"key": ZONE, "values": dice.some(ZONES)}, {"key": RACK, "values": dice.some(["r1", "r2"])}]
        topologies = [{"matchLabelExpressions": each} for each in dice.some([terms[:1], terms[1:], terms])]
        allowed: Json = dice.maybe(0.25 if provisioner == _MEASURED else 0.7, allowedTopologies=topologies)
        self.objects.append(storage_class(name, provisioner, **allowed))
        for _ in range(dice.randint(1, 3) if provisioner == _MEASURED else 0):
            places = [
                {"matchLabels": {ZONE: dice.choice(ZONES)}},
                {"matchLabels": {HOST: dice.choice(self._nodes)}},
                {},
            ]
            fields = {
                **dice.maybe(0.9, nodeTopology=dice.choice(places), capacity=dice.choice(_SIZES)),
                **dice.maybe(0.4, maximumVolumeSize=dice.choice(_SIZES)),
            }
            self.objects.append(build.capacity(self._name("capacity"), name, **fields))
        return name

    def _add_static_volume(self, class_name: str, index: int, host: str, claim: Json | None) -> None:
        """Usually local to the host, so that it alone decides there. Half have a flaw; one may be kept for `claim`."""
        dice = self._dice
        # No two are equal, since kube-scheduler's choice between equals is random. The first can fit exactly.
        size = f"{dice.choice([2048, 3072]) + index}Mi"
        volume = build.volume(self._name("static"), _MEASURED, size, class_name)
        volume["metadata"]["labels"]["speed"] = dice.weighted({"fast": 2, "slow": 1})
        local = {"required": {"nodeSelectorTerms": [_on_hosts([host])]}}
        volume["spec"] |= dice.maybe(0.97, nodeAffinity=local if dice.chance(0.85) else self._node_affinity())
        volume["status"] = {"phase": "Available"}
        changes: list[tuple[str, Json]] = [
            ("spec", {"capacity": {"storage": "500Mi"}}),
            ("spec", {"accessModes": ["ReadOnlyMany"]}),
            ("spec", {"volumeMode": "Block"}),
            ("spec", {"volumeAttributesClassName": "gold"}),
            ("spec", {"claimRef": {"namespace": "default", "name": "other"}}),
            ("status", {"phase": "Released"}),
            ("metadata", DELETING),
        ]
        if dice.chance(0.5):
            part, change = dice.choice(changes)
            volume[part] |= change
        elif claim and dice.chance(0.7):
            # Large enough, because the stand-in for the volume controller does not look.
            volume["spec"] |= {"claimRef": build.reference(claim), "capacity": {"storage": _SIZES[-1]}}
        self.objects.append(volume)

    def _make_wait(self, claim: Json, class_name: str) -> None:
        dice = self._dice
        claim["spec"] |= {"storageClassName": class_name, "resources": {"requests": {"storage": dice.choice(_SIZES)}}}
        if dice.chance(0.08):
            claim["metadata"]["annotations"][SELECTED_NODE] = dice.choice(self._nodes)

    def add_waiting_claims(self, pod: Json) -> None:
        """Unbound, in a class that waits for the first consumer."""
        dice = self._dice
        static = dice.chance(0.7)
        provisioner = dice.weighted({_NO_PROVISIONER: 12 if static else 0.3, _LIMITED: 2, _MEASURED: 3})
        class_name = self._waiting_class(provisioner)
        claims = [self._new_claim(pod) for _ in range(dice.weighted({1: 5, 2: 3}))]
        for claim in reversed(claims):
            self._make_wait(claim, class_name)
            claim["spec"] |= dice.maybe(0.25 if static else 0, selector={"matchLabels": {"speed": "fast"}})
            self._mount_claim(pod, claim)
        for index, host in enumerate(self._nodes + dice.some(self._nodes) if static else []):
            # Setting one aside where there is a provisioner would be a known difference.
            self._add_static_volume(
                class_name, index, host, claims[0] if index == 0 and provisioner == _NO_PROVISIONER else None
            )

    def add_ephemeral_volume(self, pod: Json) -> Case:
        dice = self._dice
        claim = self._new_claim(pod)
        name = self._mount(pod, {"ephemeral": {"volumeClaimTemplate": {"spec": dict(claim["spec"])}}})
        state = dice.weighted({"bound": 3, "waiting": 3, "missing": 1, "another's": 2})
        if state == "waiting":
            self._make_wait(claim, self._waiting_class(dice.choice([_LIMITED, _MEASURED])))
        else:
            # Zone labels would be a known difference: see docs/conformance.md.
            self._bind_somewhere(claim, by_labels=False)
        if state == "another's":
            claim["metadata"]["ownerReferences"] = []
        return Case(pod, {} if state == "missing" else {name: claim}, binds_claims=state == "waiting")
