"""Fixtures: one control plane for the whole run, and fresh binaries for each test."""

import contextlib

import pytest

from harness.berth import Core
from harness.cluster import Cluster
from harness.control_plane import ControlPlane
from harness.gateway import Gateway
from harness.moves import Moves
from harness.programs import CORE, run
from harness.spark import Spark
from harness.swm import CRD_FILES, Swm


@contextlib.contextmanager
def replayed(core, directory):
    """Whatever a test has the core decide must be decided again from its journal."""
    journal = directory / "fixture-journal"
    core.command += ["--record", str(journal)]
    yield
    core.kill()
    if any(journal.glob("*")):
        done = run(CORE, "--replay", journal, check=False)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="session")
def plane():
    with ControlPlane() as control_plane:
        yield control_plane


@pytest.fixture
def cluster(plane, tmp_path):
    """An empty cluster in which Berth is not started yet."""
    plane.clear()
    with Cluster(plane, tmp_path) as fresh, replayed(fresh.core, tmp_path):
        yield fresh
        assert not fresh.core.crashed, fresh.core.log_tail()
        assert not fresh.shim.crashed, fresh.shim.log_tail()


@pytest.fixture
def gateway(cluster):
    """Stands between the cluster's shim and the API server."""
    with Gateway(cluster.plane) as between:
        cluster.configure_shim(between.kubeconfig)
        yield between
        assert not cluster.shim.crashed, cluster.shim.log_tail()
        cluster.shim.kill()


@pytest.fixture
def spark(cluster):
    """The cluster's Berth as the scheduler of Spark jobs, with their CRDs installed."""
    cluster.plane.install_crds("resourcereservations.yaml", "demands.yaml")
    return Spark(cluster)


@pytest.fixture
def swm(cluster):
    """The cluster with the CRDs for Applications and Migrations, and no Service left by an earlier test."""
    cluster.plane.install_crds(*CRD_FILES)
    applications = Swm(cluster)
    applications.clear_services()
    return applications


@pytest.fixture
def moves(cluster):
    """The cluster with Migrations, and a kubelet that runs the example server."""
    with Moves(cluster) as mover:
        yield mover


@pytest.fixture
def core(tmp_path):
    """A running core with no shim."""
    alone = Core(tmp_path)
    try:
        with replayed(alone, tmp_path):
            alone.start()
            yield alone
            assert not alone.crashed, alone.log_tail()
    finally:
        alone.kill()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Shows the end of every log in a failed test's tmp_path."""
    report = (yield).get_result()
    directory = (item.funcargs or {}).get("tmp_path")
    if report.failed and directory:
        for log in sorted(directory.rglob("*.log")):
            tail = "\n".join(log.read_text(errors="replace").splitlines()[-60:])
            report.sections.append((str(log.relative_to(directory)), tail))
