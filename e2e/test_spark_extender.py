"""Berth as an extender, called by the real kube-scheduler and by hand."""

import http.client
import json
import ssl

import pytest

from harness.api import CONNECTION_ERRORS
from harness.certificates import Authority
from harness.extender import Extender
from harness.objects import pod
from harness.process import free_address
from harness.programs import SHIM, run
from harness.spark import driver, executor, node, wait_until_later_than
from harness.wait import wait_equal, wait_for

TIGHT = {"binpack": "tightly-pack"}


@pytest.fixture
def extender(spark):
    return Extender(spark)


def bind(cluster, name, on):
    binding = {"apiVersion": "v1", "kind": "Binding", "metadata": {"name": name}, "target": {"name": on}}
    cluster.api.request("POST", f"{cluster.path(name)}/binding", binding)


def test_kube_scheduler_binds_where_berth_says(cluster, spark, extender):
    cluster.create(node("a", 4), node("b", 8), driver("job", 3, 4))
    extender.start({**TIGHT, "fifo": True})
    with extender.kube_scheduler():
        cluster.wait_running("job")
        spark.wait_slots("job", "a", "a", "b", "b")

        # Its driver alone would fit, so only Berth refuses it.
        cluster.create(driver("next", 3))
        cluster.wait_refused("next", "cpu")
        spark.wait_demand("next")
        # kube-scheduler finds no node to offer for this one.
        cluster.create(driver("huge", 1, cpu=9))
        spark.wait_demand("huge")
        cluster.delete("huge")

        names = ["e1", "e2", "e3", "e4"]
        cluster.create(*(executor("job", name) for name in names))
        assert sorted(cluster.wait_bound(name) for name in names) == ["a", "b", "b", "b"]
        assert "berth.dev/bound-application" not in cluster.pod("e1")["metadata"].get("annotations", {})
        cluster.check_books()

        cluster.delete(*names)
        cluster.set_status("job", phase="Succeeded")
        cluster.wait_bound("next")
        spark.wait_no_demands()


def test_kube_scheduler_is_woken_when_only_berth_sees_a_change(cluster, spark, extender):
    def queues(cpu):
        queue = {"name": "default", "submitacl": "*", "resources": {"max": {"vcore": cpu}}}
        partition = {"name": "default", "placementrules": [{"name": "tag", "value": "namespace"}]}
        return {
            "queues.yaml": json.dumps({"partitions": [{**partition, "queues": [{"name": "root", "queues": [queue]}]}]})
        }

    cluster.set_config(queues(2))
    cluster.create(node("n", 8), driver("job", 1))
    extender.start()
    with extender.kube_scheduler():
        cluster.wait_refused("job", "root.default")
        cluster.set_config(queues(3))
        assert cluster.wait_bound("job") == "n"


def test_answers_are_among_the_offered_nodes_and_repeat(cluster, spark, extender):
    job, *_ = cluster.create(driver("job", 1), node("a", 4), node("b", 8), node("c", 16), pod("ordinary", 0))
    extender.start(TIGHT)
    success = {"Nodes": None, "NodeNames": ["b"], "FailedNodes": None, "FailedAndUnresolvableNodes": None, "Error": ""}
    assert extender.call(job, "c", "b") == success
    assert extender.choice(job, "a", "b", "c") == "b"
    spark.wait_slots("job", "b", "a")
    cluster.wait_bound("ordinary")
    assert cluster.outcome("job") == "undecided"
    bind(cluster, "job", "b")

    e1, e2 = cluster.create(executor("job", "e1"), executor("job", "e2"))
    assert extender.choice(e1, "a", "b", "c") == "a"
    assert extender.choice(e1, "c") == "c"
    refusal = extender.call(e2, "a", "b")
    assert (refusal["NodeNames"], list(refusal["FailedNodes"]), refusal["Error"]) == (None, ["a", "b"], "")
    bind(cluster, "e1", "c")
    spark.wait_slots("job", "b", "c/e1")
    cluster.check_books()


def test_each_new_offer_is_answered(cluster, extender):
    job, large, *_ = cluster.create(driver("job", 0, 1), driver("large", 9), node("a", 1), node("b", 1), node("c", 2))
    extender.start(TIGHT)
    assert extender.choice(job, "a", *(f"unknown-{i}" for i in range(5000))) == "a"
    bind(cluster, "job", "a")
    e1, e2 = cluster.create(executor("job", "e1"), executor("job", "e2"))
    for offer in (["b"], ["a", "b"], ["a", "b"]):
        assert "cpu" in extender.choice(large, *offer)
        assert "cpu" in extender.choice(e1, *offer)
    assert extender.choice(e1, "c") == "c"
    for offer in (["b"], ["a", "b"]):
        assert "default/Spark/job" in extender.choice(e2, *offer)


def test_an_answer_that_is_never_used_lapses(cluster, spark, extender):
    job, _ = cluster.create(driver("job", 1), node("n", 4))
    extender.start({}, "--spark-extender-hold=1s")
    assert extender.choice(job, "n") == "n"
    cluster.create(pod("rival", 4))
    cluster.wait_bound("rival")
    wait_equal("the reservations", spark.reservations, {})
    assert "cpu" in extender.choice(job, "n")
    cluster.delete("rival")
    wait_equal("the answer", lambda: extender.choice(job, "n"), "n")


def test_a_driver_that_has_not_been_called_for_keeps_its_turn(cluster, spark, extender):
    wait_until_later_than(cluster.create(node("n", 8), driver("d1", 3))[-1])
    [d2] = cluster.create(driver("d2", 1))
    extender.start({"fifo": True})
    assert extender.call(d2, "n")["NodeNames"] is None
    spark.wait_demand("d2")
    assert extender.choice(cluster.pod("d1"), "n") == "n"


def test_bad_calls(cluster, extender):
    broken = driver("broken", 1, annotations={"spark-executor-cpu": "many"})
    broken, other, _ = cluster.create(broken, pod("other", schedulerName="spark-scheduler"), node("n", 8))
    extender.start()
    assert "spark-executor-cpu" in extender.choice(broken, "n")
    assert "spark-role" in extender.choice(other, "n")

    def post(body, path="/predicates"):
        return extender.request(extender.port, path, body, extender.client)

    assert [post("{")[0], post("[]")[0], post(None)[0], post("{}", "/prioritize")[0]] == [500, 500, 405, 404]
    assert "nodeCacheCapable" in json.loads(post(json.dumps({"pod": other, "nodes": {"items": []}}))[1])["Error"]
    cluster.create(pod("later"))
    cluster.wait_bound("later")
    assert cluster.outcome("other") == "undecided"


def test_calls_need_a_certificate_and_probes_do_not(cluster, extender, tmp_path):
    extender.start()
    for stranger in (None, Authority(tmp_path, "other").issue("stranger")):
        with pytest.raises(CONNECTION_ERRORS):
            extender.request(extender.port, "/predicates", "{}", stranger)
    assert extender.request(extender.management_port, "/predicates", "{}")[0] == 404
    assert extender.request(extender.management_port, "/status/readiness")[0] == 200
    cluster.core.kill()
    wait_for("unreadiness", lambda: extender.request(extender.management_port, "/status/readiness")[0] == 503)
    assert extender.request(extender.management_port, "/status/liveness")[0] == 200


def test_without_a_certificate_it_signs_its_own(extender):
    extender.start({"server": {"port": extender.port}})
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    connection = http.client.HTTPSConnection("127.0.0.1", extender.port, context=tls)
    connection.request("GET", "/spark-scheduler/status/liveness")
    assert connection.getresponse().status == 200
    connection.close()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("binpack: tightly-pack\nfifo: 2\n", "install.yml: fifo: must be true or false (line 2)"),
        ("server: {cert-file: absent.crt, key-file: absent.key}", "absent.crt: No such file"),
    ],
)
def test_a_mistake_in_install_yml_ends_the_shim(plane, tmp_path, text, complaint):
    path = tmp_path / "install.yml"
    path.write_text(text)
    addresses = [f"--core={free_address()}", f"--http={free_address()}", f"--kubeconfig={plane.shim_kubeconfig}"]
    done = run(SHIM, *addresses, "--spark-extender", f"--spark-config={path}", check=False)
    assert done.returncode == 1
    assert complaint in done.stderr
