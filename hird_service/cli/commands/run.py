"""`hird run`."""

from argparse import ArgumentParser, Namespace

from hird_service.cli import options
from hird_service.cli.building import build_input
from hird_service.cli.request import Request
from hird_service.errors import CommandError
from hird_service.follow_up import FollowUp
from hird_service.running.launcher import program_arguments


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    options.add_out_dir(parser)
    parser.add_argument(
        "--audit-file",
        metavar="PATH",
        help="append the audit records to this file instead of printing them",
    )
    parser.add_argument(
        "--replay",
        metavar="LOG",
        help="answer every tool call from this log, and fail if the program departs from it",
    )
    parser.add_argument(
        "--resume",
        metavar="LOG",
        help="replay this log, then go on live and append to it: no recorded call runs again",
    )
    options.add_timings(parser)
    parser.epilog = (
        "Arguments after -- go to the program. Standard output carries one JSON record\n"
        "for each tool call, and nothing else. Ctrl-C stops a standing program in good\n"
        "order; a second one cuts it short."
    )


def run(args: Namespace, request: Request) -> int | FollowUp:
    logs, launch = {}, []
    for option in ("audit_file", "replay", "resume"):
        as_typed, flag = getattr(args, option), "--" + option.replace("_", "-")
        if as_typed is None:
            continue
        if not as_typed:
            raise CommandError(f"{flag} is empty; name a file", "invalid_params")
        if args.resume is not None and option != "resume":
            reason = "it already replays its log and appends to it"
            raise CommandError(f"--resume cannot be used with {flag}: {reason}", "invalid_params")
        logs[option] = as_typed
        launch += [f"-hird_{option}", str(request.path(as_typed))]
    launch += program_arguments(args.forwarded)
    for word in (str(request.path(args.out_dir)), *launch):
        options.require_utf8(word)
    return build_input(args, request, launch=launch, logs=logs)
