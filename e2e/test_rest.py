"""The /ws/v1 routes of a real core that grpcurl feeds."""

import contextlib
import http.client
import json
import time
from unittest.mock import ANY

import pytest

from harness.berth import Core
from harness.objects import node, pod

P = "/ws/v1/partition/default"
SECOND = 10**9
GI = 2**30
NOTHING_PENDING = -(2**31)

QUEUES = """
partitions:
  - name: default
    nodesortpolicy: {type: binpacking, resourceweights: {vcore: 4, memory: 1}}
    placementrules:
      - name: provided
      - name: user
        create: true
        filter: {type: allow, users: ["^c"], groups: [guests]}
        parent: {name: fixed, value: root.people}
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: a
            resources: {max: {vcore: 40}}
            limits:
              - {groups: [dev], maxresources: {vcore: 38}}
              - {users: [idle], maxapplications: 1}
              - {users: ["*"], maxapplications: 5}
            queues:
              - name: x
                maxapplications: 7
                resources: {guaranteed: {vcore: 10}, max: {memory: 64Gi}}
                properties: {priority.offset: 100, preemption.delay: 1h, application.sort.policy: fair}
          - name: b/c
          - name: people
            parent: true
            childtemplate: {maxapplications: 2, resources: {max: {cpu: 0.5}}}
"""


def work(key, application, cpu, memory=0, **more):
    resources = {"cpu": str(cpu), "memory": f"{memory}Gi"}
    return {"id": key, "application": application, "resources": resources, "create_time": 5 * SECOND, **more}


def send(core, method, path, body=None, headers=None):
    with contextlib.closing(http.client.HTTPConnection(core.http)) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response.status, dict(response.getheaders()), response.read().decode()


def get(core, path):
    status, body = core.get(path)
    assert status == 200, body
    return json.loads(body)


def ids(core, path):
    return sorted(application["applicationID"] for application in get(core, path))


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A cluster of 100 cores and 400Gi, of which applications use 70 and 100Gi. Tests only read it."""
    directory = tmp_path_factory.mktemp("rest")
    (directory / "queues.yaml").write_text(QUEUES)
    core = Core(directory, "--config", str(directory / "queues.yaml"))
    try:
        core.start()
        core.schedule(
            {
                "nodes": [{"name": name, "capacity": {"cpu": "50", "memory": "200Gi"}} for name in ("n1", "n2")],
                "applications": [
                    {"id": "etl", "queue": "root.a.x", "user": "ann", "groups": ["dev"], "create_time": SECOND},
                    {"id": 'we/b "1"', "queue": "root.b/c", "user": "bo"},
                    {"id": "fresh", "user": "cy"},
                    {"id": "lost", "queue": "root.nope", "user": "bo"},
                    {"id": "done", "queue": "root.b/c", "user": "bo"},
                ],
                "allocations": [
                    work("e1", "etl", 34, 50, node="n1", name="driver", preemption={"originator": True}),
                    work("w1", 'we/b "1"', 36, 50, node="n2"),
                    work("d1", "done", 2, node="n2"),
                    work("foreign", "", 9, node="n1"),
                ],
                "asks": [work("e2", "etl", 1, 15, priority=5, labels={"role": "worker"}), work("l1", "lost", 1)],
            },
            {"removed_applications": ["done"]},
        )
        yield core
        assert not core.crashed, core.log_tail()
    finally:
        core.kill()


def test_clusters_and_partitions(busy):
    [cluster] = get(busy, "/ws/v1/clusters")
    assert cluster == {"startTime": ANY, "partition": "default", "clusterName": "kubernetes"}
    assert cluster["startTime"] / SECOND == pytest.approx(time.time(), abs=3600)
    assert get(busy, "/ws/v1/partitions") == [
        {
            "clusterId": "mycluster",
            "name": "default",
            "capacity": {
                "capacity": {"memory": 400 * GI, "vcore": 100_000},
                "usedCapacity": {"memory": 100 * GI, "vcore": 70_000},
                "utilization": {"memory": 25, "vcore": 70},
            },
            "nodeSortingPolicy": {"type": "binpacking", "resourceWeights": {"memory": 1, "vcore": 4}},
            "preemptionEnabled": True,
            "quotaPreemptionEnabled": False,
            "totalNodes": 2,
            "applications": {"New": 1, "Running": 2, "Rejected": 1, "Completed": 1, "total": 5},
            "totalContainers": 2,
            "state": "Active",
            "lastStateTransitionTime": cluster["startTime"],
        }
    ]


def test_a_leaf_queue(busy):
    assert get(busy, f"{P}/queue/root.A.x") == {
        "queuename": "root.a.x",
        "status": "Active",
        "partition": "",
        "pendingResource": {"memory": 15 * GI, "vcore": 1000},
        "maxResource": {"memory": 64 * GI},
        "guaranteedResource": {"vcore": 10_000},
        "allocatedResource": {"memory": 50 * GI, "vcore": 34_000},
        "headroom": {"memory": 14 * GI, "vcore": 6000},
        "isLeaf": True,
        "isManaged": True,
        "properties": {"priority.offset": "100", "preemption.delay": "1h", "application.sort.policy": "fair"},
        "parent": "root.a",
        "absUsedCapacity": {"memory": 78},
        "maxRunningApps": 7,
        "runningApps": 1,
        "currentPriority": 105,
        "sortingPolicy": "fair",
        "prioritySorting": True,
        "preemptionEnabled": True,
        "isPreemptionFence": False,
        "preemptionDelay": "1h0m0s",
        "quotaPreemptionDelay": "0s",
        "isPriorityFence": False,
        "priorityOffset": 100,
    }


def test_the_queue_tree(busy):
    root = get(busy, f"{P}/queues")
    assert (root["partition"], root["maxResource"]["vcore"]) == ("default", 100_000)
    assert root["childNames"] == ["root.a", "root.b/c", "root.people"]
    a, slashed, people = root["children"]
    assert a == get(busy, f"{P}/queue/root.a?subtree")
    assert a["children"] == [get(busy, f"{P}/queue/root.a.x")]
    assert {key: value for key, value in a.items() if key != "children"} == get(busy, f"{P}/queue/root.a")
    assert slashed == get(busy, f"{P}/queue/root.b%2Fc") == get(busy, f"{P}/queue/root.b%252Fc")
    assert people["template"] == {"maxApplications": 2, "maxResource": {"vcore": 500}}
    [made] = people["children"]
    assert (made["queuename"], made["isManaged"], made["maxResource"]) == ("root.people.cy", False, {"vcore": 500})
    assert made["currentPriority"] == NOTHING_PENDING


def test_an_application(busy):
    tags = {"creationTime": "5", "kubernetes.io/meta/namespace": "default"}
    used = {"memory": 50 * GI, "vcore": 34_000}
    pending = {"memory": 15 * GI, "vcore": 1000}
    application = get(busy, f"{P}/queue/root.a.x/application/etl")
    assert application == {
        "applicationID": "etl",
        "usedResource": used,
        "maxUsedResource": used,
        "pendingResource": pending,
        "partition": "default",
        "queueName": "root.a.x",
        "submissionTime": SECOND,
        "requests": [
            {
                "allocationKey": "e2",
                "allocationTags": {**tags, "kubernetes.io/label/role": "worker"},
                "requestTime": 5 * SECOND,
                "resource": pending,
                "priority": "5",
                "applicationId": "etl",
                "allocationLog": [{"message": "Not enough queue quota", "lastOccurrence": ANY, "count": 1}],
                "schedulingAttempted": True,
            }
        ],
        "allocations": [
            {
                "allocationKey": "e1",
                "allocationTags": {**tags, "kubernetes.io/meta/podName": "driver"},
                "requestTime": 5 * SECOND,
                "allocationTime": 5 * SECOND,
                "resource": used,
                "priority": "0",
                "nodeId": "n1",
                "applicationId": "etl",
                "originator": True,
            }
        ],
        "applicationState": "Running",
        "user": "ann",
        "groups": ["dev"],
        "stateLog": [{"time": ANY, "applicationState": state} for state in ("Accepted", "Running")],
        "maxRequestPriority": 5,
        "startTime": application["stateLog"][-1]["time"] // 10**6,
        "resourceHistory": {},
    }
    fresh = get(busy, f"{P}/application/fresh")
    assert (fresh["startTime"], fresh["maxRequestPriority"]) == (-62135596800000, NOTHING_PENDING)
    assert get(busy, f"{P}/application/we%2Fb%20%221%22")["user"] == "bo"


def test_lists_of_applications(busy):
    assert ids(busy, f"{P}/applications/Active") == ["etl", "fresh", 'we/b "1"']
    assert ids(busy, f"{P}/applications/active?status=NEW") == ["fresh"]
    assert ids(busy, f"{P}/applications/active?status=failing") == []
    assert ids(busy, f"{P}/queue/root.a.x/applications") == ["etl"]
    assert ids(busy, f"{P}/queue/root.a.x/applications/active?status=accepted") == []
    assert ids(busy, f"{P}/queue/root.a/applications") == []
    [lost] = get(busy, f"{P}/applications/rejected")
    assert (lost["applicationID"], lost["applicationState"], lost["queueName"]) == ("lost", "Rejected", "root.nope")
    assert "root.nope" in lost["rejectedMessage"]
    [done] = get(busy, f"{P}/applications/completed")
    assert (done["applicationState"], done["maxUsedResource"]) == ("Completed", {"vcore": 2000})
    assert done["finishedTime"] == done["stateLog"][-1]["time"]


def test_usage(busy):
    used = {"resourceUsage": {"memory": 50 * GI, "vcore": 34_000}, "runningApplications": ["etl"]}

    def tree(**limit):
        middle = {"queuePath": "root.a", **used, **limit, "children": [{"queuePath": "root.a.x", **used}]}
        return {"queuePath": "root", **used, "children": [middle]}

    ann, bo, idle = get(busy, f"{P}/usage/users")
    assert ann == {"userName": "ann", "groups": {"etl": "dev"}, "queues": tree(maxApplications=5)}
    assert bo == get(busy, "/ws/v1/partition/any/usage/user/bo")
    assert idle["queues"] == {"queuePath": "root", "children": [{"queuePath": "root.a", "maxApplications": 1}]}
    dev = {"groupName": "dev", "applications": ["etl"], "queues": tree(maxResources={"vcore": 38_000})}
    assert get(busy, f"{P}/usage/groups") == [dev]
    assert get(busy, f"{P}/usage/group/dev") == dev


def test_placement_rules(busy):
    assert get(busy, f"{P}/placementrules") == [
        {"name": "provided", "parameters": {"create": "false"}},
        {
            "name": "user",
            "parameters": {"create": "true"},
            "filter": {"type": "allow", "groupList": ["guests"], "userExp": "^c"},
            "parentRule": {
                "name": "fixed",
                "parameters": {"create": "false", "queue": "root.people", "qualified": "true"},
            },
        },
        {"name": "recovery", "parameters": {"queue": "root.@recovery@"}},
    ]


def test_node_utilization_leaves_out_foreign_work(busy):
    [partition] = get(busy, "/ws/v1/scheduler/node-utilizations")
    buckets = {entry["type"]: entry["utilization"] for entry in partition["utilizations"]}
    assert [bucket["bucketName"] for bucket in buckets["vcore"]] == [f"{n}-{n + 10}%" for n in range(0, 100, 10)]
    assert {b["bucketName"]: b["nodeNames"] for b in buckets["vcore"] if "numOfNodes" in b} == {
        "60-70%": ["n1"],
        "70-80%": ["n2"],
    }
    assert buckets["memory"][2] == {"bucketName": "20-30%", "numOfNodes": 2, "nodeNames": ["n1", "n2"]}


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/ws/v1/partition/nope/queues", 404, "Partition not found"),
        ("/ws/v1/config?partition=nope", 404, "Partition not found"),
        (f"{P}/queue/root.nope/applications", 404, "Queue not found"),
        (f"{P}/application/done", 404, "Application not found"),
        (f"{P}/application/lost", 404, "Application not found"),
        (f"{P}/queue/root.a/application/etl", 404, "Application not found"),
        (f"{P}/node/nope", 404, "Node not found"),
        (f"{P}/usage/user/nope", 404, "User not found"),
        (f"{P}/usage/group/nope", 404, "Group not found"),
        (f"{P}/usage/user/9z", 400, "Invalid user name"),
        (f"{P}/usage/group/a@b", 400, "Invalid group name"),
        (f"{P}/queue/root..a", 400, ANY),
        (f"{P}/queue/root.%25zz", 400, ANY),
        (f"{P}/applications/running", 400, ANY),
        (f"{P}/applications/active?status=completed", 400, ANY),
        (f"{P}/queue/root.a.x/applications/completed", 400, ANY),
    ],
)
def test_errors(busy, path, status, message):
    got, body = busy.get(path)
    assert (got, json.loads(body)) == (status, {"status_code": status, "message": message, "description": message})


def test_methods_and_headers(busy):
    for path, method, methods in (("partitions", "GET", "GET, OPTIONS"), ("validate-conf", "POST", "OPTIONS, POST")):
        assert send(busy, method, f"/ws/v1/{path}")[1]["Content-Type"] == "application/json; charset=UTF-8"
        for attempt, want in ((method, 200), ("OPTIONS", 200), ("DELETE", 405)):
            status, headers, _ = send(busy, attempt, f"/ws/v1/{path}")
            assert (status, headers["Access-Control-Allow-Methods"]) == (want, methods)
            assert headers["Access-Control-Allow-Origin"] == "*"
            assert headers["Access-Control-Allow-Headers"] == "X-Requested-With,Content-Type,Accept,Origin"
    assert [busy.get(path)[0] for path in ("/nope", "/ws/v1/nope", P, f"{P}/nope")] == [404] * 4


def validate(core, text, query=""):
    status, _, body = send(core, "POST", f"/ws/v1/validate-conf{query}", text)
    assert status == 200
    return json.loads(body)


def test_the_configuration_is_shown_and_validated(busy):
    _, headers, text = send(busy, "GET", "/ws/v1/config")
    shown = json.loads(send(busy, "GET", "/ws/v1/config", headers={"Accept": "application/json"})[2])
    assert headers["Content-Type"] == "application/x-yaml; charset=UTF-8"
    assert shown["Checksum"] in text
    assert shown["Partitions"][0]["Queues"][0]["Queues"][0]["Resources"] == {"Max": {"vcore": "40"}}
    assert validate(busy, text) == {"allowed": True}
    assert validate(busy, QUEUES.replace("submitacl", "sumbitacl")) == {
        "allowed": False,
        "reason": 'line 13: partitions[default].queues[root].sumbitacl: unknown key; did you mean "submitacl"?',
    }
    [warning] = validate(busy, QUEUES.replace("priority.offset", "priority.ofset"), "?warnings")["warnings"]
    assert 'did you mean "priority.offset"?' in warning


def test_the_state_dump(busy):
    status, headers, _ = send(busy, "GET", "/ws/v1/fullstatedump")
    assert status == 301
    dump = get(busy, headers["Location"])
    assert dump == {
        "timestamp": ANY,
        "partitions": get(busy, "/ws/v1/partitions"),
        "applications": [
            application
            for state in ("active", "completed", "rejected")
            for application in get(busy, f"{P}/applications/{state}")
        ],
        "appHistory": ANY,
        "nodes": [{"partitionName": "default", "nodesInfo": get(busy, f"{P}/nodes")}],
        "clusterInfo": get(busy, "/ws/v1/clusters"),
        "containerHistory": ANY,
        "queues": [get(busy, f"{P}/queues")],
        "logLevel": "info",
        "config": ANY,
        "placementRules": [{"partition": "default", "rules": get(busy, f"{P}/placementrules")}],
    }
    assert dump["appHistory"][0] == get(busy, "/ws/v1/history/apps")[0] == {"timestamp": ANY, "totalApplications": "0"}
    assert get(busy, "/ws/v1/history/containers")[0] == {"timestamp": ANY, "totalContainers": "0"}


def test_a_core_without_partitions(core):
    assert get(core, "/ws/v1/partitions") == get(core, "/ws/v1/clusters") == []
    assert get(core, "/ws/v1/scheduler/node-utilizations") is None
    assert "preemption.priority: enabled" in core.get("/ws/v1/config")[1]


def test_each_shims_configuration_and_settings_are_shown(core):
    settings = {"service.clusterId": "east"}
    text = "partitions: [{name: gpu, queues: [{name: train}]}]"
    core.schedule({"hello": {"partition": "gpu"}, "configuration": {"queues_yaml": text, "settings": settings}})
    core.schedule({"nodes": [{"name": "n1"}]})
    shown = json.loads(send(core, "GET", "/ws/v1/config?partition=gpu", headers={"Accept": "application/json"})[2])
    assert (shown["Partitions"][0]["Name"], shown["Extra"]) == ("gpu", settings)
    assert "train" not in core.get("/ws/v1/config")[1]
    assert [partition["clusterId"] for partition in get(core, "/ws/v1/partitions")] == ["mycluster", "east"]


def test_health_follows_the_state(core):
    def failed():
        health = get(core, "/ws/v1/scheduler/healthcheck")
        assert len(health["HealthChecks"]) == 9
        checks = {c["Name"]: c["DiagnosisMessage"] for c in health["HealthChecks"] if not c["Succeeded"]}
        assert health["Healthy"] == (not checks)
        return checks

    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "2"}}], "asks": [work("a", "", 2)]})
    assert failed() == {}
    core.schedule({"allocations": [work("foreign", "", 1, node="n1")]})
    assert failed() == {"Negative resources": "1 found: default: n1"}
    core.schedule({"removed_nodes": ["n1"]})
    assert failed() == {"Failed nodes": "1 found: default: n1"}


def test_a_preemption_in_progress(core):
    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "2"}}], "asks": [work("low", "", 2, namespace="a")]})
    core.schedule({"asks": [work("high", "", 2, namespace="b", priority=9)]})
    node = get(core, f"{P}/node/n1")
    assert (node["isReserved"], node["reservations"], node["allocations"][0]["preempted"]) == (True, ["high"], True)
    assert get(core, f"{P}/queue/root.a")["preemptingResource"] == {"vcore": 2000}
    assert "preemptingResource" not in get(core, f"{P}/queue/root.b")
    asker = get(core, f"{P}/application/b%2Fdefault")
    assert (asker["hasReserved"], asker["reservations"]) == (True, ["high"])
    assert asker["requests"][0]["triggeredPreemption"]
    assert get(core, "/ws/v1/scheduler/healthcheck")["Healthy"]


def test_scripts_know_an_application_by_its_label(cluster):
    cluster.create(
        node("n1"), *(pod("p", namespace=space, labels={"applicationId": "train"}) for space in ("ml", "web"))
    )
    cluster.start()
    assert cluster.wait_bound("ml/p") == cluster.wait_bound("web/p")

    def shown(route):
        application = cluster.core.rest(f"{P}/{route}")
        return application["applicationID"], application["queueName"], application["allocations"][0]["applicationId"]

    assert shown("application/train") == ("train", "root.ml", "train")
    assert shown("queue/root.web/application/train") == ("train", "root.web", "train")
    assert shown("application/web%2Ftrain") == ("train", "root.web", "train")
