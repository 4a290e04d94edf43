"""Compares the pause of a live move with the outage of a stateful one, for the same server and state."""

import os
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.targets import Target
from harness.cluster import Cluster
from harness.control_plane import ControlPlane
from harness.moves import Moves
from harness.objects import node
from harness.store import Client, create_store
from harness.table import print_table

STATE_MIB = 100
MOVES = 5


@dataclass(frozen=True)
class Outage:
    """In milliseconds."""

    reported: float
    seen: float


def move_store(plane: ControlPlane, quality: str) -> list[Outage]:
    outages = []
    with tempfile.TemporaryDirectory() as scratch, Cluster(plane, Path(scratch)) as cluster, Moves(cluster) as moves:
        cluster.create(node("n1"), node("n2"))
        port = create_store(moves, quality)
        moves.start()
        (source,) = moves.wait_pods("store", "n1")
        with Client(moves.api, port) as client:
            for index in range(STATE_MIB):
                client.put(f"state-{index}", os.urandom(1 << 20))
            client.start_writing()
            for _ in range(MOVES):
                first = len(client.acknowledged) - 1
                name = moves.request(source)
                # Polling the API server meanwhile would slow the move.
                client.wait_other_than(source["status"]["podIP"])
                status = moves.wait_phase(name, "Succeeded")
                (source,) = moves.wait_pods("store", status["to"])
                outages.append(Outage(status["pauseMilliseconds"], 1000 * client.handover_gap(first)))
            if lost := client.lost_keys():
                raise RuntimeError(f"{quality} moves lost {len(lost)} acknowledged writes")
    return outages


def measure_migration() -> Target:
    print(
        f"\nmigration: {STATE_MIB} MiB of state and a client that writes, median (range) of {MOVES} moves", flush=True
    )
    with ControlPlane() as plane:
        runs = {quality: move_store(plane, quality) for quality in ("live", "stateful")}

    def summary(values: list[float]) -> str:
        return f"{statistics.median(values):.0f} ({min(values):.0f} to {max(values):.0f})"

    print_table(
        ["", *runs],
        [
            ["pause in the Migration, ms", *(summary([it.reported for it in run]) for run in runs.values())],
            ["between two writes, ms", *(summary([it.seen for it in run]) for run in runs.values())],
        ],
    )
    print("The simulated kubelet only starts a process: no sandbox, image, volume attachment or probe period.")
    print("The client follows the pods' labels itself, so neither figure has the delay of kube-proxy.")
    live, stateful = (statistics.median(it.seen for it in run) for run in runs.values())
    return Target("a stateful move's outage / a live move's pause", stateful / live, 20)
