#!/usr/bin/env python3
"""Measure `hird check` from nothing, at several project sizes, and print a Markdown table.

Each figure is the best wall time of a whole process. Start-up, taken from a one-line program, is
subtracted in the last two columns, where a linear checker stays at 1.00.
"""

import argparse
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


def seconds_to_check(program: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        [HIRD, "check", "--no-daemon", "--no-cache", program], capture_output=True
    )
    elapsed = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"the corpus does not check:\n{done.stderr.decode()[:2000]}")
    return elapsed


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
        first_rate = None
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


if __name__ == "__main__":
    main()
