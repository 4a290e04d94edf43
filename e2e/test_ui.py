"""The web UI in Chromium. Every test also fails on an exception in the page, or a breach of its security policy."""

import http.client
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

from bench.viewers import PAGES, Viewers
from harness import showcase
from harness.browser import Browser
from harness.objects import foreign_pod, node, pod
from harness.process import Process, free_port
from harness.programs import program
from harness.service_proxy import move_core_off_loopback, passes_in_own_network, publish_core
from harness.showcase import GPU, application, ask
from harness.store import create_store
from harness.streams import scrape
from harness.wait import wait_equal

N1 = {"name": "n1", "capacity": {"cpu": "4"}}
EVENTS = "Newest first"
PODS = "Pods and reservations"


@pytest.fixture(scope="module")
def browser():
    with Browser() as running:
        yield running


@pytest.fixture
def visit(browser):
    tabs = []

    def open_tab(core, view="", **options):
        tabs.append(browser.new_tab(f"http://{core.http}/", **options))
        tabs[-1].open(view)
        return tabs[-1]

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.faults()]
    for tab in tabs:
        tab.context.close()
    assert faults == []


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """No test changes it."""
    yield from showcase.serve(tmp_path_factory.mktemp("ui"))


def test_the_overview_says_who_has_the_gpus_and_why_pods_wait(visit, full):
    tab = visit(full)
    tab.wait_text("3 nodes", "3 waiting", "58% 14 of 24", "10 free · 3 pending")
    tab.page.get_by_role("link", name=f"{GPU} 100%").click()
    tab.wait_rows(
        f"Who has {GPU}", ["Name", "Used", "Pending"], ["root.ml.train", "1", "0"], ["root.ml.serve", "1", "1"]
    )
    tab.click("Users")
    assert tab.rows(f"Who has {GPU}", "Name") == [["research"], ["product"]]
    tab.card(f"Use of {GPU} over time").get_by_role("img", name="Berth 4, others 0, pending 1, capacity 4").wait_for()
    tab.click("Queue root.etl is at its limit for cpu")
    rows = tab.rows(PODS, "Pod", "Reason")
    assert [name for name, _ in rows] == ["report-2 team", "report-3 team"]
    assert all("root.etl" in reason for _, reason in rows)


def test_queues_are_a_tree_with_bars(visit, full):
    tab = visit(full, "queues")
    assert tab.rows("cpu by queue", "Queue", "Used", "Reserved", "Pending", "Guaranteed", "Max") == [
        ["root", "7", "4", "3", "–", "24"],
        ["etl", "2", "–", "2", "–", "2"],
        ["ml", "5", "4", "1", "–", "–"],
        ["serve", "3", "–", "1", "–", "–"],
        ["train", "2", "4", "–", "6", "12"],
    ]
    bar = tab.page.get_by_role("img", name="Berth's pods: 2, Reservations: 4, Guaranteed: 6, Max: 12")
    used, reserved, track = (bar.locator(f"rect.{kind}").bounding_box() for kind in ("used", "reserved", "track"))
    assert [round(12 * box["width"] / track["width"]) for box in (used, reserved)] == [2, 4]
    assert reserved["x"] == pytest.approx(used["x"] + used["width"], abs=1)
    tab.click("ml")
    assert tab.rows("cpu by queue", "Queue") == [["root.ml"], ["serve"], ["train"]]


def test_a_node_tells_its_kinds_of_pod_apart(visit, full):
    tab = visit(full, "nodes")
    tab.wait_text("gpu-1 75% n2 50% n10 0%", within=".cells")
    tab.click("gpu-1 75%")
    kinds = ["Berth's pods", "Reservations", "Foreign pods", "Static pods", "Free"]
    assert tab.rows("Resources", "Resource", *kinds)[:2] == [
        ["cpu", "5", "4", "2", "1", "4"],
        ["memory", *"––––", "64Gi"],
    ]
    assert sorted(tab.rows(PODS, "Kind", "Pod")) == [
        ["Berth's", "server-1 team"],
        ["Berth's", "worker-1 team"],
        ["Foreign", "logger team"],
        *[["Reservation", "Room for a member"]] * 2,
        ["Static", "proxy team"],
    ]
    tab.click("pool=gpu")
    assert tab.rows("Each node", "Node") == [["gpu-1"]]


def test_applications_show_gangs_reasons_and_their_end(visit, full):
    tab = visit(full, "applications")
    tab.click("trainer")
    assert tab.rows("Gang ring", "Group", "Needs", "Placed", "Slots") == [["workers", "3", "1", "2"]]
    members = sorted(tab.rows("Pods and slots", "State", "Gang's group", "Node"))
    assert members == [["Bound", "workers", "gpu-1"], *[["Slot", "workers", "gpu-1"]] * 2]
    tab.open("application?id=server")
    tab.wait_text("Why it waits.", f"lack {GPU}")
    assert [f"lack {GPU}" in reason for [reason] in tab.rows("Pods and slots", "Reason")] == [False, True]
    tab.open("applications?state=finished")
    tab.click("done")
    steps = tab.card("Timeline").locator("li b").all_inner_texts()
    assert (steps[0], steps[-1]) == ("Submitted", "Completed") and "Running" in steps
    tab.wait_text("from submission to end", "Peak 1 cpu")


def test_a_link_leads_to_the_same_view(visit, full):
    tab = visit(full, "pods")
    tab.page.get_by_label("Search pods").fill("er")
    tab.page.get_by_label("Kind").select_option("ours")
    tab.settle()
    tab.click("Pod", card=PODS)
    rows = [["worker-1 team"], ["server-2 team"], ["server-1 team"]]
    tab.wait_rows(PODS, ["Pod"], *rows)
    other = visit(full, tab.view)
    assert other.rows(PODS, "Pod") == rows
    assert [other.page.get_by_label(name).input_value() for name in ("Search pods", "Kind")] == ["er", "ours"]
    tab.page.go_back()
    tab.wait_rows(PODS, ["Pod"], *reversed(rows))


def test_the_keyboard_reaches_a_node_and_searches(visit, full):
    tab = visit(full)
    tab.press("Tab")
    assert tab.page.evaluate("document.activeElement.textContent") == "Skip to the content"
    tab.press("3", "Tab", "Tab", "Tab", "Tab", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "Enter")
    assert tab.view == "node?name=n2"
    tab.press("3", "/", "n", "1")
    assert tab.rows("Each node", "Node") == [["n10"]]
    tab.press("Escape", "2")
    assert tab.view == "queues"


def test_light_and_dark(visit, full):
    def is_dark(tab):
        colour = tab.page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    assert not is_dark(visit(full, color_scheme="light"))
    tab = visit(full, color_scheme="dark")
    assert is_dark(tab)
    tab.page.get_by_label("Switch between light and dark").click()
    tab.page.reload()
    tab.settle()
    assert not is_dark(tab)


def test_every_page_fits_a_phone_and_asks_what_the_benchmark_does(visit, full):
    def parts(request):
        return urlsplit(request).path.rpartition("/")[2], frozenset(parse_qsl(urlsplit(request).query))

    names = {"node": "n2", "application": "trainer"}
    tab = visit(full, "nowhere", viewport={"width": 390, "height": 800})
    for view, requests in PAGES.items():
        start = tab.page.evaluate("performance.now()")
        tab.open(view.format(**names))
        assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        entries = tab.page.evaluate("performance.getEntriesByType('resource').map(it => [it.startTime, it.name])")
        assert all(url.startswith(tab.url) for _, url in entries)
        asked = {parts(url) for at, url in entries if at >= start}
        assert {parts(each.format(**names)) for each in ["partitions", "overview", *requests]} <= asked, view
    with Viewers(full.http, len(PAGES)) as viewers:
        assert viewers.requests >= sum(2 + len(requests) for requests in PAGES.values())


def test_empty_and_error_states(visit, core):
    tab = visit(core)
    tab.wait_text("No cluster yet")
    core.schedule({})
    tab.wait_text("The cluster has no nodes yet.", "Nothing waits.", "No shim is connected.")
    for view, saying in {
        "nodes": "The cluster has no nodes yet.",
        "nodes?search=x": "No node matches.",
        "applications": "No applications yet.",
        "pods?resource=constructor": "The cluster has no pods yet.",
        "migrations": "Nothing has moved",
        "queues?offset=500": "The list ends before this page.",
        "dry-run": "This is not a dry run",
        "node?name=gone": "Not found There is no node gone.",
        "nodes?sort=colour": "This cannot be shown Parameter sort must be one of",
        "nowhere": "Not found There is no page nowhere.",
        "overview?partition=other": "There is no partition other.",
    }.items():
        tab.open(view)
        tab.wait_text(saying, within="main")
    core.schedule({"configuration": {"settings": {"event.trackingEnabled": "false"}}})
    tab.open("events")
    tab.wait_text("This cannot be shown")
    core.schedule({"hello": {"partition": "west"}, "nodes": [N1]})
    tab.open("nodes")
    tab.page.get_by_label("Partition").select_option("west")
    tab.wait_rows("Each node", ["Node"], ["n1"])


def test_names_like_markup_stay_text(visit, core):
    name = "<img src=x onerror=alert(1)>\"'&amp;#?/%+</td>"
    item = {**ask(name, name, 1), "namespace": name}
    core.schedule(
        {
            "nodes": [{**N1, "name": name, "labels": {name: name}}],
            "applications": [{"id": name, "namespace": "team", "user": name}],
            "asks": [item, {**item, "id": "large", "resources": {name: "1"}}],
        }
    )
    tab = visit(core, "nodes")
    tab.page.locator(".cells a").click()
    tab.wait_text(f"{name} Schedulable", within="h1")
    tab.page.locator("a[href^='#/application?']").click()
    tab.wait_text(f"{name} Running", within="h1")
    for view in ("overview", "nodes", "applications", "pods", "events", f"queues?queue={quote(name)}"):
        tab.open(view)
        tab.wait_text(name, within="main")
        assert tab.page.locator("main img").count() == 0


def test_the_policy_forbids_markup_and_inline_scripts(browser, full):
    tab = browser.new_tab(f"http://{full.http}/")
    tab.open()
    with pytest.raises(RuntimeError, match="TrustedHTML"):
        tab.page.evaluate("document.body.innerHTML = '<b>bold</b>'")
    tab.context.close()
    connection = http.client.HTTPConnection(full.http)
    connection.request("HEAD", "/")
    headers = connection.getresponse().headers
    connection.close()
    assert "default-src 'none'; script-src 'self';" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert [full.get(path)[0] for path in ("/ui/main.js", "/ui/nothing.js", "/ui/../ui/main.js")] == [200, 404, 404]


def test_events_follow_pause_and_filter(visit, core):
    def add(name):
        core.schedule({"nodes": [{**N1, "name": name}]})

    add("n1")
    tab = visit(core, "events?type=node&search=schedulable")
    add("n2")
    tab.wait_rows(EVENTS, ["Node"], ["n2"], ["n1"])
    tab.press("p")
    add("n3")
    tab.page.reload()
    tab.wait_text("Paused")
    assert tab.rows(EVENTS, "Node") == [["n2"], ["n1"]]
    tab.click("Follow")
    assert tab.rows(EVENTS, "Node") == [["n3"], ["n2"], ["n1"]]
    tab.page.get_by_label("Search names").fill("n2")
    tab.wait_rows(EVENTS, ["Event", "Node"], ["Schedulability set", "n2"], ["Node added", "n2"])


def test_long_lists_are_paged_and_typing_outlives_a_refresh(visit, core):
    core.schedule({"nodes": [{**N1, "name": f"n{number}"} for number in range(120)]})
    tab = visit(core, "nodes")
    tab.press("]", "]", "]")
    tab.wait_text("101–120 of 120")
    assert tab.rows("Each node", "Node") == [[f"n{number}"] for number in range(100, 120)]
    tab.press("/", "n", "1", "2")
    core.schedule({"nodes": [{**N1, "name": "n123"}]})
    tab.wait_rows("Each node", ["Node"], ["n12"], ["n123"])
    tab.press("3")
    assert tab.rows("Each node", "Node") == [["n123"]]
    tab.open("events?search=schedulable")
    newest = tab.rows(EVENTS, "Node")
    tab.click("Older")
    assert len({name for [name] in newest + tab.rows(EVENTS, "Node")}) == 121


def test_a_dry_run_shows_what_would_be_placed_and_evicted(visit, core):
    snapshot = {
        "hello": {"epoch": 1, "dry_run": True},
        "nodes": [N1, {"name": "n2", "capacity": {"cpu": "1"}}],
        "applications": [application("job", "team", "ci")],
        "allocations": [ask("low", "job", 4, node="n1")],
        "asks": [ask("small", "job", 1), ask("urgent", "job", 4, priority=100)],
        "snapshot_complete": True,
    }
    with core.stream(snapshot):
        tab = visit(core)
        tab.wait_text("Dry run. Nothing in the cluster is changed.", within="#banners")
        tab.wait_text("100% 5 of 5")
        tab.open("nodes")
        tab.wait_text("n1 100%")
        tab.click("place 2 pods and evict 1")
        assert tab.rows("Would place", "Pod", "Node") == [["small team", "n2"], ["urgent team", "n1"]]
        assert tab.rows("Would evict", "Pod", "Reason") == [["low team", "It makes room for team/urgent."]]


def test_a_dry_run_of_a_real_cluster_shows_queues_reasons_and_placements(visit, cluster):
    cluster.create(node("n1", 4), pod("fits", 3), pod("huge", 9))
    cluster.configure_shim(cluster.plane.shim_kubeconfig, "--dry-run")
    cluster.start()
    tab = visit(cluster.core)
    tab.wait_text("Dry run.", "root.default", "lacks cpu (needs 9")
    tab.open("dry-run")
    tab.wait_rows("Would place", ["Pod", "Node"], ["fits default", "n1"])
    assert cluster.bound() == {}


def test_it_follows_a_cluster_and_outlives_the_core(visit, cluster):
    mirror = foreign_pod("etcd", 1, "n1", annotations={"kubernetes.io/config.mirror": "hash"})
    cluster.create(node("n1", 5), foreign_pod("other", 2, "n1"), mirror, pod("a", 3))
    cluster.start()
    tab = visit(cluster.core, "pods")
    columns = ["Pod", "Kind", "State"]
    static = ["etcd default", "Static", "Bound"]
    tab.wait_rows(PODS, columns, ["a default", "Berth's", "Waiting"], static, ["other default", "Foreign", "Bound"])
    cluster.delete("other")
    tab.wait_rows(PODS, columns, ["a default", "Berth's", "Bound"], static)
    cluster.core.kill()
    tab.wait_text("Reconnecting", "The core cannot be reached.")
    assert len(tab.rows(PODS, "Pod")) == 2
    cluster.delete("a")
    cluster.start()
    tab.wait_rows(PODS, columns, static)
    tab.wait_text("Live", within="#status")
    wait_equal("the banners", tab.page.locator("#banners").inner_text, "")


def test_a_migration_shows_where_why_and_its_phases(visit, moves):
    moves.cluster.create(node("n1"), node("n2"))
    create_store(moves, "stateful")
    moves.start()
    (source,) = moves.wait_pods("store", "n1")
    tab = visit(moves.cluster.core, "migrations")
    moves.wait_phase(moves.request(source, "n2"), "Succeeded")
    tab.wait_text(f"default/{source['metadata']['name']} Done", "n1 → n2", "Requested", within="article")
    phases = tab.page.locator("article li b").all_inner_texts()
    assert phases[0] == "Evicting" and "Starting" in phases and phases[-1] == "Succeeded"
    moves.wait_end(moves.request(moves.wait_pods("store", "n2")[0], "nowhere"))
    tab.page.get_by_label("State").select_option("Refused")
    tab.wait_text("Refused", "n2 → nowhere", within="article")


def test_it_works_through_the_service_proxy(request, tmp_path):
    # Nothing can be installed in the other network.
    for needed in ("chromium", "node_modules", "grpcurl"):
        program(needed)
    if passes_in_own_network(f"{__file__}::{request.node.name}", tmp_path):
        return
    cluster, browser = map(request.getfixturevalue, ("cluster", "browser"))
    publish_core(cluster, move_core_off_loopback(cluster))
    cluster.core.start()
    cluster.core.schedule({"nodes": [N1]})
    port = free_port()
    flags = [f"--kubeconfig={cluster.plane.kubeconfig}", f"--port={port}"]
    proxy = Process([program("kubectl"), "proxy", *flags], tmp_path / "proxy.log")
    proxy.spawn()
    try:
        proxy.wait_until("to serve", lambda: "Starting to serve" in proxy.log())
        tab = browser.new_tab(f"http://127.0.0.1:{port}/api/v1/namespaces/berth-system/services/berth:http/proxy/")
        tab.open("nodes")
        cluster.core.schedule({"nodes": [{**N1, "name": "n2"}]})
        tab.wait_rows("Each node", ["Node"], ["n1"], ["n2"])
        wait_equal("the open streams", lambda: scrape(cluster.core)["berth_event_streams"], 1)
        assert tab.page.evaluate("[...document.styleSheets].every(sheet => sheet.cssRules.length > 0)")
        assert tab.faults() == []
    finally:
        proxy.kill()
