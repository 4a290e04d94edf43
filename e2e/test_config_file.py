"""A core that follows its --config file."""

import json

import pytest

from harness.berth import Core
from harness.programs import CORE, run
from harness.wait import wait_equal

NODE = {"name": "n1", "capacity": {"cpu": "10"}}


def queues_yaml(**max_cpu):
    lines = ["partitions:", "- queues:", "  - name: root", "    submitacl: '*'", "    queues:"]
    lines += [f"    - {{name: {name}, resources: {{max: {{cpu: {cpu}}}}}}}" for name, cpu in max_cpu.items()]
    return "\n".join(lines) + "\n"


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "queues.yaml"
    path.write_text(queues_yaml(a=2, b=2))
    return path


@pytest.fixture
def core(tmp_path, file):
    configured = Core(tmp_path, "--config", str(file))
    try:
        configured.start()
        configured.schedule({"nodes": [NODE]})
        yield configured
        assert not configured.crashed, configured.log_tail()
    finally:
        configured.kill()


def submit(core, name, queue, cpu, application=None):
    """Returns the ids of whatever is placed in that call."""
    application = application or name
    ask = {"id": name, "application": application, "resources": {"cpu": str(cpu)}}
    answer = core.schedule({"applications": [{"id": application, "queue": queue}], "asks": [ask]})
    return [placement["ask_id"] for placement in answer["placements"]]


def leaves(core):
    """Each queue's status, maximum and use."""
    root = json.loads(core.get("/ws/v1/partition/default/queues")[1])
    return {
        queue["queuename"]: (
            queue["status"],
            queue.get("maxResource", {}).get("vcore"),
            queue.get("allocatedResource", {}).get("vcore", 0),
        )
        for queue in root["children"]
    }


def wait_for_max(core, queue, cpu):
    wait_equal(f"the maximum of {queue}", lambda: leaves(core)[queue][1], cpu * 1000)


def test_a_raised_maximum_lets_work_in_and_a_lowered_one_loses_none(core, file):
    assert submit(core, "big", "root.a", 3) == []
    replacement = file.with_suffix(".new")
    replacement.write_bytes(queues_yaml(a=3, b=2).replace("\n", "\r\n").encode("utf-16"))
    replacement.replace(file)
    wait_for_max(core, "root.a", 3)
    assert submit(core, "small", "root.a", 1) == ["big"]
    file.write_text(queues_yaml(a=1, b=2))
    wait_for_max(core, "root.a", 1)
    assert leaves(core)["root.a"] == ("Active", 1000, 3000)


def test_a_bad_edit_is_refused_once_and_changes_nothing(core, file):
    running = core.get("/ws/v1/config")
    causes = ["line 6: partitions[0].queues[root].queues[a].resorces: unknown key", "is empty", "No such file"]
    edits = [
        lambda: file.write_text(queues_yaml(a=9).replace("resources", "resorces")),
        lambda: file.write_text(""),
        file.unlink,
    ]
    for edit, cause in zip(edits, causes, strict=True):
        edit()
        core.wait_until(f"to log {cause}", lambda cause=cause: cause in core.log())
        assert core.get("/ws/v1/config") == running
    assert submit(core, "still", "root.b", 1) == ["still"]
    file.write_text(queues_yaml(a=5, b=2))
    wait_for_max(core, "root.a", 5)
    assert [core.log().count(cause) for cause in causes] == [1, 1, 1]


def test_a_removed_queue_drains(core, file):
    assert submit(core, "old-1", "root.a", 1, "old") == ["old-1"]
    file.write_text(queues_yaml(b=2))
    wait_equal("the queue", lambda: leaves(core)["root.a"], ("Draining", 2000, 1000))
    assert submit(core, "new", "root.a", 1) == []
    assert submit(core, "old-2", "root.a", 1, "old") == ["old-2"]
    core.schedule({"removed_applications": ["old"]})
    assert list(leaves(core)) == ["root.b"]
    file.write_text(queues_yaml(a=2, b=2))
    wait_equal("the queues", lambda: list(leaves(core)), ["root.a", "root.b"])
    assert [placement["ask_id"] for placement in core.schedule({})["placements"]] == ["new"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing.yaml", "No such file"), (".", "is a directory"), ("queues.yaml", 'did you mean "partitions"?')],
)
def test_a_core_does_not_start_on_a_bad_file(file, name, cause):
    file.write_text("partition: []")
    result = run(CORE, "--config", str(file.parent / name), check=False)
    assert result.returncode != 0
    assert cause in result.stderr
