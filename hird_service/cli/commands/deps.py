"""`hird deps`."""

import os
from argparse import ArgumentParser, Namespace

from hird_codegen.beam.store import cache_folder
from hird_codegen.files import replace_file
from hird_queries.sources import SourceFile
from hird_queries.syntax.cut import NO_PIECES
from hird_queries.wording import counted
from hird_service.base.errors import CommandError
from hird_service.operations.checking import print_located
from hird_service.operations.fetching import Fetching
from hird_service.operations.request import Request
from hird_service.report.printable import as_lines
from hird_service.workspace import source_files
from hird_service.workspace.located import Located
from hird_service.workspace.locating import home_of_input
from hird_service.workspace.projects.dependencies import Found
from hird_service.workspace.projects.folders import LOCK, MANIFEST
from hird_service.workspace.projects.lock import lock_text
from hird_service.workspace.projects.project import project_of


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default=".", metavar="DIR", help="a folder of the project (default: .)"
    )
    parser.add_argument(
        "--update",
        nargs="*",
        metavar="NAME",
        help="pin these dependencies, or all, to what their tag or branch is now",
    )
    parser.epilog = (
        "A dependency stays at its pinned commit until its entry changes, or --update.\n"
        "No other command fetches anything. Needs git."
    )


def run(args: Namespace, request: Request) -> int:
    try:
        request.path(args.input).stat()
    except OSError as failure:
        raise source_files.unreadable(request.path(args.input), args.input, failure) from None
    home = home_of_input(request.path(args.input))
    if home.project_root is None:
        message = f"there is no {MANIFEST} in {args.input} or above it; `hird new` writes one"
        raise CommandError(message, "file_not_found")

    def is_renewed(name: str) -> bool:
        return args.update is not None and (not args.update or name in args.update)

    cache = cache_folder(request.env, request.cwd)
    fetching = Fetching(home.project_root, cache, request.env, is_renewed, request.progress)
    lock = fetching.lock
    was_faulty = lock.is_faulty
    if not lock.is_too_new:
        if lock.file is not None:
            lock.file.faults.clear()  # its sound pins are kept, and it is written again
        fetching.follow_manifests()
    if faults := project_of(fetching).faults:
        shown_root = home.shown_root(args.input, request.cwd)
        found = []
        for name, text, problems, _ in faults:
            path = os.path.normpath(os.path.join(shown_root, name))
            source = SourceFile(name, NO_PIECES._replace(text=text))
            found += [Located(path, source, problem) for problem in problems]
        print_located(found, request)
        return 1
    if unknown := [name for name in args.update or () if name not in fetching.pins]:
        raise CommandError(f"`{unknown[0]}` is not a git dependency", "invalid_params")

    must_write = was_faulty or lock.file is None or fetching.pins != lock.pins
    if must_write:
        replace_file(home.project_root / LOCK, lock_text(fetching.pins).encode(), precious=True)
    request.out(as_lines(_line(fetching, package) for package in fetching.packages[1:]))
    pinned = counted(len(fetching.pins), "pin")
    request.err(f"wrote {LOCK} with {pinned}\n" if must_write else f"{LOCK} is up to date\n")
    return 0


def _line(fetching: Fetching, package: Found) -> str:
    pin = fetching.pins.get(package.name)
    where = fetching.shown(package.origin)
    return f"{package.name}: {where}" + (f" at {pin.commit[:12]}" if pin else "")
