"""Shims that compete for a Lease."""

import re
from pathlib import Path
from typing import Self

from harness.api import LEASES, Json
from harness.berth import Core, Shim
from harness.control_plane import ControlPlane


def metric(shim: Shim, series: str) -> float | None:
    """`series` lacks the common prefix. None if there is no such series."""
    found = re.search(rf"^berth_k8shim_{re.escape(series)} (\S+)$", shim.get("/metrics")[1], re.MULTILINE)
    return float(found[1]) if found else None


def wait_leading(shim: Shim) -> None:
    shim.wait_until("to lead", lambda: metric(shim, "leader") == 1 and shim.ready)


class Replica:
    def __init__(self, core: Core, shim: Shim) -> None:
        self.core = core
        self.shim = shim

    def kill(self) -> None:
        self.shim.kill()
        self.core.kill()


class Replicas:
    """Those that are added end with the `with` block. Their logs go to folders in `directory`."""

    def __init__(self, plane: ControlPlane, directory: Path) -> None:
        self._plane = plane
        self._directory = directory
        self.all: list[Replica] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for replica in self.all:
            replica.kill()

    def add(self, *flags: str, core: Core | None = None, kubeconfig: Path | None = None) -> Replica:
        """Returns once its shim is healthy. Without `core` it gets a running one of its own."""
        directory = self._directory / f"replica-{len(self.all)}"
        directory.mkdir()
        own = core or Core(directory)
        shim = Shim(directory, own.address, kubeconfig or self._plane.shim_kubeconfig, "--leader-elect", *flags)
        self.all.append(Replica(own, shim))
        if core is None:
            own.start()
        shim.start()
        return self.all[-1]

    def lease(self) -> Json:
        return self._plane.api.get(f"{LEASES}/berth")

    def holder(self) -> tuple[str, int]:
        """With the count of transitions."""
        spec = self.lease()["spec"]
        return spec["holderIdentity"], spec["leaseTransitions"]
