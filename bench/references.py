#!/usr/bin/env python3
"""Time finding references after a body edit, in process, against the first search."""

import argparse
import re
import statistics
import tempfile
import time
from pathlib import Path

from cold_check import make_corpus

from hird_db import Database
from hird_queries import sources
from hird_queries.ide.definitions import module_definitions
from hird_queries.ide.references import references_to
from hird_queries.ide.targets import Target

EDITED_NUMBER = re.compile(r"\d+(?=[^\d\n]*// edit-point)")
EDITS = 50


def timed(db: Database, target: Target) -> tuple[float, int]:
    start = time.perf_counter()
    found = references_to(db, target)
    return (time.perf_counter() - start) * 1000, len(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as scratch:
        make_corpus(Path(scratch), parser.parse_args().lines)
        files = {
            sources.module_name_of(path.stem): (path.name, path.read_text("utf-8"))
            for path in sorted(Path(scratch).glob("*.hird"))
        }
    db = Database()
    for module, (name, text) in files.items():
        sources.set_module(db, module, name, text)
    sources.set_program(db, tuple(files))
    shared = [Target(d.namespace, d.name, d.decl) for d in module_definitions(db, "Core")]
    first, _ = timed(db, shared[0])
    print(f"first search, which indexes every module: {first:.0f} ms")
    by_uses = sorted(shared, key=lambda target: len(references_to(db, target)))
    edited = list(files)[len(files) // 2]
    name, text = files[edited]
    for target in (by_uses[0], by_uses[len(by_uses) // 2], by_uses[-1]):
        runs = []
        for number in range(EDITS):
            sources.set_module(db, edited, name, EDITED_NUMBER.sub(str(number), text))
            runs.append(timed(db, target))
        median, count = statistics.median([taken for taken, _ in runs]), runs[0][1]
        print(f"{count} references: {median:.2f} ms, 1/{first / median:.0f} of the first search")


if __name__ == "__main__":
    main()
