"""`hird effect-diff`."""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from hird_queries.effects.diff.compare import EMPTY, Report, compare
from hird_queries.effects.diff.gains import gains
from hird_queries.effects.diff.text import report_lines, subject
from hird_queries.effects.graph import effect_graph
from hird_queries.effects.graph_json import graph_json
from hird_service.base.errors import CommandError
from hird_service.base.follow_up import FollowUp
from hird_service.cli import options
from hird_service.operations.checking import sound_input
from hird_service.operations.request import Request
from hird_service.operations.saving import baseline_update
from hird_service.report.chains import chain_lines
from hird_service.report.printable import as_lines, printable
from hird_service.workspace.baseline_file import baseline_notes, is_special, read_baseline
from hird_service.workspace.program import Program

_FLAGS = {
    "json": "print the report as JSON",
    "exact": "fail on any change, not only on one that widens",
    "update": "print the report, then rewrite or create the baseline",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "baseline", metavar="BASELINE", help="a saved `hird emit-effect-graph --json`"
    )
    options.add_input(parser)
    for flag, purpose in _FLAGS.items():
        parser.add_argument(f"--{flag}", action="store_true", help=purpose)
    parser.epilog = "Needs no Erlang. The exit status is 1 if the program's reach has widened."


def run(args: Namespace, request: Request) -> int | FollowUp:
    if not args.baseline:
        raise CommandError("BASELINE is empty; name a file", "invalid_params")
    path = request.path(args.baseline)
    if args.update and is_special(path):
        raise CommandError(f"cannot update the baseline {args.baseline}: it is not a regular file")
    if os.path.lexists(path) and not os.path.isfile(path):
        request.require_own_process("the baseline is not a regular file")
    creating = args.update and not os.path.exists(path)
    baseline = EMPTY if creating else read_baseline(path, args.baseline)

    if (program := sound_input(args.input, request)) is None:
        return 1
    report = compare(baseline, program.ask(effect_graph))
    for note in baseline_notes(baseline, args.baseline):
        request.err(f"hird: {printable(note)}\n")
    if args.json:
        request.out(json.dumps(report, ensure_ascii=False, indent=2) + "\n")
    else:
        request.out(as_lines(report_lines(report)))
        if report["widens"] and not creating:
            request.err(as_lines(_gain_lines(program, report)))
    if args.update:
        return baseline_update.Update(
            action=f"{baseline_update.__name__}:update",
            path=str(path),
            shown=args.baseline,
            document=program.ask(graph_json),
        )
    return int(report["widens"] or (args.exact and bool(report["changes"])))


def _gain_lines(program: Program, report: Report) -> Iterator[str]:
    for change, effect, chain in program.ask(lambda db: gains(db, report)):
        yield f"{subject(change)} gains {effect}:"
        yield from (f"  {line}" for line in chain_lines(chain, program.shown_path))
