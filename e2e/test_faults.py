"""Seeded faults under load. Each kind comes once; FAULTS=200 SEED=7 asks for a longer run, or another."""

import os
import random
import re

from faults.load import Load
from faults.saboteur import Saboteur
from harness.api import PODS
from harness.auditor import Auditor
from harness.wait import wait_equal


def leftovers(cluster):
    """What the core and the shim still hold."""
    held = [path for path, queue in cluster.core.queues().items() if queue.keys() & {"used", "pending"}]
    return held + re.findall(r"^berth_k8shim_(?:pods|backlog)\S* [1-9].*", cluster.shim.get("/metrics")[1], re.M)


def test_nothing_is_overfilled_lost_leaked_or_left_waiting(cluster):
    dice = random.Random(int(os.environ.get("SEED", "1")))
    load = Load(cluster, dice)
    with Saboteur(cluster, load, dice) as saboteur, Auditor(cluster.api) as auditor:
        cluster.start()
        count = int(os.environ.get("FAULTS", len(saboteur.faults)))
        kinds = (list(saboteur.faults) * count)[:count]
        dice.shuffle(kinds)
        for number, kind in enumerate(kinds, 1):
            print(f"fault {number}: {kind}")
            saboteur.faults[kind]()
            # Otherwise the next fault hits a shim that is still recovering.
            if dice.random() < 0.5:
                load.wait_scheduling()
            assert auditor.violations == []
        load.check_books()
        load.drain()
        assert cluster.api.items(PODS) == []
        cluster.check_books()
        wait_equal("what is still held", lambda: leftovers(cluster), [])
        assert auditor.violations == []
        assert len(auditor.audited) > 3 * count
        print(
            f"{load.finished} pods ran, {load.evicted} were evicted, and {len(auditor.audited)} bindings were checked"
        )
