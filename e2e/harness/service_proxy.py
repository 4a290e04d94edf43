"""The core behind a Service. The API server proxies to no loopback address, so this takes a network of its own."""

import os
import secrets
import sys
from pathlib import Path

from harness.cluster import Cluster
from harness.objects import pod
from harness.process import free_port
from harness.programs import program, run
from harness.wait import TIMEOUT

POD_ADDRESS = "10.244.0.2"
_INSIDE = "BERTH_OWN_NETWORK"


def passes_in_own_network(test: str, directory: Path) -> bool:
    """Runs a test again in a new network namespace, and raises unless it passes. In there, it just returns False."""
    if _INSIDE in os.environ:
        return False
    # Nothing can be installed in there.
    for needed in ("etcd", "kube-apiserver", "kubectl", "helm"):
        program(needed)
    ip = program("ip")
    script = f'"$0" link set lo up && "$0" address add {POD_ADDRESS}/32 dev lo && exec "$@"'
    inner = ["sh", "-c", script, str(ip), sys.executable, "-m", "pytest", "-q", f"--basetemp={directory}/inside", test]
    env = {**os.environ, _INSIDE: "1"}
    if os.geteuid() != 0:
        run("unshare", "--map-root-user", "--net", *inner, env=env, timeout=10 * TIMEOUT)
        return True
    name = f"berth-{secrets.token_hex(4)}"
    run(ip, "netns", "add", name)
    try:
        run(ip, "netns", "exec", name, *inner, env=env, timeout=10 * TIMEOUT)
    finally:
        run(ip, "netns", "delete", name)
    return True


def move_core_off_loopback(cluster: Cluster) -> int:
    """Call before it starts. Returns its HTTP port."""
    port = free_port()
    core = cluster.core
    core.http = core.command[core.command.index("--http") + 1] = f"{POD_ADDRESS}:{port}"
    return port


def publish_core(cluster: Cluster, port: int) -> None:
    """Makes the Service berth-system/berth, and does for it what the kubelet and the endpoints controller would."""
    metadata = {"name": "berth", "namespace": "berth-system"}
    (holder,) = cluster.create(pod("berth", namespace="berth-system", schedulerName="none"))
    cluster.set_status("berth-system/berth", podIP=POD_ADDRESS, podIPs=[{"ip": POD_ADDRESS}])
    address = {"ip": POD_ADDRESS, "targetRef": {"kind": "Pod", "uid": holder["metadata"]["uid"], **metadata}}
    ports = [{"name": "http", "port": port}]
    cluster.create({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": ports}})
    endpoints = {"metadata": metadata, "subsets": [{"addresses": [address], "ports": ports}]}
    cluster.api.request("POST", "/api/v1/namespaces/berth-system/endpoints", endpoints)
