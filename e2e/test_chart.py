"""What real Helm makes of the chart in a real API server. test_install.py runs its pods."""

import json
import re

import pytest

from harness.control_plane import CHART, CRDS, ControlPlane
from harness.objects import namespace, node, pod
from harness.programs import ROOT, program, run
from harness.streams import scrape
from harness.wait import wait_for

SYSTEM = "--namespace=berth-system"


@pytest.fixture(scope="module")
def bare():
    with ControlPlane(bare=True) as control_plane:
        control_plane.api.create(namespace("berth-system"))
        control_plane.kubectl("label", "namespace/berth-system", "pod-security.kubernetes.io/enforce=restricted")
        yield control_plane


@pytest.fixture
def install(bare):
    """Installs or upgrades the release, with these values and no others."""

    def with_values(*values):
        bare.helm("upgrade", "--install", "--reset-values", "berth", CHART, SYSTEM, *(f"--set={it}" for it in values))

    yield with_values
    bare.helm("uninstall", "berth", SYSTEM, "--no-hooks", "--ignore-not-found")


def rights(plane, where="default"):
    """What the shim's account may do in a namespace beyond what any account may, as "verb resource"."""

    def of(account):
        review = {
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SelfSubjectRulesReview",
            "spec": {"namespace": where},
        }
        user = f"--as=system:serviceaccount:berth-system:{account}"
        path = "--raw=/apis/authorization.k8s.io/v1/selfsubjectrulesreviews"
        rules = json.loads(plane.kubectl("create", path, user, "-f-", stdin=json.dumps(review)))["status"][
            "resourceRules"
        ]
        return {f"{verb} {resource}" for rule in rules for verb in rule["verbs"] for resource in rule["resources"]}

    return of("berth") - of("stranger")


def secrets(plane):
    items = plane.api.items("/api/v1/namespaces/berth-system/secrets?labelSelector=app.kubernetes.io/name=berth")
    return {item["metadata"]["name"]: item["data"] for item in items}


def crds(plane):
    return set(plane.kubectl("get", "crds", "--output=jsonpath={.items[*].spec.names.plural}").split())


def test_only_the_features_that_create_pods_may(bare, install):
    install()
    default = rights(bare)
    assert "create pods/binding" in default
    assert {right for right in default if right.endswith(" pods")} == {"get pods", "list pods", "watch pods"}
    assert [right for right in default if re.search(r"secrets|configmaps|services|leases|\*", right)] == []
    assert not {"create pods", "get secrets", "list secrets"} & rights(bare, "berth-system")

    install("features.standInPods=true")
    assert rights(bare) - default == {"create pods", "delete pods"}
    install("schedulerNames={berth,yunikorn}")
    assert rights(bare) - default == {"delete pods"}
    install("dryRun=true", "features.applications=true", "features.spark=true")
    assert {right.split()[0] for right in rights(bare, "berth-system")} == {"list", "watch"}


def test_secrets_survive_an_upgrade_and_every_pod_is_restricted(bare, install):
    install("split=true")
    first = secrets(bare)
    assert {"berth-token", "berth-core-tls", "berth-shim-tls"} <= first.keys()
    install("split=true", "replicas=3", "spark.extender=true", "spark.config=fifo: true")
    assert secrets(bare) == first
    for deployment in bare.api.items("/apis/apps/v1/namespaces/berth-system/deployments"):
        spec = deployment["spec"]["template"]["spec"]
        assert all(container["securityContext"]["readOnlyRootFilesystem"] for container in spec["containers"])
        trial = {"metadata": {"name": "trial"}, "spec": spec}
        assert (
            bare.api.request("POST", "/api/v1/namespaces/berth-system/pods?dryRun=All", trial)["spec"]["priority"] > 0
        )

    install("split=true", "partition=east")
    changed = {name for name, data in secrets(bare).items() if data != first[name]}
    assert changed == {"berth-core-tls", "berth-shim-tls"}


def test_other_projects_crds_come_on_request_and_none_is_taken_over_or_deleted(bare, install):
    install()
    assert crds(bare) == {"migrations"}
    bare.kubectl("apply", "--filename", CRDS / "demands.yaml")
    install("crds.spark=true")
    assert "demands.scaler" not in bare.helm("get", "manifest", "berth", SYSTEM)
    install(*(f"crds.{name}=true" for name in ("spark", "podGroups", "volcano", "applications")))
    bare.helm("uninstall", "berth", SYSTEM, "--no-hooks")
    assert len(bare.kubectl("get", "crds", "--output=name").split()) == len(list(CRDS.iterdir()))


def test_queues_and_settings_arrive_as_written(bare, install, tmp_path):
    text = '  # {{ .Release.Name }} "é"\npartitions: []\n\n'
    (tmp_path / "queues.yaml").write_text(text)
    (tmp_path / "values.yaml").write_text("settings: {event.ringBufferCapacity: 1000000, service.clusterId: 'a: b'}")
    bare.helm(
        "install", "berth", CHART, SYSTEM, f"--set-file=queues={tmp_path}/queues.yaml", f"-f{tmp_path}/values.yaml"
    )
    assert bare.api.get("/api/v1/namespaces/berth-system/configmaps/berth-config")["data"] == {
        "queues.yaml": text,
        "event.ringBufferCapacity": "1000000",
        "service.clusterId": "a: b",
    }


@pytest.mark.parametrize(
    ("value", "named"),
    [
        ("features.standIns=true", "standIns"),
        ("replicas=two", "replicas"),
        ("webhooks.enabled=true", "webhooks"),
        ("uninstall.hook=false", "hook"),
        ("schedulerNames=berth", "schedulerNames"),
        ("monitoring.alerts=true", "monitoring.serviceMonitor"),
    ],
)
def test_a_bad_value_is_named(value, named):
    done = run(program("helm"), "template", CHART, f"--set={value}", check=False)
    assert done.returncode != 0 and named in done.stderr


def test_the_manifest_is_the_charts_and_holds_no_secret(bare, tmp_path):
    manifest = ROOT / "deploy/berth.yaml"
    run(ROOT / "tools/write-manifest", tmp_path / "berth.yaml")
    assert manifest.read_text() == (tmp_path / "berth.yaml").read_text(), "Run tools/write-manifest."
    applied = bare.kubectl("apply", "--dry-run=server", "--output=name", "--filename", manifest).split()
    assert "deployment.apps/berth" in applied
    assert [name for name in applied if name.startswith(("secret/", "job"))] == []


def test_a_core_without_its_shim_reports_no_stale_use(cluster):
    cluster.create(node("n1"), pod("a"))
    cluster.start()
    cluster.wait_bound("a")
    assert "yunikorn_queue_resource" in cluster.core.get("/metrics")[1]
    cluster.shim.kill()
    wait_for("the gauges to go", lambda: "yunikorn_queue_resource" not in cluster.core.get("/metrics")[1])
    assert "berth_placements_total" in cluster.core.get("/metrics")[1]


def test_alerts_and_the_dashboard_use_metrics_that_exist(cluster):
    cluster.create(node("n1"), pod("a"), pod("huge", 20))
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--leader-elect=true")
    cluster.start()
    cluster.wait_bound("a")
    cluster.wait_refused("huge")
    flags = [f"--set=monitoring.{name}=true" for name in ("serviceMonitor", "alerts", "dashboard")]
    rendered = cluster.plane.helm("template", "berth", CHART, "--show-only=templates/monitoring.yaml", *flags)
    assert re.findall(r"^kind: (.*)", rendered, re.MULTILINE) == [
        "ConfigMap",
        "Service",
        "PrometheusRule",
        "ServiceMonitor",
    ]
    assert json.loads((CHART / "monitoring/dashboard.json").read_text())["panels"]
    used = set(re.findall(r"\b(?:berth|yunikorn)_\w+", rendered))
    assert len(used) > 5

    def all_served():
        served = {series.partition("{")[0] for server in (cluster.core, cluster.shim) for series in scrape(server)}
        assert used <= served, used - served
        return True

    wait_for("the metrics", all_served)
