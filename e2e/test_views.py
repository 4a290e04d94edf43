"""The routes of docs/views.md, on one core that no test changes, and on cores of their own."""

import http.client
import json
from urllib.parse import quote

import pytest

from harness import showcase
from harness.showcase import GPU, application, ask
from harness.wait import wait_equal, wait_for

VIEWS = "/ws/v1/partition/default/view/"


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    yield from showcase.serve(tmp_path_factory.mktemp("views"))


def column(core, view, *keys):
    items = core.rest(VIEWS + view)["items"]
    return [tuple(item.get(key) for key in keys) if len(keys) > 1 else item[keys[0]] for item in items]


def test_the_overview_adds_up(full):
    overview = full.rest(VIEWS + "overview")
    cpu = {key: overview[key]["cpu"] for key in ("capacity", "used", "reserved", "pending", "foreign", "static")}
    assert cpu == {"capacity": 24000, "used": 7000, "reserved": 4000, "pending": 3000, "foreign": 2000, "static": 1000}
    assert {state: count for state, count in overview["pods"].items() if count} == {"Bound": 3, "Slot": 2, "Waiting": 3}
    assert (overview["nodes"], overview["applications"], overview["dryRun"]) == (3, 3, False)
    wait_equal(
        "the latest sample",
        lambda: [{**point, "time": 0} for point in full.rest(VIEWS + "usage")["points"][-1:]],
        [{"time": 0, "capacity": 24000, "allocated": 11000, "foreign": 3000, "pending": 3000}],
    )


@pytest.mark.parametrize(
    ("view", "names"),
    [
        ("nodes", ["gpu-1", "n2", "n10"]),
        ("nodes?order=desc", ["n10", "n2", "gpu-1"]),
        ("nodes?sort=free&order=asc", ["n2", "gpu-1", "n10"]),
        ("nodes?offset=1&limit=1", ["n2"]),
        ("nodes?offset=9", []),
        ("nodes?limit=0", []),
        ("nodes?search=N1", ["n10"]),
        ("nodes?label=pool=gpu", ["gpu-1"]),
        ("nodes?label=pool=cpu", []),
        ("nodes?has=nothing", []),
        (f"nodes?has={GPU}&search=", ["gpu-1"]),
        ("nodes?state=cordoned", ["n10"]),
        ("queues", ["root", "root.etl", "root.ml", "root.ml.serve", "root.ml.train"]),
        ("queues?queue=root.ml&offset=1", ["root.ml.serve", "root.ml.train"]),
        ("queues?queue=root.m", []),
        (f"holders?resource={GPU}", ["root.ml.train", "root.ml.serve"]),
        ("holders?by=user", ["research", "product"]),
        ("holders?by=application", ["trainer", "server", "report"]),
        ("holders?resource=nothing", []),
        ("applications?state=finished", ["done"]),
        ("applications?state=active&sort=name", ["report", "server", "trainer"]),
        ("applications?queue=root.ml&sort=used", ["server", "trainer"]),
        ("applications?user=research", ["trainer"]),
        ("pods?kind=foreign,static", ["logger", "proxy"]),
        ("pods?state=Waiting&order=desc", ["server-2", "report-3", "report-2"]),
        ("pods?node=gpu-1&kind=ours&sort=request", ["server-1", "worker-1"]),
        (f"pods?user=product&has={GPU}", ["server-1", "server-2"]),
        ("pods?namespace=other", []),
    ],
)
def test_filters_order_and_pages(full, view, names):
    assert column(full, view, "name") == names


def test_causes_lead_to_their_pods(full):
    causes = full.rest(VIEWS + "causes")["items"]
    assert [(cause["title"], cause["pods"], cause["needsNode"]) for cause in causes] == [
        ("Queue root.etl is at its limit for cpu", 2, False),
        (f"Not enough free {GPU}", 1, True),
    ]
    pods = column(full, f"pods?cause={quote(causes[1]['id'])}", "name", "message")
    explained = json.loads(full.grpcurl("berth.v1.Query/Explain", data='{"ask_id": "uid-server-2"}').stdout)
    assert pods == [("server-2", explained["message"])]


def test_the_node_map(full):
    assert full.rest(VIEWS + "node-map")["loads"] == [75, 50, 0]
    found = full.rest(VIEWS + f"node-map?resource={GPU}")
    assert (found["names"], found["loads"], found["cordoned"]) == (["gpu-1", "n2", "n10"], [100, None, None], [2])


def test_events_are_paged_both_ways(full):
    everything = column(full, "events?limit=1000", "id")
    assert everything == list(reversed(range(len(everything))))
    page = full.rest(VIEWS + "events?limit=5")
    assert (page["newest"], page["oldest"]) == (everything[0], 0)
    assert column(full, f"events?limit=5&before={page['older']}", "id") == everything[5:10]
    assert column(full, f"events?after={everything[3]}", "id") == everything[:3]
    assert column(full, "events?type=app&search=APP_ALLOC&pod=worker-1", "node") == ["gpu-1"]


@pytest.mark.parametrize(
    ("path", "status", "saying"),
    [
        (VIEWS + "nodes?limit=1001", 400, "limit must be a whole number from 0 to 1000"),
        (VIEWS + "nodes?offset=-1", 400, "offset must be"),
        (VIEWS + "nodes?sort=colour", 400, "sort must be one of name, load"),
        (VIEWS + "nodes?serach=n", 400, "serach is unknown"),
        (VIEWS + "pods?state=Bound,", 400, "state must be one or more of"),
        (VIEWS + "pods?node=a&node=b", 400, "node must be given once"),
        (VIEWS + "usage?span=25h", 400, "at most 24h"),
        (VIEWS + "node", 400, "name must be given"),
        (VIEWS + "node?name=%22%FF", 404, 'There is no node "\ufffd'),
        (VIEWS + "application?id=done&run=7", 404, "There is no application done"),
        (VIEWS + "colours", 404, "There is no view colours"),
        ("/ws/v1/partition/other/view/nodes", 404, "There is no partition other"),
    ],
)
def test_a_bad_request_is_told_why(full, path, status, saying):
    answer = full.get(path)
    assert answer[0] == status
    assert saying in json.loads(answer[1])["message"]


def test_other_sites_cannot_read_and_nothing_is_written(full):
    connection = http.client.HTTPConnection(full.http)
    for method, status in [("GET", 200), ("POST", 405), ("OPTIONS", 405)]:
        connection.request(method, VIEWS + "pods", headers={"Origin": "http://example.com"})
        response = connection.getresponse()
        assert response.read() and response.status == status
        assert response.getheader("Access-Control-Allow-Origin") is None
    connection.close()


def test_pods_and_applications_beyond_the_explained_ones_still_say_why(core):
    asks = [ask(f"p{size}", f"j{size}", size) for size in range(2, 212)]
    jobs = [{"id": each["application"]} for each in asks]
    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "1"}}], "applications": jobs, "asks": asks})
    assert sorted(column(core, "causes", "pods")) == [10, 200]
    others = column(core, "pods?cause=OTHER", "name", "message")
    assert len(others) == 10 and all(f"needs {name[1:]}" in message for name, message in others)
    assert all(f"needs {name[1:]}" in why for name, why in column(core, "applications?limit=300", "id", "message"))
    assert f"needs {others[0][0][1:]}" in core.rest(f"{VIEWS}application?id=j{others[0][0][1:]}")["message"]


@pytest.mark.parametrize(("taken", "other_cpu", "short"), [((1, 2), "1", GPU), ((8, 0), "8", "cpu")])
def test_nodes_without_gpus_do_not_decide_the_cause(core, taken, other_cpu, short):
    nodes = [{"name": f"n{number}", "capacity": {"cpu": other_cpu}} for number in range(3)]
    nodes.append({"name": "gpu", "capacity": {"cpu": "8", GPU: "2"}})
    held = [ask("held", "", *taken, node="gpu")]
    core.schedule({"nodes": nodes, "allocations": held, "asks": [ask("new", "", 4, 1)]})
    assert column(core, "causes", "title") == [f"Not enough free {short}"]


def test_each_run_of_an_id_is_kept(core):
    core.schedule({"nodes": [{"name": "n1", "capacity": {"cpu": "8"}}]})
    for cpu in (1, 2, 3):
        core.schedule({"removed_applications": ["job"]})
        core.schedule({"applications": [application("job", "team", "ci")], "asks": [ask(f"p{cpu}", "job", cpu)]})
    assert column(core, "applications?order=asc", "run", "state") == [
        (1, "Completed"),
        (2, "Completed"),
        (None, "Running"),
    ]
    peaks = [core.rest(f"{VIEWS}application?id=job&run={run}")["peak"]["cpu"] for run in (1, 2, "")]
    assert peaks == [1000, 2000, 3000]


def test_the_stream_tells_of_a_change_and_does_not_hold_up_the_end(core):
    core.schedule({})
    connection = http.client.HTTPConnection(core.http)
    connection.request("GET", VIEWS + "changes")
    with connection.getresponse() as lines:
        first = json.loads(lines.readline())
        assert first["instance"] == core.rest("/ws/v1/view/partitions")["instance"]
        core.schedule({"nodes": [{"name": "n1"}]})
        wait_for("a later change", lambda: json.loads(lines.readline())["changed"] > first["changed"])
        assert core.terminate() == 0


def test_a_migration_keeps_its_story_when_the_shim_reconnects(core):
    nodes = [{"name": name, "capacity": {"cpu": "4"}} for name in ("n1", "n2")]
    source = ask("web", "shop", 1, node="n1", mobility={"movable": True, "owner": "web"})
    scene = {"nodes": nodes, "applications": [{"id": "shop"}], "allocations": [source], "snapshot_complete": True}
    move = {"id": "m", "allocation_id": source["id"], "from": "n1", "to": "n2"}

    def reconnect(epoch, reports, *later):
        core.schedule({"hello": {"epoch": epoch}, **scene, "migration_reports": reports}, *later)
        (found,) = core.rest(VIEWS + "migrations")["items"]
        return found["state"], found.get("reason"), [phase.get("phase") for phase in found["phases"]]

    evicting = {**move, "step": "UNDER_WAY", "message": "Evicting: It is asked to go."}
    assert reconnect(1, [move]) == ("UnderWay", "Requested", [])
    assert reconnect(2, []) == ("Interrupted", "Requested", [])
    assert reconnect(3, [evicting]) == ("UnderWay", "Requested", ["Evicting"])
    undone = {"migration_reports": [{**move, "step": "UNDONE", "message": "It took too long: 5m."}]}
    assert reconnect(4, [evicting], undone) == ("Undone", "Requested", ["Evicting", None])
