"""Watches memory while work with ever-new names passes through the core, and through the shim."""

import contextlib
import itertools
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.observer import pods_gaining
from bench.quiet import count_writes
from bench.sizes import Sizes
from bench.targets import Target
from bench.usage import peak_mebibytes
from harness import objects
from harness.api import Api
from harness.berth import Core, Shim
from harness.control_plane import ControlPlane
from harness.programs import ROOT

_SAMPLES = 20
_WAVE = 500


def _flatness(what: str, peaks: Sequence[float]) -> Target:
    print(f"{what}, peak MiB after each twentieth:", *(f"{each:.0f}" for each in peaks), flush=True)
    return Target(f"Peak memory of {what}, after a quarter / at the end", peaks[len(peaks) // 4] / peaks[-1], 0.9)


def _soak_core(applications: int) -> Target:
    with tempfile.TemporaryDirectory() as directory, contextlib.ExitStack() as stack:
        core = Core(Path(directory))
        stack.callback(core.kill)
        core.start()
        command = [str(ROOT / "bazel-bin/core/bench/drive_soak"), "--core", core.address]
        with subprocess.Popen([*command, f"--applications={applications}"], stdout=subprocess.PIPE) as driver:
            peaks = [peak_mebibytes([core]) for _ in driver.stdout or []]
        if driver.returncode != 0:
            raise RuntimeError(f"the soak stopped:\n{core.log_tail()}")
    return _flatness(f"the core over {applications:,} applications", peaks)


def _run_wave(api: Api, pool: ThreadPoolExecutor, first: int) -> None:
    def create(index: int) -> None:
        labels = {f"key-{index}": f"value-{index}", "berth.dev/user": f"user-{index}"}
        api.create(objects.pod(f"p{index}", requests={"memory": 10**6 + index}, application=f"a{index}", labels=labels))

    version = str(count_writes(api))
    list(pool.map(create, range(first, first + _WAVE)))
    with contextlib.closing(pods_gaining(api, "spec.nodeName", version)) as seen:
        list(itertools.islice(seen, _WAVE))
    api.delete("/api/v1/namespaces/default/pods")


def _soak_shim(pods: int) -> Target:
    with ControlPlane() as plane, contextlib.ExitStack() as stack, ThreadPoolExecutor(max_workers=4) as pool:
        for index in range(20):
            plane.api.create(objects.node(f"n{index}", 64))
        core = Core(plane.directory)
        shim = Shim(plane.directory, core.address, plane.kubeconfig)
        for process in (core, shim):
            stack.callback(process.kill)
            process.start()
        peaks: list[float] = []
        for first in range(0, pods, _WAVE):
            _run_wave(plane.api, pool, first)
            if (first + _WAVE) * _SAMPLES >= (len(peaks) + 1) * pods:
                peaks.append(peak_mebibytes([shim]))
    return _flatness(f"the shim over {pods:,} pods", peaks)


def measure_soak(sizes: Sizes) -> list[Target]:
    print()
    return [_soak_core(100 * sizes.asks), _soak_shim(10 * sizes.pods)]
