#!/usr/bin/env python3
"""Measure `hird check` through a warm daemon against `python -c pass`, and print a Markdown table.

Each figure is the median wall time of a whole process. The cases take turns, so that a busy
machine slows all of them alike.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cold_check import HIRD, make_corpus

EDIT_POINT = re.compile(rb"\b\d+\b(?=[^\d\n]*// edit-point)")


def seconds_to_run(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def edit_body(core: Path, number: int) -> None:
    core.write_bytes(EDIT_POINT.sub(b"%d" % number, core.read_bytes()))


def measure(program: Path, runs: int) -> dict[str, list[float]]:
    seconds_to_run(HIRD, "daemon", "start")
    seconds_to_run(HIRD, "check", "--no-cache", program)
    edit_body(program / "core.hird", 2)
    report = subprocess.run([HIRD, "check", "--timings=json", program], capture_output=True).stderr
    if json.loads(report.splitlines()[-1])["counters"]["declarations_checked"] != 1:
        sys.exit("the daemon is not warm: an edit did not check exactly one declaration")

    bare, edited, unchanged = [], [], []
    for run in range(runs):
        bare.append(seconds_to_run(sys.executable, "-c", "pass"))
        edit_body(program / "core.hird", 3 + run)
        edited.append(seconds_to_run(HIRD, "check", program))
        unchanged.append(seconds_to_run(HIRD, "check", program))
    return {
        "`python -c pass`": bare,
        "`hird check`, nothing changed": unchanged,
        "`hird check`, after a body edit in `core.hird`": edited,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=40, help="runs per case (default 40)")
    args = parser.parse_args()
    if min(args.runs, args.lines) < 1:
        parser.error("the size and the runs must be positive")

    with tempfile.TemporaryDirectory() as scratch:
        for name in ("CI", "HIRD_NO_DAEMON", "HIRD_DAEMON_IDLE", "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        os.environ.update(HIRD_DAEMON_DIR=f"{scratch}/daemon", HIRD_CACHE_DIR=f"{scratch}/cache")
        program = Path(scratch, "program")
        lines = make_corpus(program, args.lines)
        try:
            samples = measure(program, args.runs)
        finally:
            seconds_to_run(HIRD, "daemon", "stop")

    medians = {case: statistics.median(seconds) for case, seconds in samples.items()}
    bare = next(iter(medians.values()))
    print(f"| On {lines:,} lines | Milliseconds | Relative |\n|---|---:|---:|")
    for case, seconds in medians.items():
        print(f"| {case} | {seconds * 1000:.1f} | {seconds / bare:.2f} |")


if __name__ == "__main__":
    main()
