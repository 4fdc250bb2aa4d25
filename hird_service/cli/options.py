"""Arguments that several commands share."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace, _MutuallyExclusiveGroup
from pathlib import Path
from typing import Final

from hird_service.operations.request import Request

_OUT_DIR: Final = "_build/hird"


def add_input(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="?",
        default=".",
        metavar="INPUT",
        help="a .hird file with what it imports, a directory, or a project (default: .)",
    )


def add_json(parser: ArgumentParser | _MutuallyExclusiveGroup) -> None:
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object on standard output"
    )


def add_out_dir(
    parser: ArgumentParser, default: str | None = None, files: str = "the .erl and .beam files"
) -> None:
    parser.add_argument(
        "-o",
        "--out-dir",
        default=default,
        metavar="DIR",
        help=f"where {files} go (default: {default or _OUT_DIR})",
    )


def out_dir(args: Namespace, request: Request) -> str:
    """`--out-dir`. From a folder within a project, the default is still at its root."""
    if args.out_dir is not None:
        return str(args.out_dir)
    from hird_service.workspace.locating import home_of_input

    root = home_of_input(request.path(args.input)).project_root
    if root is None or root not in Path(request.cwd).parents:
        return _OUT_DIR
    return os.path.relpath(root / _OUT_DIR, request.cwd)


def add_timings(parser: ArgumentParser) -> None:
    # Whole spellings, not an optional value, which would swallow INPUT in `--timings INPUT`.
    for spelling, form, purpose in (
        ("--timings", "text", "report time per phase and work counters on standard error"),
        ("--timings=text", "text", SUPPRESS),
        ("--timings=json", "json", "the same, as one line of JSON"),
    ):
        parser.add_argument(
            spelling, dest="timings", action="store_const", const=form, help=purpose
        )
