#!/usr/bin/env python3
"""Measure `hird build` from nothing and then after edits, in one daemon, and print a table.

Each figure is the wall time of a whole process: the median of the runs, or the one cold build.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cold_check import HIRD, make_corpus

PROBE = "\nfn rebuild_probe() -> Int = {}\n"


def build(program: Path, env: dict[str, str]) -> tuple[float, int]:
    """The seconds that a build takes, and the number of modules that it compiles."""
    start = time.perf_counter()
    command = [str(HIRD), "build", "--timings=json"]
    done = subprocess.run(command, cwd=program, env=env, capture_output=True, text=True)
    elapsed = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"the corpus does not build:\n{done.stderr[:2000]}")
    return elapsed, json.loads(done.stderr.splitlines()[-1])["counters"]["modules_compiled"]


def measure(program: Path, env: dict[str, str], runs: int) -> None:
    edited = {"a leaf": program / "main.hird", "the core": program / "core.hird"}
    texts = {path: path.read_text(encoding="utf-8") for path in edited.values()}

    def edit(path: Path, number: int) -> None:
        path.write_text(texts[path] + PROBE.format(number), encoding="utf-8")

    def row(title: str, samples: list[tuple[float, int]]) -> None:
        seconds = statistics.median(seconds for seconds, _ in samples)
        compiled = max(compiled for _, compiled in samples)
        print(f"| {title} | {seconds * 1000:,.0f} | {compiled} | {seconds / cold[0]:.3f} |")

    for path in texts:
        edit(path, 0)
    cold = build(program, env)
    print("| Build | Milliseconds | Modules compiled | Relative |\n|---|---:|---:|---:|")
    row("cold: no daemon yet, empty cache", [cold])
    for title, path in edited.items():
        samples = []
        for number in range(1, runs + 1):
            edit(path, number)
            samples.append(build(program, env))
        row(f"after a body edit in {title} module", samples)
    row("unchanged", [build(program, env) for _ in range(runs)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=9, help="runs per row (default 9)")
    args = parser.parse_args()
    if min(args.runs, args.lines) < 1:
        parser.error("the size and runs must be positive")

    with tempfile.TemporaryDirectory() as scratch:
        env = {k: v for k, v in os.environ.items() if k not in ("CI", "HIRD_NO_DAEMON")}
        env |= {"HIRD_DAEMON_DIR": f"{scratch}/daemon", "HIRD_CACHE_DIR": f"{scratch}/cache"}
        program = Path(scratch, "program")
        make_corpus(program, args.lines)
        try:
            measure(program, env, args.runs)
        finally:
            subprocess.run([HIRD, "daemon", "stop"], env=env, capture_output=True)


if __name__ == "__main__":
    main()
