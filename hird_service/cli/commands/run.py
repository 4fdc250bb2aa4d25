"""`hird run`."""

import os
from argparse import ArgumentParser, Namespace

from hird_service.cli import options
from hird_service.cli.building import build_input
from hird_service.cli.request import Request
from hird_service.errors import CommandError
from hird_service.follow_up import FollowUp


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    options.add_out_dir(parser)
    parser.add_argument(
        "--audit-file",
        metavar="PATH",
        help="append the audit records to this file instead of printing them",
    )
    options.add_timings(parser)
    parser.epilog = (
        "Arguments after -- go to the program. Standard output carries one JSON record\n"
        "for each tool call, and nothing else. Ctrl-C stops a standing program in good\n"
        "order; a second one cuts it short."
    )


def run(args: Namespace, request: Request) -> int | FollowUp:
    launch = []
    if args.audit_file == "":
        raise CommandError("--audit-file is empty; name a file", "invalid_params")
    if args.audit_file is not None:
        launch += ["-hird_audit_file", str(request.path(args.audit_file))]
    if args.forwarded:
        launch += ["-extra", *args.forwarded]
    for word in (str(request.path(args.out_dir)), *launch):
        _require_utf8(word)
    return build_input(args, request, launch=launch)


def _require_utf8(word: str) -> None:
    """The emulator fails to boot on any other argument, and says so on standard output."""
    try:
        os.fsencode(word).decode("utf-8")
    except UnicodeError:
        raise CommandError(f"cannot pass {word} to Erlang: it is not UTF-8") from None
