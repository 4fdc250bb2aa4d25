#!/usr/bin/env python3
"""Measure `hird check` from nothing, at several project sizes, and print a Markdown table.

Each figure is the best wall time of a whole process. Start-up, taken from a one-line program, is
subtracted in the last two columns, where a linear checker stays at 1.00. A second table times a
new process with a filled disk cache.
"""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

HIRD = Path(sysconfig.get_path("scripts"), "hird")
MAKE_CORPUS = Path(__file__).with_name("make_corpus.py")


def make_corpus(folder: Path, lines: int) -> int:
    """Write a project of about that size, and return its true number of lines."""
    subprocess.run([sys.executable, MAKE_CORPUS, folder, "--lines", str(lines)], check=True)
    return sum(path.read_bytes().count(b"\n") for path in folder.glob("*.hird"))


def seconds_to_check(program: Path, cache: Path | None = None) -> float:
    command = [str(HIRD), "check", "--no-daemon", *([] if cache else ["--no-cache"]), str(program)]
    env = {**os.environ, "HIRD_CACHE_DIR": str(cache or "")}
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, env=env)
    elapsed = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"the corpus does not check:\n{done.stderr.decode()[:2000]}")
    return elapsed


def cached_row(program: Path, lines: int, uncached: float, runs: int) -> str:
    caches = [program.with_name(f"{program.name}-cache-{run}") for run in range(runs)]
    filling = min(seconds_to_check(program, cache) for cache in caches)
    unchanged = min(seconds_to_check(program, cache) for cache in caches)
    core = program / "core.hird"
    text = core.read_text(encoding="utf-8")
    if "[] → 0," not in text:
        sys.exit(f"{core} no longer has the body that this benchmark edits")
    core.write_text(text.replace("[] → 0,", "[] → 1,"), encoding="utf-8")
    edited = min(seconds_to_check(program, cache) for cache in caches)
    cells = [f"{time:.2f} s ({time / uncached:.2f})" for time in (filling, unchanged, edited)]
    return f"| {lines:,} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--runs", type=int, default=3, help="runs per size (default 3)")
    args = parser.parse_args()
    if min(args.runs, *args.lines) < 1:
        parser.error("sizes and runs must be positive")

    with tempfile.TemporaryDirectory() as scratch:
        tiny = Path(scratch, "tiny.hird")
        tiny.write_text("fn one() -> Int = 1\n")
        start_up = min(seconds_to_check(tiny) for _ in range(args.runs + 1))
        print(f"Start-up: {start_up:.3f} s\n")
        print("| Lines | Seconds | Lines/s | Lines/s after start-up | Cost of a line, relative |")
        print("|---:|---:|---:|---:|---:|")
        first_rate, cached_rows = None, []
        for size in sorted(set(args.lines)):
            program = Path(scratch, str(size))
            lines = make_corpus(program, size)
            seconds = min(seconds_to_check(program) for _ in range(args.runs))
            rate = lines / (seconds - start_up)
            first_rate = first_rate or rate
            print(
                f"| {lines:,} | {seconds:.2f} | {lines / seconds:,.0f} | {rate:,.0f}"
                f" | {first_rate / rate:.2f} |",
                flush=True,
            )
            cached_rows.append(cached_row(program, lines, seconds, args.runs))
        print("\nWith the disk cache, and relative to no cache:\n")
        print("| Lines | Filling it | Nothing changed | A body edited in `core.hird` |")
        print("|---:|---:|---:|---:|", *cached_rows, sep="\n")


if __name__ == "__main__":
    main()
