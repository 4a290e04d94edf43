"""Recording and replay, through the real binaries."""

import re
import resource

import pytest

from harness.api import PODS
from harness.berth import Core
from harness.objects import node, pod, priority_class, queues_yaml
from harness.programs import CORE, run
from harness.wait import wait_for


def replay(journal, *flags):
    return run(CORE, "--replay", journal, *flags, check=False)


def asks(prefix, count):
    return {"asks": [{"id": f"{prefix}{i}", "resources": {"cpu": "1"}} for i in range(count)]}


def releases(prefix, count):
    return {"releases": [f"{prefix}{i}" for i in range(count)]}


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "journal"


@pytest.fixture
def recorded(cluster, journal):
    cluster.core = Core(cluster.directory, "--record", str(journal))
    cluster.configure_shim(cluster.plane.shim_kubeconfig)
    return cluster


@pytest.fixture
def alone(tmp_path, journal):
    core = Core(tmp_path, "--record", str(journal), "--record-limit", "1Mi")
    core.start()
    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "1000"}}]})
    yield core
    core.kill()


def test_a_cluster_with_preemption_and_crashes_is_reproduced_and_its_secrets_stay_out(recorded, journal):
    secret = "correct-horse-battery"
    recorded.api.ensure(priority_class("replay-high", 1000))
    queues = queues_yaml("{name: default, submitacl: '*', properties: {preemption.priority: enabled}}")
    recorded.set_config({"queues.yaml": f"# {secret}\n{queues}", "password": secret})
    low = pod("low", 4, annotations={"note": secret})
    low["spec"]["containers"][0] |= {"env": [{"name": "PASSWORD", "value": secret}], "args": [secret]}
    recorded.create(node("n1", 4), low)
    recorded.start()
    recorded.wait_running("low")
    recorded.restart("shim")
    recorded.create(pod("high", 3, priorityClassName="replay-high"))
    recorded.wait_bound("high")
    wait_for("the journal to be written", lambda: "2 placements and 1 eviction" in replay(journal).stdout)
    recorded.restart("core")
    recorded.create(pod("last", 1))
    recorded.wait_bound("last")
    assert recorded.core.terminate() == 0

    done = replay(journal)
    assert done.returncode == 0, done.stdout
    assert re.search(r"in 2 segments.*Every decision was reproduced: .* 3 placements and 1 eviction", done.stdout, re.S)
    stored = b"".join(file.read_bytes() for file in journal.iterdir())
    token = re.search(r'token"?: *"?([\w.-]+)', recorded.plane.shim_kubeconfig.read_text())[1]
    assert b"root.default" in stored
    assert secret.encode() not in stored
    assert token.encode() not in stored
    assert {file.stat().st_mode & 0o777 for file in journal.iterdir()} == {0o600}


def test_another_configuration_is_compared_with_the_recorded_one(recorded, journal, tmp_path):
    recorded.create(node("n1", 4), *(pod(f"p{i}", 1) for i in range(4)))
    recorded.start()
    wait_for("all to be bound", lambda: all("nodeName" in each["spec"] for each in recorded.api.items(PODS)))
    assert recorded.core.terminate() == 0
    config = tmp_path / "queues.yaml"
    config.write_text(queues_yaml("{name: default, submitacl: '*', resources: {max: {vcore: 1}}}"))
    done = replay(journal, "--config", config)
    assert done.returncode == 0, done.stderr
    assert re.search(r"^root.default +4 -> 1 +0 -> 3 ", done.stdout, re.M), done.stdout

    config.write_text("partitions: [")
    done = replay(journal, "--config", config)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--config" in done.stderr


def test_the_journal_keeps_its_limit_and_one_that_is_cut_off_still_replays(alone, journal):
    for round_number in range(30):
        alone.schedule(asks(f"a{round_number}-", 900))
        alone.schedule(releases(f"a{round_number}-", 900))
    assert alone.terminate() == 0
    files = sorted(journal.iterdir())
    assert files[0].name != "00000001.journal"
    assert sum(file.stat().st_size for file in files) <= 1 << 20
    files[-1].write_bytes(files[-1].read_bytes()[:-3])
    done = replay(journal)
    assert done.returncode == 0
    assert f"{files[-1].name} is cut off" in done.stdout
    assert re.search(r"Every decision was reproduced: \d{4,} decisions", done.stdout)


def test_a_write_that_fails_stops_the_recording_and_not_the_scheduler(alone, journal):
    assert "berth_journal_recording 1" in alone.get("/metrics")[1]
    resource.prlimit(alone.pid, resource.RLIMIT_FSIZE, (20_000, 20_000))
    alone.schedule(asks("a", 900))
    wait_for("the recording to stop", lambda: "berth_journal_recording 0" in alone.get("/metrics")[1])
    assert "the recording has stopped, and scheduling goes on: cannot write" in alone.log()
    assert len(alone.schedule(asks("b", 5))["placements"]) == 5
    assert replay(journal).returncode == 0


def test_mistakes_are_named(alone, journal, tmp_path):
    for flags, status, saying in [
        (["--record", journal], 1, "another core records in"),
        (["--record", tmp_path / "berth-core.log"], 1, "--record: cannot make"),
        (["--record-limit", "12"], 2, "1Mi or more"),
        (["--replay", tmp_path], 1, "holds no journal"),
        (["--replay", tmp_path / "none"], 1, "No such file"),
        (["--replay", journal, "--record", journal], 2, "exclude each other"),
    ]:
        done = run(CORE, *flags, check=False)
        assert (done.returncode, saying in done.stderr) == (status, True), done.stderr
    assert not alone.crashed
