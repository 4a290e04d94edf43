"""A small cluster with one of everything that the views show, told to a core through grpcurl."""

from collections.abc import Iterator
from pathlib import Path

from harness.api import Json
from harness.berth import Core
from harness.objects import queues_yaml

GPU = "nvidia.com/gpu"
QUEUES = (
    "{name: ml, queues: [{name: train, resources: {guaranteed: {cpu: 6}, max: {cpu: 12}}}, {name: serve}]}, "
    "{name: etl, resources: {max: {cpu: 2}}}"
)


def ask(name: str, application: str, cpu: int, gpus: int = 0, **fields: object) -> Json:
    """With `node`, it is an allocation."""
    resources = {"cpu": str(cpu), **({GPU: str(gpus)} if gpus else {})}
    named = {"id": f"uid-{name}", "name": name, "namespace": "team"}
    return {**named, "application": application, "resources": resources, **fields}


def application(name: str, queue: str, user: str) -> Json:
    return {"id": name, "namespace": "team", "queue": f"root.{queue}", "user": user}


def fill(core: Core) -> None:
    """Of gpu-1's 16 cpu, Berth's pods have 5, slots 4, a foreign pod 2 and a static one 1. Three pods wait."""
    small = {"cpu": "4", "memory": "16Gi"}
    workers = {"name": "workers", "min": 3, "resources": {"cpu": "2", GPU: "1"}}
    configuration = queues_yaml(QUEUES, "{name: provided}").replace("name: root,", "name: root, submitacl: '*',")
    said = core.schedule(
        {
            "configuration": {"queues_yaml": configuration},
            "nodes": [
                {"name": "gpu-1", "capacity": {"cpu": "16", "memory": "64Gi", GPU: "4"}, "labels": {"pool": "gpu"}},
                {"name": "n2", "capacity": small},
                {"name": "n10", "capacity": small, "cordoned": True, "taints": [{"key": "spot"}]},
            ],
            "applications": [
                application("trainer", "ml.train", "research"),
                application("server", "ml.serve", "product"),
                application("report", "etl", "product"),
                application("done", "etl", "product"),
            ],
            "gangs": [{"id": "ring", "application": "trainer", "namespace": "team", "groups": [workers]}],
            "allocations": [
                ask("server-1", "server", 3, 1, node="gpu-1"),
                ask("report-1", "report", 2, node="n2"),
                ask("done-1", "done", 1, node="n2"),
                ask("logger", "", 2, node="gpu-1"),
                ask("proxy", "", 1, node="gpu-1", node_owned=True),
            ],
            "asks": [ask("worker-1", "trainer", 2, 1, gang="ring", gang_group="workers")],
        },
    )
    assert not said["rejections"], said
    waiting = [ask("report-2", "report", 1), ask("report-3", "report", 1), ask("server-2", "server", 1, 1)]
    core.schedule({"removed_applications": ["done"], "asks": waiting})


def serve(directory: Path) -> Iterator[Core]:
    """For a fixture: a core that is filled so."""
    core = Core(directory)
    try:
        core.start()
        fill(core)
        yield core
        assert not core.crashed, core.log_tail()
    finally:
        core.kill()
