"""`hird build`."""

from argparse import ArgumentParser, Namespace

from hird_service.cli import options
from hird_service.cli.building import build_input
from hird_service.cli.request import Request
from hird_service.follow_up import FollowUp


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    options.add_out_dir(parser)
    options.add_timings(parser)
    parser.epilog = "The result runs without hird:\n  erl -noshell -pa _build/hird -s hird_boot run"


def run(args: Namespace, request: Request) -> int | FollowUp:
    return build_input(args, request)
