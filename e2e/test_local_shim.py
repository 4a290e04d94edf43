"""The example shim, which runs shell jobs. Each command notes its start, and ends when its job's file appears."""

import json
import signal

import pytest

from harness.objects import node, pod
from harness.process import Process
from harness.programs import ROOT, run
from harness.wait import wait_equal, wait_for

LOCAL = ROOT / "bazel-bin/examples/local/berth-local"
QUEUES = """
partitions:
- name: local
  queues:
  - name: root
    submitacl: '*'
    properties: {preemption.delay: 1s}
    queues:
    - {name: batch}
    - {name: small, resources: {max: {cpu: 1}}}
    - {name: urgent, resources: {guaranteed: {cpu: 3}}}
"""


class Local(Process):
    def __init__(self, directory, core):
        self.directory, self.core, self.jobs = directory, core, []
        self.file = directory / "jobs.yaml"
        super().__init__([LOCAL, "--core", core.address, "--jobs", self.file, "--grace=1s"], directory / "local.log")

    def submit(self, name, queue="batch", first="", **keys):
        note = f"echo $BERTH_JOB >> {self.directory}/started"
        command = f"{first}{note}; until [ -e {self.directory}/{name} ]; do sleep 0.05; done"
        self.jobs.append({"name": name, "queue": f"root.{queue}", "command": command, **keys})
        self.file.write_text(json.dumps({"capacity": {"cpu": 4}, "queues": QUEUES, "jobs": self.jobs}))
        self.send_signal(signal.SIGHUP) if self.running else self.spawn()

    def finish(self, *names):
        for name in names:
            (self.directory / name).touch()

    def wait_starts(self, **counts):
        started = self.directory / "started"
        started.touch()
        want = sorted(name for name, count in counts.items() for _ in range(count))
        wait_equal("the starts", lambda: sorted(started.read_text().split()), want)

    def wait_saying(self, text):
        self.wait_until(f"to say {text!r}", lambda: text in self.log())

    def wait_used(self, millicores):
        def used():
            return sum(each.get("allocated", {}).get("vcore", 0) for each in self.core.nodes("local").values())

        wait_equal("the CPU in use", used, millicores)


@pytest.fixture
def local(cluster):
    cluster.core.start()
    shim = Local(cluster.directory, cluster.core)
    yield shim
    shim.kill()


def test_it_shares_a_core_with_kubernetes_and_both_recover_from_its_restart(cluster, local):
    cluster.create(node("n1", 2), pod("a", 2))
    cluster.start()
    local.submit("first", count=2)
    local.wait_starts(first=2)
    local.submit("gang", count=3, gang=True)
    local.wait_saying("gang-2 waits")
    cluster.wait_bound("a")
    cluster.create(pod("b", 2))
    cluster.wait_refused("b", "0 of 1 nodes fit")

    cluster.restart("core")
    local.wait_used(2000)
    cluster.check_books()
    local.submit("limited", "small", count=2)
    local.wait_starts(first=2, limited=1)

    cluster.core.kill()
    local.finish("first")
    local.wait_saying("first-1 ended with status 0")
    cluster.delete("a")
    cluster.start()
    local.wait_starts(first=2, limited=1, gang=3)
    assert cluster.wait_bound("b") == "n1"
    local.finish("gang", "limited")
    assert local.wait_exit() == 0
    local.wait_starts(first=2, limited=2, gang=3)
    local.wait_used(0)


def test_victims_are_killed_after_their_grace_and_run_again(local):
    local.submit("low", count=4, first="trap '' TERM; ")
    local.wait_starts(low=4)
    local.submit("high", "urgent", resources={"cpu": 2})
    local.wait_starts(low=4, high=1)
    assert local.log().count("is stopped") == 2
    local.finish("high")
    local.wait_starts(low=6, high=1)
    assert local.terminate() == 1
    local.wait_used(0)


def test_bad_jobs_are_named_and_the_rest_run(local):
    local.submit("good")
    local.wait_starts(good=1)
    local.submit("huge", resources={"cpu": 5})
    local.wait_saying("huge-0 cannot run")
    local.submit("throng", count=5, gang=True)
    local.wait_saying("throng-4 cannot run")
    local.submit("typo", resources={"cpu": "lots"})
    local.wait_saying("typo-0 cannot run")
    local.submit("misspelt", cuont=2)
    local.wait_saying('line 1: unknown key "cuont"')
    local.finish("good")
    assert local.wait_exit() == 1
    assert "good-0 ended with status 0" in local.log()


def test_the_example_runs_as_it_says(core):
    done = run(LOCAL, "--core", core.address, "--jobs", ROOT / "examples/local/jobs.yaml")
    assert (done.stdout.count("crunched"), done.stdout.count("trainer"), done.stderr.count("is stopped")) == (4, 3, 3)
    wait_for("the applications to be over", lambda: not core.rest("/ws/v1/partition/local/applications/active"))
