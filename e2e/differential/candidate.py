"""Holds the real Berth binaries to a set of accepted nodes."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from differential.claim_binder import bind_claims
from differential.scene import Case, Scene
from differential.stage import Stage, kept_off
from differential.verdicts import Verdict, Verdicts
from harness.api import Json
from harness.berth import Core, Shim
from harness.control_plane import ControlPlane
from harness.wait import TIMEOUT

# The shim's watches are not in step, so it may refuse a pod just before it hears of the pod's claim.
_SECONDS_TO_RECONSIDER = 10.0
_SECONDS_BETWEEN_LOOKS_AT_CORE = 0.02


class Candidate:
    """Runs inside a `with` block. The same two processes see every scene come and go."""

    def __init__(self, plane: ControlPlane, stage: Stage, verdicts: Verdicts, logs: Path) -> None:
        self._api = plane.api
        self._stage = stage
        self._verdicts = verdicts
        self._core = Core(logs)
        self._shim = Shim(logs, self._core.address, plane.shim_kubeconfig, "--status-writes-per-second=10000")
        self.bindings = 0

    def __enter__(self) -> Self:
        self._core.start()
        self._shim.start()
        self._shim.wait_ready()
        return self

    def __exit__(self, *_: object) -> None:
        self._shim.kill()
        self._core.kill()

    def log_tails(self) -> str:
        return "\n".join(f"{each.name}:\n{each.log_tail(10)}" for each in (self._core, self._shim))

    def _placements(self) -> dict[str, str]:
        """The node of each pod that holds room in the core, bound or not, by UID."""
        nodes = self._core.nodes().items()
        return {each["allocationKey"]: name for name, node in nodes for each in node.get("allocations", [])}

    def _verdict(self, case: Case, pod: Json, patience: float) -> Verdict:
        """The pod's binding, or a refusal that has stood for `patience` seconds."""
        start = time.monotonic()
        verdict, awaits_claims = None, case.binds_claims
        while time.monotonic() < start + TIMEOUT:
            verdict = self._verdicts.wait(pod, _SECONDS_BETWEEN_LOOKS_AT_CORE, other_than=verdict)
            if verdict and verdict.node:
                self.bindings += 1
                return verdict
            if awaits_claims and pod["metadata"]["uid"] in self._placements():
                try:
                    bind_claims(self._api, self._stage, pod)
                except TimeoutError as error:
                    return Verdict(None, str(error), failed=True)
                awaits_claims, patience = False, _SECONDS_TO_RECONSIDER
            elif verdict and time.monotonic() >= start + patience:
                return verdict
        return Verdict(None, "neither bound nor refused in time", failed=True)

    def _wrongly_placed(self, scene: Scene, accepted: Sequence[frozenset[str]]) -> list[tuple[int, str]]:
        """Offers each pod only the nodes that are not accepted. None should be placed, so all are tried at once."""
        offers = {i: kept_off(scene.cases[i], nodes) for i, nodes in enumerate(accepted) if nodes != scene.node_names}
        with self._stage.trying(list(offers.values()), "berth") as pods:
            verdicts = [self._verdict(case, pod, patience=0) for case, pod in zip(offers.values(), pods, strict=True)]
            # A pod that is placed and waits for a volume has a condition like that of a refused one.
            placements = self._placements()
        nodes = [
            verdict.node or placements.get(pod["metadata"]["uid"]) for verdict, pod in zip(verdicts, pods, strict=True)
        ]
        return [
            (index, f"Berth did not refuse the others: {node or verdict.refusal}")
            for index, verdict, node in zip(offers, verdicts, nodes, strict=True)
            if node or verdict.failed
        ]

    def _fault_in_placing(self, case: Case, accepted: frozenset[str]) -> str | None:
        """Tries the pod as it is, then again without the nodes that Berth has chosen, until it has chosen them all."""
        chosen: set[str] = set()
        while chosen != accepted and not (chosen and case.binds_claims):
            with self._stage.trying([kept_off(case, chosen)], "berth") as [pod]:
                verdict = self._verdict(case, pod, _SECONDS_TO_RECONSIDER)
            if verdict.node is None:
                return f"Berth refused {sorted(accepted - chosen)}: {verdict.refusal}"
            if verdict.node not in accepted - chosen:
                return f"Berth placed it on {verdict.node}"
            chosen.add(verdict.node)
        return None

    def faults(self, scene: Scene, accepted: Sequence[frozenset[str]]) -> Iterator[tuple[int, str]]:
        """The index of each case in which Berth's nodes are not the accepted ones, and what Berth did."""
        yield from self._wrongly_placed(scene, accepted)
        for index, case in enumerate(scene.cases):
            if fault := self._fault_in_placing(case, accepted[index]):
                yield index, fault
