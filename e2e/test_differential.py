"""Berth and kube-scheduler accept the same nodes for the same pod. docs/conformance.md describes the method."""

import math
import os

import pytest

from differential.comparison import start_comparison
from differential.generator import CASES_PER_SCENE, generate
from differential.mix import Mix
from differential.scene import Case, Scene
from differential.storage_objects import bind, reference
from harness.objects import foreign_pod, node, pod
from harness.storage import DRIVER, attachment, claim, csi_node, mounts, storage_class, volume

USUAL_CASES = 600
CASES = int(os.environ.get("BERTH_DIFFERENTIAL_CASES", USUAL_CASES))
FIRST_SEED = int(os.environ.get("BERTH_DIFFERENTIAL_SEED", "0"))


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    with start_comparison(tmp_path_factory.mktemp("differential")) as started:
        yield started


def test_generated_cases(comparison):
    mix = Mix()
    for seed in range(FIRST_SEED, FIRST_SEED + math.ceil(CASES / CASES_PER_SCENE)):
        if difference := comparison.first_difference(generate(seed), mix):
            again = f"BERTH_DIFFERENTIAL_SEED={seed} BERTH_DIFFERENTIAL_CASES={CASES_PER_SCENE} repeats this."
            pytest.fail(f"{again}\n{difference}\n{comparison.berth.log_tails()}", pytrace=False)
    print(f"\n{mix}\nBerth bound {comparison.berth.bindings} pods.")
    assert comparison.berth.bindings >= mix.placeable > 0
    # A shorter run, as when a failure is repeated, cannot hold every rule.
    if CASES >= USUAL_CASES:
        assert 0.25 < mix.placeable / mix.cases < 0.75
        assert not mix.never_decided


def assert_known_difference(comparison, scene, stock, berth):
    with comparison.stage.showing(scene):
        assert [answer.accepted for answer in comparison.oracle.ask(scene.cases)] == [stock]
        assert list(comparison.berth.faults(scene, [frozenset(berth)])) == []


def test_only_berth_honours_a_negative_namespace_selector(comparison):
    term = {
        "labelSelector": {},
        "namespaceSelector": {"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["ml"]}]},
        "topologyKey": "kubernetes.io/hostname",
    }
    avoids_other_teams = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    scene = Scene(
        name="negative namespace selector",
        namespace_labels={"red": {"team": "ml"}, "green": {"team": "ads"}},
        nodes=[node("with-ml"), node("with-ads"), node("empty")],
        storage=[],
        residents=[foreign_pod("a", 1, "with-ml", namespace="red"), foreign_pod("b", 1, "with-ads", namespace="green")],
        cases=[Case(pod("new", affinity=avoids_other_teams))],
    )
    assert_known_difference(comparison, scene, stock={"empty"}, berth={"empty", "with-ml"})


def storage_scene(name, nodes, storage, case):
    # Creating the residents gives both schedulers time to hear of the storage.
    residents = [foreign_pod(f"resident-{index}", 0, nodes[0]["metadata"]["name"]) for index in range(20)]
    return Scene(name, {}, nodes, storage, residents, [case])


def test_only_berth_counts_an_attached_volume_once(comparison):
    its_claim, its_volume = claim("data", ""), volume("data", "")
    bind(its_claim, its_volume)
    names = ["has-it", "has-another", "empty"]
    storage = [its_claim, its_volume, volume("other", ""), *(csi_node(name, 1) for name in names)]
    storage += [attachment("data", "has-it"), attachment("other", "has-another")]
    scene = storage_scene("attached", [node(name) for name in names], storage, Case(pod("new", volumes=mounts("data"))))
    assert_known_difference(comparison, scene, stock={"empty"}, berth={"empty", "has-it"})


def test_only_berth_honours_the_zone_of_an_ephemeral_volume(comparison):
    zone = "topology.kubernetes.io/zone"
    its_claim, its_volume = claim("data", ""), volume("data", "", labels={zone: "near"})
    source = {"name": "data", "ephemeral": {"volumeClaimTemplate": {"spec": dict(its_claim["spec"])}}}
    bind(its_claim, its_volume)
    nodes = [node(name, labels={zone: name}) for name in ("near", "far")]
    scene = storage_scene("ephemeral", nodes, [its_volume], Case(pod("new", volumes=[source]), {"data": its_claim}))
    assert_known_difference(comparison, scene, stock={"near", "far"}, berth={"near"})


def test_only_berth_keeps_a_claim_to_the_volume_that_names_it(comparison):
    its_claim = claim("data", "waits")
    storage = [
        storage_class("waits", DRIVER),
        its_claim,
        volume("data", "waits", on="near", claimRef=reference(its_claim)),
    ]
    case = Case(pod("new", volumes=mounts("data")), binds_claims=True)
    scene = storage_scene("set aside", [node("near"), node("far")], storage, case)
    assert_known_difference(comparison, scene, stock={"near", "far"}, berth={"near"})
