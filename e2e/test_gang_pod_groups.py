"""The PodGroups of scheduler-plugins and of Volcano."""

import json

import pytest

from harness.cluster import Cluster
from harness.control_plane import CRDS, ControlPlane
from harness.gangs import PLUGINS, POD_GROUP_CRDS, VOLCANO, grouped, pod_group, status_of, wait_all_bound
from harness.objects import foreign_pod, node, pod, queues_yaml
from harness.programs import ROOT
from harness.wait import wait_equal, wait_for


@pytest.fixture(autouse=True)
def crds(plane):
    plane.install_crds(*POD_GROUP_CRDS)


def wait_status(cluster, group, **want):
    wait_equal("the status", lambda: {key: status_of(cluster, group).get(key) for key in want}, want)


@pytest.mark.parametrize(
    ("kind", "waiting", "done"), [(PLUGINS, "Scheduling", "Finished"), (VOLCANO, "Inqueue", "Completed")]
)
def test_a_group_starts_whole_and_its_status_follows(cluster, kind, waiting, done):
    group = pod_group(kind, "job", minMember=2)
    cluster.create(node("n1", 4), foreign_pod("f", 2, "n1"), group, grouped(group, "a", 2), grouped(group, "b", 2))
    cluster.start()
    for name in "ab":
        cluster.wait_refused(name, "1 of the 2")
    wait_status(cluster, group, phase=waiting, running=0)
    cluster.delete("f")
    wait_status(cluster, group, phase="Running", running=2)
    cluster.set_status("a", phase="Succeeded")
    wait_status(cluster, group, phase="Running", running=1, succeeded=1)
    cluster.shim.kill()
    cluster.set_status("b", phase="Succeeded")
    cluster.start()
    wait_status(cluster, group, phase=done, running=0, succeeded=2, failed=0)


@pytest.mark.parametrize("kind", [PLUGINS, VOLCANO])
def test_spark_holds_its_min_resources_from_the_drivers_start_to_its_end(cluster, kind):
    def spark(name, cpu, role):
        return grouped(group, name, cpu, labels={"spark-app-selector": "pi", "spark-role": role})

    group = pod_group(kind, "pi-podgroup", minMember=1, minResources={"cpu": "7"})
    cluster.create(node("n1", 7), spark("driver", 1, "driver"))
    cluster.start()
    cluster.wait_refused("driver", 'the PodGroup "pi-podgroup"')
    cluster.create(group)
    cluster.wait_running("driver")
    cluster.restart()
    cluster.create(pod("rival", 1))
    cluster.wait_refused("rival", "cpu")
    cluster.create(spark("exec1", 2, "executor"))
    cluster.wait_bound("exec1")
    cluster.wait_refused("rival", "cpu")
    cluster.set_status("driver", phase="Succeeded")
    cluster.wait_bound("rival")
    cluster.check_books()


def test_a_volcano_job_gets_its_queue_and_the_minimum_of_each_task(cluster):
    def of_task(name, task):
        return grouped(group, name, 1, annotations={"volcano.sh/task-spec": task})

    cluster.set_config({"queues.yaml": queues_yaml("{name: ml, submitacl: '*'}", "{name: provided}")})
    group = pod_group(VOLCANO, "train", minMember=2, minTaskMember={"ps": 1, "worker": 1}, queue="ml")
    cluster.create(node("n1"), group)
    cluster.start()
    # Only now would Volcano's controller create the pods.
    wait_status(cluster, group, phase="Inqueue")
    cluster.create(of_task("w1", "worker"), of_task("w2", "worker"))
    cluster.wait_refused("w2", "1 of the 2")
    (condition,) = wait_for("a condition", lambda: status_of(cluster, group).get("conditions"))
    assert condition["type"] == "Unschedulable"
    cluster.create(of_task("ps", "ps"))
    wait_all_bound(cluster, "ps", "w1", "w2")
    assert cluster.pod("ps")["metadata"]["annotations"]["berth.dev/bound-queue"] == "root.ml"


def test_a_pod_group_may_require_a_domain(cluster):
    group = pod_group(PLUGINS, "job", minMember=2)
    group["metadata"]["annotations"] = {"berth.dev/gang-required-domain": "rack"}
    cluster.create(*(node(name, 1, labels={"rack": name[0]}) for name in ("a1", "b1", "c1", "c2")))
    cluster.create(group, grouped(group, "x", 1), grouped(group, "y", 1))
    cluster.start()
    assert sorted(wait_all_bound(cluster, "x", "y")) == ["c1", "c2"]


def test_a_crd_that_comes_later_is_noticed_even_without_a_status_subresource(tmp_path):
    # Volcano's own has none.
    crd = tmp_path / "crd.yaml"
    text = (CRDS / POD_GROUP_CRDS[1]).read_text()
    crd.write_text(text.replace("    subresources:\n      status: {}\n", ""))
    assert "subresources" not in crd.read_text()
    group = pod_group(VOLCANO, "job", minMember=1)
    with ControlPlane() as plane, Cluster(plane, tmp_path) as cluster:
        cluster.create(node("n1"), grouped(group, "a", 1), pod("plain"))
        cluster.start()
        cluster.wait_bound("plain")
        cluster.wait_refused("a", "nor does its CRD")
        plane.install_crds(crd)
        cluster.create(group)
        wait_status(cluster, group, phase="Running", running=1)


def test_the_examples_start(cluster):
    examples = ROOT / "examples"
    cluster.plane.kubectl("apply", "-f", examples / "nodes.yaml", "-f", examples / "gangs/pod-group.yaml")
    job = json.loads(cluster.plane.kubectl("create", "--dry-run=server", "-ojson", "-f", examples / "gangs/plain.yaml"))
    template = job["spec"]["template"]
    names = [f"train-{index}" for index in range(job["spec"]["parallelism"])]
    cluster.start()
    for name in names:
        metadata = {**template["metadata"], "name": name, "namespace": "default"}
        cluster.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]})
        if name == names[0]:
            cluster.wait_refused(name, "1 of the 4")
            cluster.wait_bound("sweep-launcher")
            cluster.delete("sweep-launcher")
    assert len(set(wait_all_bound(cluster, *names))) == 1
