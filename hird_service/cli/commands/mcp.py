"""`hird mcp`."""

from argparse import ArgumentParser, Namespace

from hird_service.mcp.main import serve_standard_streams
from hird_service.operations.request import Request


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "An agent's host starts this command, which is also installed as `hird-mcp`."


def run(args: Namespace, request: Request) -> int:
    return serve_standard_streams(args.no_daemon, args.no_cache)
