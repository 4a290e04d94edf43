"""Makes docs/overview.png: a real core runs a seeded stream of jobs for two minutes, and Chromium shows it."""

import random
import tempfile
import time
from pathlib import Path

from harness.api import Json
from harness.berth import Core
from harness.browser import Browser
from harness.programs import ROOT
from harness.showcase import GPU

QUEUES = """
partitions:
- name: default
  placementrules: [{name: provided}]
  queues:
  - name: root
    submitacl: "*"
    queues:
    - name: ml
      resources: {guaranteed: {nvidia.com/gpu: 64, cpu: 600}}
      queues:
      - {name: training, resources: {guaranteed: {cpu: 400}, max: {cpu: 900}}}
      - {name: serving, resources: {guaranteed: {cpu: 100}}}
      - {name: notebooks, resources: {max: {nvidia.com/gpu: 8, cpu: 120}}}
    - {name: analytics, resources: {guaranteed: {cpu: 500}, max: {cpu: 1200}}}
    - {name: ci, resources: {max: {cpu: 160}}}
"""
# Each kind's queue, number of pods and request.
JOBS = {
    "pretrain": ("ml.training", 4, {"cpu": "32", "memory": "256Gi", GPU: "4"}),
    "inference": ("ml.serving", 3, {"cpu": "6", "memory": "24Gi", GPU: "1"}),
    "notebook": ("ml.notebooks", 1, {"cpu": "8", "memory": "32Gi", GPU: "2"}),
    "spark": ("analytics", 24, {"cpu": "6", "memory": "28Gi"}),
    "build": ("ci", 10, {"cpu": "4", "memory": "8Gi"}),
}


def cluster() -> Json:
    gpu = {"cpu": "96", "memory": "768Gi", GPU: "8"}
    nodes: list[Json] = [{"name": f"gpu-{number}", "capacity": gpu} for number in range(1, 13)]
    nodes += [{"name": f"cpu-{number}", "capacity": {"cpu": "48", "memory": "192Gi"}} for number in range(1, 37)]
    others = [
        {"id": f"{name}-{node['name']}", "node": node["name"], "resources": size, "node_owned": name == "proxy"}
        for node in nodes
        for name, size in [("proxy", {"cpu": "1", "memory": "2Gi"}), ("logs", {"cpu": "3", "memory": "8Gi"})]
    ]
    return {"configuration": {"queues_yaml": QUEUES}, "nodes": nodes, "allocations": others}


def job(kind: str, name: str) -> Json:
    queue, pods, request = JOBS[kind]
    return {
        "applications": [{"id": name, "namespace": kind, "queue": f"root.{queue}", "user": f"{kind}-runner"}],
        "asks": [{"id": f"{name}-{number}", "application": name, "resources": request} for number in range(pods)],
    }


def run_jobs(core: Core) -> None:
    dice = random.Random(3)
    running: list[str] = []
    core.schedule(cluster())
    for second in range(120):
        if dice.random() < (0.7 if second % 60 < 25 or second > 105 else 0.25):
            kind = dice.choice(list(JOBS))
            running.append(f"{kind}-{second}")
            core.schedule(job(kind, running[-1]))
        elif second > 25 and dice.random() < 0.35:
            core.schedule({"removed_applications": [running.pop(dice.randrange(len(running)))]})
        time.sleep(1)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory, Browser() as browser:
        core = Core(Path(directory))
        core.start()
        try:
            run_jobs(core)
            with core.stream({}):
                tab = browser.new_tab(f"http://{core.http}/", device_scale_factor=1.25)
                tab.open(f"overview?resource={GPU}")
                tab.page.get_by_text("No shim is connected").wait_for(state="hidden")
                tab.page.screenshot(path=str(ROOT / "docs/overview.png"), full_page=True)
        finally:
            core.kill()


if __name__ == "__main__":
    main()
