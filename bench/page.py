"""Puts the sections' findings together as docs/performance.md."""

import os
import platform
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

import psutil

from bench.harness import Bench, run
from bench.results import Findings, table, targets_table

PLOT = "latency.svg"


def describe_machine(bench: Bench) -> str:
    """Call it before measuring, so that the load is not the benchmark's own."""

    def said(*command: str | Path) -> str:
        return " ".join(run(bench.scratch, *command).stdout.split())

    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    machine = (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}"
    )
    rows = [
        ["Machine", machine],
        ["Busy with other work at the start", f"{psutil.cpu_percent(interval=1):.0f}% of the CPU"],
        ["Measured build", f"`{said(bench.hird, '--version')}`"],
        ["Pure Python build", f"`{said(bench.pure_hird, '--version')}`"],
        ["Python", said(bench.hird.with_name("python"), "--version")],
        ["Erlang", said(bench.hird, "toolchain", "status").partition(" at ")[0]],
        ["Peer", f"`{said(bench.gleam, '--version')}`"],
    ]
    return table(["Of this run", "Value"], rows)


def markdown(blocks: Sequence[str]) -> str:
    """Paragraphs are filled; tables stay as they are."""
    return "\n\n".join(
        block
        if block.startswith("|")
        else textwrap.fill(" ".join(block.split()), 110, break_on_hyphens=False)
        for block in blocks
    )


def section(findings: Findings) -> str:
    return markdown([f"## {findings.title}", *findings.blocks])


def page(bench: Bench, machine: str, found: Sequence[Findings]) -> str:
    scale = bench.scale
    targets = [target for findings in found for target in findings.targets]
    opening = [
        "# Performance",
        """`make bench` writes this page and its plot from one run. The peer is
        [Gleam](https://gleam.run), a typed language for the BEAM with a compiler in Rust.""",
        f"![Latency against project size, for Hirð and Gleam, on logarithmic axes]({PLOT})",
        "## Targets",
        f"""{sum(target.met for target in targets)} of {len(targets)} are met. The project has
        {scale.largest:,} lines unless a row says otherwise.""",
        targets_table(targets),
        "## Method",
        machine,
        """`bench/make_corpus.py` writes the same logic in both languages, in modules of about 250
        lines. Sizes count Hirð's lines. Only `main` imports the *leaf*, and every module imports
        the *core*. Gleam has no effects or actors to check, so its form has plain functions in
        their place.""",
        f"""Times are wall-clock, of a whole process or a round trip. Unless a section says
        otherwise, each is a median: of {scale.slow_runs} runs for work that can take seconds, and
        of {scale.fast_runs} or more for the rest. Every edit is new to both compilers, and no Hirð
        daemon runs while Gleam is timed. A wrong answer stops the run: each timed command's result
        is checked, and each kind of check must also find a planted type error.""",
        """`make bench BENCH="keystroke rebuild"` prints those sections and writes nothing.
        `BENCH=--quick` tries all of them at small sizes, and `BENCH=--help` lists them.""",
    ]
    return "\n\n".join([markdown(opening), *map(section, found)]) + "\n"
