"""YuniKorn's scheduler interface, driven with grpcurl one call after another."""

import json
import re

from harness.berth import SCHEDULE, Core, json_values
from harness.objects import node, pod
from harness.programs import ROOT
from harness.wait import wait_for

GUARANTEES = """
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: greedy
          - name: owed
            properties: {preemption.delay: 1ms}
            resources: {guaranteed: {vcore: 2}}
"""


def attempt(core, method, rm="rm", **request):
    return core.grpcurl(f"si.v1.Scheduler/{method}", data=json.dumps({"rmID": rm, **request}), check=False)


def call(core, method, **request):
    """The items of all the call's responses, by field."""
    done = attempt(core, method, **request)
    assert done.returncode == 0, done.stderr
    gathered = {}
    for response in json_values(done.stdout):
        for field, items in response.items():
            gathered.setdefault(field, []).extend(items)
    return gathered


def vcore(thousandths):
    return {"resources": {"vcore": {"value": str(thousandths)}}}


def si_node(name, **fields):
    return {"nodeID": name, "action": "CREATE", "schedulableResource": vcore(2000), **fields}


def application(name, **fields):
    return {"applicationID": name, "ugi": {"user": "user"}, **fields}


def ask(app, key, thousandths=1000, **fields):
    return {"applicationID": app, "allocationKey": key, "resourcePerAlloc": vcore(thousandths), **fields}


def release(core, *releases):
    return call(core, "UpdateAllocation", releases={"allocationsToRelease": releases})


def keys(items):
    return [item["allocationKey"] for item in items]


def start(core, *applications, config=""):
    call(core, "RegisterResourceManager", config=config)
    assert call(core, "UpdateNode", nodes=[si_node("n1")]) == {"accepted": [{"nodeID": "n1"}]}
    accepted = [{"applicationID": each["applicationID"]} for each in applications]
    assert call(core, "UpdateApplication", new=applications) == {"accepted": accepted}


def test_documented_example(core):
    page = (ROOT / "docs/si-v1.md").read_text()
    script, expected = re.search(r"```sh\n(.*?)```.*?```json\n(.*?)```", page, re.DOTALL).groups()
    assert core.run_script(script) == json_values(expected)


def test_the_placeholder_handshake(core):
    start(core, application("job", placeholderAsk=vcore(2000)))
    first, second = (ask("job", key, placeholder=True, taskGroupName="workers") for key in ("p1", "p2"))
    assert call(core, "UpdateAllocation", allocations=[first]) == {}
    reserved = call(core, "UpdateAllocation", allocations=[second])["new"]
    assert [(each["allocationKey"], each["placeholder"]) for each in reserved] == [("p1", True), ("p2", True)]
    (swap,) = call(core, "UpdateAllocation", allocations=[ask("job", "real", taskGroupName="workers")])["released"]
    assert (swap["allocationKey"], swap["terminationType"]) == ("p1", "PLACEHOLDER_REPLACED")
    assert keys(release(core, swap)["new"]) == ["real"]
    (group,) = core.rest("/ws/v1/partition/default/application/job")["placeholderData"]
    assert (group["taskGroupName"], group["count"], group["replaced"]) == ("workers", 2, 1)


def test_reflection_and_health(core):
    assert "si.v1.Scheduler" in core.grpcurl("list").stdout.split()
    assert "DECOMISSION = 4" in core.grpcurl("describe", "si.v1.NodeInfo").stdout
    answer = core.grpcurl("grpc.health.v1.Health/Check", data='{"service": "si.v1.Scheduler"}')
    assert json.loads(answer.stdout) == {"status": "SERVING"}


def test_responses_wait_for_the_next_call(core):
    start(core, application("app"))
    assert keys(call(core, "UpdateAllocation", allocations=[ask("app", "a", 2000), ask("app", "b")])["new"]) == ["a"]
    assert keys(core.nodes()["n1"]["allocations"]) == ["a"]
    call(core, "UpdateNode", nodes=[si_node("n2"), {"nodeID": "n1", "action": "DECOMISSION"}])
    assert "FailedPrecondition" in attempt(core, "UpdateAllocation", rm="stranger").stderr
    kept = call(core, "UpdateAllocation")
    assert [(each["allocationKey"], each["terminationType"]) for each in kept["released"]] == [("a", "STOPPED_BY_RM")]
    assert [(each["allocationKey"], each["nodeID"]) for each in kept["new"]] == [("b", "n2")]
    assert call(core, "UpdateAllocation") == {}
    assert [each["state"] for each in call(core, "UpdateApplication")["updated"]] == ["Accepted", "Running"]


def test_preemption_handshake(core):
    start(
        core, application("big", queueName="root.greedy"), application("due", queueName="root.owed"), config=GUARANTEES
    )
    call(
        core, "UpdateAllocation", allocations=[ask("big", "victim", 2000, preemptionPolicy={"allowPreemptSelf": True})]
    )
    urgent = ask("due", "urgent", 2000, preemptionPolicy={"allowPreemptOther": True})
    heard = call(core, "UpdateAllocation", allocations=[urgent]) or wait_for(
        "the victim's release", lambda: call(core, "UpdateAllocation")
    )
    assert list(heard) == ["released"]
    (released,) = heard["released"]
    assert released["terminationType"] == "PREEMPTED_BY_SCHEDULER"
    assert (released["partitionName"], released["allocationKey"]) == ("[rm]default", "victim")
    assert call(core, "UpdateAllocation") == {}
    assert keys(core.nodes()["n1"]["allocations"]) == ["victim"]
    assert release(core, released) == {"new": [{**urgent, "nodeID": "n1"}]}


def test_only_a_valid_registration_of_the_same_manager_starts_afresh(core):
    start(core, application("app"))
    invalid = attempt(core, "RegisterResourceManager", config="partitions: [{name: default, queus: []}]")
    assert "InvalidArgument" in invalid.stderr
    assert "queus" in invalid.stderr
    assert "FailedPrecondition" in attempt(core, "RegisterResourceManager", rm="other").stderr
    assert "FailedPrecondition" in core.grpcurl(SCHEDULE, data='{"removed_nodes": ["n1"]}', check=False).stderr
    assert keys(call(core, "UpdateAllocation", allocations=[ask("app", "a")])["new"]) == ["a"]
    start(core, application("app"))
    assert call(core, "UpdateAllocation") == {}
    assert not core.knows("a")


def test_a_shim_ends_a_registration_and_keeps_out_the_next(cluster):
    core = cluster.core
    core.start()
    start(core, application("app"))
    cluster.create(node("real"), pod("a"))
    cluster.shim.start()
    assert cluster.wait_bound("a") == "real"
    ended = attempt(core, "UpdateNode", nodes=[si_node("n2")])
    assert "Aborted" in ended.stderr
    assert "shim took over partition default" in ended.stderr
    refused = attempt(core, "RegisterResourceManager")
    assert "FailedPrecondition" in refused.stderr
    assert "shim owns it" in refused.stderr
    assert list(core.nodes()) == ["real"]


def test_partitions_of_a_config_file_are_taken_when_addressed(tmp_path):
    names = ("default", "east", "west")
    partitions = [{"name": name, "queues": [{"name": "root", "submitacl": "*"}]} for name in names]
    (tmp_path / "queues.yaml").write_text(json.dumps({"partitions": partitions}))
    core = Core(tmp_path, "--config", str(tmp_path / "queues.yaml"))
    try:
        core.start()
        core.schedule({"hello": {"partition": "west", "epoch": 1}, "snapshot_complete": True})
        call(core, "RegisterResourceManager")
        nodes = [si_node(name, attributes={"si/node-partition": name}) for name in ("east", "west", "north")]
        answer = call(core, "UpdateNode", nodes=nodes)
        assert answer["accepted"] == [{"nodeID": "east"}]
        reasons = [each["reason"] for each in answer["rejected"]]
        assert reasons == ["partition west: a berth.v1 shim owns it", 'unknown partition "north"']
        assert list(core.nodes("east")) == ["east"]
    finally:
        core.kill()


def test_more_responses_than_fit_in_one_message(core):
    start(core, application("app"))
    call(core, "UpdateNode", nodes=[si_node("n2", schedulableResource=vcore(10_000))])
    names = [f"{i:0500}" for i in range(10_000)]
    placed = call(core, "UpdateAllocation", allocations=[ask("app", name, 1) for name in names])["new"]
    assert sorted(keys(placed)) == names
