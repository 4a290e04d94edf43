"""`kubectl berth`. A view may lag a little, so the first look at a change waits for it."""

import json
import re

import pytest

from harness.cluster import Cluster
from harness.control_plane import SHIM_USER
from harness.controllers import replicas
from harness.gangs import gang
from harness.objects import config_map, foreign_pod, node, pod, priority_class, queues_yaml
from harness.plugin import Plugin
from harness.process import free_address
from harness.programs import PLUGIN, ROOT, run
from harness.service_proxy import move_core_off_loopback, passes_in_own_network, publish_core
from harness.wait import wait_equal, wait_for

GPU = "nvidia.com/gpu"
ML = f"{{name: ml, submitacl: '*', resources: {{max: {{{GPU}: 3}}, guaranteed: {{memory: 12Gi}}}}}}"
QUEUES = queues_yaml(f"{{name: default, submitacl: '*'}}, {ML}", "{name: tag, value: namespace}")
STEERING = "\x1b[2J\u202e<b>"


def training(name):
    return pod(name, "1500m", requests={GPU: 2, "memory": "12Gi"}, namespace="ml", application="train")


class TestOneScene:
    @pytest.fixture(scope="class")
    def plugin(self, plane, tmp_path_factory):
        plane.clear()
        with Cluster(plane, tmp_path_factory.mktemp("scene")) as cluster:
            cluster.set_config({"queues.yaml": QUEUES})
            cluster.create(node("n2", resources={GPU: 4}, labels={"pool": "gpu"}), node("n10", 2))
            cluster.create(foreign_pod("agent", 2, "n10"), training("train-0"), *gang("g", 2, 1))
            cluster.create(pod("gated", schedulingGates=[{"name": "quota"}]), pod("other", schedulerName="volcano"))
            cluster.create(pod("odd", 0, annotations={"yunikorn.apache.org/app-id": STEERING}))
            cluster.create(pod("done", 0, application="once"), pod("g", 0))
            cluster.start()
            for name in ("ml/train-0", "g1", "g2", "odd", "done", "g"):
                cluster.wait_running(name)
            cluster.set_status("done", phase="Succeeded")
            cluster.create(training("train-1"), pod("huge", 20))
            cluster.wait_refused("ml/train-1")
            cluster.wait_refused("huge")
            cluster.wait_books()

            def counts():
                pods = cluster.core.rest("/ws/v1/partition/default/view/overview")["pods"]
                return {state: count for state, count in pods.items() if count}

            wait_equal("the view", counts, {"Bound": 5, "Waiting": 2})
            yield Plugin(cluster)

    @pytest.mark.parametrize(
        ("name", "state", "saying"),
        [
            ("huge", "Waiting", "2 lack cpu (needs 20"),
            ("ml/train-1", "Waiting", "root.ml"),
            ("pod/g1", "Bound", "it is on n2"),
            ("agent", "Bound", "not Berth's"),
            ("gated", "Gated", "quota"),
            ("other", "OtherScheduler", '"volcano"'),
            ("done", "Finished", "Succeeded"),
        ],
    )
    def test_why(self, plugin, name, state, saying):
        text = plugin.out("why", name)
        assert re.search(f"^State: +{state}$", text, re.M) and saying in text, text
        assert plugin.data("why", name)["state"] == state

    def test_why_wide_gives_the_numbers(self, plugin):
        assert re.search(r"^NODE_RESOURCE +cpu +2 +20 +4500m", plugin.out("why", "huge", "-owide"), re.M)

    def test_queues(self, plugin):
        (row,) = plugin.table("queues", "root.ml", "-o", "wide")
        want = {"PODS": "1", "WAITING": "1", "CPU": "1500m", "MEMORY": "12Gi", GPU.upper(): "2/3"}
        assert row.items() >= {**want, "GUARANTEED": "memory=12Gi"}.items()

    def test_nodes(self, plugin):
        assert [(row["NAME"], row["CPU"]) for row in plugin.table("nodes")] == [("n2", "3500m/8"), ("n10", "2/2")]
        assert [row["NAME"] for row in plugin.table("nodes", "--sort-by=load")] == ["n10", "n2"]
        assert [row["NAME"] for row in plugin.table("nodes", "-l", "pool=gpu")] == ["n2"]
        assert re.search(r"^default/agent +foreign +Bound +n10 +cpu=2", plugin.out("nodes", "n10"), re.M)

    def test_apps_and_trace(self, plugin):
        (row,) = plugin.table("apps", "-n", "ml", "-o", "wide")
        assert (row["NAME"], row["QUEUE"], row["WAITING"]) == ("train", "root.ml", "1") and "root.ml" in row["REASON"]
        assert plugin.table("apps", "-A", "--resource", GPU, "--sort-by", "used")[0]["NAMESPACE"] == "ml"
        story = plugin.out("trace", "train", "-n", "ml")
        assert re.search(r"(?s)Timeline:.*train-0.*node=n2.*Pods:.*ml/train-1 +ours +Waiting", story), story
        assert re.search(r"(?s)\+APP_ALLOC +done.* -\w+ +done.*APP_COMPLETING", plugin.out("trace", "once"))
        assert plugin.data("trace", "ml/train")["application"]["queue"] == "root.ml"
        assert re.search(
            r"Gangs:\n.*\n.* Running .* 2 +2 +0", plugin.out("trace", plugin.data("why", "g1")["application"])
        )

    def test_an_application_is_named_as_kubectl_names_its_owner(self, plugin):
        assert "Pod/huge" in [row["NAME"] for row in plugin.table("apps")]
        for name in ("huge", "pod/huge", "Pod/huge", "default/Pod/huge"):
            assert plugin.data("trace", name)["application"]["id"] == "default/Pod/huge"
            assert {it["application"] for it in plugin.data("events", "--app", name)["items"]} == {"default/Pod/huge"}
        assert "any of default/Gang/g, default/Pod/g" in plugin.error("trace", "g")

    def test_events(self, plugin):
        of_pod = plugin.data("events", "--pod", "ml/train-0")["items"]
        assert {event["pod"] for event in of_pod} == {"train-0"}
        assert [event["id"] for event in of_pod] == sorted(event["id"] for event in of_pod)
        assert {event["namespace"] for event in plugin.data("events", "--app", "ml/train")["items"]} == {"ml"}
        assert [row["OBJECT"] for row in plugin.table("events", "--search=GANG_STARTED")] == ["gang/default/Gang/g"]
        assert len(plugin.table("events", "-A", "--tail=3")) == 3
        assert "No events found in namespace empty." in plugin.run("events", "-n", "empty").stderr

    def test_yaml_reads_back_as_the_json(self, plugin, plane):
        indented = plugin.out("apps", "-A", "-o", "yaml").replace("\n", "\n  ")
        document = f"apiVersion: example.com/v1\nkind: Report\nmetadata: {{name: r}}\nspec:\n  {indented}"
        read = plane.kubectl("label", "--local", "-f-", "a=b", "-ojson", stdin=document)
        listed, want = json.loads(read)["spec"]["items"], plugin.data("apps", "-A")["items"]
        # A reason tells how long it has stood.
        assert [{**it, "message": ""} for it in listed] == [{**it, "message": ""} for it in want]
        assert any(STEERING in it["name"] for it in listed)

    @pytest.mark.parametrize("output", ["wide", "json", "yaml"])
    def test_users_text_cannot_steer_the_terminal(self, plugin, output):
        for words in (["apps"], ["why", "odd"], ["trace", STEERING]):
            text = plugin.out(*words, "-o", output)
            assert "\\u001b[2j\\u202e<b>" in text.lower() and not re.search("[\x1b\u202e]", text), text

    def test_the_namespace_is_the_context_s(self, plugin, plane, tmp_path):
        config = json.loads(plane.kubeconfig.read_text())
        config["contexts"].append({"name": "team", "context": {**config["contexts"][0]["context"], "namespace": "ml"}})
        (path := tmp_path / "config").write_text(json.dumps(config))
        assert [row["NAME"] for row in plugin.table("apps", f"--kubeconfig={path}", "--context=team")] == ["train"]
        assert "nowhere" in plugin.error("apps", f"--kubeconfig={path}", "--context=nowhere")

    @pytest.mark.parametrize(
        ("words", "code", "saying"),
        [
            ("why absent", 1, 'no pod "absent" in namespace default'),
            ("why ../../x", 1, "is not NAME"),
            ("why", 2, "expected: kubectl berth why POD"),
            ("qeueus", 2, 'did you mean "queues"'),
            ("queues ml", 1, "whole path"),
            ("nodes n?x=#", 1, 'no node "n?x=#"'),
            ("nodes --sort-by=colour", 1, "one of name, load, free"),
            ("trace train", 1, 'no application "train" in namespace default'),
            ("apps -o csv", 2, "json, yaml or wide"),
            ("events --since=soon", 1, "--since must be a duration"),
            ("queues --partition=east", 1, "Choose with --partition: default"),
            ("validate absent.yaml", 1, "No such file"),
        ],
    )
    def test_mistakes_are_named(self, plugin, words, code, saying):
        assert saying in plugin.error(*words.split(), code=code)

    def test_a_core_that_is_away_is_named(self, plugin):
        assert "cannot reach the core" in plugin.error("queues", "--server", free_address())

    def test_validate(self, plugin, tmp_path):
        assert plugin.out("validate", ROOT / "examples/queues.yaml").endswith(": valid\n")
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            (path := tmp_path / "queues.yaml").write_text(QUEUES, encoding=encoding, newline="\r\n")
            assert plugin.out("validate", path) == f"{path}: valid\n"
        bad = QUEUES.replace("12Gi", "12 gigs")
        assert "line 4: partitions[default].queues[root].queues[ml]" in plugin.error("validate", "-", stdin=bad)
        manifest = json.dumps(config_map("berth-config", {"queues.yaml": bad}))
        assert "ConfigMap berth-config, key queues.yaml" in plugin.error("validate", "-", stdin=manifest)
        misnamed = json.dumps(config_map("mine", {"queues.yaml": QUEUES}))
        assert 'does not read a ConfigMap named "mine"' in plugin.error("validate", "-", "--strict", stdin=misnamed)
        assert "only of: Pod" in plugin.error("validate", "-", stdin=json.dumps(pod("p")))
        assert "line 3: not YAML" in plugin.error("validate", "-", stdin="apiVersion: v1\ndata:\n\ta: b\n")
        assert "is empty" in plugin.error("validate", "-")


def test_a_victim_and_its_preemptor_take_a_node_s_room_once(cluster):
    cluster.create(node("n1", 4), priority_class("urgent", 10), pod("victim", 4))
    cluster.start()
    cluster.wait_running("victim")
    cluster.kubelet.pause()
    cluster.create(pod("urgent", 3, priorityClassName="urgent"))
    plugin = Plugin(cluster)
    wait_for("the reservation", lambda: "Reserved" in plugin.out("nodes", "n1"))
    assert plugin.table("nodes")[0]["CPU"] == "4/4"


def test_every_command_has_help_without_a_cluster():
    commands = re.findall(r"^  ([a-z-]+) ", run(PLUGIN, "--help", env={}).stdout.split("Commands:")[1], re.M)
    for command in {"why", "queues", "nodes", "apps", "trace", "events", "migrate", "validate"}:
        assert command in commands
        assert f"kubectl berth {command}" in run(PLUGIN, command, "--help", env={}).stdout.split("Examples:")[1]


def test_events_are_followed_across_a_restart_and_lists_across_pages(cluster):
    cluster.create(node("n0"))
    cluster.start()
    cluster.wait_books()
    plugin = Plugin(cluster)
    follower = plugin.spawn("events", "-f", "--tail=0", "--type=node")
    try:
        follower.wait_until("to begin", lambda: "TIME" in follower.log())
        cluster.create(node("n1"))
        follower.wait_until("to show n1", lambda: "node/n1" in follower.log())
        assert "node/n0" not in follower.log()
        cluster.restart("core")
        follower.wait_until("to go on", lambda: "node/n0" in follower.log().partition("has restarted")[2])
    finally:
        follower.kill()

    names = [f"m{index}" for index in range(2500)]
    cluster.core.schedule({"hello": {"partition": "big"}, "nodes": [{"name": name} for name in names]})
    wait_equal("the nodes", lambda: [row["NAME"] for row in plugin.table("nodes", "--partition=big")], names)
    events = plugin.data("events", "--partition=big", "--type=node", "--tail=-1")["items"]
    assert [event["node"] for event in events if event["change"] == "add"] == names


def test_migrate_shows_each_phase_and_fails_unless_the_pod_moves(moves):
    cluster = moves.cluster
    cluster.create(node("n1"), replicas("web"), pod("bare"))
    moves.start("replicaset")
    name = moves.wait_pods("web", "n1")[0]["metadata"]["name"]
    cluster.wait_running("bare")
    cluster.create(node("n2"), node("n3"), node("tiny", "100m"), foreign_pod("busy", 6, "n3"))
    cluster.wait_books()
    plugin = Plugin(cluster)
    assert 'no pod "absent"' in plugin.error("migrate", "absent") and not moves.names()
    assert re.search("ended as Refused: .*no controller", plugin.error("migrate", "bare"))
    told = plugin.out("migrate", name, "--to", "n3")
    assert re.search(f"(?s)created.*Evicting.*Succeeded.*Moved default/{name} from n1 to n3", told), told
    name = moves.wait_pods("web", "n3")[0]["metadata"]["name"]
    assert "has not finished within --timeout" in plugin.error("migrate", name, "--to=tiny", "--timeout=1s")


def test_it_reaches_the_core_through_the_service_proxy(request, tmp_path):
    if passes_in_own_network(f"{__file__}::{request.node.name}", tmp_path):
        return
    cluster = request.getfixturevalue("cluster")
    port = move_core_off_loopback(cluster)
    cluster.create(node("n1"), pod("huge", 20), pod("odd", annotations={"yunikorn.apache.org/app-id": "a b/c%2F&"}))
    cluster.start()
    cluster.wait_refused("huge")
    plugin = Plugin(cluster, direct=False)
    assert "there is no Service berth-system/berth" in plugin.error("queues")
    publish_core(cluster, port)

    assert "lacks cpu" in plugin.out("why", "huge")
    assert 'no pod "absent"' in plugin.error("why", "absent")
    assert plugin.table("nodes", f"--service-port={port}")[0]["NAME"] == "n1"
    assert plugin.data("trace", "a b/c%2F&")["pods"][0]["name"] == "odd"
    assert plugin.out("validate", "-", stdin=QUEUES) == "standard input: valid\n"
    assert "--service-port" in plugin.error("queues", "--service-port=grpc")

    # The rights that docs/kubectl.md names are needed, and enough.
    as_user = f"--kubeconfig={cluster.plane.shim_kubeconfig}"
    assert '"berth:http"' in plugin.error("queues", as_user)
    role = ["berth-viewer", "--namespace=berth-system"]
    cluster.plane.kubectl(
        "create", "role", *role, "--verb=get,create", "--resource=services/proxy", "--resource-name=berth:http"
    )
    cluster.plane.kubectl("create", "rolebinding", *role, "--role=berth-viewer", f"--user={SHIM_USER}")
    wait_for("the right to hold", lambda: plugin.run("validate", "-", as_user, stdin=QUEUES, check=False).stdout)
    assert plugin.table("queues", as_user)[0]["NAME"] == "root"

    cluster.core.kill()
    assert "cannot reach the core through Service berth-system/berth" in plugin.error("queues")
