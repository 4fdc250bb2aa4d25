"""`hird lsp`."""

from argparse import ArgumentParser, Namespace

from hird_service.lsp.main import serve_standard_streams
from hird_service.operations.request import Request


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default, and the only transport")
    parser.epilog = "An editor starts this command, which is also installed as `hird-lsp`."


def run(args: Namespace, request: Request) -> int:
    return serve_standard_streams(args.no_daemon, args.no_cache)
