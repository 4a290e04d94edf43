"""Moving the pods of ReplicaSets, StatefulSets and Jobs, which the real kube-controller-manager replaces."""

import pytest

from harness.api import NODES, ApiError
from harness.controllers import MOVABLE, budget, job, replicas
from harness.describe import wait_described
from harness.gangs import gang
from harness.moves import BUDGETS, MIGRATIONS
from harness.objects import foreign_pod, node, pod, queues_yaml
from harness.storage import claim, mounts, volume
from harness.streams import scrape
from harness.wait import wait_equal, wait_for

TAINT = {"key": "maintenance", "effect": "NoSchedule"}
IGNORE_DISRUPTION = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}


def set_taints(moves, name, *taints):
    moves.api.patch(f"{NODES}/{name}", {"spec": {"taints": taints}})


def uid(item):
    return item["metadata"]["uid"]


def test_a_requested_move_lands_on_the_named_node_and_is_told_everywhere(moves):
    cluster = moves.cluster
    cluster.create(node("n1"), replicas("web"))
    moves.start("replicaset")
    (old,) = moves.wait_pods("web", "n1")
    # Left to itself, the replacement would go to the emptiest node.
    cluster.create(node("n2"), node("n3"), foreign_pod("busy", 6, "n3"))
    name = moves.request(old, "n3")
    status = moves.wait_phase(name, "Succeeded")
    (new,) = moves.wait_pods("web", "n3")
    assert (status["source"]["uid"], status["target"]["uid"]) == (uid(old), uid(new))
    row = cluster.plane.kubectl("get", "migration", name, "--no-headers").split()
    assert row[1:7] == [old["metadata"]["name"], "eviction", "Succeeded", "Requested", "n1", "n3"]
    moves.wait_events(old, "Pending", "Evicting", "Replacing", "Succeeded")
    moves.wait_events(new, "Succeeded")

    def history():
        records = cluster.core.rest(f"/ws/v1/events/batch?pod={uid(old)}")["EventRecords"]
        return [step for step in ("Evicting:", "Replacing:", "Succeeded:") if step in str(records)]

    wait_equal("the steps in the history", history, ["Evicting:", "Replacing:", "Succeeded:"])
    assert scrape(cluster.shim)['berth_k8shim_migrations_finished_total{quality="eviction",phase="Succeeded"}'] == 1
    with pytest.raises(ApiError, match="cannot be changed"):
        moves.amend(name, node="n2")
    cluster.check_books()


def test_what_would_not_be_replaced_unharmed_is_refused_and_a_tolerant_job_moves(moves):
    cluster = moves.cluster
    cluster.create(
        node("n1"),
        pod("bare", labels={**MOVABLE, "app": "bare"}),
        foreign_pod("foreign", 1, "n1", labels={"app": "foreign"}),
        replicas("unmarked", labels={}),
        replicas("pinned", labels={**MOVABLE, "berth.dev/migration": "never"}),
        job("strict"),
        job("tolerant", IGNORE_DISRUPTION),
    )
    moves.start("replicaset", "job")
    causes = {
        "bare": "no controller",
        "foreign": "not placed by Berth",
        "unmarked": "not marked as movable",
        "pinned": "pinned by a label",
        "strict": "podFailurePolicy",
    }
    pods = {app: moves.wait_pods(app, "n1")[0] for app in [*causes, "tolerant"]}
    cluster.create(node("n2"))
    requests = {moves.request(pods[app]): cause for app, cause in causes.items()}
    requests[moves.request('no "such"/pod')] = "does not exist"
    for name, cause in requests.items():
        moves.wait_phase(name, "Refused", cause)
    moves.wait_phase(moves.request(pods["tolerant"]), "Succeeded")
    moves.wait_pods("tolerant", "n2")
    assert "failed" not in moves.api.get("/apis/batch/v1/namespaces/default/jobs/tolerant")["status"]
    assert all(uid(moves.wait_pods(app, "n1")[0]) == uid(pods[app]) for app in causes)


def test_a_broken_rule_moves_only_the_pods_of_a_queue_that_allows_it(moves):
    cluster = moves.cluster
    queues = "{name: mobile, submitacl: '*', properties: {migration.enabled: 'true'}}, {name: fixed, submitacl: '*'}"
    cluster.set_config({"queues.yaml": queues_yaml(queues, "{name: provided}")})
    cluster.create(
        node("n1"), *(replicas(name, labels={"berth.dev/queue": f"root.{name}"}) for name in ("mobile", "fixed"))
    )
    moves.start("replicaset")
    moves.wait_pods("mobile", "n1")
    (fixed,) = moves.wait_pods("fixed", "n1")
    cluster.create(node("n2"))
    set_taints(moves, "n1", TAINT)
    status = moves.wait_phase(*moves.wait_automatic(), "Succeeded")
    assert status["reason"] == "Rules" and "maintenance" in status["explanation"]
    moves.wait_pods("mobile", "n2")
    moves.wait_phase(moves.request(fixed), "Refused", "migration.enabled")
    moves.wait_automatic(1)


def test_a_destination_must_reach_the_volume_and_a_request_has_a_deadline(moves):
    data = claim("data", "")
    data["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
    data["spec"]["volumeName"] = "data"
    moves.cluster.create(
        node("n1"), node("n2"), volume("data", "", on="n1"), data, replicas("db", volumes=mounts("data"))
    )
    moves.start("replicaset", flags=("--migration-timeout=3s", "--migration-retention=1s"))
    (old,) = moves.wait_pods("db", "n1")
    moves.request(old, "n2")
    assert (
        "claim default/data"
        in wait_described(moves.cluster, old["metadata"]["name"], "MigrationUndone", "took more than 3s").message
    )
    wait_equal("the Migrations", moves.names, [])
    assert uid(moves.wait_pods("db", "n1")[0]) == uid(old)


def test_a_move_waits_for_its_budget_and_can_be_withdrawn(moves):
    moves.cluster.create(node("n1"), replicas("web", count=2), budget("web", {"app": "web"}, 2))
    moves.start("replicaset", "disruption")
    first, second = moves.wait_pods("web", "n1", "n1")
    moves.wait_budget("web", allowed=0, healthy=2)
    moves.cluster.create(node("n2"))
    wanted, withdrawn = moves.request(first, "n2"), moves.request(second, "n2")
    for name in (wanted, withdrawn):
        moves.wait_phase(name, "Pending", "default/web")
    moves.api.delete(f"{MIGRATIONS}/{withdrawn}")
    wait_equal("the Migrations", moves.names, [wanted])
    moves.api.patch(f"{BUDGETS}/web", {"spec": {"minAvailable": 1}})
    moves.wait_phase(wanted, "Succeeded")
    assert uid(moves.wait_pods("web", "n1", "n2")[0]) == uid(second)


@pytest.mark.parametrize("victim", ["shim", "core"])
def test_the_destination_stays_reserved_through_a_kill(moves, victim):
    cluster = moves.cluster
    cluster.create(node("n1", 4), replicas("db", 4, kind="StatefulSet"))
    moves.start("statefulset")
    (old,) = moves.wait_pods("db", "n1")
    cluster.create(node("n2", 4))
    moves.runner.not_stopping.add("n1")
    name = moves.request(old, "n2")
    moves.wait_phase(name, "Replacing")
    (cluster.shim if victim == "shim" else cluster.core).kill()
    cluster.create(pod("rival", 4, nodeSelector={"kubernetes.io/hostname": "n2"}))
    cluster.start()
    cluster.wait_refused("rival")
    moves.runner.not_stopping.clear()
    moves.wait_phase(name, "Succeeded")
    assert moves.wait_pods("db", "n2")[0]["metadata"]["name"] == "db-0"
    cluster.check_books()


def test_without_the_crd_nothing_moves_and_the_pod_says_why(moves):
    moves.cluster.plane.remove_crd("migrations.yaml")
    moves.cluster.create(node("n1"), replicas("web"))
    moves.start("replicaset")
    (old,) = moves.wait_pods("web", "n1")
    moves.cluster.create(node("n2"))
    set_taints(moves, "n1", TAINT)
    wait_described(moves.cluster, old["metadata"]["name"], "MigrationRefused", "CRD is not installed")
    assert uid(moves.wait_pods("web", "n1")[0]) == uid(old)
    moves.cluster.check_books()


def fragment(moves, cpu_of_a, *taints):
    """n1(8) runs movable a, and n2(8) runs unmovable b(4)."""
    moves.cluster.create(node("n1"), replicas("a", cpu_of_a))
    moves.start("replicaset")
    (a,) = moves.wait_pods("a", "n1")
    moves.cluster.create(node("n2", taints=taints), pod("b", 4, nodeName="n2"))
    moves.cluster.wait_books()
    return a


def test_defragmentation_evicts_once_and_only_when_the_replacement_has_a_place(moves):
    cluster = moves.cluster
    a = fragment(moves, 4, TAINT)
    cluster.create(pod("p", 8))
    cluster.wait_refused("p")
    assert (moves.names(), uid(moves.wait_pods("a", "n1")[0])) == ([], uid(a))
    set_taints(moves, "n2")
    status = moves.wait_phase(*moves.wait_automatic(), "Succeeded")
    assert (status["reason"], status["source"]["uid"]) == ("Defragmentation", uid(a))
    assert cluster.wait_bound("p") == "n1"
    (replacement,) = moves.wait_pods("a", "n2")
    cluster.create(pod("later", 4))
    cluster.wait_refused("later")
    assert (len(moves.names()), uid(moves.wait_pods("a", "n2")[0])) == (1, uid(replacement))
    cluster.check_books()


def test_defragmentation_leaves_a_pod_that_fits_nowhere_else(moves):
    cluster = moves.cluster
    a = fragment(moves, 7)
    cluster.create(pod("p", 8))
    cluster.wait_refused("p")
    # Room for it proves that Berth has been looking, and the first move must lead there.
    cluster.create(node("n3", 7))
    status = moves.wait_phase(*moves.wait_automatic(), "Succeeded")
    assert (status["source"]["uid"], status["to"]) == (uid(a), "n3")
    assert cluster.wait_bound("p") == "n1"


def test_defragmentation_starts_a_gang_with_the_fewest_moves(moves):
    cluster = moves.cluster
    cluster.create(node("n1"), node("n2"), node("n3"), replicas("web", 2, count=3))
    moves.start("replicaset")
    moves.wait_pods("web", "n1", "n2", "n3")
    cluster.create(*gang("g", 2, 8))
    assert len({cluster.wait_bound("g1"), cluster.wait_bound("g2")}) == 2
    for name in moves.wait_automatic(2):
        assert moves.wait_phase(name, "Succeeded")["reason"] == "Defragmentation"
    (spare,) = {"n1", "n2", "n3"} - {cluster.node_of("g1"), cluster.node_of("g2")}
    moves.wait_pods("web", spare, spare, spare)
    wait_for("the gang to run", lambda: cluster.pod("g2")["status"]["phase"] == "Running")
    cluster.check_books()
