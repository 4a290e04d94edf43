"""Runs the unit tests and the end-to-end tests, and ends with a count of their cases."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]


def count_cases(report: Path, succeeded: bool) -> Counter[str]:
    """Reads a JUnit report. A run that failed counts as a failure even if it blames no case, as after a crash."""
    counts = Counter[str]()
    for case in ElementTree.parse(report).iter("testcase") if report.is_file() else []:
        if case.find("failure") is not None or case.find("error") is not None:
            counts["failed"] += 1
        elif case.find("skipped") is not None or case.get("status") == "notrun":
            counts["skipped"] += 1
        else:
            counts["passed"] += 1
    if not succeeded:
        counts["failed"] = max(counts["failed"], 1)
    return counts


def run_unit_tests(scratch: Path) -> tuple[Counter[str], bool]:
    """Also builds the binaries, and says whether everything was built."""
    events = scratch / "events.json"
    command = [str(ROOT / "tools/run-bazel"), "test", "--keep_going", f"--build_event_json_file={events}", "//..."]
    status = subprocess.run(command, cwd=ROOT, check=False).returncode
    counts = Counter[str]()
    # The events name this run's reports; bazel-testlogs also holds those of tests that no longer build or exist.
    for line in events.read_text().splitlines() if events.exists() else []:
        if result := json.loads(line).get("testResult"):
            outputs = {output["name"]: output["uri"] for output in result.get("testActionOutput", [])}
            report = Path(unquote(urlparse(outputs.get("test.xml", "")).path))
            counts += count_cases(report, result.get("status") == "PASSED")
    only_tests_failed = 3
    built = status in (0, only_tests_failed)
    if not built:
        counts["failed"] += 1
    return counts, built


def run_end_to_end_tests(scratch: Path, pytest: str) -> Counter[str]:
    report = scratch / "e2e.xml"
    # Two at a time, since they spend much of theirs waiting. A file's tests may share a control plane.
    command = [pytest, "e2e", "--numprocesses=2", "--dist=loadfile", "--durations=5", f"--junitxml={report}"]
    status = subprocess.run(command, cwd=ROOT, check=False).returncode
    return count_cases(report, status == 0)


def main(pytest: str) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        counts, built = run_unit_tests(Path(scratch))
        if built:
            counts += run_end_to_end_tests(Path(scratch), pytest)
        else:
            print("The build failed, which counts as one failure. The end-to-end tests did not run.")
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(pytest=sys.argv[1]))
