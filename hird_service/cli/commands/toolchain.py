"""`hird toolchain install` and `hird toolchain status`."""

from argparse import ArgumentParser, Namespace
from typing import Final

from hird_codegen.beam.toolchain import Erlang, ErlangNotFoundError, find_erlang, find_managed
from hird_service.base.errors import CommandError
from hird_service.operations.request import Request

_BAR_CELLS: Final = 24
_MEGABYTE: Final = 1_000_000


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    fetch = "fetch Erlang/OTP into your data folder, without root"
    install = actions.add_parser("install", help=fetch, description=fetch)
    install.add_argument(
        "--channel",
        default="conda-forge",
        metavar="URL",
        help="a mirror of the conda channel to fetch from (default: %(default)s)",
    )
    show = "show which Erlang is used, and why; the exit status is 1 if there is none"
    actions.add_parser("status", help=show, description=show)
    parser.epilog = "hird uses $HIRD_ERL, else `erl` on PATH, else the copy that `install` makes."


def run(args: Namespace, request: Request) -> int:
    if args.action == "install":
        _install(args.channel, request)
    else:
        _show_status(request)
    return 0


def _show_status(request: Request) -> None:
    used, managed = find_erlang(request.env, request.cwd), find_managed(request.env)
    request.out(f"{_describe(used)} ({used.source})\n")
    if managed is not None and managed.identity != used.identity:
        request.out(f"not used: {_describe(managed)} ({managed.source})\n")


def _install(channel: str, request: Request) -> None:
    from hird_codegen.beam.installer import InstallError, install_erlang

    steps: list[str] = []

    def show(step: str, fetched: int, total: int | None) -> None:
        """One line a step and, on a terminal, a bar under it."""
        if steps[-1:] != [step]:
            steps.append(step)
            request.err(f"{step}\n")
        if total:
            cells = "━" * (_BAR_CELLS * min(fetched, total) // total)
            amount = f"{fetched // _MEGABYTE}/{total // _MEGABYTE} MB"
            request.progress(f"{cells:·<{_BAR_CELLS}} {amount}")

    was_there = find_managed(request.env) is not None
    try:
        managed = install_erlang(request.env, channel, show)
    except InstallError as error:
        raise CommandError(str(error)) from error
    request.out(f"{'already installed' if was_there else 'installed'}: {_describe(managed)}\n")
    try:
        used = find_erlang(request.env, request.cwd)
    except ErlangNotFoundError:
        used = None
    if used is None or used.identity != managed.identity:
        request.err(
            f"note: another `erl` comes first; to use this one, set HIRD_ERL={managed.erl}\n"
        )


def _describe(erlang: Erlang) -> str:
    return f"Erlang/OTP {erlang.version or '(version unknown)'} at {erlang.erl}"
