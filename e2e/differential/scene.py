"""A cluster and the pods that are tried in it."""

import json
from dataclasses import dataclass, field

from harness.api import Json


@dataclass(frozen=True)
class Case:
    """A pod that is judged alone against its scene."""

    pod: Json
    # By volume name: the claims of its ephemeral volumes, which can be made only once the pod exists.
    ephemeral_claims: dict[str, Json] = field(default_factory=dict)
    # Placing the pod binds a claim, after which the case is no longer the same.
    binds_claims: bool = False


@dataclass(frozen=True)
class Scene:
    """Objects are created as they are written here, with their `status` and `deletionTimestamp` if they have any."""

    name: str
    namespace_labels: dict[str, dict[str, str]]
    nodes: list[Json]
    storage: list[Json]
    residents: list[Json]
    cases: list[Case]

    @property
    def node_names(self) -> frozenset[str]:
        return frozenset(node["metadata"]["name"] for node in self.nodes)

    def describe(self) -> str:
        items = [self.namespace_labels, *self.nodes, *self.residents, *self.storage]
        return "\n".join([f"The namespaces and objects of {self.name}:", *map(json.dumps, items)])
