"""How labels and annotations lead pods into queues, and what those queues then allow."""

import json

import pytest

from harness.objects import container, foreign_pod, namespace, node, pod, priority_class, queues_yaml
from harness.wait import wait_equal, wait_for

Y = "yunikorn.apache.org/"
P = "/ws/v1/partition/default"
RECOVERY = "root.@recovery@"
OPEN = "submitacl: '*'"

each_restart = pytest.mark.parametrize("which", ["core", "shim", "both"])


def asking(queue, name, cpu=1, user=None, groups=(), **options):
    info = {f"{Y}user.info": json.dumps({"user": user, "groups": groups})} if user else {}
    return pod(name, cpu, labels={"queue": f"root.{queue}"}, annotations=info, **options)


def limited(queue, cpu):
    return f"{{name: {queue}, {OPEN}, resources: {{max: {{vcore: {cpu}}}}}}}"


def start(cluster, queues, *items, rules=""):
    cluster.set_config({"queues.yaml": queues_yaml(queues, rules)})
    cluster.create(node("n1", 20), *items)
    cluster.start()


def record(cluster, name, *keys):
    cluster.wait_bound(name)
    annotations = cluster.pod(name)["metadata"]["annotations"]
    return [annotations[f"berth.dev/bound-{key}"] for key in keys]


def queue_of(cluster, name):
    return record(cluster, name, "queue")[0]


def relabel(cluster, name, labels):
    cluster.api.patch(cluster.path(name), {"metadata": {"labels": labels}})


def annotate(cluster, space, annotations):
    """Namespaces outlive a test, so each test has its own."""
    cluster.api.ensure(namespace(space))
    cluster.api.patch(f"/api/v1/namespaces/{space}", {"metadata": {"annotations": annotations}})


def wait_usage(cluster, want):
    """Thousandths of a CPU in each leaf that uses any."""

    def usage(queue):
        if not queue["isLeaf"]:
            return {path: cpu for child in queue.get("children", []) for path, cpu in usage(child).items()}
        cpu = queue.get("allocatedResource", {}).get("vcore")
        return {queue["queuename"]: cpu} if cpu else {}

    wait_equal("the queues' usage", lambda: usage(cluster.core.rest(f"{P}/queues")), want)


def test_yunikorn_s_keys_work_and_ours_win(cluster):
    theirs = {f"{Y}app-id": "theirs", f"{Y}queue": "root.a"}
    info = {f"{Y}user.info": '{"user":"mira","groups":["ml"]}'}
    ours = {"berth.dev/app-id": "ours", "berth.dev/queue": "root.b", "berth.dev/user": "bo", "berth.dev/groups": "x,y"}
    start(
        cluster,
        f"{{name: a, {OPEN}}}, {{name: b, {OPEN}}}, {{name: default, {OPEN}}}",
        pod("theirs", labels=theirs, annotations=info),
        pod("ours", labels=theirs, annotations={**info, **ours}),
        pod("spark", labels={"spark-app-selector": "spark-1", "queue": "b"}, annotations={f"{Y}user.info": "{"}),
        pod("unique", labels={"applicationId": "default-uniqueautogen"}),
    )
    uid = cluster.pod("unique")["metadata"]["uid"]
    for name, want in {
        "theirs": ["default/theirs", "root.a", "mira", '["ml"]'],
        "ours": ["default/ours", "root.b", "bo", '["x","y"]'],
        "spark": ["default/spark-1", "root.b", "nobody", ""],
        "unique": [f"default/default-{uid}", "root.default", "nobody", ""],
    }.items():
        assert record(cluster, name, "application", "queue", "user", "groups") == want
    assert f"pod default/spark: {Y}user.info is ignored" in cluster.shim.log()


def test_equal_ids_in_two_namespaces_share_neither_queue_nor_user(cluster):
    pods = [asking(who, "p", user=who, namespace=f"equal-{who}", application="train") for who in "ab"]
    start(cluster, f"{limited('a', 9)}, {limited('b', 9)}", *pods)
    for who in "ab":
        assert record(cluster, f"equal-{who}/p", "queue", "user") == [f"root.{who}", who]


@each_restart
def test_the_first_pod_fixes_queue_user_and_groups(cluster, which):
    start(cluster, f"{{name: a, submitacl: ' ml'}}, {limited('b', 9)}")
    cluster.create(asking("a", "z-first", user="mira", groups=["ml"], application="x"))
    cluster.wait_bound("z-first")
    cluster.create(asking("b", "b-second", user="bo", application="x"))
    want = ["root.a", "mira", '["ml"]', "z-first"]
    assert record(cluster, "b-second", "queue", "user", "groups", "originator") == want
    cluster.delete("z-first")
    relabel(cluster, "b-second", {"berth.dev/app-id": "y", "berth.dev/queue": "root.b"})
    cluster.restart(which)
    cluster.create(asking("b", "a-third", user="bo", application="x"))
    assert record(cluster, "a-third", "queue", "user", "groups", "originator") == want
    wait_usage(cluster, {"root.a": 2000})


def test_a_dynamic_queue_is_recovered_from_the_record_and_not_from_an_edited_label(cluster):
    start(
        cluster, f"{{name: made, parent: true, {OPEN}}}", asking("made.a", "p"), rules="{name: provided, create: true}"
    )
    assert queue_of(cluster, "p") == "root.made.a"
    relabel(cluster, "p", {"queue": "root.made.b"})
    cluster.restart()
    wait_usage(cluster, {"root.made.a": 1000})


def test_a_missing_or_denied_queue_is_named_until_it_is_mended(cluster):
    closed = "{name: closed, submitacl: 'ann ml'}"
    start(
        cluster,
        closed,
        asking("typo", "misspelt", user="ann"),
        asking("later", "early"),
        asking("closed", "stranger", user="bo"),
        asking("closed", "member", user="cy", groups=["ml"]),
    )
    assert queue_of(cluster, "member") == "root.closed"
    for name, saying in {"misspelt": "root.typo does not", "early": "root.later", "stranger": "bo may not"}.items():
        assert cluster.wait_refused(name, saying)["reason"] == "Waiting"
    relabel(cluster, "misspelt", {"queue": "root.closed"})
    assert queue_of(cluster, "misspelt") == "root.closed"
    relabel(cluster, "stranger", {"berth.dev/groups": "ml"})
    assert queue_of(cluster, "stranger") == "root.closed"
    cluster.set_config({"queues.yaml": queues_yaml(f"{closed}, {limited('later', 1)}")})
    assert queue_of(cluster, "early") == "root.later"


def test_a_pod_that_arrives_bound_passes_the_acls_or_lands_in_the_recovery_queue(cluster):
    start(cluster, "{name: a, submitacl: ann}", foreign_pod("foreign", 4, "n1"))
    cluster.create(asking("a", "admitted", 1, "ann", nodeName="n1"), asking("a", "denied", 2, "bo", nodeName="n1"))
    wait_usage(cluster, {"root.a": 1000, RECOVERY: 2000})
    cluster.restart()
    wait_usage(cluster, {"root.a": 1000, RECOVERY: 2000})
    relabel(cluster, "denied", {"berth.dev/user": "ann"})
    wait_usage(cluster, {"root.a": 3000})
    cluster.check_books()


def test_only_a_pod_that_lacks_a_node_is_unschedulable(cluster):
    start(cluster, f"{limited('small', 2)}, {limited('large', 99)}", asking("small", "a", 3), asking("large", "b", 30))
    assert cluster.wait_refused("a", "root.small is at its limit")["reason"] == "Waiting"
    assert cluster.wait_refused("b", "lacks cpu")["reason"] == "Unschedulable"


def test_finished_pods_give_back_their_quota_once(cluster):
    start(cluster, limited("etl", 6), asking("etl", "a", 3), asking("etl", "b", 3))
    cluster.wait_running("a")
    cluster.wait_running("b")
    cluster.create(asking("etl", "c", 6))
    cluster.set_status("a", phase="Succeeded")
    wait_usage(cluster, {"root.etl": 3000})
    cluster.wait_refused("c", "at its limit")
    cluster.set_status("b", phase="Failed")
    cluster.wait_bound("c")
    cluster.delete("a", "b")
    cluster.create(asking("etl", "d", 1))
    cluster.wait_refused("d", "6 of 6 in use")
    cluster.restart()
    wait_usage(cluster, {"root.etl": 6000})
    assert cluster.node_of("d") is None


def test_a_user_s_usage_does_not_leak(cluster):
    limits = "[{users: [u1], maxresources: {vcore: 5}}, {groups: [g1], maxresources: {vcore: 9}}]"
    pods = [asking("a", name, 4, "u1", ["g1"], application="x") for name in ("x1", "x2")]
    start(cluster, f"{{name: a, {OPEN}, limits: {limits}}}", *pods)
    cluster.wait_bound("x1")
    cluster.wait_refused("x2", "User u1")
    cluster.api.delete("/api/v1/namespaces/default/pods")
    wait_usage(cluster, {})
    for holders in ("users", "groups"):
        usage = [holder["queues"].get("resourceUsage", {}) for holder in cluster.core.rest(f"{P}/usage/{holders}")]
        assert not any(amount for each in usage for amount in each.values())
    assert cluster.used_cpu("n1") == 0
    cluster.create(asking("a", "y", 5, "u1", ["g1"]))
    assert cluster.wait_bound("y") == "n1"


@each_restart
def test_removing_a_queue_or_lowering_a_limit_loses_no_pod(cluster, which):
    start(cluster, f"{limited('gone', 9)}, {limited('cut', 9)}", asking("gone", "a", 2), asking("cut", "b", 4))
    wait_equal("the bound pods", lambda: len(cluster.bound()), 2)
    lowered = queues_yaml(limited("cut", 3))
    cluster.set_config({"queues.yaml": lowered})
    cluster.wait_accepted(lowered)
    wait_usage(cluster, {"root.gone": 2000, "root.cut": 4000})
    cluster.restart(which)
    cluster.create(asking("gone", "c"), asking("cut", "d"))
    cluster.wait_refused("c", "root.gone")
    cluster.wait_refused("d", "root.cut is at its limit")
    wait_usage(cluster, {"root.gone" if which == "shim" else RECOVERY: 2000, "root.cut": 4000})
    assert all("deletionTimestamp" not in cluster.pod(name)["metadata"] for name in "ab")
    cluster.delete("b")
    assert queue_of(cluster, "d") == "root.cut"
    cluster.check_books()


@pytest.mark.parametrize(
    ("space", "quota", "guaranteed", "max_apps"),
    [
        ("quota-theirs", f"{Y}namespace.quota", f"{Y}namespace.guaranteed", f"{Y}namespace.maxApps"),
        ("quota-ours", "berth.dev/quota", "berth.dev/guaranteed", "berth.dev/max-apps"),
    ],
)
def test_a_namespace_limits_its_dynamic_queue(cluster, space, quota, guaranteed, max_apps):
    cluster.create(node("n1", 20))
    cluster.start()
    annotate(cluster, space, {quota: '{"cpu":"12","memory":"48Gi"}', guaranteed: '{"cpu":"500m"}', max_apps: "1"})
    cluster.create(pod("a", 13, namespace=space))
    cluster.wait_refused(f"{space}/a", "at its limit for cpu")
    queue = cluster.core.rest(f"{P}/queue/root.{space}")
    assert queue["maxResource"] == {"vcore": 12000, "memory": 48 << 30}
    assert (queue["guaranteedResource"], queue["maxRunningApps"]) == ({"vcore": 500}, 1)
    annotate(cluster, space, {quota: '{"cpu":"14"}'})
    cluster.wait_bound(f"{space}/a")
    cluster.create(pod("b", 2, namespace=space))
    cluster.wait_refused(f"{space}/b", "at its limit")
    annotate(cluster, space, dict.fromkeys([quota, guaranteed, max_apps]))
    assert queue_of(cluster, f"{space}/b") == f"root.{space}"


def test_a_bad_annotation_is_named_and_the_rest_hold(cluster, request):
    request.addfinalizer(lambda: annotate(cluster, "half-bad", {"berth.dev/quota": None}))
    annotate(cluster, "half-bad", {"berth.dev/quota": '{"cpu":"lots"}', "berth.dev/max-apps": "1"})
    cluster.create(node("n1"), pod("a", namespace="half-bad"), pod("b", namespace="half-bad"))
    cluster.start()
    cluster.wait_bound("half-bad/a")
    cluster.wait_refused("half-bad/b", "1 running application")
    assert "namespace half-bad: berth.dev/quota is ignored: cpu" in cluster.shim.log()


def test_a_namespace_s_quota_leaves_a_configured_queue_alone(cluster):
    annotate(cluster, "configured", {f"{Y}namespace.max.cpu": "1"})
    start(cluster, limited("configured", 9), pod("a", 5, namespace="configured"), rules="{name: tag, value: namespace}")
    assert queue_of(cluster, "configured/a") == "root.configured"


def test_a_pod_goes_ahead_when_its_namespace_names_a_parent_queue(cluster):
    rule = "{name: tag, value: namespace, create: true, parent: {name: tag, value: namespace.parentqueue}}"
    start(cluster, f"{{name: teams, parent: true, {OPEN}}}", pod("a", namespace="orphaned"), rules=rule)
    assert cluster.wait_refused("orphaned/a")["reason"] == "Waiting"
    annotate(cluster, "orphaned", {f"{Y}parentqueue": "root.teams"})
    assert queue_of(cluster, "orphaned/a") == "root.teams.orphaned"


def test_a_queue_is_charged_for_the_largest_init_step(cluster):
    steps = [container("sidecar", "200m", restartPolicy="Always"), container("init", 1)]
    start(cluster, limited("a", 2), asking("a", "p", "300m", initContainers=steps))
    wait_usage(cluster, {"root.a": 1200})


def test_opting_out_on_a_priority_class_or_a_pod_spares_it(cluster):
    kept = priority_class("opted-out", 0)
    kept["metadata"]["annotations"] = {f"{Y}allow-preemption": "false"}
    cluster.api.ensure(kept)
    cluster.api.ensure(priority_class("outranking", 100))
    options = {"application": "x", "nodeName": "n1"}
    cluster.create(
        node("n1", 3),
        # The originator, which would otherwise go last.
        pod("a", priorityClassName="opted-out", annotations={f"{Y}allow-preemption": "true"}, **options),
        pod("by-class", priorityClassName="opted-out", **options),
        pod("by-label", labels={"berth.dev/allow-preemption": "false"}, **options),
        pod("high", priorityClassName="outranking"),
    )
    cluster.start()
    cluster.wait_bound("high")
    assert cluster.bound().keys() == {"by-class", "by-label", "high"}


def test_an_application_is_completing_after_its_last_pod(cluster):
    def state():
        return cluster.core.rest(f"{P}/application/x")["applicationState"]

    start(cluster, limited("a", 2), asking("a", "first", application="x"))
    cluster.wait_bound("first")
    cluster.delete("first")
    wait_equal("the state", state, "Completing")
    cluster.create(asking("a", "second", application="x"))
    wait_for("it to run again", lambda: state() == "Running")
