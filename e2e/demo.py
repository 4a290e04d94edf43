"""Schedules the pods in examples/ on a throwaway control plane, and moves one."""

import argparse
import signal
import sys
from collections.abc import Sequence

from harness import books
from harness.api import PODS, Json
from harness.cluster import Cluster, scheduled_condition
from harness.control_plane import CRDS, ControlPlane
from harness.programs import ROOT, program
from harness.swm import CRD_FILES, Swm
from harness.table import print_table
from harness.wait import wait_for

MANIFESTS = ["examples/nodes.yaml", "examples/foreign-pod.yaml", "examples/pods.yaml"]
APPLICATIONS = "examples/applications"


def step(text: str) -> None:
    print(f"\n==> {text}", flush=True)


def full_name(pod: Json) -> str:
    return f"{pod['metadata']['namespace']}/{pod['metadata']['name']}"


def settled_pods(cluster: Cluster) -> list[Json]:
    """The pods, once each one runs or has been told why it waits."""
    pods = cluster.api.items(PODS)
    for pod in pods:
        refused = scheduled_condition(pod).get("status") == "False"
        assert refused or pod["status"]["phase"] == "Running", f"{full_name(pod)} is not decided yet"
    return pods


def show_pods(pods: Sequence[Json]) -> None:
    step("Where each pod went")
    rows = [
        [
            full_name(pod),
            f"{books.cost(pod).get('cpu', 0) / 1000:g}",
            pod["status"]["phase"],
            pod["spec"].get("nodeName", "-"),
            pod["metadata"].get("annotations", {}).get("berth.dev/bound-queue", "-"),
            pod["spec"]["schedulerName"],
        ]
        for pod in pods
    ]
    print_table(["POD", "CPU", "STATUS", "NODE", "QUEUE", "SCHEDULER"], rows)
    for pod in pods:
        if "nodeName" not in pod["spec"]:
            step(f"Why {full_name(pod)} waits")
            print(scheduled_condition(pod)["message"])


def show_nodes(cluster: Cluster) -> None:
    step("The nodes, as the core counts them")
    rows = [
        [name, *(f"{view.get(key, {}).get('vcore', 0) / 1000:g}" for key in ("allocated", "occupied", "available"))]
        for name, view in sorted(cluster.core.nodes().items())
    ]
    print_table(["NODE", "BERTH'S CPU", "FOREIGN CPU", "FREE CPU"], rows)


def show_application(swm: Swm, detector: str) -> None:
    swm.wait_placed({"video/camera": "cpu-1", "video/detector": detector})
    swm.wait_at_rest("factory")
    rows = [[name, pod["metadata"]["name"], pod["spec"]["nodeName"]] for name, [pod] in swm.pods().items()]
    print_table(["WORKLOAD", "POD", "NODE"], rows)


def move_a_workload(cluster: Cluster) -> None:
    kubectl, swm = cluster.plane.kubectl, Swm(cluster)
    step(f"Installing the CRDs for Applications from {CRDS.relative_to(ROOT)}")
    cluster.plane.install_crds(*CRD_FILES)
    for manifest in ("network.yaml", "video.yaml"):
        step(f"kubectl apply -f {APPLICATIONS}/{manifest}")
        print(kubectl("apply", "-f", ROOT / APPLICATIONS / manifest), end="")
    step("The detector is recommended 0.9 on cpu-1 and 0.1 on cpu-2")
    show_application(swm, detector="cpu-1")
    step(f"kubectl patch application video --type json --patch-file {APPLICATIONS}/prefer-west.yaml")
    patch = ROOT / APPLICATIONS / "prefer-west.yaml"
    print(kubectl("patch", "application", "video", "--type", "json", "--patch-file", patch), end="")
    step("With the recommendations exchanged, it moves, and its channel gets a route")
    show_application(swm, detector="cpu-2")
    swm.wait_status("networklinks", "east-west", embeddedChannels=["frames"])
    for what in (["migrations"], ["channels"], ["networklinks", "east-west", "west-east"]):
        print(f"\n{kubectl('get', *what)}", end="")


def stay_up(cluster: Cluster) -> None:
    step("The cluster is still up. In another terminal, try:")
    print(f"export KUBECONFIG={cluster.plane.kubeconfig}")
    print(f"{program('kubectl')} get pods --all-namespaces --output wide")
    print(f"curl http://{cluster.core.http}/ws/v1/partition/default/nodes")
    print(f"\nWeb UI:       http://{cluster.core.http}/")
    print(f"API server:   {cluster.plane.url}")
    print(f"Core's URL:   http://{cluster.core.http}")
    print(f"Core's gRPC:  {cluster.core.address}")
    print(f"Logs:         {cluster.directory}")
    print("\nCtrl-C stops it and removes everything.", flush=True)
    try:
        signal.pause()
    except KeyboardInterrupt:
        print()


def run(keep: bool) -> None:
    step("Starting etcd and kube-apiserver on loopback; kubelets are simulated")
    with ControlPlane() as plane, Cluster(plane, plane.directory) as cluster:
        plane.install_crds("migrations.yaml")
        step("Starting berth-core and berth-k8shim")
        cluster.start()
        for manifest in MANIFESTS:
            step(f"kubectl apply -f {manifest}")
            print(plane.kubectl("apply", "-f", ROOT / manifest), end="")
            cluster.wait_books()
        pods = wait_for("every pod to be decided", lambda: settled_pods(cluster))
        cluster.check_books()
        show_pods(pods)
        show_nodes(cluster)
        move_a_workload(cluster)
        if keep:
            stay_up(cluster)
    step("Cleaned up" if keep else "Cleaned up. `make demo KEEP=1` leaves the cluster up to explore.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", action="store_true", help="leave the cluster up until Ctrl-C")
    keep = parser.parse_args().keep
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        run(keep)
    except KeyboardInterrupt:
        sys.exit("Interrupted, and cleaned up.")


if __name__ == "__main__":
    main()
