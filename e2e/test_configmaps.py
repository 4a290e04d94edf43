"""A core that is configured through its shim's ConfigMaps."""

import gzip

import pytest

from harness.berth import Core
from harness.objects import namespace, node, pod, queues_yaml
from harness.programs import ROOT
from harness.wait import wait_equal, wait_for

MISSPELT = "partitions:\n- name: default\n  queues:\n  - name: root\n    maxaplications: 1\n"


def only(queue):
    return queues_yaml(f"{{name: {queue}, submitacl: '*'}}")


def wait_queues(cluster, *paths):
    def leaves():
        return {each["queuename"] for each in cluster.core.rest("/ws/v1/partition/default/queues").get("children", [])}

    wait_equal("the queues", leaves, set(paths))


def wait_warning(cluster, config_map, saying):
    def find():
        return next((each for each in cluster.events(config_map) if saying in each["note"]), None)

    event = wait_for(f"an event that says {saying!r}", find)
    assert event["type"] == "Warning"
    return event


def queue_of(cluster, name):
    cluster.wait_bound(name)
    return cluster.pod(name)["metadata"]["annotations"]["berth.dev/bound-queue"]


def test_the_example_loads(cluster):
    cluster.plane.kubectl("apply", "-f", ROOT / "examples/queues.yaml")
    cluster.create(node("n1", 20), pod("etl", 8, labels={"berth.dev/queue": "root.etl"}), pod("a"), pod("big", 5))
    cluster.start()
    assert (queue_of(cluster, "etl"), queue_of(cluster, "a")) == ("root.etl", "root.teams.default")
    cluster.wait_refused("big", "root.teams.default is at its limit")
    assert "ConfigMap default/berth-config, queues.yaml: accepted" in cluster.shim.log()


def test_a_later_map_overrides_an_earlier_one_key_by_key(cluster):
    cluster.start()
    cluster.set_config({"queues.yaml": only("defaults"), "log.level": "INFO", "kept": "1"}, "yunikorn-defaults")
    wait_queues(cluster, "root.defaults")
    cluster.set_config({"queues.yaml": only("configs")}, "yunikorn-configs")
    wait_queues(cluster, "root.configs")
    cluster.set_config({"queues.yaml": only("ours"), "log.level": "WARN"})
    wait_queues(cluster, "root.ours")
    assert cluster.core.rest("/ws/v1/config")["Extra"] == {"log.level": "WARN", "kept": "1"}
    cluster.api.delete("/api/v1/namespaces/default/configmaps/berth-config")
    wait_queues(cluster, "root.configs")
    for name in ("yunikorn-configs", "yunikorn-defaults"):
        cluster.api.delete(f"/api/v1/namespaces/default/configmaps/{name}")
    cluster.wait_accepted("")
    cluster.create(node("n1"), pod("a"))
    assert queue_of(cluster, "a") == "root.default"


def test_the_policy_group_names_the_key_which_may_be_compressed(cluster):
    packed = gzip.compress(("\ufeff" + only("packed").replace("\n", "\r\n")).encode())
    data = {"service.policyGroup": "batch", "queues.yaml": only("unused"), "batch.yaml": only("plain")}
    cluster.set_config({**data, "batch.yaml.gz": packed}, "yunikorn-configs")
    cluster.start()
    wait_queues(cluster, "root.packed")


def test_a_text_too_long_for_a_configmap_is_kept_compressed(cluster):
    cluster.set_config({"queues.yaml.gz": gzip.compress((only("a") + "# padding\n" * 200_000).encode())})
    cluster.start()
    wait_for("the text to be kept", lambda: "queues.yaml.gz" in cluster.last_accepted().get("binaryData", {}))
    cluster.set_config({"queues.yaml": MISSPELT})
    cluster.restart()
    wait_queues(cluster, "root.a")


@pytest.mark.parametrize("which", ["core", "shim", "both"])
def test_a_bad_edit_is_refused_and_changes_nothing_even_after_a_restart(cluster, which):
    cluster.set_config({"queues.yaml": only("a")})
    cluster.start()
    cluster.wait_accepted(only("a"))
    event = wait_warning(cluster, cluster.set_config({"queues.yaml": MISSPELT}), "line 5")
    assert event["reason"] == "ConfigurationRefused"
    assert 'maxaplications: unknown key; did you mean "maxapplications"?' in event["note"]
    assert "ConfigMap default/berth-config, queues.yaml: refused: line 5" in cluster.shim.log()
    cluster.restart(which)
    cluster.create(node("n1"), pod("a", labels={"queue": "root.a"}))
    assert queue_of(cluster, "a") == "root.a"
    cluster.wait_accepted(only("a"))


def test_without_any_valid_configuration_nothing_is_placed(cluster):
    cluster.set_config({"queues.yaml": MISSPELT})
    cluster.create(node("n1"), pod("a"))
    cluster.start()
    assert cluster.wait_refused("a", "no valid queue configuration")["reason"] == "Waiting"
    cluster.set_config({"queues.yaml": only("default")})
    assert queue_of(cluster, "a") == "root.default"


def test_unreadable_data_is_refused(cluster):
    cluster.set_config({"queues.yaml": only("a")})
    cluster.start()
    for key, data, saying in [
        ("queues.yaml.gz", only("b").encode(), "not valid gzip"),
        ("queues.yaml.gz", gzip.compress(b" " * (64 << 20)), "inflates to more than"),
        ("queues.yaml", only("b").encode("utf-16"), "not UTF-8"),
    ]:
        assert wait_warning(cluster, cluster.set_config({key: data}), saying)["note"].startswith(f"{key}: refused")
        wait_queues(cluster, "root.a")


def test_what_is_accepted_but_suspect_gets_a_warning(cluster):
    cluster.start()
    wait_warning(cluster, cluster.set_config({"queues.yml": only("a")}), "queues.yml: ignored")
    text = queues_yaml("{name: a, properties: {preemption.dealy: 1s}}")
    event = wait_warning(cluster, cluster.set_config({"queues.yaml": text}), "preemption.dealy")
    assert event["reason"] == "ConfigurationWarning"
    wait_queues(cluster, "root.a")


def test_the_core_s_file_wins(cluster):
    path = cluster.directory / "queues.yaml"
    path.write_text(only("file"))
    cluster.core = Core(cluster.directory, "--config", str(path))
    cluster.configure_shim(cluster.plane.shim_kubeconfig)
    config_map = cluster.set_config({"queues.yaml": only("map")})
    cluster.start()
    wait_warning(cluster, config_map, "--config")
    wait_queues(cluster, "root.file")


def test_only_the_shim_s_own_namespace_counts(cluster):
    cluster.api.ensure(namespace("berth-system"))
    cluster.set_config({"queues.yaml": only("theirs")})
    cluster.set_config({"queues.yaml": only("ours")}, namespace="berth-system")
    cluster.configure_shim(cluster.plane.kubeconfig, "--namespace", "berth-system")
    cluster.start()
    wait_queues(cluster, "root.ours")
