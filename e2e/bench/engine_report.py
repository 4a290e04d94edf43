"""Runs the programs that hold an engine of their own."""

import json

from bench.sizes import Sizes
from bench.targets import Target
from harness.api import Json
from harness.programs import ROOT, run
from harness.table import print_table

_POLICIES = {"spread": [], "bin-packing": ["--binpacking"], "with defragmentation": ["--binpacking", "--defragment"]}


def _report(name: str, *flags: str) -> Json:
    return dict(json.loads(run(ROOT / "bazel-bin/core/bench" / name, *flags, timeout=600).stdout))


def measure_crowded(sizes: Sizes) -> list[Target]:
    flags = [f"--nodes={sizes.nodes}", f"--asks={sizes.asks}", f"--backlog={10 * sizes.nodes}"]
    runs = [_report("crowded", *flags) for _ in range(sizes.rounds)]
    middle = sorted(runs, key=lambda each: each["crowded_us"] / each["plain_us"])[len(runs) // 2]
    longest = sorted(each["longest_ms"] for each in runs)[len(runs) // 2]
    print()
    print_table(["A crowded cluster", ""], [[key, str(value)] for key, value in middle.items()])
    return [
        Target("The engine's CPU, plain / refilling a crowded cluster", middle["plain_us"] / middle["crowded_us"], 0.2),
        Target("10 ms / the longest slice there", 10 / longest, 1),
    ]


def measure_scan(sizes: Sizes) -> list[Target]:
    runs = sorted((_report("scan") for _ in range(sizes.rounds)), key=lambda each: each["vectorised"])
    print()
    print_table(["Scan", "ns per 1,000 nodes"], [[key, str(value)] for key, value in runs[len(runs) // 2].items()])
    return []


def measure_day(_: Sizes) -> list[Target]:
    days = [_report("day", *flags) for flags in _POLICIES.values()]
    shares = {"use": "in use", "stranded": "stranded", "unfair": "beyond fair shares"}
    rows = [
        [f"{resource.upper()}s {words}", *(f"{day[resource][key]:.1%}" for day in days)]
        for resource in ("cpu", "gpu")
        for key, words in shares.items()
    ]
    for size, waits in days[0]["waits"].items():
        cells = ["{mean} / {p95}".format(**day["waits"][size]) for day in days]
        rows.append([f"wait of {waits['jobs']} jobs of {size}, mean / p95, s", *cells])
    print()
    print_table(["A day", *_POLICIES], [*rows, ["moves", *(str(day["moves"]) for day in days)]])
    return []
