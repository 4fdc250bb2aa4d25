#!/usr/bin/env python3
"""Compare `hird-lsp` with `gleam lsp` from an edit to its diagnostics, in a Markdown table.

Both get the same generated logic, and `lsp_latency.py --nudge` times each in turn. Without `gleam`
on PATH, only Hirð is measured.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from cold_check import HIRD

BENCH = Path(__file__).parent


def generate(project: Path, lines: int, language: str) -> dict[str, Path]:
    """Write a project, and return the files to edit: one that only `main` imports, and the core."""
    script = [sys.executable, BENCH / "make_corpus.py", project]
    subprocess.run([*script, "--lines", str(lines), "--language", language], check=True)
    modules = {"leaf": max(project.rglob(f"m0*.{language}")), "core": next(project.rglob("core.*"))}
    return {role: path.relative_to(project) for role, path in modules.items()}


def latency(project: Path, file: Path, edits: int, *server: str | Path) -> dict[str, Any]:
    script = [sys.executable, BENCH / "lsp_latency.py", project, file, "--nudge"]
    report = subprocess.check_output([*script, "--edits", str(edits), "--", *server])
    return json.loads(report)


def compare(scratch: Path, lines: int, edits: int, gleam: str | None) -> None:
    ours, theirs = scratch / f"hird{lines}", scratch / f"gleam{lines}"
    our_files, their_files = generate(ours, lines, "hird"), generate(theirs, lines, "gleam")
    for role, file in our_files.items():
        own = latency(ours, file, edits, HIRD.with_name("hird-lsp"))
        cells = [f"{lines:,}", role, f"{own['p50_ms']:.2f}", f"{own['p95_ms']:.2f}"]
        if gleam:
            other = latency(theirs, their_files[role], edits, gleam, "lsp")
            ratio = other["p50_ms"] / own["p50_ms"]
            cells += [f"{other['p50_ms']:.1f}", f"{other['p95_ms']:.1f}", f"{ratio:.0f}"]
        print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--edits", type=int, default=40, help="timed edits (default 40)")
    args = parser.parse_args()

    gleam = shutil.which("gleam")
    columns = ["Lines", "Module", "p50 ms", "p95 ms"]
    columns += ["Gleam's p50", "Gleam's p95", "Ratio of p50s"] if gleam else []
    print("|", " | ".join(columns), "|\n|---:|---|" + "---:|" * (len(columns) - 2))
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("CI", "HIRD_NO_DAEMON", "HIRD_DAEMON_IDLE", "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        os.environ.update(HIRD_DAEMON_DIR=f"{scratch}/daemon", HIRD_CACHE_DIR=f"{scratch}/cache")
        try:
            for lines in args.lines:
                compare(Path(scratch), lines, args.edits, gleam)
        finally:
            subprocess.run([HIRD, "daemon", "stop"], check=True, capture_output=True)


if __name__ == "__main__":
    main()
