"""The core as a person with grpcurl sees it."""

import json
import re

import pytest

from harness.berth import SCHEDULE, json_values
from harness.objects import node, pod
from harness.programs import ROOT, program, run

N1 = {"name": "n1", "capacity": {"cpu": "4"}}


def ask(name, cpu="1", **fields):
    return {"id": name, "resources": {"cpu": cpu}, **fields}


def placed(decisions):
    return {each["ask_id"]: each["node"] for each in decisions["placements"]}


def check_still_schedules(core):
    assert placed(core.schedule({"nodes": [N1], "asks": [ask("afterwards")]})) == {"afterwards": "n1"}


def test_readme_example(core):
    section = (ROOT / "README.md").read_text().split("## Drive the core with grpcurl\n")[1].split("\n## ")[0]
    script, expected = re.search(r"```sh\n(.*?)```.*?```json\n(.*?)```", section, re.DOTALL).groups()
    assert core.run_script(script) == json_values(expected)


def test_reflection(core):
    services = core.grpcurl("list").stdout.split()
    assert {"berth.v1.Scheduler", "berth.v1.Query", "grpc.health.v1.Health"} <= set(services)
    for service in services:
        assert "rpc " in core.grpcurl("describe", service).stdout
    assert "map<string, string> capacity" in core.grpcurl("describe", "berth.v1.Node").stdout


@pytest.mark.parametrize("service", ["", "berth.v1.Scheduler"])
def test_health(core, service):
    answer = core.grpcurl("grpc.health.v1.Health/Check", data=json.dumps({"service": service}))
    assert json.loads(answer.stdout) == {"status": "SERVING"}


def test_calls_carry_on_from_one_another(core):
    assert placed(core.schedule({"nodes": [N1], "asks": [ask("a", "3")]})) == {"a": "n1"}
    (waiting,) = core.schedule({"asks": [ask("b", "2")]})["waiting"]
    assert waiting["ask_ids"] == ["b"]
    numbers = {"needed": "2000", "available": "1000", "nodes": 1, "nearest_node": "n1"}
    assert waiting["refusals"] == [{"rule": "NODE_RESOURCE", "subject": "cpu", **numbers}]
    assert placed(core.schedule({"releases": ["a"]})) == {"b": "n1"}


def test_partitions_are_apart(core):
    core.schedule({"hello": {"partition": "east"}, "nodes": [N1]})
    assert placed(core.schedule({"hello": {"partition": "west"}, "asks": [ask("a")]})) == {}
    assert placed(core.schedule({"hello": {"partition": "east"}, "asks": [ask("b")]})) == {"b": "n1"}
    assert core.nodes("west") == {}


def test_a_call_cannot_change_a_partition_that_a_shim_owns(cluster):
    cluster.create(node("n1"))
    cluster.start()
    cluster.wait_books()
    refused = cluster.core.grpcurl(SCHEDULE, data='{"removed_nodes": ["n1"]}', check=False)
    assert "FailedPrecondition" in refused.stderr
    cluster.create(pod("a"))
    assert cluster.wait_bound("a") == "n1"


def test_bad_quantities_are_rejected_one_by_one(core):
    bad = ["-1", "lots", "1K", "1.2.3", "1e400", "9223372036854775808", "10E"]
    decisions = core.schedule(
        {
            "nodes": [*({"name": f"node {text}", "capacity": {"cpu": text}} for text in bad), N1],
            "asks": [*(ask(f"ask {text}", text) for text in bad), ask("good")],
        }
    )
    reasons = {each["id"]: each["reason"] for each in decisions["rejections"]}
    assert reasons.keys() == {f"{kind} {text}" for kind in ("node", "ask") for text in bad}
    for name, reason in reasons.items():
        assert "cpu" in reason
        assert name.split()[1] in reason
    assert placed(decisions) == {"good": "n1"}
    assert list(core.nodes()) == ["n1"]


@pytest.mark.parametrize(
    ("item", "named"),
    [
        (ask(""), "id"),
        (ask("x" * 513), "512"),
        (ask("a", labels={"key": "x" * 513}), "512"),
        (ask("a", labels={f"key-{i}": "" for i in range(4097)}), "4096"),
        ({"id": "a", "resources": {f"resource-{i}": "1" for i in range(65)}}, "64"),
        ({"id": "a", "shape_id": 77}, "77"),
    ],
    ids=["no id", "long id", "long label", "many labels", "many resources", "unknown shape"],
)
def test_a_bad_ask_is_rejected_and_the_rest_go_on(core, item, named):
    longest_id = "y" * 512
    decisions = core.schedule({"nodes": [N1], "asks": [item, ask(longest_id)]})
    (rejection,) = decisions["rejections"]
    assert rejection["kind"] == "ASK"
    assert named in rejection["reason"].replace(",", "")
    assert placed(decisions) == {longest_id: "n1"}


def test_names_stay_text_in_rest_answers(core):
    name = 'a "node"\\\n<é>'
    core.schedule({"nodes": [{"name": name, "labels": {name: name}}]})
    assert core.nodes()[name]["attributes"][name] == name


def test_late_hello(core):
    refused = core.grpcurl(SCHEDULE, data='{} {"hello": {"partition": "other"}}', check=False)
    assert "InvalidArgument" in refused.stderr
    assert "hello" in refused.stderr.lower()
    check_still_schedules(core)


def test_message_size_limit(core):
    def message(mebibytes):
        return {"releases": ["x" * 500] * (mebibytes * 2**20 // 503)}

    assert placed(core.schedule({**message(15), "nodes": [N1], "asks": [ask("a")]})) == {"a": "n1"}
    refused = core.grpcurl(SCHEDULE, data=json.dumps(message(17)), check=False)
    assert "ResourceExhausted" in refused.stderr
    assert str(16 * 2**20) in refused.stderr
    check_still_schedules(core)


def test_message_that_does_not_parse(core, tmp_path):
    # A client with the wrong idea of the protocol: it sends stray bytes where a Node belongs.
    (tmp_path / "wrong.proto").write_text("""
        syntax = "proto3";
        package berth.v1;
        message Wrong { bytes nodes = 3; }
        service Scheduler { rpc Schedule(stream Wrong) returns (stream Wrong); }
    """)
    flags = ["-plaintext", "-import-path", tmp_path, "-proto", "wrong.proto", "-d", '{"nodes": "////"}']
    refused = run(program("grpcurl"), *flags, core.address, SCHEDULE, check=False)
    assert "InvalidArgument" in refused.stderr
    assert "Update" in refused.stderr
    check_still_schedules(core)
