"""Preemption through the Eviction API. The kubelet is paused, so a victim stays until a test removes it."""

import pytest

from harness.api import PODS, ApiError
from harness.berth import Core
from harness.objects import foreign_pod, node, pod, priority_class
from harness.wait import wait_equal, wait_for

BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"


@pytest.fixture(autouse=True)
def no_kubelet(cluster):
    cluster.kubelet.pause()
    cluster.api.ensure(priority_class("preempting-high", 1000))
    cluster.api.ensure(priority_class("preempting-middle", 500))
    yield
    cluster.api.delete(BUDGETS)


def high(name, cpu, **options):
    return pod(name, cpu, priorityClassName="preempting-high", **options)


def in_queue(queue, name, cpu, **options):
    return pod(name, cpu, application=queue, labels={"queue": f"root.{queue}"}, **options)


def use_queues(cluster, queues):
    """`queues` are the root's children. They reclaim after one second."""
    path = cluster.directory / "queues.yaml"
    root = f"{{name: root, submitacl: '*', properties: {{preemption.delay: 1s}}, queues: [{queues}]}}"
    path.write_text(f"partitions: [{{name: default, queues: [{root}]}}]")
    cluster.core = Core(cluster.directory, "--config", str(path))
    cluster.configure_shim(cluster.plane.shim_kubeconfig)


def victims(cluster):
    return sorted(
        each["metadata"]["name"] for each in cluster.api.items(PODS) if "deletionTimestamp" in each["metadata"]
    )


def wait_victims(cluster, *names):
    wait_equal("the victims", lambda: victims(cluster), sorted(names))


def run(cluster, *names):
    """Budgets count only pods that are running and ready."""
    for name in names:
        cluster.set_status(name, phase="Running", conditions=[{"type": "Ready", "status": "True"}])


def set_budget(cluster, allowed, healthy):
    """Does the disruption controller's part for the pods labelled app=web."""
    spec = {"minAvailable": healthy - allowed, "selector": {"matchLabels": {"app": "web"}}}
    metadata = {"name": "web", "namespace": "default"}
    cluster.api.ensure({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata, "spec": spec})
    counts = {"disruptionsAllowed": allowed, "currentHealthy": healthy, "desiredHealthy": healthy - allowed}
    cluster.api.patch(f"{BUDGETS}/web/status", {"status": {"observedGeneration": 1, "expectedPods": healthy, **counts}})


def test_a_terminating_victim_keeps_its_room(cluster):
    cluster.create(node("n1", 6), pod("low", 6, nodeName="n1", terminationGracePeriodSeconds=90))
    cluster.start()
    cluster.create(high("high", 6))
    wait_victims(cluster, "low")
    assert cluster.pod("high")["status"]["nominatedNodeName"] == "n1"
    conditions = {each["type"]: each for each in cluster.pod("low")["status"]["conditions"]}
    assert conditions["DisruptionTarget"]["reason"] == "EvictionByEvictionAPI"
    assert cluster.wait_refused("high", "default/low")["reason"] != "Unschedulable"
    assert cluster.used_cpu("n1") == 6000
    wait_for(
        "an event on the victim",
        lambda: "Preempted for default/high" in cluster.plane.kubectl("describe", "pod", "low"),
    )
    cluster.delete("low")
    assert cluster.wait_bound("high") == "n1"
    cluster.check_books()


@pytest.mark.parametrize("which", ["core", "shim", "both"])
def test_the_freed_room_is_kept_across_a_restart(cluster, which):
    other = pod("other", 4, nodeName="n2", priorityClassName="preempting-middle")
    cluster.create(node("n1", 4), node("n2", 4), pod("low", 4, nodeName="n1"), other)
    cluster.api.ensure({**priority_class("preempting-never", 2000), "preemptionPolicy": "Never"})
    cluster.create(pod("rival", 4, priorityClassName="preempting-never"), high("high", 4))
    cluster.start()
    wait_victims(cluster, "low")
    cluster.restart(which)
    cluster.wait_books()
    cluster.delete("low")
    assert cluster.wait_bound("high") == "n1"
    cluster.wait_refused("rival", "cpu")
    assert victims(cluster) == []


def test_nothing_is_stopped_in_vain(cluster):
    cluster.create(node("n1", 4), foreign_pod("foreign", 2, "n1"), pod("low", 2, nodeName="n1"), high("high", 3))
    cluster.start()
    cluster.wait_refused("high", "cpu")
    cluster.create(pod("later", 0))
    cluster.wait_bound("later")
    assert victims(cluster) == []


def test_a_queue_reclaims_no_more_than_it_needs_and_not_the_driver(cluster):
    use_queues(cluster, "{name: elastic}, {name: owed, resources: {guaranteed: {vcore: 4}}}")
    names = ["driver", *(f"executor-{index}" for index in range(6))]
    cluster.create(node("n1", 7), *(in_queue("elastic", name, 1) for name in names))
    cluster.start()
    wait_equal("the bound pods", lambda: len(cluster.bound()), 7)
    cluster.create(in_queue("owed", "p", 2))
    cluster.wait_refused("p", "Room is reserved on n1")
    wait_equal("the number of victims", lambda: len(victims(cluster)), 2)
    stopped = victims(cluster)
    assert "driver" not in stopped
    cluster.delete(*stopped)
    assert cluster.wait_bound("p") == "n1"
    assert victims(cluster) == []


def test_a_file_that_does_not_ask_for_it_preempts_nothing_by_priority(cluster):
    use_queues(cluster, "{name: a}")
    cluster.create(node("n1", 2), in_queue("a", "low", 2, nodeName="n1"))
    cluster.create(in_queue("a", "high", 2, priorityClassName="preempting-high"))
    cluster.start()
    cluster.wait_refused("high", "cpu")
    assert victims(cluster) == []


def test_a_budget_allows_one_eviction_and_is_named(cluster):
    replicas = [pod(f"web-{index}", 4, nodeName=f"n{index}", labels={"app": "web"}) for index in (1, 2)]
    cluster.create(node("n1", 4), node("n2", 4), *replicas, high("first", 4), high("second", 4))
    run(cluster, "web-1", "web-2")
    set_budget(cluster, allowed=1, healthy=2)
    cluster.start()
    wait_equal("the number of victims", lambda: len(victims(cluster)), 1)
    cluster.delete(*victims(cluster))
    wait_equal("the bound pods", lambda: len({"first", "second"} & cluster.bound().keys()), 1)
    (waiting,) = {"first", "second"} - cluster.bound().keys()
    cluster.wait_refused(waiting, "disruption budget default/web")
    assert victims(cluster) == []
    set_budget(cluster, allowed=1, healthy=2)
    wait_equal("the number of victims", lambda: len(victims(cluster)), 1)


def test_a_nomination_is_cleared_when_a_foreign_pod_takes_the_room(cluster):
    cluster.create(node("n1", 4), pod("low", 4, nodeName="n1"), high("high", 4))
    cluster.start()
    wait_victims(cluster, "low")
    cluster.create(foreign_pod("foreign", 1, "n1"))
    wait_equal("the nomination", lambda: cluster.pod("high")["status"].get("nominatedNodeName"), None)
    assert cluster.wait_refused("high", "lacks cpu")["reason"] == "Unschedulable"


@pytest.mark.parametrize("beside", [[], ["spared"], ["a-spared"]])
def test_a_refused_eviction_leads_to_another_plan(cluster, beside):
    """An admission policy refuses, which Berth cannot foresee. The plan's other victims stay too."""
    policies = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies"
    bindings = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods/eviction"]}
    policy = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "request.name != 'kept'"}]}
    other = pod("other", 4, nodeName="n2", priorityClassName="preempting-middle")
    cluster.create(node("n1", 4), node("n2", 4), other, *(pod(name, 2, nodeName="n1") for name in ["kept", *beside]))

    def is_enforced():
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "kept"}}
        try:
            cluster.api.text("POST", f"{cluster.path('kept')}/eviction?dryRun=All", eviction)
        except ApiError:
            return True
        return False

    cluster.api.request("POST", policies, {"metadata": {"name": "keep"}, "spec": policy})
    try:
        binding = {"policyName": "keep", "validationActions": ["Deny"]}
        cluster.api.request("POST", bindings, {"metadata": {"name": "keep"}, "spec": binding})
        wait_for("the policy to be enforced", is_enforced)
        cluster.start()
        cluster.create(high("high", 4))
        wait_victims(cluster, "other")
        assert cluster.pod("high")["status"]["nominatedNodeName"] == "n2"
    finally:
        cluster.api.delete(f"{bindings}/keep")
        cluster.api.delete(f"{policies}/keep")


def test_room_elsewhere_is_taken_while_a_victim_hangs(cluster):
    other = pod("other", 4, nodeName="n2", priorityClassName="preempting-middle")
    cluster.create(node("n1", 4), node("n2", 4), pod("stuck", 4, nodeName="n1"), other, high("high", 4))
    cluster.start()
    wait_victims(cluster, "stuck")
    cluster.delete("other")
    assert cluster.wait_bound("high") == "n2"
    cluster.check_books()


def test_a_daemon_gets_its_node_but_takes_no_higher_priority(cluster):
    def daemon(on):
        term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [on]}]}
        affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
        made = pod(f"daemon-{on}", 1, affinity=affinity)
        owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "uid": "1", "controller": True}
        made["metadata"]["ownerReferences"] = [owner]
        return made

    cluster.create(node("n1", 4), node("n2", 4), pod("equal", 4, nodeName="n1"), high("higher", 4, nodeName="n2"))
    cluster.create(daemon("n1"), daemon("n2"))
    cluster.start()
    cluster.wait_refused("daemon-n2", "cpu")
    wait_victims(cluster, "equal")
    cluster.delete("equal")
    assert cluster.wait_bound("daemon-n1") == "n1"
