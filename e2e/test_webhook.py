"""The chart's webhook and identity policy, with the real API server calling the shim."""

import base64
import contextlib
import http.client
import json
import ssl

import pytest

from harness.berth import Shim
from harness.control_plane import CHART
from harness.controllers import controller_manager, replicas
from harness.objects import namespace, node, pod
from harness.process import free_address, free_port
from harness.programs import SHIM, program, run
from harness.swm import CRD_FILES, application, workload
from harness.users import merge, path_of, refusal, rehearse, user
from harness.wait import wait_equal, wait_for

OWN, TEAM, ROUTED = "guard", "guarded", "routed"
USER, GROUPS, USER_INFO = "berth.dev/user", "berth.dev/groups", "yunikorn.apache.org/user.info"
FORGERIES = [
    ("annotations", USER, "root"),
    ("labels", USER, "root"),
    ("annotations", GROUPS, "admins"),
    ("labels", GROUPS, "admins"),
    ("annotations", USER_INFO, '{"user": "root"}'),
    ("labels", "yunikorn.apache.org/username", "root"),
    *(("annotations", f"berth.dev/bound-{key}", "x") for key in ("user", "groups", "queue", "application")),
    ("labels", "berth.dev/bound-gang-start", "1"),
    ("annotations", "berth.dev/gang-progress", "{}"),
]
KINDS = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob", "ReplicationController"]
QUEUES = """
partitions:
- name: default
  placementrules: [{name: provided}]
  queues: [{name: root, queues: [{name: ml, submitacl: " ml"}]}]
"""


class Release:
    """A second release, whose Service leads to a shim on loopback."""

    def __init__(self, plane, directory):
        self.plane = plane
        self.directory = directory
        self.port = free_port()

    def install(self):
        values = [
            "replicas=0,crds.migration=false,fencing.enabled=false,uninstall.hooks=false,features.applications=true",
            f"webhook.enabled=true,webhook.port={self.port},webhook.routeNamespaces={{{ROUTED}}}",
            "webhook.trustedGroups={portals}",
        ]
        self.plane.helm("install", OWN, CHART, f"--namespace={OWN}", *(f"--set={it}" for it in values))

    def connect(self):
        api, start = self.plane.api, f"/api/v1/namespaces/{OWN}"
        for name, data in api.get(f"{start}/secrets/{OWN}-webhook-tls")["data"].items():
            (self.directory / name).write_bytes(base64.b64decode(data))
        service = api.get(f"{start}/services/{OWN}-webhook")
        merge(api, service, {"spec": {"type": "ExternalName", "externalName": "localhost"}})
        self.kubeconfig = self.plane.write_kubeconfig(OWN, {"token": self.plane.account_token(OWN, OWN)})
        deployment = api.get(f"/apis/apps/v1/namespaces/{OWN}/deployments/{OWN}")
        arguments = deployment["spec"]["template"]["spec"]["containers"][-1]["args"]
        self.flags = [f"--namespace={OWN}"] + [
            it.replace("/etc/berth/webhook", str(self.directory)).replace("0.0.0.0", "127.0.0.1")
            for it in arguments
            if it.startswith("--webhook")
        ]

    def user(self, name, space=TEAM, group="ml"):
        return user(self.plane, name, space, {"*": "*"}, group)

    def wait_stamping(self):
        mira = self.user("mira")
        wait_equal("the webhook's answer", lambda: refusal(rehearse, mira, pod("p", namespace=TEAM)), "")


@pytest.fixture(scope="module")
def release(plane, tmp_path_factory):
    plane.clear()
    plane.install_crds(*CRD_FILES)
    for name in (OWN, TEAM, ROUTED):
        plane.api.ensure(namespace(name))
    installed = Release(plane, tmp_path_factory.mktemp("release"))
    installed.install()
    mira = installed.user("mira")
    try:
        installed.connect()
        wait_for("the policy", lambda: refusal(rehearse, mira, pod("p", namespace=TEAM)))
        yield installed
    finally:
        plane.helm("uninstall", OWN, f"--namespace={OWN}")
        wait_equal("admission after uninstalling", lambda: refusal(rehearse, mira, pod("p", namespace=TEAM)), "")
    assert not plane.kubectl("get", "mutatingwebhookconfigurations", "--output=name")


@pytest.fixture
def standby(release, tmp_path):
    """A shim with no core, and no right to take the Lease."""
    flags = [*release.flags, "--leader-elect=true", "--lease-name=another"]
    shim = Shim(tmp_path, free_address(), release.kubeconfig, *flags)
    try:
        shim.start()
        release.wait_stamping()
        yield shim
        assert not shim.crashed, shim.log_tail()
    finally:
        shim.kill()


def owner(kind, space=TEAM, **options):
    """Its template names the queue root.ml."""
    name = kind.lower()
    item = replicas(name, 0, kind=kind, labels={"berth.dev/queue": "root.ml"}, **options)
    template = item["spec"]["template"]
    if kind == "Application":
        item = application(name, {"basename": "w", "template": template}, of=None)
    elif kind in ("Job", "CronJob"):
        template["spec"]["restartPolicy"] = "Never"
        spec = {"template": template}
        item["apiVersion"] = "batch/v1"
        item["spec"] = spec if kind == "Job" else {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": spec}}
    elif kind == "ReplicationController":
        item |= {"apiVersion": "v1", "spec": {"template": template}}
    elif kind == "DaemonSet":
        del item["spec"]["replicas"]
    item["metadata"]["namespace"] = space
    return item


def template_of(item):
    spec = item["spec"]
    if item["kind"] == "Pod":
        return item
    return (spec["workloads"][0] if "workloads" in spec else spec.get("jobTemplate", item)["spec"])["template"]


def identity(item):
    annotations = template_of(item)["metadata"].get("annotations", {})
    return annotations.get(USER), annotations.get(GROUPS)


def stamp(name, group="ml"):
    return name, f"{group},system:authenticated"


@contextlib.contextmanager
def created(api, *items):
    try:
        yield [api.create(item) for item in items]
    finally:
        for item in items:
            refusal(api.text, "DELETE", path_of(item), {"propagationPolicy": "Background", "gracePeriodSeconds": 0})


def test_pods_of_every_controller_run_as_their_requester_and_acls_hold(release, cluster):
    plane = cluster.plane
    cluster.configure_shim(release.kubeconfig, *release.flags)
    cluster.set_config({"queues.yaml": QUEUES}, namespace=OWN)
    cluster.create(node("n1"))
    cluster.start()
    release.wait_stamping()

    # With the names and rights that the controllers have in a real cluster.
    pair = plane.authority.issue("system:kube-controller-manager")
    credentials = {"client-certificate": str(pair.certificate), "client-key": str(pair.key)}
    names = [kind.lower() for kind in KINDS]
    manager = controller_manager(plane, cluster.directory, *names, user=credentials)
    mira, eve = release.user("mira"), release.user("eve", group="web")
    items = [owner(kind) for kind in [*KINDS, "Application"]]
    with contextlib.ExitStack() as stack:
        for kind in ("replicasets", "jobs"):
            path = f"/apis/{'batch' if kind == 'jobs' else 'apps'}/v1/namespaces/{TEAM}/{kind}"
            stack.callback(plane.api.text, "DELETE", path, {"propagationPolicy": "Background"})
        stack.enter_context(created(mira, *items))
        merge(mira, owner("CronJob"), {"status": {"lastScheduleTime": "2020-06-01T00:00:00Z"}}, "/status")
        manager.spawn()
        stack.callback(manager.kill)

        def bound_users():
            pods = [it["metadata"] for it in plane.api.items(f"/api/v1/namespaces/{TEAM}/pods")]
            return {it["labels"]["app"]: it.get("annotations", {}).get("berth.dev/bound-user") for it in pods}

        wait_equal("the users", bound_users, dict.fromkeys([*names, "application"], "mira"))
        assert len(plane.api.items(f"/apis/apps/v1/namespaces/{TEAM}/replicasets")) == 2

    eve.create(pod("intruder", namespace=TEAM, labels={"berth.dev/queue": "root.ml"}))
    cluster.wait_refused(f"{TEAM}/intruder", "eve")
    mira.create(pod("bare", namespace=TEAM, labels={"berth.dev/queue": "root.ml"}))
    cluster.wait_bound(f"{TEAM}/bare")
    for change in ({"berth.dev/bound-queue": "root.other"}, {"berth.dev/bound-user": None}):
        edit = {"metadata": {"annotations": change}}
        assert "cannot be changed" in refusal(merge, mira, cluster.pod(f"{TEAM}/bare"), edit)


@pytest.mark.usefixtures("standby")
def test_forgeries_are_refused_on_every_kind(release):
    mira = release.user("mira")
    for kind in ["Pod", *KINDS, "Application"]:
        for place, key, value in FORGERIES:
            item = pod("p", namespace=TEAM) if kind == "Pod" else owner(kind)
            template_of(item)["metadata"].setdefault(place, {})[key] = value
            assert f"{key} is written by Berth" in refusal(rehearse, mira, item), (kind, place)

    honest = pod("p", namespace=TEAM, labels={USER: "mira"})
    assert identity(rehearse(mira, honest)) == stamp("mira")
    on_behalf = pod("p", namespace=TEAM, annotations={USER: "ann"})
    assert identity(rehearse(release.user("portal", group="portals"), on_behalf)) == ("ann", None)
    odd = release.user('o"dd', group="cn=x,admins")
    assert identity(rehearse(odd, pod("p", namespace=TEAM))) == ('o"dd', "system:authenticated")


@pytest.mark.usefixtures("standby")
def test_no_edit_status_or_binding_forges_a_pods_marks(release):
    mira, eve = release.user("mira"), release.user("eve", group="web")
    with created(mira, pod("p", namespace=TEAM)) as (item,):
        for place, key, value in FORGERIES:
            marks = {place: {key: value}}
            for subresource in ("", "/status"):
                assert f"{key} cannot be changed" in refusal(merge, eve, item, {"metadata": marks}, subresource)
            binding = {"metadata": {"name": "p", **marks}, "target": {"name": "n1"}}
            for path in (f"{path_of(item)}/binding", f"/api/v1/namespaces/{TEAM}/bindings"):
                assert f"{key} is written by Berth" in refusal(eve.request, "POST", path, binding)
        assert "cannot be changed" in refusal(merge, mira, item, {"metadata": {"annotations": None}})
        assert identity(merge(eve, item, {"metadata": {"labels": {"colour": "red"}}})) == stamp("mira")
        eve.request("POST", f"{path_of(item)}/binding", {"metadata": {"name": "p"}, "target": {"name": "n1"}})


@pytest.mark.usefixtures("standby")
def test_whoever_changes_a_template_becomes_its_user(release):
    mira, eve = release.user("mira"), release.user("eve", group="web")

    def edit(**metadata):
        return {"spec": {"template": {"metadata": metadata}}}

    with created(mira, owner("Deployment")) as (item,):
        assert identity(merge(eve, item, {"spec": {"replicas": 2}})) == stamp("mira")
        assert identity(merge(mira, item, edit(annotations=None))) == stamp("mira")
        assert identity(merge(eve, item, edit(labels={"colour": "red"}))) == stamp("eve", "web")
        for place, key, value in FORGERIES:
            assert f"{key} is written by Berth" in refusal(merge, eve, item, edit(**{place: {key: value}}))

    inherited = owner("Deployment")
    inherited["spec"]["template"]["metadata"]["annotations"] = {USER_INFO: '{"user": "ann"}'}
    with created(release.user("portal", group="portals"), inherited) as (item,):
        assert identity(merge(eve, item, {"spec": {"replicas": 2}})) == (None, None)
        edited = merge(eve, item, edit(labels={"colour": "red"}))
        assert sorted(template_of(edited)["metadata"]["annotations"]) == [GROUPS, USER]

    pair = application("pair", workload("a"), workload("b"), of=None)
    pair["metadata"]["namespace"] = TEAM
    with created(mira, pair) as (item,):
        item["spec"]["workloads"][1]["template"]["spec"]["hostname"] = "other"
        workloads = merge(eve, item, {"spec": item["spec"]})["spec"]["workloads"]
        assert [it["template"]["metadata"]["annotations"][USER] for it in workloads] == ["mira", "eve"]


@pytest.mark.usefixtures("standby")
def test_only_undecided_pods_of_chosen_namespaces_are_routed(release):
    def outcome(space, **spec):
        item = pod("p", namespace=space, **{"schedulerName": "default-scheduler", **spec})
        stored = rehearse(release.user("mira", ROUTED) if space == ROUTED else release.plane.api, item)
        return stored["spec"]["schedulerName"], identity(stored)[0]

    assert outcome(ROUTED) == ("berth", "mira")
    assert outcome(ROUTED, schedulerName="other") == ("other", None)
    assert outcome(ROUTED, nodeName="n1")[0] == "default-scheduler"
    for space in (TEAM, OWN, "kube-system"):
        assert outcome(space) == ("default-scheduler", None)
    routed = owner("Deployment", ROUTED, schedulerName="default-scheduler")
    assert identity(rehearse(release.user("mira", ROUTED), routed)) == stamp("mira")

    for space in (OWN, "kube-system"):
        values = f"--set=webhook.enabled=true,webhook.routeNamespaces={{{space}}}"
        done = run(program("helm"), "template", CHART, f"--namespace={OWN}", values, check=False)
        assert f"must not have {space}" in done.stderr


@pytest.mark.usefixtures("standby")
def test_the_server_itself_spares_system_namespaces_and_names_bad_input(release):
    tls = ssl.create_default_context(cafile=release.directory / "ca.crt")
    tls.check_hostname = False

    def call(path, body, method="POST"):
        with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", release.port, context=tls)) as connection:
            connection.request(method, path, body)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def review(space, item):
        request = {"uid": "1", "kind": {"kind": item["kind"]}, "operation": "CREATE", "namespace": space}
        return json.dumps({"apiVersion": "admission.k8s.io/v1", "request": {**request, "object": item}})

    for space in (TEAM, OWN, "kube-system"):
        answer = json.loads(call("/route", review(space, pod("p", schedulerName="default-scheduler")))[1])["response"]
        assert answer["allowed"] and ("patch" in answer) == (space == TEAM)
    assert call("/stamp", "{")[0] == 400
    assert call("/stamp", None, "GET")[0] == 405
    assert call("/other", "")[0] == 404
    assert call("/stamp", review(TEAM, application("huge", *[{"template": {}}] * 20_000)))[0] == 413
    done = run(SHIM, "--webhook=127.0.0.1:0", check=False)
    assert done.returncode == 2 and "go together" in done.stderr


def test_with_berth_down_others_pods_pass_and_forgeries_do_not(release):
    mira = release.user("mira")
    theirs = {"namespace": TEAM, "schedulerName": "default-scheduler"}
    rehearse(mira, pod("p", **theirs))
    rehearse(mira, pod("p", namespace=TEAM, schedulerName="yunikorn", annotations={USER_INFO: "{}"}))
    rehearse(mira, owner("Deployment", schedulerName="default-scheduler"))
    rehearse(release.plane.api, pod("p", namespace="kube-system"))
    unrouted = rehearse(release.user("mira", ROUTED), pod("p", **theirs | {"namespace": ROUTED}))
    assert unrouted["spec"]["schedulerName"] == "default-scheduler"

    assert "has not stamped" in refusal(rehearse, mira, pod("p", namespace=TEAM))
    assert "has not stamped" in refusal(rehearse, mira, owner("Job"))
    truth = dict(zip((USER, GROUPS), stamp("mira"), strict=True))
    rehearse(mira, pod("p", namespace=TEAM, annotations=truth))
    for lie in ({USER: "root"}, {GROUPS: "ml"}):
        assert "written by Berth" in refusal(rehearse, mira, pod("p", namespace=TEAM, annotations=truth | lie))


def test_an_upgrade_keeps_the_certificate_and_failing_closed_blocks_only_berths_pods(release):
    plane = release.plane
    path = f"/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/{OWN}"
    before = plane.api.get(path)["webhooks"][0]["clientConfig"]["caBundle"]
    plane.helm("upgrade", OWN, CHART, f"--namespace={OWN}", "--reuse-values", "--set=webhook.failurePolicy=Fail")
    assert plane.api.get(path)["webhooks"][0]["clientConfig"]["caBundle"] == before

    routed = pod("p", namespace=ROUTED, schedulerName="default-scheduler")
    wait_for("the upgrade", lambda: "failed calling webhook" in refusal(rehearse, plane.api, routed))
    mira = release.user("mira")
    rehearse(mira, pod("p", namespace=TEAM, schedulerName="default-scheduler"))
    for kind in KINDS:
        rehearse(mira, owner(kind, schedulerName="default-scheduler"))
    for space in (OWN, "kube-system"):
        rehearse(plane.api, pod("p", namespace=space))
