"""The event history and the core's metrics, through REST, WebSocket and gRPC."""

import json
import subprocess
from contextlib import closing
from urllib.parse import quote

import pytest

from harness.berth import Core
from harness.objects import foreign_pod, node, pod, priority_class, queues_yaml
from harness.programs import program
from harness.streams import Lines, WebSocket, scrape
from harness.wait import wait_equal, wait_for

REQUEST, APP, NODE, QUEUE, USERGROUP, PARTITION, GAP = range(1, 8)
SET, ADD, REMOVE = 1, 2, 3


def batch(core, query=""):
    return core.rest(f"/ws/v1/events/batch?{query}")


def records(core, query=""):
    return batch(core, query)["EventRecords"] or []


def kinds(items):
    return [(each["type"], each.get("eventChangeType", 0), each.get("eventChangeDetail", 0)) for each in items]


def configure(core, **settings):
    core.schedule({"configuration": {"settings": {f"event.{key}": str(value) for key, value in settings.items()}}})


def add_nodes(core, *names):
    """Without capacity, each makes two records."""
    core.schedule({"nodes": [{"name": name} for name in names]})


def test_one_applications_whole_story(cluster):
    cluster.create(node("n1", 4), foreign_pod("f", 3, "n1"))
    [made] = cluster.create(pod("p", 2, namespace="story", application="train"))
    cluster.start()
    cluster.wait_refused("story/p", "cpu")
    cluster.delete("f")
    cluster.wait_running("story/p")
    cluster.wait_books()
    cluster.delete("story/p")

    story = [
        (APP, ADD, 203),
        (QUEUE, ADD, 405),
        (APP, ADD, 201),
        (APP, SET, 204),
        (REQUEST, 0, 0),
        (APP, ADD, 200),
        (NODE, ADD, 303),
        (USERGROUP, ADD, 603),
        (APP, SET, 206),
        (APP, REMOVE, 500),
        (NODE, REMOVE, 303),
        (USERGROUP, REMOVE, 603),
        (APP, REMOVE, 100),
        (APP, SET, 207),
    ]
    wait_equal("the story", lambda: kinds(records(cluster.core, "application=train")), story)
    uid = made["metadata"]["uid"]
    _, waiting, placed, *_ = records(cluster.core, "pod=story/p")
    assert (waiting["objectID"], waiting["referenceID"]) == (uid, "train")
    assert waiting["message"] == "0 of 1 nodes fit: 1 lacks cpu (needs 2, most free is 1 on n1)."
    assert (placed["objectID"], placed["referenceID"], placed["node"]) == ("train", uid, "n1")
    assert placed["resource"] == {"resources": {"pods": {"value": 1}, "vcore": {"value": 2000}}}
    assert kinds(records(cluster.core, "pod=f")) == [(NODE, ADD, 303), (NODE, REMOVE, 303)]


def test_a_preemption_is_traceable_and_a_reconnect_repeats_nothing(cluster):
    cluster.api.ensure(priority_class("history-urgent", 1000))
    cluster.create(node("n1", 4), pod("low", 4))
    cluster.start()
    cluster.wait_running("low")
    cluster.create(pod("high", 4, priorityClassName="history-urgent"))
    cluster.wait_running("high")
    cluster.wait_books()

    [why] = records(cluster.core, "pod=low&type=request")
    assert why["message"] == "Preempted for default/high, which has a higher priority."
    assert (APP, REMOVE, 501) in kinds(records(cluster.core, "pod=low"))
    assert kinds(records(cluster.core, "pod=high&type=node")) == [
        (NODE, ADD, 306),
        (NODE, REMOVE, 306),
        (NODE, ADD, 303),
    ]

    start = batch(cluster.core)["NextID"]
    cluster.restart("shim")
    reconnect = [(PARTITION, REMOVE, 1601), (PARTITION, ADD, 1601), (PARTITION, SET, 1601)]
    wait_equal("the reconnect", lambda: kinds(records(cluster.core, f"start={start}&type=partition,node")), reconnect)


def test_settings_come_from_the_config_map(cluster):
    config = cluster.set_config({"event.ringBufferCapacity": "3", "event.maxAge": "soon"})
    cluster.create(node("n1"), node("n2"))
    cluster.start()
    wait_equal("the history's size", lambda: len(records(cluster.core)), 3)
    [warning] = wait_for("the warning", lambda: cluster.events(config))
    assert "event.maxAge is ignored" in warning["note"]


def test_nodes_queues_limits_and_the_end_of_an_application(core):
    def set_queues(queues):
        core.schedule({"configuration": {"queues_yaml": queues_yaml(queues)}})

    set_queues("{name: a, submitacl: '*', maxapplications: 1, limits: [{groups: [ml], maxresources: {vcore: 9}}]}")
    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "4"}}]})
    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "8"}, "cordoned": True, "labels": {"a": "b"}}]})
    core.schedule({"removed_nodes": ["n1"]})
    assert kinds(records(core, "node=n1")) == [
        (NODE, ADD, 0), (NODE, SET, 302), (NODE, SET, 304), (NODE, SET, 302), (NODE, SET, 1300), (NODE, REMOVE, 300),
    ]  # fmt: skip

    add_nodes(core, "n2")
    for name in "xy":
        application = {"id": name, "queue": "root.a", "user": "mira", "groups": ["ml"]}
        core.schedule({"applications": [application], "asks": [{"id": name, "application": name}]})
    set_queues("{name: b}")
    core.schedule({"removed_applications": ["x"]})
    core.schedule({"removed_applications": ["y"]})
    details = [detail for _, _, detail in kinds(records(core, "application=y&type=app"))]
    assert details == [203, 201, 204, 213, 214, 200, 206, 500, 100, 207, 208, 0]
    of_queue = records(core, "queue=root.a&type=queue")
    assert [each.get("message") for each in of_queue if each.get("eventChangeDetail") == 400] == [
        "maxapplications: 1",
        "draining: true",
    ]
    assert kinds([of_queue[0], of_queue[-1]]) == [(QUEUE, ADD, 0), (QUEUE, REMOVE, 0)]
    of_group = kinds(each for each in records(core, "type=5") if each["objectID"] == "ml")
    assert {(change, detail) for _, change, detail in of_group} == {
        (SET, 601),
        (REMOVE, 601),
        (SET, 602),
        (REMOVE, 602),
        (ADD, 604),
        (REMOVE, 604),
    }


def test_a_finished_application_expires(tmp_path):
    core = Core(tmp_path, "--finished-application-count=0")
    core.start()
    try:
        core.schedule({"applications": [{"id": "x"}], "asks": [{"id": "a", "application": "x"}]})
        core.schedule({"removed_applications": ["x"]})
        assert kinds(records(core, "application=x&type=app&last=3")) == [
            (APP, SET, 208),
            (APP, SET, 212),
            (APP, REMOVE, 0),
        ]
    finally:
        core.kill()


def test_a_batch_begins_at_the_oldest_record_after_a_wrap_or_resize(core):
    assert batch(core) == {**batch(core), "LowestID": 0, "HighestID": 0, "EventRecords": None}
    configure(core, ringBufferCapacity=10, RESTResponseSize=6)
    add_nodes(core, *"abcdefgh")
    page = batch(core)
    low, high = page["LowestID"], page["HighestID"]
    assert low > 0 and high - low == 9

    def ids(query):
        return [each["id"] for each in records(core, query)]

    assert ids("") == ids("count=99") == list(range(low, low + 6))
    assert ids(f"start={page['NextID']}") == list(range(low + 6, high + 1))
    assert ids("last=2") == [high - 1, high]
    assert ids("start=0") == ids(f"start={high + 1}") == ids("until=1h") == []
    assert ids("since=1h&node=h") == [high - 1, high]
    configure(core, ringBufferCapacity=3)
    assert ids("") == [high - 2, high - 1, high]
    configure(core, maxAge="1ms")
    wait_equal("expiry", lambda: ids(""), [])

    core.restart()
    assert batch(core)["InstanceUUID"] != page["InstanceUUID"]


def test_switching_off_and_on(core):
    add_nodes(core, "before")
    configure(core, trackingEnabled="false")
    add_nodes(core, "unseen")
    for route in ("batch", "stream"):
        status, body = core.get(f"/ws/v1/events/{route}")
        assert (status, json.loads(body)["message"]) == (500, "Event tracking is disabled")
    configure(core)
    assert [each.get("objectID", each.get("message")) for each in records(core, "type=node")] == [
        "before",
        "before",
        "Recording was switched off.",
    ]


def test_bad_parameters_are_named(core):
    for route, query in [
        ("batch", "start=-1"), ("batch", "count=0"), ("batch", "count=ten"), ("batch", "last=1e3"),
        ("batch", "type=pods"), ("batch", "since=yesterday"), ("batch", "aplication=x"), ("batch", "node=a&node=b"),
        ("batch", "start=1&last=1"), ("stream", "count=-1"), ("stream", "start=99999999999999999999"),
        ("stream", "start=5"),
    ]:  # fmt: skip
        status, body = core.get(f"/ws/v1/events/{route}?{query}")
        assert status == 400 and query.partition("=")[0] in json.loads(body)["message"], (query, body)


@pytest.mark.parametrize("client", [Lines, WebSocket])
def test_a_stream_replays_then_follows_and_says_why_it_ends(core, client):
    add_nodes(core, "a", "b")
    with closing(client(core, "count=3&type=node")) as stream:
        assert stream.read() == {"InstanceUUID": batch(core)["InstanceUUID"]}
        add_nodes(core, "c")
        assert [stream.read() for _ in range(5)] == records(core, "last=5&type=node")
        configure(core, trackingEnabled="false")
        assert stream.read()["message"] == "Event tracking is disabled"


@pytest.mark.parametrize("client", [Lines, WebSocket])
def test_an_open_stream_does_not_keep_the_core_from_stopping(core, client):
    with closing(client(core)) as stream:
        stream.read()
        assert core.terminate() == 0


def test_a_websocket_answers_pings_and_closes(core):
    with closing(WebSocket(core)) as stream:
        stream.read()
        stream.send(WebSocket.PING, b"there?")
        assert stream.receive() == (WebSocket.PONG, b"there?")
        stream.send(WebSocket.CLOSE)
        assert stream.receive()[0] == WebSocket.CLOSE
    wait_equal("the stream to end", lambda: scrape(core)["berth_event_streams"], 0)


def test_resuming_from_a_lost_id_shows_a_gap(core):
    configure(core, ringBufferCapacity=2)
    add_nodes(core, "a", "b")
    with closing(Lines(core, "start=0")) as stream:
        _, gap, first = stream.read(), stream.read(), stream.read()
    assert (gap["type"], gap["message"]) == (GAP, f"Records 0 to {first['id'] - 1} are no longer held.")


def test_streams_are_limited_and_a_closed_one_makes_room(core):
    configure(core, maxStreams=2, maxStreamsPerHost=1)

    def status(host):
        with closing(Lines(core, host=host)) as stream:
            return stream.status

    with closing(Lines(core, host="a")):
        assert status("a") == 503
        with closing(Lines(core, host="b")):
            assert status("c") == 503
        wait_equal("room for a stream", lambda: status("c"), 200)


def test_a_slow_reader_is_cut_off_with_a_message_and_holds_nothing_up(core):
    configure(core, ringBufferCapacity=20_000)
    with closing(Lines(core)) as stream:
        for round_ in range(4):
            add_nodes(core, *(f"n{round_}-{index}" for index in range(9000)))
        *_, last = iter(stream.read, {})
    assert last["status_code"] == 200 and "too slow" in last["message"]
    wait_equal("the count", lambda: scrape(core)["berth_event_readers_cut_off_total"], 1)


def test_list_and_watch_over_grpc(core):
    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "1500m"}}]})
    page = json.loads(core.grpcurl("berth.v1.Events/List", data='{"types": ["NODE"], "count": 1}').stdout)
    [event] = page["events"]
    assert (event["type"], event["change"], event["object"], event["resources"]) == (
        "NODE",
        "ADD",
        "n1",
        {"cpu": "1500m"},
    )
    assert page["instance"] == batch(core)["InstanceUUID"]
    assert "types: unknown type 9" in core.grpcurl("berth.v1.Events/List", data='{"types": [9]}', check=False).stderr

    query = json.dumps({"start": page["next"], "types": ["NODE"]})
    command = [program("grpcurl"), "-plaintext", "-max-time", "60", "-d", query, core.address, "berth.v1.Events/Watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watch:
        assert any("NODE_SCHEDULABLE" in line for line in watch.stdout)
        add_nodes(core, "n2")
        assert any('"n2"' in line for line in watch.stdout)
        configure(core, trackingEnabled="false")
        assert "Event tracking is disabled" in watch.communicate()[1]


def test_odd_names_stay_text(core):
    odd = 'a"b\\c\n</d> é'
    core.schedule({"hello": {"partition": odd}, "nodes": [{"name": odd, "capacity": {odd: "1"}}]})
    added, _ = records(core, f"node={quote(odd)}")
    assert (added["objectID"], added["partition"], list(added["resource"]["resources"])) == (odd, odd, [odd])
    assert scrape(core)[r'yunikorn_scheduler_node{partition="a\"b\\c\n</d> é",state="active"}'] == 1
    assert "\ufffd" in json.loads(core.get("/ws/v1/events/batch?%ff=1")[1])["message"]


def test_metrics_follow_a_queue_and_go_with_it(core):
    asks = [{"id": name, "application": "job", "resources": {"cpu": "3"}} for name in "ab"]
    core.schedule(
        {
            "nodes": [{"name": "n1", "capacity": {"cpu": "4"}}],
            "applications": [{"id": "job", "namespace": "e-tl"}],
            "asks": asks,
        }
    )
    queue = 'partition="default",queue="root.e-tl"'
    expected = {
        f'yunikorn_queue_resource{{{queue},state="allocated",resource="vcore"}}': 3000,
        f'yunikorn_queue_resource{{{queue},state="pending",resource="vcore"}}': 3000,
        f'yunikorn_queue_app{{{queue},state="running"}}': 1,
        f'yunikorn_root_e_tl_queue_container{{{queue},state="allocated"}}': 1,
        f"berth_queue_wait_seconds_count{{{queue}}}": 1,
        'yunikorn_scheduler_application_submission_total{partition="default",result="accepted"}': 1,
        'berth_placements_total{partition="default"}': 1,
        'berth_refusals_total{partition="default",rule="NODE_RESOURCE"}': 1,
        "berth_events_dropped_total": 0,
    }
    series = scrape(core)
    assert {key: series.get(key) for key in expected} == expected
    assert "yunikorn_queue_app" in core.get("/ws/v1/metrics")[1]

    core.schedule({"removed_applications": ["job"]})
    assert [key for key in scrape(core) if "tl" in key] == []
