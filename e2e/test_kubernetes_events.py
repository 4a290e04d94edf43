"""The events, metrics and log lines that the shim writes, and those that it must not."""

import json
import re
import time

from harness.api import PODS
from harness.cluster import scheduled_condition
from harness.describe import described_events, explanation, wait_described
from harness.objects import foreign_pod, node, pod, priority_class, queues_yaml
from harness.wait import wait_equal, wait_for

EVENTS = "/apis/events.k8s.io/v1/namespaces/default/events"


def metrics(cluster):
    """The shim's samples, without their common prefix."""
    status, page = cluster.shim.get("/metrics")
    assert status == 200
    samples = [line.rpartition(" ") for line in page.splitlines() if not line.startswith("#")]
    assert all(name.startswith(("berth_k8shim_", "foundry_spark_scheduler_")) for name, _, _ in samples)
    return {name.removeprefix("berth_k8shim_"): float(value) for name, _, value in samples}


def wait_metric(cluster, name, value):
    wait_equal(name, lambda: metrics(cluster).get(name), value)


def wait_caught_up(cluster, marker):
    """Conditions and new events go in order, so those before the marker's have been written."""
    cluster.create(pod(marker, nodeSelector={"no": "node"}))
    cluster.wait_refused(marker)
    wait_described(cluster, marker, "FailedScheduling")


def test_repeats_fold_into_one_series(cluster):
    queue = {"queue": "root.small"}
    cluster.set_config({"queues.yaml": queues_yaml("{name: small, submitacl: '*', resources: {max: {vcore: 4}}}")})
    cluster.create(node("n1"), *(pod(f"running-{index}", labels=queue, nodeName="n1") for index in range(3)))
    (waiting,) = cluster.create(pod("a", 4, labels=queue))
    cluster.start()
    assert "(x" not in wait_described(cluster, "a", "FailedScheduling", "3 of 4 in use").age
    before = cluster.pod("a")

    cluster.delete("running-0")

    def count_shown():
        (line,) = described_events(cluster, "a")
        found = re.fullmatch(r"\d+s \(x(\d+) over \d+s\)", line.age)
        assert found, line
        return int(found[1])

    shown = wait_for("a series", count_shown)
    answer = explanation(cluster, "a")
    assert 1 < shown <= answer["count"]
    assert re.search(rf"Refused {answer['count']} times in the past \d+ s\.", answer["message"])
    assert "2 of 4 in use" in answer["message"]
    assert len(cluster.events(waiting)) == 1
    assert cluster.pod("a") == before


def test_changed_numbers_cause_no_write_even_after_a_restart(cluster):
    _, waiting = cluster.create(node("n1", 2), pod("a", 16))
    cluster.start()
    wait_described(cluster, "a", "FailedScheduling", "most free is 2 on n1")
    before = cluster.pod("a")

    for index, which in enumerate([None, "core", "shim", "both"]):
        cluster.create(node(f"larger-{index}", 3 + index))
        cluster.wait_books()
        if which:
            cluster.restart(which)
        wait_caught_up(cluster, f"marker-{index}")
        assert f"most free is {3 + index}" in explanation(cluster, "a")["message"]
        assert cluster.pod("a") == before
        assert len(cluster.events(waiting)) == 1

    cluster.plane.kubectl("cordon", "n1")
    cluster.wait_refused("a", "1 is cordoned")
    wait_described(cluster, "a", "FailedScheduling", "1 is cordoned")


def test_scheduled_and_preempted_are_told_counted_and_not_logged(cluster):
    cluster.api.ensure(priority_class("events-high", 1000))
    host, _ = cluster.create(node("n1", 4), pod("low-pod", 4))
    cluster.start()
    scheduled = wait_described(cluster, "low-pod", "Scheduled")
    assert (scheduled.type, scheduled.message) == (
        "Normal",
        "Assigned default/low-pod to node n1, in queue root.default.",
    )

    cluster.kubelet.pause()
    cluster.create(pod("high-pod", 4, priorityClassName="events-high"))
    preempted = wait_described(cluster, "low-pod", "Preempted")
    assert preempted.message == "Preempted for default/high-pod, which has a higher priority."
    wait_described(cluster, "high-pod", "FailedScheduling", "waiting for default/low-pod to end")
    cluster.delete("low-pod")
    wait_described(cluster, "high-pod", "Scheduled")

    assert cluster.events(host) == []
    assert "-pod" not in cluster.shim.log()
    wait_metric(cluster, 'bindings_total{outcome="bound"}', 2)
    wait_metric(cluster, "bind_duration_seconds_count", 2)
    wait_metric(cluster, 'evictions_total{outcome="evicted"}', 1)


def test_nodes_are_warned_when_rejected_or_overfilled(cluster):
    cluster.create(node("full", 4), node("odd", labels={f"l{index}": "" for index in range(4097)}))
    cluster.start()
    cluster.create(*(foreign_pod(f"f{index}", 3, "full") for index in range(4)))
    assert wait_described(cluster, "odd", "NodeRejected", "labels", kind="node").type == "Warning"
    wait_described(cluster, "full", "NodeOverfilled", "of cpu, but only 4 is allocatable", kind="node")
    wait_caught_up(cluster, "marker")
    assert len(described_events(cluster, "full", "node")) == 1


def test_metrics_show_errors_and_the_connection(cluster, gateway):
    gateway.binding_faults += ["throttle", "forbid"]
    cluster.create(node("n1"), pod("a"))
    cluster.start()
    cluster.wait_bound("a")
    for outcome in ("not_tried", "refused", "bound"):
        wait_metric(cluster, f'bindings_total{{outcome="{outcome}"}}', 1)
    now = metrics(cluster)
    assert now['api_errors_total{verb="POST",code="403"}'] == now['api_requests_total{verb="POST",code="403"}'] == 1
    assert now['api_requests_total{verb="POST",code="201"}'] >= 1
    assert 'api_errors_total{verb="POST",code="201"}' not in now
    assert now["core_connected"] == 1
    cluster.core.kill()
    wait_metric(cluster, "core_connected", 0)


def test_json_logs_parse_and_hold_no_token(cluster):
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--log-format=json", "--log-level=debug")
    cluster.set_config({"queues.yaml": '"say \\"no\\"\\nagain": 1'}, "yunikorn-defaults")
    cluster.create(node("n1"), pod("a", annotations={"yunikorn.apache.org/user.info": '{"\n'}))
    cluster.start()
    wait_described(cluster, "a", "FailedScheduling")
    cluster.shim.kill()
    log = cluster.shim.log()
    lines = [json.loads(line) for line in log.splitlines()]
    assert {line["program"] for line in lines} == {"berth-k8shim"}
    assert any(line["level"] == "warning" and "default/a" in line["message"] for line in lines)
    assert cluster.plane.shim_token not in log


def test_one_new_node_does_not_rewrite_every_pending_pod(cluster):
    pods, rate = 600, 100
    cluster.configure_shim(
        cluster.plane.shim_kubeconfig, f"--status-writes-per-second={rate}", f"--event-writes-per-second={rate}"
    )
    cluster.api.delete(EVENTS)
    cluster.create(*(node(f"n{index}") for index in range(4)), *(pod(f"p{index}", 16) for index in range(pods)))
    started = time.monotonic()
    cluster.start()

    def written():
        now = metrics(cluster)
        counts = now["conditions_written_total"], now["events_written_total"]
        # A slow machine only loosens this.
        if max(counts) > rate * (time.monotonic() - started + 1):
            raise RuntimeError(f"{counts} writes exceed the rate")
        return counts

    def versions():
        return {each["metadata"]["name"]: each["metadata"]["resourceVersion"] for each in cluster.api.items(PODS)}

    wait_for("the first conditions", lambda: written()[0])
    cluster.create(pod("s", 1))
    cluster.wait_running("s")
    bound_at = cluster.pod("s")["metadata"]["resourceVersion"]
    wait_for("every condition and event", lambda: min(written()) >= pods)
    wait_caught_up(cluster, "first-marker")
    before = versions()
    assert max(map(int, (before[f"p{index}"] for index in range(pods)))) > int(bound_at)
    assert all(scheduled_condition(each) for each in cluster.api.items(PODS))

    for index in range(10):
        cluster.create(node(f"new-{index}"))
        cluster.wait_books()
    wait_caught_up(cluster, "second-marker")
    assert versions().items() >= before.items()
    events = [each for each in cluster.api.items(EVENTS) if each["regarding"]["name"].startswith("p")]
    assert len(events) == pods
    assert not any("series" in each for each in events)
