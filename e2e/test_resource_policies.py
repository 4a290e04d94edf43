"""Nobody gains through an Application or a Migration what RBAC denies them."""

from harness.objects import node, pod
from harness.swm import VERSION, application, channel, workload
from harness.users import merge, path_of, refusal, rehearse, user
from harness.wait import wait_equal, wait_for

OWN_KINDS = {"applications assignmentplans migrations migrations/status": "get create patch delete"}


def migration(name, of, namespace="default", **spec):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": "berth.dev/v1alpha1", "kind": "Migration", "metadata": metadata, "spec": {"pod": of, **spec}}


def test_an_application_needs_the_rights_that_the_shim_would_use_for_it(swm):
    plane = swm.cluster.plane
    clerk = user(plane, "clerk", "default", OWN_KINDS)
    maker = user(plane, "maker", "default", {**OWN_KINDS, "pods": "create"})
    editor = user(plane, "editor", "default", {**OWN_KINDS, "pods services": "create delete"})
    item = application("a", workload("w"))
    wait_for("the policy", lambda: "right to create pods" in refusal(rehearse, clerk, item))
    maker.create(item)

    for change in (
        {"spec": {"workloads": [workload("other")]}},
        {"metadata": {"labels": {"application-group": "other"}}},
        {"metadata": {"annotations": {"berth.dev/stopped-pods": "x"}}},
    ):
        assert "right to create pods" in refusal(merge, clerk, item, change)
        assert "right to delete pods" in refusal(merge, maker, item, change)
        merge(editor, item, change)
    merge(clerk, item, {"metadata": {"labels": {"colour": "red"}}})

    served = application("b", workload("w", None, channel("c", "b/v")), workload("v"))
    assert "right to create Services" in refusal(rehearse, maker, served)
    rehearse(editor, served)

    plan = {"apiVersion": VERSION, "kind": "AssignmentPlan", "metadata": item["metadata"], "spec": {}}
    editor.create(plan)
    assert "written by Berth" in refusal(merge, editor, plan, {"spec": {"acceptedSpecs": [{"uid": "u", "spec": "{}"}]}})


def test_a_migration_needs_the_right_to_evict(swm):
    plane = swm.cluster.plane
    clerk = user(plane, "clerk", "default", OWN_KINDS)
    mover = user(plane, "mover", "default", {**OWN_KINDS, "pods/eviction": "create"})
    editor = user(plane, "editor", "default", {**OWN_KINDS, "pods services": "create delete"})
    item = migration("m", "p")
    wait_for("the policy", lambda: "right to evict" in refusal(rehearse, clerk, item))
    assert "right to delete" in refusal(rehearse, mover, migration("m", "p", sourceStopped=True))
    mover.create(item)
    assert "right to delete" in refusal(merge, mover, item, {"spec": {"sourceStopped": True}})
    merge(editor, item, {"spec": {"sourceStopped": True}})
    assert "written by Berth" in refusal(merge, editor, item, {"status": {"phase": "Stopping"}}, "/status")
    merge(clerk, item, {"metadata": {"labels": {"colour": "red"}}})


def test_a_template_cannot_choose_its_pods_namespace_name_or_owner(swm):
    (victim,) = swm.cluster.create(pod("victim", namespace="elsewhere"))
    item = application("a", workload("w"), of=None)
    owners = [{"apiVersion": "v1", "kind": "Pod", "name": "victim", "uid": victim["metadata"]["uid"]}]
    marks = {"berth.dev/ensemble": "elsewhere/Application/a"}
    metadata = {"namespace": "elsewhere", "name": "victim", "ownerReferences": owners, "annotations": marks}
    item["spec"]["workloads"][0]["template"]["metadata"] = metadata
    swm.cluster.create(node("n1"), item)
    swm.cluster.start()
    swm.wait_placed({"a/w": "n1"})
    made = swm.get("pods", "a-w")["metadata"]
    assert [owner["kind"] for owner in made["ownerReferences"]] == ["Application"]
    assert made["annotations"]["berth.dev/ensemble"] == "default/Application/a"
    assert swm.cluster.pod("elsewhere/victim")["metadata"]["uid"] == victim["metadata"]["uid"]


def test_a_migration_reaches_no_other_namespace_even_with_a_forged_status(swm):
    cluster, api = swm.cluster, swm.api
    cluster.create(node("n1"), node("n2"), application("a", workload("w"), of=None))
    cluster.start()
    placed = wait_for("the pod", lambda: swm.pods().get("a/w"))[0]["metadata"]
    cluster.wait_running("a-w")
    cluster.shim.kill()

    source = {"name": "a-w", "uid": placed["uid"]}
    recovery = {"ensemble": "default/Application/a", "workload": "a/w", "owner": placed["ownerReferences"][0]["uid"]}
    now = placed["creationTimestamp"]
    copying = {"phase": "Starting", "quality": "stateless", "target": {"name": "planted"}, "committed": True}
    statuses = {
        "plain": None,
        "pending": {"phase": "Pending", "source": source, "phaseTime": now, "recovery": {"id": "1"}},
        "copying": {**copying, "source": source, "phaseTime": now, "recovery": {"id": "2", **recovery}},
    }
    items = cluster.create(*(migration(name, "a-w", "elsewhere") for name in statuses))
    for item, status in zip(items, statuses.values(), strict=True):
        if status:
            merge(api, item, {"status": status}, "/status")
    cluster.start()

    def unfinished():
        phases = {it["metadata"]["name"]: api.get(path_of(it)).get("status", {}).get("phase") for it in items}
        return {name: phase for name, phase in phases.items() if phase not in ("Refused", "Undone", "Failed")}

    wait_equal("the unfinished", unfinished, {})
    assert swm.uids() == {"a-w": placed["uid"]}
