"""`hird cache clean`."""

from argparse import ArgumentParser, Namespace

from hird_codegen.beam.store import Store, cache_folder
from hird_service.base.errors import CommandError
from hird_service.operations.request import Request
from hird_service.report.printable import printable


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    empty = "remove the cached check results and compiled modules, and no other file"
    actions.add_parser("clean", help=empty, description=empty)
    parser.epilog = (
        "The cache is $HIRD_CACHE_DIR, else `hird` under $XDG_CACHE_HOME, %LOCALAPPDATA% or"
        " ~/.cache. It changes nothing but speed."
    )


def run(args: Namespace, request: Request) -> int:
    folder = cache_folder(request.env, request.cwd)
    if folder is None:
        request.err("there is no cache folder: neither HIRD_CACHE_DIR nor HOME is set\n")
        return 0
    try:
        count, size = Store(folder).clean()
    except OSError as failure:
        message = f"cannot clean the cache: {failure.filename}: {failure.strerror}"
        raise CommandError(message, "write_error") from None
    request.err(f"removed {count} file(s), {size / 1e6:.1f} MB, from {printable(str(folder))}\n")
    return 0
