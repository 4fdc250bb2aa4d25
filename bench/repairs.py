#!/usr/bin/env python3
"""Break sound programs with one slip each, run `hird fix`, and print a Markdown table by kind.

The slips are drawn in turn from the demos, the generated corpus and the conformance programs that
run. One that leaves the program clean is drawn again. What a fix did is judged from the files that
it wrote, not from its report.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from cold_check import HIRD, make_corpus
from slips import KINDS, Declaration, Slips

from hird_db import Database
from hird_queries import sources
from hird_queries.syntax.cut import cut
from hird_queries.syntax.parse import parse_text

ROOT = Path(__file__).resolve().parent.parent
COLUMNS = ("Slips", "Clean", "Original text", "Bare fix widened", "Bare fix broke")
Files = dict[str, str]


class Case(NamedTuple):
    program: Path
    file: str
    start: int
    end: int
    text: str


def read(folder: Path) -> Files:
    return {path.name: path.read_bytes().decode() for path in sorted(folder.glob("*.hird"))}


def write(folder: Path, files: Files) -> None:
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())


def declarations(files: Files) -> Iterator[tuple[str, int, Declaration]]:
    for name, text in files.items():
        pieces = cut(sources.module_name_of(Path(name).stem), text)
        for index, decl in enumerate(pieces.ids):
            piece = pieces.text_at(index)
            yield name, pieces.starts[index], Declaration(parse_text(piece, decl.kind), piece)


def hird(*args: str | Path) -> dict:
    done = subprocess.run([HIRD, *args, "--json"], capture_output=True)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"hird {args[0]} failed:\n{(done.stdout + done.stderr).decode()[:2000]}")
    return json.loads(done.stdout)


def copies(folder: Path, scratch: Path) -> list[Path]:
    """Each program in a folder, copied to a folder of its own."""
    programs = []
    for path in sorted(folder.iterdir()):
        copy = scratch / folder.name / path.stem
        if path.suffix == ".hird":
            copy.mkdir(parents=True)
            shutil.copy(path, copy)
        elif any(path.glob("*.hird")):
            shutil.copytree(path, copy)
        else:
            continue
        programs.append(copy)
    return programs


def drawn(
    groups: list[list[Path]], kind: Callable[[Declaration], Slips], chance: random.Random
) -> Iterator[Case]:
    pools = [
        [
            Case(program, file, base + slip.start, base + slip.end, slip.text)
            for program in programs
            for file, base, decl in declarations(read(program))
            for slip in kind(decl)
        ]
        for programs in groups
    ]
    for pool in pools:
        chance.shuffle(pool)
    return (case for turn in zip_longest(*pools) for case in turn if case)


def written_effects(files: Files) -> Counter[tuple[str, str, str]]:
    """How often each declaration's rows hold each entry."""
    return Counter(
        (file, decl.text_of(decl.node.name), decl.text_of(entry))
        for file, _, decl in declarations(files)
        for row in decl.rows() + decl.summary()
        for entry in row.entries
    )


def soundness(program: Path) -> tuple[set[object], set[object]]:
    """The declarations without an error and those with one, as `hird check` finds them."""
    db, files = Database(), read(program)
    modules = {name: sources.module_name_of(Path(name).stem) for name in files}
    for name, text in files.items():
        sources.set_module(db, modules[name], name, text)
    failing: set[object] = set()
    for problem in hird("check", program)["diagnostics"]:
        name = Path(problem["file"]).name
        if problem["severity"] == "error":
            offset = len(files[name].encode()[: problem["start_byte"]].decode())
            failing.add(sources.source_file(db, modules[name]).decl_at(offset))
    every = {decl for module in modules.values() for decl in sources.module_decls(db, module)}
    return every - failing, failing


def trial(case: Case) -> tuple[tuple[bool, ...], str] | None:
    """The columns that a slip counts in, and what is left of it. None if it breaks nothing."""
    program, original = case.program, read(case.program)
    text = original[case.file]
    before, after = text[: case.start], text[case.end :]
    if not case.text and before.endswith("\n") and after.startswith("\n"):
        after = after[1:]
    slipped = original | {case.file: before + case.text + after}
    try:
        write(program, slipped)
        sound, failing = soundness(program)
        if not failing:
            return None
        hird("fix", program)
        # A declaration that does not parse shows no rows, so the original's count as well.
        known = written_effects(original) | written_effects(slipped)
        widened = bool(written_effects(read(program)) - known)
        broke = bool(sound & soundness(program)[1])
        write(program, slipped)
        hird("fix", "--allow", "all", program)
        report = hird("check", program)
        columns = (True, report["ok"], read(program) == original, widened, broke)
    finally:
        write(program, original)
    left = [
        f"{p['code']} {p['message']}" for p in report["diagnostics"] if p["severity"] == "error"
    ]
    place = f"{program.name}/{case.file}:{before.count(chr(10)) + 1}"
    change = f"{text[case.start : case.end][:40]!r} to {case.text[:40]!r}"
    return columns, f"{place}, {change}: {left[0] if left else 'clean'}"


def measure(scratch: Path, per_kind: int, seed: int, only: str) -> None:
    make_corpus(scratch / "corpus", 1000)
    demos, conformance = copies(ROOT / "demo", scratch), copies(ROOT / "conformance/run", scratch)
    groups = [
        [program for program in programs if not hird("check", program)["diagnostics"]]
        for programs in (demos, [scratch / "corpus"], conformance)
    ]
    total, faults = Counter[str](), list[str]()
    print(f"| Kind of slip | {' | '.join(COLUMNS)} |\n|---|{'---:|' * len(COLUMNS)}")
    for name in [name for name in KINDS if only in name]:
        tally = Counter[str]()
        for case in drawn(groups, KINDS[name], random.Random(f"{seed} {name}")):
            if tally["Slips"] == per_kind:
                break
            if (result := trial(case)) is not None:
                columns, story = result
                tally.update(dict(zip(COLUMNS, map(int, columns), strict=True)))
                _, clean, _, widened, broke = columns
                marks = " (widened)" * widened + " (broke)" * broke
                faults += [f"- {name}{marks}: {story}"] if marks or not clean else []
        total.update(tally)
        print(f"| {name} | {' | '.join(str(tally[column]) for column in COLUMNS)} |", flush=True)
    print(f"| all | {' | '.join(str(total[column]) for column in COLUMNS)} |")
    print(f"\n{total['Clean'] / max(total['Slips'], 1):.1%} clean.\n", *faults, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-kind", type=int, default=15)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="the kinds with this in their name")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HIRD_DAEMON_DIR=f"{scratch}/daemon", HIRD_CACHE_DIR=f"{scratch}/cache")
        try:
            measure(Path(scratch), args.per_kind, args.seed, args.only)
        finally:
            subprocess.run([HIRD, "daemon", "stop"], capture_output=True)


if __name__ == "__main__":
    main()
