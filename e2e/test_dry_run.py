"""`berth-k8shim --dry-run`, with the rights of deploy/dry-run.yaml."""

import pytest

from harness.api import NODES, PODS
from harness.berth import Shim
from harness.controllers import MOVABLE
from harness.gangs import gang, member
from harness.objects import foreign_pod, node, pod, priority_class, queues_yaml
from harness.plugin import Plugin
from harness.process import Process
from harness.programs import ROOT, SHIM, program, run
from harness.storage import mounts
from harness.streams import scrape
from harness.wait import wait_equal, wait_for

CONFIG_MAPS = "/api/v1/namespaces/berth-trial/configmaps"
VIEW = "/ws/v1/partition/default/view"
DEFAULT_QUEUE = "{name: default, submitacl: '*', properties: {preemption.priority: enabled}}"
STOCK = {"schedulerName": "default-scheduler"}


@pytest.fixture(scope="module")
def read_only(plane):
    plane.kubectl("apply", "--filename", ROOT / "deploy/dry-run.yaml")
    plane.api.ensure(priority_class("trial-high", 1000))
    token = plane.kubectl("create", "token", "berth-dry-run", "--namespace=berth-trial").strip()
    return plane.write_kubeconfig("trial", user={"token": token})


@pytest.fixture(autouse=True)
def no_queues_of_an_earlier_test(plane):
    plane.api.delete(CONFIG_MAPS)


def start_trial(cluster, kubeconfig):
    cluster.configure_shim(
        kubeconfig, "--dry-run", "--namespace=berth-trial", "--scheduler-name=default-scheduler,berth"
    )
    cluster.start()


def wait_states(cluster, **want):
    """Each is "STATE" or "STATE NODE"."""

    def states():
        items = cluster.core.rest(f"{VIEW}/pods")["items"]
        return {it["name"]: f"{it['state']} {it.get('node', '')}".strip() for it in items if it.get("name") in want}

    wait_equal("the pods' states", states, want)


def test_the_shipped_rights_only_read(plane, read_only):
    for kind in ("clusterrole", "role"):
        verbs = plane.kubectl("get", kind, "berth-dry-run", "-n", "berth-trial", "-o=jsonpath={.rules[*].verbs[*]}")
        assert set(verbs.split()) == {"list", "watch"}


@pytest.mark.parametrize("rights", ["read-only", "an administrator's"])
def test_it_shows_what_berth_would_do_and_writes_nothing(cluster, read_only, rights):
    cluster.kubelet.pause()
    cluster.set_config({"queues.yaml": queues_yaml(DEFAULT_QUEUE)}, namespace="berth-trial")
    cluster.create(
        *(node(name, 4) for name in ("n1", "n2", "n3")),
        pod("low", 4, nodeName="n1", labels=MOVABLE, **STOCK),
        pod("urgent", 4, priorityClassName="trial-high", nodeSelector={"kubernetes.io/hostname": "n1"}, **STOCK),
        pod("fits", 3, nodeSelector={"kubernetes.io/hostname": "n2"}, **STOCK),
        pod("huge", 9, **STOCK),
        pod("stored", volumes=mounts("absent"), **STOCK),
        member("g1", 2, 2, nodeSelector={"kubernetes.io/hostname": "n3"}),
    )

    def objects():
        return [cluster.api.items(path) for path in (PODS, NODES, CONFIG_MAPS)]

    before = objects()
    start_trial(cluster, read_only if rights == "read-only" else cluster.plane.kubeconfig)
    wait_states(cluster, low="Victim n1", urgent="Reserved n1", fits="Placed n2", huge="Waiting")
    plugin = Plugin(cluster)
    assert "Berth would place it on n2." in plugin.out("why", "fits")
    assert plugin.data("why", "low")["state"] == "WouldEvict"
    huge = plugin.run("why", "huge")
    assert "lack cpu" in huge.stdout and "this is a dry run" in huge.stderr
    assert [row["NAME"] for row in plugin.table("queues")] == ["root", "root.default"]
    assert "would hold back pod default/stored" in cluster.shim.log()

    # A real shim that starts later has by then written, so this one has had the time to.
    witness = Shim(cluster.directory, cluster.core.address, cluster.plane.shim_kubeconfig)
    witness.command += ["--partition=witness", "--scheduler-name=witness"]
    try:
        witness.start()
        cluster.create(pod("proof", 0, schedulerName="witness"))
        cluster.wait_bound("proof")
    finally:
        witness.kill()
    cluster.delete("proof")
    assert objects() == before
    requests = [series for series in scrape(cluster.shim) if series.startswith("berth_k8shim_api_requests_total")]
    assert requests and all(('"GET"' in it or '"WATCH"' in it) and '"403"' not in it for it in requests), requests

    cluster.restart("core")
    wait_states(cluster, low="Victim n1", urgent="Reserved n1", fits="Placed n2", huge="Waiting")
    cluster.delete("urgent")
    wait_states(cluster, low="Bound n1")


def test_it_follows_the_real_scheduler(cluster, read_only):
    cluster.create(node("n1", 4), pod("a", 3, **STOCK))
    start_trial(cluster, read_only)
    wait_states(cluster, a="Placed n1")
    cluster.create(node("n2", 4), foreign_pod("f", 2, "n1"))
    wait_states(cluster, a="Placed n2")
    cluster.create(pod("urgent", 3, priorityClassName="trial-high", **STOCK))
    wait_states(cluster, a="Waiting", urgent="Placed n2")

    history = cluster.core.rest(f"{VIEW}/events?pod=default/a&type=app")["items"]
    assert [it["node"] for it in history if (it.get("change"), it.get("detail")) == ("add", "APP_ALLOC")] == [
        "n2",
        "n1",
    ]

    flags = [f"--kubeconfig={cluster.plane.kubeconfig}", "--leader-elect=false", "--secure-port=0"]
    scheduler = Process([program("kube-scheduler"), *flags], cluster.directory / "kube-scheduler.log")
    scheduler.spawn()
    try:
        cluster.create(node("n3", 4), *(pod(f"p{index}", "500m", **STOCK) for index in range(2)))
        wait_for("every pod to be bound", lambda: len(cluster.bound()) == 5)
        wait_states(cluster, **{name: f"Bound {on}" for name, on in cluster.bound().items()})
        assert cluster.used_cpu("n1") + cluster.used_cpu("n2") + cluster.used_cpu("n3") == 9000
    finally:
        scheduler.kill()


def test_a_gang_s_victims_are_spared_when_it_is_deleted_or_bound_elsewhere(cluster, read_only):
    cluster.create(node("n1", 4), pod("low", 4, nodeName="n1"), *gang("g", 2, 2, priorityClassName="trial-high"))
    start_trial(cluster, read_only)
    wait_states(cluster, low="Victim n1")
    cluster.delete("g1", "g2")
    wait_states(cluster, low="Bound n1")
    cluster.create(*gang("h", 2, 2, priorityClassName="trial-high"))
    wait_states(cluster, low="Victim n1")
    cluster.create(node("n2", 4, unschedulable=True))
    for name in ("h1", "h2"):
        cluster.api.request(
            "POST", f"{cluster.path(name)}/binding", {"metadata": {"name": name}, "target": {"name": "n2"}}
        )
    wait_states(cluster, low="Bound n1", h1="Bound n2", h2="Bound n2")


def test_more_pods_than_a_real_shim_has_in_flight_are_shown(cluster, read_only):
    cluster.create(node("n1", resources={"pods": 2000}), *(pod(f"p{index}", 0) for index in range(1010)))
    start_trial(cluster, read_only)
    wait_equal("the placed pods", lambda: cluster.core.rest(f"{VIEW}/pods?state=Placed")["total"], 1010)


def test_a_real_shim_always_wins_the_partition(cluster, read_only):
    cluster.create(node("n1"), *gang("g", 2, 1))
    start_trial(cluster, read_only)
    wait_states(cluster, g1="Placed n1", g2="Placed n1")
    trial = cluster.shim
    cluster.shim = Shim(cluster.directory, cluster.core.address, cluster.plane.shim_kubeconfig)
    try:
        cluster.start()
        assert trial.wait_exit() == 1
        assert [cluster.wait_bound(name) for name in ("g1", "g2")] == ["n1", "n1"]

        # It is the newer one now.
        trial.spawn()
        assert trial.wait_exit() == 1
    finally:
        trial.kill()
    assert "a real shim owns it" in trial.log()
    cluster.create(pod("later"))
    cluster.wait_bound("later")
    assert not cluster.core.rest(f"{VIEW}/overview")["dryRun"]


def test_an_older_shim_takes_over_from_a_dry_run(core):
    core.schedule({"hello": {"epoch": 9, "dry_run": True}, "snapshot_complete": True})
    snapshot = {"nodes": [{"name": "n1", "capacity": {"cpu": "1"}}], "asks": [{"id": "a"}], "snapshot_complete": True}
    assert core.schedule({"hello": {"epoch": 2}, **snapshot})["placements"][0]["node"] == "n1"


def test_it_is_no_extender():
    done = run(SHIM, "--dry-run", "--spark-extender", check=False)
    assert done.returncode == 2 and "--dry-run does not go with --spark-extender" in done.stderr
