"""`hird emit-ast`."""

import os
from argparse import ArgumentParser, Namespace

from hird_queries.ir.to_json import module_json
from hird_queries.ir.to_source.module import module_source
from hird_service.base.errors import CommandError
from hird_service.operations.checking import sound_input
from hird_service.operations.request import Request
from hird_service.report.deep_json import indented_json


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .hird file; only its own module is printed")
    parser.add_argument("--json", action="store_true", help="print the IR as JSON, not as source")
    parser.epilog = "Needs no Erlang. A program with an error prints nothing, and the status is 1."


def run(args: Namespace, request: Request) -> int:
    path = request.path(args.file)
    if args.file and os.path.isdir(path):
        message = f"{args.file} is a directory; emit-ast prints one module, so name a .hird file"
        raise CommandError(message, "invalid_params")
    if (program := sound_input(args.file, request)) is None:
        return 1
    module = program.module_at(path)
    assert module is not None
    if args.json:
        request.out(indented_json(program.ask(lambda db: module_json(db, module))))
    else:
        request.out(program.ask(lambda db: module_source(db, module)))
    return 0
