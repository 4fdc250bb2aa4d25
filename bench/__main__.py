"""Measure Hirð beside Gleam and DBOS.

A whole run at full size writes docs/performance.md, its plot, and the README's figures.
"""

import argparse
import os
import queue
import shutil
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from bench import page, plot
from bench.harness import FULL, QUICK, REPO, Bench
from bench.headlines import with_headlines
from bench.lsp_latency import BenchError
from bench.results import Findings, targets_table
from bench.sections import SECTIONS
from hird_codegen.beam.toolchain import find_erlang

OWN_HIRD = Path(sysconfig.get_path("scripts"), "hird")
DOCS, README = REPO / "docs", REPO / "README.md"


def program(name: str) -> Path:
    if found := shutil.which(name):
        return Path(found).absolute()
    raise argparse.ArgumentTypeError(f"there is no program `{name}`; `make bench` installs it")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"print only these: {', '.join(SECTIONS)}")
    parser.add_argument("--quick", action="store_true", help="small sizes, to try the benchmark")
    parser.add_argument("--hird", type=program, default=OWN_HIRD, help="the build to measure")
    parser.add_argument("--gleam", type=program, default="gleam", help="default: the one on PATH")
    parser.add_argument("--dbos", type=program, default=sys.executable, help="a Python with DBOS")
    parser.add_argument("--out", type=Path, help="write the page into this folder, even if quick")
    args = parser.parse_args()
    if unknown := [name for name in args.sections if name not in SECTIONS]:
        parser.error(f"there is no section `{unknown[0]}`; choose from {', '.join(SECTIONS)}")
    if args.sections and args.out:
        parser.error("the page needs every section, so --out takes none")
    if not (args.sections or args.quick or args.out):
        args.out = DOCS
    return args


def measure(bench: Bench, name: str) -> Findings:
    start = time.monotonic()
    try:
        findings = SECTIONS[name](bench)
    except BenchError as error:
        sys.exit(f"bench: {name}: {error}")
    except queue.Empty:
        sys.exit(f"bench: {name}: a language server never gave the expected answer")
    finally:
        bench.start_afresh()
    print(page.section(findings), end="\n\n", flush=True)
    print(f"bench: {name} took {time.monotonic() - start:.0f} s\n", file=sys.stderr)
    return findings


def main() -> None:
    args = arguments()
    scale, erl = QUICK if args.quick else FULL, find_erlang(os.environ).erl
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            Path(scratch).resolve(), scale, args.hird, OWN_HIRD, args.gleam, args.dbos, erl
        )
        machine = page.describe_machine(bench)
        found = [measure(bench, name) for name in args.sections or SECTIONS]
    if targets := [target for findings in found for target in findings.targets]:
        print(targets_table(targets))
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
        plot.draw([curve for findings in found for curve in findings.curves], args.out / page.PLOT)
        (args.out / "performance.md").write_text(page.page(bench, machine, found), "utf-8")
        if args.out.resolve() == DOCS:
            README.write_text(with_headlines(README.read_text("utf-8"), targets), "utf-8")


if __name__ == "__main__":
    main()
