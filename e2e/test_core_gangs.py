"""Gangs in the core alone, through grpcurl and REST."""

import re

import pytest

from harness.programs import ROOT
from harness.wait import wait_for

N1 = {"name": "n1", "capacity": {"cpu": "8"}}
TWO = {"cpu": "2"}


def gang(**group):
    return {"id": "job", "application": "app", "groups": [{"name": "executor", "min": 2, "resources": TWO, **group}]}


def member(name):
    return {"id": name, "application": "app", "gang": "job", "gang_group": "executor", "resources": TWO}


def test_documented_example(core):
    script = re.search(r"```sh\n(.*?)```", (ROOT / "docs/gang-placement.md").read_text(), re.DOTALL)[1]
    said = core.run_script(script)
    assert [each["ask_id"] for message in said for each in message.get("placements", [])] == ["first"]
    status = [each for message in said for each in message.get("gangs", [])][-1]
    assert (status["state"], status["groups"]) == ("STARTED", [{"placed": 1, "slots": {"n1": 2}}])
    assert said[-1]["waiting"][0]["ask_ids"] == ["other"]


def test_rest_and_the_history_show_slots(core):
    core.schedule({"nodes": [N1], "applications": [{"id": "app"}], "gangs": [gang(max=3)]})
    core.schedule({"asks": [member("e1")]})
    application = core.rest("/ws/v1/partition/default/application/app")
    (group,) = application["placeholderData"]
    sizes = {"taskGroupName": "executor", "count": 2, "minResource": {"vcore": 2000}, "replaced": 1}
    assert group == {**sizes, "gang": "job", "placed": 1, "slots": 1, "mayStart": 2}
    assert application["gangs"][0]["state"] == "Started"
    assert sorted(each.get("placeholder", False) for each in application["allocations"]) == [False, True]
    assert "requests" not in application
    assert core.rest("/ws/v1/scheduler/healthcheck")["Healthy"]

    def details():
        records = core.rest("/ws/v1/events/batch")["EventRecords"]
        assert [d for each in records if (d := each.get("eventChangeDetail", 0)) >= 1700] == [1700, 1710, 1710, 1711]
        return True

    wait_for("the records of the gang", details)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (gang(min=10_001), "groups.min: 10001 members is over the limit of 10000"),
        (gang(max=1), "groups.max: must not be less than min"),
        (gang(resources={"cpu": "-1"}), "resources[cpu]"),
        ({**gang(), "groups": []}, "groups: must not be empty"),
        ({**gang(), "groups": gang()["groups"] * 2}, '"executor" is listed twice'),
        ({**gang(), "min_resources": {"cpu": "lots"}}, "min_resources[cpu]"),
    ],
)
def test_a_bad_gang_is_rejected_and_its_members_do_not_run_loose(core, bad, reason):
    asks = [member("e1"), {"id": "plain", "resources": TWO}]
    said = core.schedule({"nodes": [N1], "applications": [{"id": "app"}], "gangs": [bad], "asks": asks})
    (rejection,) = said["rejections"]
    assert (rejection["kind"], rejection["id"]) == ("GANG", "job")
    assert reason in rejection["reason"]
    assert [each["ask_id"] for each in said["placements"]] == ["plain"]
    assert said["waiting"][0]["refusals"] == [{"rule": "GANG_UNKNOWN", "subject": "job"}]
