"""The harness's own promises, on which every other test leans."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import books
from harness.api import PODS, Api, ApiError
from harness.auditor import Auditor
from harness.objects import foreign_pod, node, pod
from harness.wait import wait_equal, wait_for


def test_kubelet_runs_pods_and_finishes_deletions_unless_paused(cluster):
    cluster.create(node("n1"), foreign_pod("a", 1, "n1"))
    cluster.wait_running("a")

    cluster.kubelet.pause()
    cluster.plane.kubectl("delete", "pod", "a", "--wait=false")
    assert "deletionTimestamp" in cluster.pod("a")["metadata"]

    cluster.kubelet.resume()
    wait_equal("the pods", cluster.bound, {})


def test_the_shims_token_has_only_the_listed_rights(cluster):
    plane = cluster.plane
    cluster.create(foreign_pod("a", 1, "n1"))
    as_shim = Api(plane.port, plane.authority.certificate, plane.shim_token)
    assert len(as_shim.items(PODS)) == 1
    with pytest.raises(ApiError, match="403"):
        as_shim.delete("/api/v1/nodes/n1")
    with pytest.raises(ApiError, match="403"):
        as_shim.get("/api/v1/secrets")


def test_books_show_an_overfilled_node(cluster):
    n1, *pods = cluster.create(
        node("n1", 2, resources={"memory": "1Gi"}),
        foreign_pod("a", "1500m", "n1", requests={"memory": "1e6"}),
        foreign_pod("b", 1, "n1"),
        foreign_pod("elsewhere", 1, "n2"),
    )
    assert books.free_room(n1, pods) == {"cpu": -500, "memory": 2**30 - 10**6, "pods": 108}


def test_auditor_reports_an_overfill_that_a_deletion_has_hidden(cluster):
    cluster.create(node("n1", 2), foreign_pod("f", 1, "n1"))
    with Auditor(cluster.api) as auditor:
        cluster.create(pod("fits", 1, nodeName="n1"), pod("overfills", 1, nodeName="n1"))
        cluster.delete("overfills")
        wait_equal("the audited pods", lambda: auditor.audited, {"fits", "overfills"})
    assert [violation.split()[1] for violation in auditor.violations] == ["overfills"]


def test_children_die_with_a_killed_harness(tmp_path):
    script = f"""
import os, pathlib, shutil
from harness.process import Process
from harness.wait import wait_for
child = Process([shutil.which("sleep"), "600"], pathlib.Path({str(tmp_path / "sleep.log")!r}))
child.spawn()
wait_for("sleep", lambda: pathlib.Path(f"/proc/{{child.pid}}/comm").read_text() == "sleep\\n")
print(child.pid, flush=True)
os.kill(os.getpid(), 9)
"""
    harness = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parent, capture_output=True, check=False
    )
    assert harness.returncode == -signal.SIGKILL, harness.stderr

    def has_ended():
        try:
            return "zombie" in Path(f"/proc/{int(harness.stdout)}/status").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return True

    wait_for("the child to end", has_ended)
