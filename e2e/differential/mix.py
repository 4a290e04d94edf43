"""Shows that the cases are worth comparing."""

import re
from collections import Counter

from differential.oracle import Answer, Oracle
from differential.rules import RULES
from differential.scene import Scene


class Mix:
    """Counts kube-scheduler's answers."""

    def __init__(self) -> None:
        self.cases = 0
        self.placeable = 0
        self.nodes_judged = 0
        self.nodes_accepted = 0
        self.cases_naming = Counter[str]()
        # A rule has decided once a pod that it refused was accepted on more nodes without the rule's plugin.
        self.never_decided = {rule.name for rule in RULES}

    def add(self, scene: Scene, answers: list[Answer], oracle: Oracle) -> None:
        """The scene must still be showing."""
        for case, answer in zip(scene.cases, answers, strict=True):
            self.cases += 1
            self.placeable += bool(answer.accepted)
            self.nodes_judged += len(scene.nodes)
            self.nodes_accepted += len(answer.accepted)
            named = [rule for rule in RULES if re.search(rule.wording, answer.message)]
            self.cases_naming.update(rule.name for rule in named)
            for rule in named:
                alone_in_plugin = sum(other.plugin == rule.plugin for other in named) == 1
                if alone_in_plugin and rule.name in self.never_decided:
                    [without] = oracle.ask([case], without=rule.plugin)
                    if without.accepted > answer.accepted:
                        self.never_decided.remove(rule.name)

    def __str__(self) -> str:
        lines = [
            f"{self.cases} cases, of which {self.placeable} can be placed",
            f"{self.nodes_judged} pairs of pod and node, of which {self.nodes_accepted} are accepted",
            "Cases in which a rule refuses a node:",
            *(f"{self.cases_naming[rule.name]:7} {rule.name}" for rule in RULES),
        ]
        return "\n".join(lines)
