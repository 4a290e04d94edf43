"""Spark jobs in the form of Palantir's scheduler. Unless stated, a driver takes 1 CPU and an executor 2."""

import json
import re
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from harness import objects
from harness.api import Json
from harness.cluster import Cluster
from harness.wait import wait_equal, wait_for

RESERVATIONS = "/apis/sparkscheduler.palantir.com/{}/namespaces/default/resourcereservations"
DEMANDS = "/apis/scaler.palantir.com/v1alpha2/namespaces/default/demands"
GROUP_LABEL = "resource_channel"
ZONE_LABEL = "failure-domain.beta.kubernetes.io/zone"


def node(name: str, cpu: int, gib: int = 0, group: str = "batch", zone: str = "", **labels: str) -> Json:
    """Has 2 GiB for each CPU, unless stated."""
    all_labels = {GROUP_LABEL: group, **({ZONE_LABEL: zone} if zone else {}), **labels}
    return objects.node(name, cpu, resources={"memory": f"{gib or 2 * cpu}Gi"}, labels=all_labels)


def _pod(name: str, app: str, role: str, cpu: int, group: str, **options: Any) -> Json:
    defaults = {"schedulerName": "spark-scheduler", "nodeSelector": {GROUP_LABEL: group}}
    labels = {"spark-role": role, "spark-app-id": app}
    return objects.pod(name, cpu, requests={"memory": f"{2 * cpu}Gi"}, labels=labels, **{**defaults, **options})


def driver(
    app: str,
    executors: int,
    most: int | None = None,
    *,
    cpu: int = 1,
    executor_cpu: int = 2,
    group: str = "batch",
    annotations: Mapping[str, str] | None = None,
    **options: Any,
) -> Json:
    """It is named like its application. With `most`, the allocation is dynamic."""
    stated = {"spark-executor-count": str(executors)}
    if most is not None:
        stated = {
            "spark-dynamic-allocation-enabled": "true",
            "spark-dynamic-allocation-min-executor-count": str(executors),
            "spark-dynamic-allocation-max-executor-count": str(most),
        }
    for role, cores in (("driver", cpu), ("executor", executor_cpu)):
        stated |= {f"spark-{role}-cpu": str(cores), f"spark-{role}-mem": f"{2 * cores}Gi"}
    return _pod(app, app, "driver", cpu, group, annotations={**stated, **(annotations or {})}, **options)


def executor(app: str, name: str, cpu: int = 2, group: str = "batch", **options: Any) -> Json:
    return _pod(name, app, "executor", cpu, group, **options)


def size(cpu: int) -> dict[str, str]:
    """As a ResourceReservation or a Demand shows it."""
    return {"cpu": str(cpu), "memory": f"{2 * cpu}Gi", "nvidia.com/gpu": "0"}


def wait_until_later_than(item: Json) -> None:
    """Creation times count whole seconds."""
    created = datetime.fromisoformat(item["metadata"]["creationTimestamp"]).timestamp()
    wait_for("the next second", lambda: time.time() > created + 1)


class Spark:
    """Berth as spark-scheduler, and what it writes in the default namespace."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster

    def start(self, install: Json | None = None, *flags: str) -> None:
        """Starts a new shim, with this install.yml."""
        path = self.cluster.directory / "install.yml"
        path.write_text(json.dumps(install or {}))
        names = "--scheduler-name=berth,spark-scheduler"
        self.cluster.configure_shim(self.cluster.plane.shim_kubeconfig, names, f"--spark-config={path}", *flags)
        self.cluster.start()

    def _by_name(self, path: str) -> dict[str, Json]:
        # With a limit, the API server answers even while its cache of a new CRD is filling.
        return {item["metadata"]["name"]: item for item in self.cluster.api.items(f"{path}?limit=500")}

    def reservations(self, version: str = "v1beta1") -> dict[str, Json]:
        return self._by_name(RESERVATIONS.format(version))

    def demands(self) -> dict[str, Json]:
        return self._by_name(DEMANDS)

    def slots(self, app: str) -> dict[str, str]:
        """Each slot's node, or "node/pod" if it is claimed."""
        reservation = self.reservations().get(app, {})
        pods = reservation.get("status", {}).get("pods", {})
        return {
            name: slot["node"] + (f"/{pods[name]}" if name in pods else "")
            for name, slot in reservation.get("spec", {}).get("reservations", {}).items()
        }

    def wait_slots(self, app: str, driver_node: str, *executors: str) -> None:
        """`executors` are as `slots` shows them, in the order of their numbers."""
        want = {"driver": f"{driver_node}/{app}"} | {f"executor-{i}": slot for i, slot in enumerate(executors, 1)}
        wait_equal(f"the slots of {app}", lambda: self.slots(app), want)

    def wait_demand(self, pod: str) -> Json:
        return wait_for(f"the Demand of {pod}", lambda: self.demands().get(f"demand-{pod}"))

    def wait_no_demands(self) -> None:
        wait_equal("the number of Demands", lambda: len(self.demands()), 0)

    def metric(self, name: str, *labels: str) -> float:
        """The sum of the series that have all of `labels`, each given as `key="value"`."""
        series = re.findall(
            rf"^foundry_spark_scheduler_{name}({{.*}})? (.*)$", self.cluster.shim.get("/metrics")[1], re.M
        )
        return sum(float(value) for shown, value in series if all(label in shown for label in labels))
