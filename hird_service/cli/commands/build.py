"""`hird build`."""

from argparse import ArgumentParser, Namespace

from hird_service.base.follow_up import FollowUp
from hird_service.cli import options
from hird_service.operations.building.build import build_input
from hird_service.operations.request import Request


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    options.add_out_dir(parser)
    options.add_timings(parser)
    parser.epilog = "The result runs without hird:\n  erl -noshell -pa _build/hird -s hird_boot run"


def run(args: Namespace, request: Request) -> int | FollowUp:
    out_dir = options.out_dir(args, request)
    return build_input(args.input, out_dir, request, timings=args.timings) or 1
