#!/usr/bin/env python3
"""Measure the effect graph's JSON against the check, in one process, and print a Markdown table."""

import argparse
import gc
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from cold_check import make_corpus
from warm_check import edit_body

from hird_db import Database
from hird_queries import sources
from hird_queries.check import program_diagnostics
from hird_queries.effects.graph_json import graph_json


def seconds(question: Callable[[Database], object], db: Database) -> float:
    start = time.process_time()
    question(db)
    return time.process_time() - start


def load(db: Database, path: Path) -> str:
    module = sources.module_name_of(path.stem)
    sources.set_module(db, module, path.name, path.read_text(encoding="utf-8"))
    return module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=100_000)
    args = parser.parse_args()
    gc.disable()
    with tempfile.TemporaryDirectory() as scratch:
        program, db = Path(scratch, "program"), Database()
        lines = make_corpus(program, args.lines)
        sources.set_program(db, tuple([load(db, path) for path in sorted(program.glob("*.hird"))]))
        check, first = seconds(program_diagnostics, db), seconds(graph_json, db)
        edited = []
        for number in range(9):
            edit_body(program / "core.hird", 2 + number)
            load(db, program / "core.hird")
            edited.append(seconds(program_diagnostics, db) + seconds(graph_json, db))
    print(f"{lines:,} lines, {len(graph_json(db)) / 1e6:.1f} million characters of JSON\n")
    print("| Work | CPU ms | Against the check |\n|---|---|---|")
    for work, took in (
        ("checking from nothing", check),
        ("then the first graph", first),
        ("check and graph after a body edit", statistics.median(edited)),
    ):
        print(f"| {work} | {took * 1000:,.0f} | {took / check:.3f} |")


if __name__ == "__main__":
    main()
