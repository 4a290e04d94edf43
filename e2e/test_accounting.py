"""What a pod costs, and for how long."""

import pytest

from harness.objects import container, foreign_pod, node, pod
from harness.wait import wait_equal

OVERHEAD = {
    "apiVersion": "node.k8s.io/v1",
    "kind": "RuntimeClass",
    "metadata": {"name": "sandboxed"},
    "handler": "sandboxed",
    "overhead": {"podFixed": {"cpu": "250m"}},
}


def sidecar(name, cpu):
    return container(name, cpu, restartPolicy="Always")


def wait_used(cluster, millicores):
    wait_equal("the CPU used on n1", lambda: cluster.used_cpu("n1"), millicores)


@pytest.mark.parametrize(
    ("spec", "millicores"),
    [
        pytest.param({"containers": [container("a", 1), container("b", "1500m")]}, 2500, id="containers add up"),
        pytest.param({"initContainers": [container("i", 3), container("j", 2)]}, 3000, id="largest init container"),
        pytest.param({"initContainers": [container("i", "500m")]}, 1000, id="small init container"),
        pytest.param({"initContainers": [sidecar("s", 2)]}, 3000, id="sidecar"),
        pytest.param({"initContainers": [sidecar("s", 2), container("i", 3)]}, 5000, id="init after sidecar"),
        pytest.param({"initContainers": [container("i", 4), sidecar("s", 2)]}, 4000, id="init before sidecar"),
        pytest.param({"resources": {"requests": {"cpu": "4"}}}, 4000, id="pod-level request"),
        pytest.param({"runtimeClassName": "sandboxed"}, 1250, id="overhead"),
        pytest.param(
            {"runtimeClassName": "sandboxed", "resources": {"requests": {"cpu": "4"}}},
            4250,
            id="overhead on a pod-level request",
        ),
        pytest.param(
            {"containers": [{**container("a"), "resources": {"limits": {"cpu": "2"}}}]}, 2000, id="only a limit"
        ),
    ],
)
def test_cost_of_every_kind_of_container(cluster, spec, millicores):
    cluster.api.ensure(OVERHEAD)
    cluster.create(node("n1", f"{millicores - 1}m"), pod("a", 1, **spec))
    cluster.start()
    cluster.wait_refused("a", "cpu")

    cluster.create(node("n2", f"{millicores}m"))
    assert cluster.wait_bound("a") == "n2"
    cluster.check_books()
    assert cluster.used_cpu("n2") == millicores


def test_fractions_of_a_byte_round_up_once_per_pod(cluster):
    halves = [container(name, 1, {"memory": "1500m"}) for name in "abc"]
    cluster.create(node("n1"), pod("a", containers=halves))
    cluster.start()
    cluster.wait_bound("a")
    cluster.check_books()
    assert cluster.core.nodes()["n1"]["allocated"]["memory"] == 5


def test_init_container_is_charged_after_its_phase(cluster):
    cluster.create(node("n1", 10), pod("a", 1, initContainers=[container("i", 7), container("j", 3)]))
    cluster.start()
    cluster.wait_running("a")
    cluster.create(pod("b", 4), pod("c", 3))
    cluster.wait_bound("c")
    cluster.wait_refused("b", "cpu")
    cluster.check_books()
    assert cluster.used_cpu("n1") == 10_000


def resize(cluster, name, cpu):
    cluster.api.patch(f"{cluster.path(name)}/resize", {"spec": {"containers": [container("main", cpu)]}})


def report_size(cluster, name, cpu, **status):
    """Says, as a kubelet does, what the container really has."""
    size = {"cpu": str(cpu)}
    reported = {"name": "main", "state": {"running": {}}, "resources": {"requests": size}, "allocatedResources": size}
    cluster.set_status(name, containerStatuses=[reported], **status)


@pytest.mark.parametrize("scheduler", ["berth", "another"])
def test_a_resized_pod_costs_the_larger_of_its_sizes(cluster, scheduler):
    cluster.create(node("n1", 6), pod("a", 2) if scheduler == "berth" else foreign_pod("a", 2, "n1"))
    cluster.start()
    cluster.wait_running("a")
    report_size(cluster, "a", 2)

    resize(cluster, "a", 5)
    wait_used(cluster, 5000)
    report_size(cluster, "a", 5)

    resize(cluster, "a", 1)
    cluster.create(pod("b", 4))
    cluster.wait_refused("b", "cpu")
    assert cluster.used_cpu("n1") == 5000

    report_size(cluster, "a", 1)
    cluster.wait_bound("b")
    cluster.check_books()


def test_an_infeasible_resize_is_not_charged(cluster):
    cluster.create(node("n1", 6), pod("a", 2))
    cluster.start()
    cluster.wait_running("a")
    report_size(cluster, "a", 2)
    resize(cluster, "a", 50)
    wait_used(cluster, 50_000)

    report_size(cluster, "a", 2, conditions=[{"type": "PodResizePending", "status": "True", "reason": "Infeasible"}])
    wait_used(cluster, 2000)
    cluster.check_books()


def test_finished_pods_are_released_exactly_once(cluster):
    cluster.create(node("n1", 6), pod("a", 3, application="etl"), pod("b", 3, application="etl"))
    cluster.start()
    cluster.wait_running("a")
    cluster.wait_running("b")
    cluster.create(pod("c", 6, application="etl"))

    cluster.set_status("a", phase="Succeeded")
    wait_used(cluster, 3000)
    cluster.wait_refused("c", "cpu")
    cluster.set_status("b", phase="Failed")
    cluster.wait_bound("c")

    cluster.delete("a", "b")
    cluster.create(pod("d", 1))
    cluster.wait_refused("d", "cpu")
    assert cluster.used_cpu("n1") == 6000
    assert cluster.core.queues()["root.default"]["used"]["cpu"] == "6"

    cluster.restart()
    cluster.check_books()
    assert cluster.bound() == {"c": "n1"}
    assert cluster.core.queues()["root.default"]["used"]["cpu"] == "6"


def test_a_terminating_pod_holds_its_room_until_it_is_gone(cluster):
    cluster.create(node("n1", 4), pod("a", 4))
    cluster.start()
    cluster.wait_running("a")
    cluster.kubelet.pause()
    cluster.api.delete(cluster.path("a"), grace_seconds=90)
    cluster.create(pod("b", 4))
    cluster.wait_refused("b", "cpu")
    cluster.check_books()

    cluster.kubelet.resume()
    wait_equal("the bound pods", cluster.bound, {"b": "n1"})


def test_very_large_quantities_never_fit_and_leave_no_trace(cluster):
    cluster.create(node("n1", 4), pod("a", 1))
    cluster.start()
    cluster.wait_bound("a")
    cluster.create(pod("b", "2E"), pod("c", containers=[container(name, 0, {"memory": "5Ei"}) for name in "xy"]))
    cluster.create(*(pod(name, 0, requests={"memory": "7Ei"}) for name in "de"))
    cluster.wait_refused("b", "cpu")
    for name in "cde":
        cluster.wait_refused(name, "memory")

    cluster.delete(*"bcde")
    alone = {"path": "root", "used": {"cpu": "1", "pods": "1"}}
    wait_equal("the root queue", lambda: cluster.core.queues()["root"], alone)
    cluster.check_books()


def test_a_huge_foreign_pod_fills_its_node(cluster):
    cluster.create(node("n1", 4), foreign_pod("huge", "2E", "n1"), foreign_pod("f", 1, "n1"), pod("a", 1))
    cluster.start()
    cluster.wait_refused("a")
    cluster.delete("huge")
    assert cluster.wait_bound("a") == "n1"
    cluster.check_books()
