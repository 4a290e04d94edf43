"""Ensembles and migrations in the core alone, through grpcurl and REST."""

import re

import pytest

from harness.programs import ROOT

NODES = [{"name": name, "capacity": {"cpu": "4"}} for name in ("n1", "n2")]
WEB = {"name": "web", "resources": {"cpu": "1"}, "recommendations": {"n1": 1}}


def test_documented_example(core):
    said = core.run_script(re.search(r"```sh\n(.*?)```", (ROOT / "docs/rescheduling.md").read_text(), re.DOTALL)[1])

    def every(field):
        return [each for message in said for each in message.get(field, [])]

    assert [(each["ask_id"], each["node"]) for each in every("placements")] == [("web-1", "n1"), ("web-2", "n2")]
    (migration,) = every("migrations")
    assert (migration["allocation_id"], migration["from"], migration["to"]) == ("web-1", "n1", "n2")
    assert every("plans")[0]["workloads"] == [{"name": "web", "node": "n1", "startable": True}]
    assert (every("plans")[-1]["state"], every("plans")[-1]["exact"]) == ("APPLIED", True)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"flows": [{"name": "f", "source": "web", "target": "db"}]}, 'flows[f]: target: there is no workload "db"'),
        ({"workloads": [WEB, WEB]}, 'workloads: "web" is listed twice'),
        ({"workloads": [{**WEB, "costs": {"n1": "NaN"}}]}, "workloads[web]: costs: must be a number within"),
        ({"workloads": [{**WEB, "resources": {"cpu": "lots"}}]}, "workloads[web]: resources"),
        ({"workloads": [{**WEB, "name": f"w{i}"} for i in range(257)]}, "256"),
    ],
)
def test_a_bad_ensemble_is_rejected_by_itself(core, change, reason):
    good = {"id": "good", "workloads": [WEB]}
    said = core.schedule({"nodes": NODES, "ensembles": [{**good, "id": "bad", **change}, good]})
    (rejection,) = said["rejections"]
    assert (rejection["kind"], rejection["id"]) == ("ENSEMBLE", "bad")
    assert reason in rejection["reason"]
    assert {plan["ensemble"] for plan in said["plans"]} == {"good"}
