"""Live moves of the example server, which runs as a real process, under a client that writes throughout."""

import pytest

from harness.objects import node, pod
from harness.store import Client, create_store
from harness.wait import wait_for

# So that a busy machine undoes no move.
PATIENT = ("--migration-max-pause=1m",)
HELD_CALLS = {"Copying": "copy", "Pausing": "finish", "Switching": "activate"}


@pytest.fixture
def client(moves, request):
    moves.cluster.create(node("n1", 2), node("n2", 2))
    port = create_store(moves, "live", gated=True)
    moves.start(flags=getattr(request, "param", PATIENT))
    moves.wait_pods("store", "n1")
    with Client(moves.api, port) as writer:
        writer.start_writing()
        yield writer


def hold_in(moves, phase, source):
    """Begins a move, which stays in the phase until `release`."""
    there = "n2" if source["spec"]["nodeName"] == "n1" else "n1"
    if phase == "Starting":
        moves.runner.not_starting.add(there)
    elif phase == "Stopping":
        moves.runner.not_stopping.add(source["spec"]["nodeName"])
    else:
        moves.runner.holds.hold(HELD_CALLS[phase])
    name = moves.request(source, there)
    if phase in HELD_CALLS:
        moves.runner.holds.wait_held()
    wait_for("the standby", lambda: moves.wait_phase(name, phase)["target"].get("uid"))
    return name


def release(moves):
    moves.runner.not_starting.clear()
    moves.runner.not_stopping.clear()
    moves.runner.holds.release()


def check_outcome(moves, client, status):
    """One pod is left, on the node that the outcome implies. It takes writes, and has all earlier ones."""
    (left,) = moves.wait_pods("store", status[{"Succeeded": "to", "Undone": "from"}[status["phase"]]])
    assert client.wait_write() == left["status"]["podIP"]
    assert client.lost_keys() == set()
    return left


def check_no_room_is_held(moves, left):
    moves.cluster.create(
        *(
            pod(name, 1 if name == left["spec"]["nodeName"] else 2, nodeSelector={"kubernetes.io/hostname": name})
            for name in ("n1", "n2")
        )
    )
    assert [moves.cluster.wait_bound(name) for name in ("n1", "n2")] == ["n1", "n2"]
    moves.cluster.check_books()


def test_a_live_move_loses_no_write_and_serves_only_from_the_active_pod(moves, client):
    (old,) = moves.wait_pods("store", "n1")
    client.put("large", bytes(10 << 20))
    name = hold_in(moves, "Copying", old)
    moves.wait_pods("store", "n1", "n2")
    assert client.wait_write() == old["status"]["podIP"] and client.sizes == [1]
    release(moves)
    status = moves.wait_phase(name, "Succeeded")
    check_outcome(moves, client, status)
    assert 0 not in client.sizes
    assert status["quality"] == "live" and status["pauseMilliseconds"] > 0
    moves.wait_events(old, "Starting", "Copying", "Pausing", "Switching", "Stopping", "Succeeded")
    secrets = {headers["Authorization"] for _, headers in moves.runner.holds.calls}
    assert len(secrets) == 1 and moves.cluster.plane.shim_token not in str(moves.runner.holds.calls)
    assert secrets.pop().removeprefix("Bearer ") not in moves.cluster.shim.log()


@pytest.mark.parametrize("victim", ["shim", "core", "source", "target"])
def test_a_kill_in_any_phase_ends_in_a_finished_or_undone_move(moves, client, victim):
    (source,) = moves.wait_pods("store", "n1")
    for phase in ("Starting", "Copying", "Pausing", "Switching", "Stopping"):
        name = hold_in(moves, phase, source)
        if victim in ("shim", "core"):
            moves.cluster.restart(victim)
        elif (victim, phase) == ("target", "Starting"):
            moves.cluster.delete(moves.status(name)["target"]["name"])
        else:
            moves.runner.kill_container(moves.cluster.pod(moves.status(name)[victim]["name"]))
        release(moves)
        status = moves.wait_end(name)
        if phase in ("Switching", "Stopping") or victim == "core":
            assert status["phase"] == "Succeeded", (phase, status)
        if (victim, phase) == ("shim", "Pausing"):
            assert status["phase"] == "Undone", status
        source = check_outcome(moves, client, status)
    check_no_room_is_held(moves, source)


def test_a_pod_that_is_deleted_takes_no_write_with_it_while_the_other_has_them_all(moves, client):
    (source,) = moves.wait_pods("store", "n1")
    for victim, phase, outcome in [
        ("target", "Pausing", "Undone"),
        ("target", "Switching", "Succeeded"),
        ("source", "Switching", "Succeeded"),
    ]:
        name = hold_in(moves, phase, source)
        lost = moves.cluster.pod(moves.status(name)[victim]["name"])
        moves.cluster.delete(lost["metadata"]["name"])
        moves.runner.wait_gone(lost)
        release(moves)
        source = check_outcome(moves, client, moves.wait_phase(name, outcome))
    check_no_room_is_held(moves, source)


def test_a_source_that_is_deleted_before_the_commit_leaves_no_standby(moves, client):
    name = hold_in(moves, "Copying", *moves.wait_pods("store", "n1"))
    moves.cluster.delete("kv-store")
    moves.runner.holds.answers["copy"] = (202, b"", {})
    release(moves)
    moves.wait_phase(name, "Undone", "The source has ended")

    def roles():
        return [
            it["metadata"]["labels"]["berth.dev/role"] for it in moves.api.items("/api/v1/pods?labelSelector=app=store")
        ]

    wait_for("a fresh pod", lambda: roles() == ["active"])
    client.wait_write()


@pytest.mark.parametrize("client", [("--migration-max-pause=200ms",)], indirect=True)
def test_a_pause_past_its_bound_resumes_the_source(moves, client):
    moves.runner.holds.hold("finish")
    status = moves.wait_phase(moves.request("kv-store", "n2"), "Undone", "The pause took more than 200ms")
    assert status["pauseMilliseconds"] >= 200 and not status["committed"]
    check_no_room_is_held(moves, check_outcome(moves, client, status))


def test_a_redirect_is_not_followed_and_a_long_answer_is_not_read(moves, client):
    holds = moves.runner.holds
    holds.answers = {"copy": (307, b"", {"Location": "/berth/v1/elsewhere"})}
    check_outcome(moves, client, moves.wait_phase(moves.request("kv-store", "n2"), "Undone", "307"))
    assert "elsewhere" not in [verb for verb, _ in holds.calls]
    holds.answers = {"pause": (200, bytes(1 << 20), {})}
    check_outcome(moves, client, moves.wait_phase(moves.request("kv-store", "n2"), "Undone", "exceeds 16 KiB"))


def test_a_pod_on_the_hosts_network_is_not_moved_live(moves):
    moves.cluster.create(node("n1"), node("n2"))
    create_store(moves, "live", hostNetwork=True)
    moves.start()
    moves.wait_pods("store", "n1")
    moves.wait_phase(moves.request("kv-store", "n2"), "Refused", "the host's network")
