"""`hird audit`."""

from __future__ import annotations

import os
import signal
from argparse import ArgumentParser, Namespace

from hird_service.base import streams
from hird_service.base.errors import CommandError
from hird_service.operations.audit.lines import read_lines
from hird_service.operations.audit.selection import Selection
from hird_service.operations.audit.summary import Summary
from hird_service.operations.audit.table import Table
from hird_service.operations.request import Request
from hird_service.report.printable import printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", help="an audit log, or - for standard input")
    parser.add_argument(
        "--tool", metavar="NAME", action="append", default=[], help="only the calls of this tool"
    )
    parser.add_argument(
        "--caller",
        metavar="NAME",
        action="append",
        default=[],
        help="only the calls from this caller, module or actor",
    )
    parser.add_argument(
        "-f", "--follow", action="store_true", help="wait for more records, until Ctrl-C"
    )
    parser.add_argument("--summary", action="store_true", help="count calls and errors by tool")
    parser.epilog = (
        "--tool and --caller may be repeated. Positions count from 0, as in a replay,\n"
        "whatever is filtered out."
    )


def run(args: Namespace, request: Request) -> int:
    if not args.log:
        raise CommandError("LOG is empty; name a path, or - for standard input", "invalid_params")
    path = None if args.log == "-" else request.path(args.log)
    shown = "standard input" if path is None else args.log

    def note(message: str) -> None:
        request.err(f"hird: {printable(message)}\n")

    out, colour = streams.Stream(1), streams.wants_colour(1)
    selection = Selection(shown, args.tool, args.caller, note)
    table, summary = Table(colour), Summary()
    try:
        for lines in read_lines(path, shown, follow=args.follow, note=note):
            for records in selection.pick(lines):
                if args.summary:
                    summary.add(records)
                else:
                    out.write(table.rows(records, _terminal_width()))
            if out.failure or streams.reader_has_gone(1):
                break
        else:
            selection.conclude()
        status = 1 if selection.faults else 0
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
        if not args.follow:
            return status  # the counts of a part would pass for those of the whole
    if args.summary:
        out.write(summary.text(colour))
    if out.failure:
        message = f"cannot write to standard output: {out.failure.strerror}"
        raise CommandError(message, "write_error")
    return status


def _terminal_width() -> int | None:
    try:
        return os.get_terminal_size(1).columns or 80
    except OSError:
        return None
