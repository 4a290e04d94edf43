"""Each question is asked with the real plugin, and then really done. The answer must be what happens."""

import json
import os
import urllib.error
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import spark as spark_objects
from harness.api import PODS
from harness.controllers import budget, controller_manager, replicas
from harness.gangs import PLUGINS, POD_GROUP_CRDS, gang, grouped, pod_group, task, task_group
from harness.objects import config_map, foreign_pod, node, pod, priority_class
from harness.programs import ROOT, run
from harness.storage import claim, clear_storage, mounts, storage_class, volume
from harness.wait import wait_equal, wait_for

JOB = ROOT / "examples/job.yaml"
NO = 3


def plugin(core, *arguments, kubeconfig=None, stdin=""):
    """Sees no kubeconfig but the one given."""
    flags = ["--server", f"http://{core.http}", *(["--kubeconfig", kubeconfig] if kubeconfig else [])]
    command = [ROOT / "bazel-bin/cli/kubectl-berth", "what-if", *flags, *arguments]
    return run(*command, stdin=stdin, check=False, env={"PATH": os.environ["PATH"]})


def ask(cluster, *arguments, items=(), trusted=True):
    """The answer as JSON. `items` are the documents of a file."""
    file = ["-f", "-"] if items else []
    text = "\n---\n".join(map(json.dumps, items))
    kubeconfig = cluster.plane.kubeconfig if trusted else None
    done = plugin(cluster.core, "-o", "json", *file, *arguments, kubeconfig=kubeconfig, stdin=text)
    assert done.returncode in (0, NO), done.stderr
    answer = json.loads(done.stdout)
    assert answer["yes"] == (done.returncode == 0)
    return answer


def fates(answer, part="asks"):
    return {fate["name"].removeprefix("default/"): (fate["outcome"], fate["node"]) for fate in answer[part]}


def start(cluster, *items):
    cluster.create(*items)
    cluster.start()
    cluster.wait_books()


def queues(of_a, of_b):
    children = [
        {"name": name, "resources": {"guaranteed": {"vcore": cpu}}} for name, cpu in {"a": of_a, "b": of_b}.items()
    ]
    root = {"name": "root", "submitacl": "*", "properties": {"preemption.delay": "1s"}, "queues": children}
    return json.dumps({"partitions": [{"name": "default", "queues": [root]}]})


def post(core, question, content_type="application/json", partition="default"):
    url = f"http://{core.http}/ws/v1/partition/{partition}/what-if"
    request = urllib.request.Request(url, json.dumps(question).encode(), {"Content-Type": content_type})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as error:
        return error.code, json.load(error)


@pytest.fixture
def controllers(cluster):
    manager = controller_manager(cluster.plane, cluster.directory, "job", "deployment", "replicaset", "disruption")
    manager.spawn()
    yield
    manager.kill()
    for group, kinds in {"batch": "jobs", "apps": "deployments replicasets", "policy": "poddisruptionbudgets"}.items():
        for kind in kinds.split():
            cluster.api.text(
                "DELETE", f"/apis/{group}/v1/namespaces/default/{kind}", {"propagationPolicy": "Background"}
            )
    cluster.plane.drop_finalizers("/api/v1", "pods")


def test_a_job_and_a_deployment_go_where_it_says(cluster, controllers):
    start(cluster, node("n1", 3), node("n2", 6), node("n3", 8), foreign_pod("f", 1, "n3"))
    shown = plugin(cluster.core, "-f", JOB, kubeconfig=cluster.plane.kubeconfig).stdout
    assert shown.startswith("Yes. Of the new work, 4 would start now.\n") and "default/Gang/train" in shown
    placed = Counter({"n3": 1})
    for text in (JOB.read_text(), json.dumps(replicas("web", 1, 5, kind="Deployment"))):
        (cluster.directory / "work.yaml").write_text(text)
        placed.update(on for _, on in fates(ask(cluster, "-f", cluster.directory / "work.yaml")).values())
        cluster.plane.kubectl("create", "-f", "-", stdin=text)
        wait_equal("the pods on each node", lambda: Counter(cluster.bound().values()), placed)
        cluster.wait_books()
    assert placed.total() == 10

    refused = ask(cluster, items=gang("g", 3, 2))
    assert not refused["yes"] and {outcome for outcome, _ in fates(refused).values()} == {"WAITS"}
    cluster.create(*gang("g", 3, 2))
    cluster.wait_refused("g1", refused["waiting"][0]["message"])


def test_it_names_the_victims_and_changes_nothing(cluster):
    cluster.api.ensure(priority_class("what-if-high", 1000))
    start(cluster, node("n1", 4), node("n2", 4), pod("a", 4, nodeName="n1"), *(pod(n, 2, nodeName="n2") for n in "bc"))
    for name in "abc":
        cluster.wait_running(name)
    urgent = pod("urgent", 3, priorityClassName="what-if-high")
    (cluster.directory / "queues.yaml").write_text(queues(1, 1))

    def everything():
        newest = cluster.core.rest("/ws/v1/events/batch?count=1")["HighestID"]
        return cluster.api.items(PODS), cluster.core.nodes(), cluster.core.queues(), newest

    wait_for("the applications to run", lambda: everything() == everything())
    before = everything()
    answer = ask(cluster, items=[urgent])
    ask(cluster, "--drain", "n2", "--config", cluster.directory / "queues.yaml", items=[urgent])
    assert fates(ask(cluster, items=[urgent]), "others") == fates(answer, "others")
    assert everything() == before

    [(outcome, foretold)] = fates(answer).values()
    assert outcome == "STARTS_AFTER_EVICTIONS"
    victims = {name for name, (fate, _) in fates(answer, "others").items() if fate == "EVICTED"}
    cluster.create(urgent)
    assert cluster.wait_bound("urgent") == foretold
    assert victims and set("abc") - set(cluster.bound()) == victims


def test_a_configuration_starts_and_evicts_whom_it_says(cluster):
    def in_queue(queue, name, **options):
        return pod(name, 2, labels={"berth.dev/queue": f"root.{queue}"}, **options)

    cluster.set_config({"queues.yaml": queues(1, 8)})
    start(cluster, node("n1", 8), *(in_queue("b", f"b{index}", nodeName="n1") for index in range(4)))
    cluster.create(*(in_queue("a", f"a{index}") for index in range(3)))
    cluster.wait_refused("a2")
    file = cluster.directory / "config.json"
    file.write_text(queues(1, 8))
    assert ask(cluster, "--config", file)["others"] == []
    file.write_text(json.dumps(config_map("berth-config", {"queues.yaml": queues(4, 4)})))
    answer = ask(cluster, "--config", file)
    outcomes = {name: outcome for name, (outcome, _) in fates(answer, "others").items() if outcome != "WAITS"}
    assert not answer["yes"] and Counter(outcomes.values()) == {"EVICTED": 2, "STARTS_AFTER_EVICTIONS": 2}
    foretold = set(cluster.bound()) ^ set(outcomes)
    cluster.set_config({"queues.yaml": queues(4, 4)})
    wait_equal("the bound pods", lambda: set(cluster.bound()), foretold)

    file.write_text("partitions: [{name: default, queues: [{name: root, queues: [{name: 'a b'}]}]}]")
    done = plugin(cluster.core, "--config", file)
    assert done.returncode == 1 and "a b" in done.stderr


def test_a_drain_goes_as_it_says(cluster, controllers):
    ssd = {"disk": "ssd"}
    daemon = foreign_pod("daemon", 1, "n1")
    owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "uid": "1", "controller": True}
    daemon["metadata"]["ownerReferences"] = [owner]
    work = [replicas("web", 2, labels={}), replicas("db", 1, labels={}, nodeSelector=ssd)]
    start(cluster, node("n1", 8, labels=ssd), daemon, *work, budget("web", {"app": "web"}, 1))
    wait_equal("the bound pods", lambda: len(cluster.bound()), 3)
    cluster.create(node("n2", 1), node("n3", 4))
    cluster.restart("core")
    cluster.wait_books()

    def by_owner(answer):
        return {name.split("-")[0]: fate for name, fate in fates(answer, "drained").items()}

    assert "be held back by budget default/web" in plugin(cluster.core, "--drain", "n1").stdout
    cluster.plane.kubectl("delete", "pdb", "web")
    wait_for("the budget to go", lambda: "budget" not in ask(cluster, "--drain", "n1")["message"])
    answer = ask(cluster, "--drain", "node/n1")
    assert by_owner(answer) == {"daemon": ("STAYS", ""), "web": ("STARTS_NOW", "n3"), "db": ("WAITS", "")}
    assert not answer["yes"] and answer["notes"] == []
    assert "--context" in " ".join(ask(cluster, "--drain", "n1", trusted=False)["notes"])
    cluster.plane.kubectl("drain", "n1", "--pod-selector=app")
    wait_equal("the nodes in use", lambda: sorted(cluster.bound().values()), ["n1", "n3"])
    [waiting] = wait_for("a new db", lambda: cluster.api.items(f"{PODS}?labelSelector=app=db"))
    cluster.wait_refused(waiting["metadata"]["name"], answer["waiting"][0]["message"])
    assert 'there is no node "n9"' in plugin(cluster.core, "--drain", "n9").stderr


def test_every_dialect_of_gang_is_understood(cluster, spark):
    cluster.plane.install_crds(*POD_GROUP_CRDS)
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--scheduler-name", "berth,spark-scheduler")
    start(cluster, spark_objects.node("n1", 6))

    def grouped_pods(size):
        group = pod_group(PLUGINS, f"of-{size}", minMember=size)
        return [group, *(grouped(group, f"p{size}-{index}", 2) for index in range(size))]

    dialects = [
        grouped_pods,
        lambda size: [task(f"y{size}-0", 2, "w", task_group("w", size, 2))],
        lambda size: [spark_objects.driver(f"s{size}", size - 1, cpu=2)],
    ]
    for make in dialects:
        assert ask(cluster, items=make(3))["yes"]
        assert not ask(cluster, items=make(4))["yes"]
    group, *members = grouped_pods(3)
    lacking = ask(cluster, items=members)
    assert not lacking["yes"] and "does not exist" in lacking["waiting"][0]["message"]
    cluster.create(group)
    assert ask(cluster, items=members)["yes"]
    for make in dialects:
        cluster.wait_refused(cluster.create(*make(4))[-1]["metadata"]["name"])
    cluster.create(*members)
    assert [cluster.wait_bound(each["metadata"]["name"]) for each in members] == ["n1"] * 3


def test_volumes_and_limit_ranges_count(cluster, request):
    request.addfinalizer(lambda: clear_storage(cluster.plane))
    request.addfinalizer(lambda: cluster.plane.kubectl("delete", "limitrange", "defaults"))
    disk = [storage_class("local"), volume("disk", "local", on="n2"), claim("data", "local")]
    start(cluster, node("n1", 8), node("n2", 2), *disk)
    cluster.api.patch("/api/v1/persistentvolumes/disk/status", {"status": {"phase": "Available"}})
    user = pod("user", 0, volumes=mounts("data"))
    assert fates(ask(cluster, items=[user])) == {"user": ("STARTS_NOW", "n2")}
    assert "does not exist" in ask(cluster, items=[pod("p", volumes=mounts("lost"))])["waiting"][0]["message"]
    spec = {"limits": [{"type": "Container", "defaultRequest": {"cpu": "3"}}]}
    limits = {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "defaults"}, "spec": spec}
    cluster.plane.kubectl("create", "-f", "-", stdin=json.dumps(limits))
    wait_for("the default to apply", lambda: not ask(cluster, items=[user])["yes"])
    cluster.create(user)
    cluster.wait_refused("user", "cpu")

    typo = plugin(
        cluster.core, "-f", "-", kubeconfig=cluster.plane.kubeconfig, stdin=json.dumps(pod("p", nodeSelectr={}))
    )
    assert typo.returncode == 1 and "nodeSelectr" in typo.stderr
    settings = [{"name": "settings", "configMap": {"name": "settings", "defaultMode": "OCTAL"}}]
    text = "---\n" + json.dumps(pod("p", volumes=settings, hostPID="NO")).replace('"OCTAL"', "0644").replace(
        '"NO"', "no"
    )
    as_kubectl_reads_it = plugin(cluster.core, "-f", "-", kubeconfig=cluster.plane.kubeconfig, stdin=text)
    assert as_kubectl_reads_it.returncode == 0, as_kubectl_reads_it.stderr
    unaided = ask(cluster, items=[user], trusted=False)
    assert unaided["yes"] and any("LimitRanges" in note for note in unaided["notes"])


def test_a_resource_quota_is_charged_for_every_pod(cluster, controllers, request):
    request.addfinalizer(lambda: cluster.plane.kubectl("delete", "resourcequota", "team"))
    start(cluster, node("n1", 8))
    hard = {"requests.cpu": "2500m", "secrets": "0"}
    cluster.plane.kubectl("create", "quota", "team", "--hard=" + ",".join(map("=".join, hard.items())))
    status = {"hard": hard, "used": {"requests.cpu": "0", "secrets": "0"}}
    cluster.api.patch("/api/v1/namespaces/default/resourcequotas/team/status", {"status": status})
    web = replicas("web", count=3, labels={})
    answer = ask(cluster, items=[web])
    assert sorted(fates(answer).values()) == [("STARTS_NOW", "n1"), ("STARTS_NOW", "n1"), ("WAITS", "")]
    assert not answer["yes"] and "default/team lacks requests.cpu" in answer["waiting"][0]["message"]
    cluster.create(web)
    wait_for("the refusal", lambda: "exceeded quota" in cluster.plane.kubectl("get", "events"))
    wait_equal("the bound pods", lambda: len(cluster.bound()), 2)


def test_files_in_every_form_and_bad_ones(core):
    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "7", "memory": "64Gi", "pods": "110"}}]})
    a, b = pod("a", 4), pod("b", 4)
    split = "1 would start now, 1 would wait"
    merged = """
kind: Pod
apiVersion: v1
metadata: {name: a}
spec:
  containers:
  - &main {name: one, resources: {limits: {cpu: 4}}}
  - {<<: *main, name: two}
"""
    for text, counts in {
        json.dumps(a, indent="\t") + json.dumps(b): split,
        json.dumps({"kind": "List", "items": [a, b]}): split,
        f"# two\r\n---\r\nkind: List\r\nitems: [{json.dumps(a)}]\r\n---\r\n{json.dumps(b)}": split,
        merged: "1 would wait",
        JOB.read_text(): "4 would wait",
    }.items():
        done = plugin(core, "-f", "-", stdin=text)
        assert done.returncode == NO and counts in done.stdout, (text, done.stdout, done.stderr)
    for text, cause in {
        "": "holds no objects",
        "a: [": "line 1",
        "name: x": "has no kind",
        "kind: Service": "make no pods: they hold Service",
        json.dumps(replicas("r", count="3")): "replicas must be a whole number",
        json.dumps(replicas("r", count=2_000_000_000)): "limit of 10000",
        json.dumps(pod("p", nodeName="n1")): "nodeName",
        json.dumps(pod("p", priorityClassName="high")): "PriorityClass high",
        json.dumps(a) * 2: "Pod a is given twice",
        "#" * 9_000_000: "standard input",
    }.items():
        done = plugin(core, "-f", "-", stdin=text)
        assert done.returncode == 1 and cause in done.stderr, (text[:200], done.stderr)
    assert "\x1b" not in plugin(core, "-f", "-", stdin=json.dumps(pod("\x1b[2J", 9))).stdout


def test_the_limits_of_size_and_concurrency(core):
    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "10000"}}]})

    def asks(count):
        shapes = [{"id": 1, "resources": {"cpu": "1"}}]
        return {"shapes": shapes, "asks": [{"id": f"a{index}", "shape_id": 1} for index in range(count)]}

    assert json.loads(core.grpcurl("berth.v1.WhatIf/Forecast", data=json.dumps(asks(1))).stdout)["yes"]
    assert (
        "limit of 10000" in core.grpcurl("berth.v1.WhatIf/Forecast", data=json.dumps(asks(10_001)), check=False).stderr
    )
    huge = {"queues_yaml": "#" * 9_000_000}
    assert "limit of 8388608" in core.grpcurl("berth.v1.WhatIf/Forecast", data=json.dumps(huge), check=False).stderr
    assert [post(core, question)[0] for question in (asks(10_001), {}, {"ask": 1})] == [400] * 3
    assert post(core, asks(1), "text/plain")[0] == 415
    assert post(core, asks(1), partition="other")[0] == 404
    assert core.get("/ws/v1/partition/default/what-if")[0] == 405

    largest = asks(10_000)
    with ThreadPoolExecutor(8) as pool:

        def crowd():
            statuses = Counter(status for status, _ in pool.map(lambda _: post(core, largest), range(8)))
            return statuses if 429 in statuses else None

        assert wait_for("a question to be turned away", crowd).keys() == {200, 429}
    assert post(core, largest)[1]["yes"]
    assert len(core.schedule({"asks": [{"id": "real", "resources": {"cpu": "10000"}}]})["placements"]) == 1
