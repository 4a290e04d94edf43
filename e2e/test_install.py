"""The images, run as the chart says, from `helm install` to `helm uninstall`; and the tarball."""

import contextlib
import json
import os
import re
import tarfile
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from harness.api import NODES, PODS, ApiError
from harness.cluster import Cluster, scheduled_condition
from harness.container import ImageStore
from harness.control_plane import CHART, ControlPlane
from harness.controllers import controller_manager, kube_scheduler, replicas
from harness.gangs import task, task_group
from harness.image_kubelet import ImageKubelet
from harness.moves import MIGRATIONS, Moves
from harness.objects import node, pod
from harness.programs import PLUGIN, ROOT, program, run
from harness.service_proxy import POD_ADDRESS, passes_in_own_network
from harness.wait import TIMEOUT, wait_equal, wait_for

SYSTEM = "--namespace=berth-system"
CONTROLLERS = [
    "deployment",
    "replicaset",
    "job",
    "endpoints",
    "endpointslice",
    "garbage-collector",
    "root-ca-certificate-publisher",
]


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    """A run in a network of its own inherits them."""
    if "BERTH_IMAGES" not in os.environ:
        os.environ["BERTH_IMAGES"] = str(tmp_path_factory.mktemp("images"))
        run(ROOT / "tools/build-images", os.environ["BERTH_IMAGES"], timeout=5 * TIMEOUT)
    return Path(os.environ["BERTH_IMAGES"])


def version():
    return re.search(r"^appVersion: (.*)", (CHART / "Chart.yaml").read_text(), re.MULTILINE)[1]


@pytest.mark.parametrize("name", ["berth-core", "berth-k8shim"])
def test_an_image_is_small_and_has_roots_but_no_shell(images, name):
    with tarfile.open(images / f"{name}.tar") as archive:

        def blob(entry):
            return archive.extractfile(f"blobs/{entry['digest'].replace(':', '/')}")

        manifest = json.load(blob(json.load(archive.extractfile("index.json"))["manifests"][0]))
        assert json.load(blob(manifest["config"]))["config"]["User"] == "65532:65532"
        (layer,) = manifest["layers"]
        with tarfile.open(fileobj=blob(layer)) as files:
            members = files.getmembers()
            assert files.extractfile("etc/ssl/certs/ca-certificates.crt").read().count(b"BEGIN CERTIFICATE") > 100
    assert sum(member.size for member in members) < 60e6
    assert [member.name for member in members if "bin/" in member.name] == [f"usr/bin/{name}"]
    assert [member.name for member in members if member.uid != 0 or member.mode & 0o022] == []


def printed(plane, notes, start):
    """Runs the notes' line that starts so, after any that defines a function."""
    lines = [line.strip() for line in notes.splitlines()]
    (line,) = (line for line in lines if line.startswith(start))
    script = "\n".join([*(line for line in lines if "() {" in line), line.replace("POD", "huge")])
    path = f"{PLUGIN.parent}:{program('kubectl').parent}:{program('grpcurl').parent}:{os.environ['PATH']}"
    env = {"PATH": path, "KUBECONFIG": str(plane.kubeconfig), "HOME": str(plane.directory)}
    done = run("bash", "-c", script, env=env, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def http_status(url, token=""):
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"} if token else {})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def check_notes(plane, notes):
    assert "cpu (needs 20" in wait_for("the plugin's answer", lambda: printed(plane, notes, "kubectl berth"))

    # A forward takes a real kubelet. It would lead to the pod's loopback, which here is also ours.
    name, *forwarded = re.search(r"port-forward (\S+) (\d+) (\d+) &", notes).groups()
    service = json.loads(plane.kubectl("get", name, SYSTEM, "--output=json"))
    endpoints = plane.api.get(f"/api/v1/namespaces/berth-system/endpoints/{service['metadata']['name']}")
    targets = {port["name"]: port["port"] for port in endpoints["subsets"][0]["ports"]}
    assert {str(port["port"]): str(targets[port["name"]]) for port in service["spec"]["ports"]} == {
        port: port for port in forwarded
    }
    url = re.search(r"http://\S+/", notes)[0]
    token = printed(plane, notes, "kubectl -n berth-system get secret").strip()
    assert [http_status(url), http_status(f"{url}ws/v1/partitions", token)] == [200, 200]
    assert "root.default" in printed(plane, notes, "grpcurl")

    assert http_status(f"http://{POD_ADDRESS}:9080/ws/v1/partitions") == 401
    assert run(
        program("grpcurl"), "-plaintext", "-connect-timeout=1", f"{POD_ADDRESS}:9090", "list", check=False
    ).returncode


def check_default_install(cluster, kubelet):
    notes = cluster.plane.helm("install", "berth", CHART, SYSTEM, "--create-namespace")
    cluster.create(pod("huge", 20), replicas("web"))
    cluster.wait_refused("huge", "lacks cpu")
    check_notes(cluster.plane, notes)
    ((core, shim),) = kubelet.containers.values()
    assert core.passes("livenessProbe") and shim.passes("livenessProbe")

    moves = Moves(cluster)
    (web,) = wait_for("a pod of web", lambda: [name for name in cluster.bound() if name.startswith("web")])
    cluster.wait_running(web)
    cluster.create(node("n2", 2))
    moves.wait_phase(moves.request(web, "n2"), "Succeeded")
    assert " warning " not in shim.log()

    core.kill()
    wait_for("the shim not to be ready without its core", lambda: not shim.passes("readinessProbe"))
    assert shim.passes("livenessProbe")


def stamped_user(cluster):
    try:
        trial = cluster.api.request("POST", "/api/v1/namespaces/default/pods?dryRun=All", pod("trial"))
    except ApiError as error:
        raise AssertionError(str(error)) from error
    return trial["metadata"].get("annotations", {}).get("berth.dev/user")


def check_split_install(cluster, kubelet):
    values = "--set=split=true,features.standInPods=true,webhook.enabled=true"
    notes = cluster.plane.helm("upgrade", "berth", CHART, SYSTEM, values)
    wait_equal("the pods", lambda: sorted(name.split("-")[1] for name in kubelet.containers), ["core", "shim"])
    wait_for("the webhook", lambda: stamped_user(cluster) == "admin")
    cluster.create(pod("later"))
    cluster.wait_running("later")
    check_notes(cluster.plane, notes)


def check_uninstall(cluster):
    api = cluster.api
    cluster.create(task("held-a", 0, "a", task_group("a", 2, 1)), task("short-a", 0, "a", task_group("a", 3, 6)))
    wait_for("stand-ins", lambda: api.items(f"{PODS}?labelSelector=berth.dev/stand-in"))
    wait_for("a guard", lambda: any(item["metadata"].get("annotations") for item in api.items(NODES)))
    cluster.create(node("tiny", "1m"))
    (web,) = (name for name in cluster.bound() if name.startswith("web"))
    moves = Moves(cluster)
    api.delete(MIGRATIONS)
    moves.wait_phase(moves.request(web, "tiny"), "Pending")
    assert api.items(MIGRATIONS)[0]["metadata"]["finalizers"]

    def workloads():
        pods = api.items("/api/v1/namespaces/default/pods?labelSelector=!berth.dev/stand-in")
        return [
            (item["metadata"]["uid"], item["status"]["phase"], scheduled_condition(item)["status"]) for item in pods
        ]

    before = workloads()
    assert "/berth" in cluster.plane.kubectl("get", "mutatingwebhookconfigurations", "--output=name")
    cluster.plane.helm("uninstall", "berth", SYSTEM)
    assert api.items(MIGRATIONS) == []
    assert api.items(f"{PODS}?labelSelector=berth.dev/stand-in") == []
    assert [item for item in api.items(NODES) if item["metadata"].get("annotations")] == []
    wait_equal("Berth's pods", lambda: api.items("/api/v1/namespaces/berth-system/pods"), [])
    assert workloads() == before
    kinds = "clusterroles,clusterrolebindings,priorityclasses,validatingadmissionpolicies,mutatingwebhookconfigurations"
    left = cluster.plane.kubectl("get", f"{kinds},validatingwebhookconfigurations,crds", "--output=name").split()
    assert [name.partition("/")[2] for name in left if "berth" in name] == ["migrations.berth.dev"]


def check_plain_manifest(cluster):
    manifest = ROOT / "deploy/berth.yaml"
    cluster.plane.kubectl("apply", "--filename", manifest)
    printed(cluster.plane, manifest.read_text().splitlines()[1].removeprefix("#"), "kubectl")
    cluster.create(pod("again", 0))
    cluster.wait_running("again")


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can run an image as its own user.")
def test_from_install_to_uninstall(request, images, tmp_path):
    for needed in ("grpcurl", "kube-scheduler"):
        program(needed)
    if passes_in_own_network(f"{__file__}::{request.node.name}", tmp_path):
        return
    with contextlib.ExitStack() as stack:
        # With this flag it calls webhooks at their endpoints, as no Service has a working address here.
        plane = stack.enter_context(ControlPlane(["--enable-aggregator-routing=true"], bare=True))
        for process in (controller_manager(plane, tmp_path, *CONTROLLERS), kube_scheduler(plane, tmp_path)):
            process.spawn()
            stack.callback(process.kill)
        kubelet = stack.enter_context(ImageKubelet(plane, ImageStore(images, tmp_path), tmp_path))
        cluster = Cluster(plane, tmp_path)
        cluster.create(node("n1", labels={"kubernetes.io/os": "linux"}))
        check_default_install(cluster, kubelet)
        check_split_install(cluster, kubelet)
        check_uninstall(cluster)
        check_plain_manifest(cluster)


def test_the_tarball_works_elsewhere(cluster, tmp_path):
    archive = run(ROOT / "tools/build-tarball", tmp_path).stdout.strip()
    place = tmp_path / "some place"
    place.mkdir()
    run("tar", "--extract", "--strip-components=1", "--file", archive, "--directory", place)
    for name in ("berth-core", "berth-k8shim", "kubectl-berth"):
        (tmp_path / name).symlink_to(place / "bin" / name)
        assert run(tmp_path / name, "--version").stdout == f"{name} {version()}\n"
    assert "migrations.berth.dev" in cluster.plane.helm("template", "berth", place / "deploy/chart")
    assert "Apache License" in (place / "LICENSE").read_text()

    for server in (cluster.core, cluster.shim):
        server.command[0] = str(tmp_path / server.name)
    cluster.plane.kubectl("apply", "--filename", place / "examples/queues.yaml")
    cluster.create(node("n1"), pod("a"))
    cluster.start()
    cluster.wait_bound("a")
    assert "root.etl" in run(tmp_path / PLUGIN.name, "queues", f"--server={cluster.core.http}", "-o", "json").stdout
    for server in (cluster.core, cluster.shim):
        libraries = re.findall(r" (/.*\.so[.\d]*)$", Path(f"/proc/{server.pid}/maps").read_text(), re.MULTILINE)
        assert {Path(library).parent for library in libraries} == {place / "lib"}
