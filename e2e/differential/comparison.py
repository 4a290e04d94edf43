"""Gives a scene to both schedulers."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from differential.candidate import Candidate
from differential.mix import Mix
from differential.oracle import Oracle
from differential.scene import Scene
from differential.stage import Stage
from differential.verdicts import Verdicts
from harness.control_plane import ControlPlane

# That plugin's finalizers would wait for a controller, and fairness between clients only costs time here.
_APISERVER_FLAGS = ["--disable-admission-plugins=StorageObjectInUseProtection", "--enable-priority-and-fairness=false"]


@dataclass(frozen=True)
class Comparison:
    stage: Stage
    oracle: Oracle
    berth: Candidate

    def first_difference(self, scene: Scene, mix: Mix) -> str | None:
        with self.stage.showing(scene):
            answers = self.oracle.ask(scene.cases)
            mix.add(scene, answers, self.oracle)
            for index, fault in self.berth.faults(scene, [answer.accepted for answer in answers]):
                case, answer = scene.cases[index], answers[index]
                return "\n".join(
                    [
                        f"In {scene.name}, kube-scheduler accepts {sorted(answer.accepted)} for this pod, but {fault}",
                        f"kube-scheduler said: {answer.message}",
                        *map(json.dumps, [case.pod, *case.ephemeral_claims.values()]),
                        scene.describe(),
                    ]
                )
        return None


@contextlib.contextmanager
def start_comparison(logs: Path) -> Iterator[Comparison]:
    with ControlPlane(_APISERVER_FLAGS) as plane:
        stage, verdicts = Stage(plane.api), Verdicts(plane.api)
        try:
            with Oracle(plane, stage, verdicts) as oracle, Candidate(plane, stage, verdicts, logs) as berth:
                yield Comparison(stage, oracle, berth)
        finally:
            verdicts.stop()
