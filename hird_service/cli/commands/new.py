"""`hird new`."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from hird_service.base.errors import CommandError
from hird_service.cli.scaffold import create_project
from hird_service.operations.building.runnable import require_utf8
from hird_service.operations.request import Request
from hird_service.report.printable import printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the folder to create, or an empty one")


def run(args: Namespace, request: Request) -> int:
    name: str = args.name
    if not name:
        raise CommandError("NAME is empty; name a folder", "invalid_params")
    folder = request.path(name)
    require_utf8(str(folder))
    # Resolved first, since `missing/..` would pass for absent and then lead to a folder in use.
    folder = Path(os.path.realpath(folder))
    try:
        if folder.exists() and not folder.is_dir():
            raise CommandError(f"{name} exists, and is not a folder", "write_error")
        if folder.exists() and any(folder.iterdir()):
            raise CommandError(f"{name} is not empty; name a new or empty folder", "write_error")
        create_project(folder)
    except OSError as failure:
        raise CommandError(f"cannot create {name}: {failure.strerror}", "write_error") from None

    request.out(
        f"Created a project in {printable(name)}. Its README.md describes it. To run it:\n\n"
    )
    if not folder.samefile(request.cwd):
        destination = f"./{name}" if name.startswith("-") else name
        request.out(f"  cd {printable(shlex.quote(destination))}\n")
    request.out("  hird run\n")
    return 0
