"""`make demo`, after its build step."""

import re
import sys
import urllib.request
from pathlib import Path

from harness.process import Process
from harness.programs import ROOT, program, run

DEMO = [sys.executable, ROOT / "e2e/demo.py"]


def test_shows_where_pods_went_why_one_waits_and_a_move():
    output = run(*DEMO).stdout
    assert re.search(r"analytics/report +1 +Running +cpu-2 +root\.analytics +berth", output)
    assert re.search(r"research/training +4 +Running +gpu-1 +root\.research +berth", output)
    assert re.search(r"Why research/simulation waits\n0 of 3 nodes fit: .*needs 12", output)
    pods, _, application = output.partition("CRDs for Applications")
    assert pods.count(" Running ") == 5
    assert re.findall(r"video/detector +\S+ +(\S+)", application) == ["cpu-1", "cpu-2"]
    assert re.search(r"east-west +cpu-1 +cpu-2 +800000000", application)


def test_keep_leaves_a_usable_cluster_until_it_is_stopped(tmp_path):
    demo = Process([*DEMO, "--keep"], tmp_path / "demo.log")
    demo.spawn()
    try:
        demo.wait_until("to stay up", lambda: "Ctrl-C" in demo.log())
        kubeconfig = Path(re.search(r"KUBECONFIG=(\S+)", demo.log())[1])
        nodes = run(program("kubectl"), f"--kubeconfig={kubeconfig}", f"--cache-dir={tmp_path}", "get", "nodes")
        assert "gpu-1" in nodes.stdout
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(re.search(r"curl (\S+)", demo.log())[1]) as answer:
            assert b"gpu-1" in answer.read()
        with direct.open(re.search(r"Web UI: +(\S+)", demo.log())[1]) as answer:
            assert b"<title>Berth</title>" in answer.read()
        assert demo.terminate() == 0
        assert not kubeconfig.parent.exists()
    finally:
        demo.kill()
