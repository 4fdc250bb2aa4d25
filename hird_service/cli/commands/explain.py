"""`hird explain`."""

from argparse import ArgumentParser, Namespace

from hird_queries.explain.codes import ENTRIES
from hird_service.base.errors import CommandError
from hird_service.cli import options
from hird_service.operations.request import Request
from hird_service.report.envelope import json_line
from hird_service.report.explanation import entry_json, entry_text, index_json, index_text

_NARROWEST, _WIDEST = 40, 100


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "code", metavar="CODE", nargs="?", help="a code such as C0030; without one, list them all"
    )
    options.add_json(parser)


def run(args: Namespace, request: Request) -> int:
    if args.code is None:
        request.out(json_line(index_json()) if args.json else index_text())
        return 0
    entry = ENTRIES.get(args.code.upper())
    if entry is None:
        message = f"there is no code `{args.code}`; codes look like C0030, and `hird explain`"
        raise CommandError(f"{message} lists them all", "unknown_code")
    width = max(_NARROWEST, min(request.width, _WIDEST))
    request.out(json_line(entry_json(entry)) if args.json else entry_text(entry, width))
    return 0
