"""`hird fmt`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NamedTuple

from hird_queries.format import format_file
from hird_queries.syntax.lines import LineIndex
from hird_service.base.deep_stack import run_deep
from hird_service.base.errors import CommandError
from hird_service.operations.request import Request
from hird_service.operations.saving import rewriting
from hird_service.report.brevity import MAX_PRINTED, brief
from hird_service.report.printable import printable_lines
from hird_service.workspace import source_files
from hird_service.workspace.locating import home_of_folder, home_of_input
from hird_service.workspace.projects.folders import module_files

_STDIN = "-"
_STDIN_SHOWN = "<stdin>"


class _Source(NamedTuple):
    shown: str
    old: str
    new: str


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="*",
        default=[],
        metavar="INPUT",
        help="a .hird file, a directory, or - for standard input (default: the project, or .)",
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing; print a diff, and exit 1 if any"
    )
    parser.add_argument(
        "--ascii", action="store_true", help="write -> \\ && || in place of → λ ∧ ∨"
    )
    parser.epilog = "A declaration with a syntax error is left as it is, with a warning."


def run(args: Namespace, request: Request) -> int:
    if _STDIN in args.input:
        if len(args.input) > 1:
            raise CommandError("- reads standard input, and takes no other INPUT", "invalid_params")
        data = source_files.read_stream(None, "standard input", source_files.MAX_SOURCE_BYTES)
        sources = [_format(_STDIN_SHOWN, data, args.ascii, request)]
    else:
        sources = [
            _format(shown, source_files.read_bytes(request.path(shown), shown), args.ascii, request)
            for shown in _files(args.input or [_everything(request)], request)
        ]
    changed = [source for source in sources if source.new != source.old]
    if args.check:
        _show_diffs(changed, request)
        return 1 if changed else 0
    if _STDIN in args.input:
        request.out(sources[0].new)
        return 0
    rewriting.write_all([rewriting.change(request.path(it.shown), *it) for it in changed])
    request.err(printable_lines("".join([f"formatted {source.shown}\n" for source in changed])))
    return 0


def _everything(request: Request) -> str:
    return home_of_input(Path(request.cwd)).shown_root(os.curdir, request.cwd) or os.curdir


def _files(inputs: list[str], request: Request) -> list[str]:
    """Each file once, under the first name that reaches it."""
    files: dict[str, str] = {}
    for typed in inputs:
        for shown in _files_of(typed, request):
            files.setdefault(os.path.realpath(request.path(shown)), shown)
    return list(files.values())


def _files_of(typed: str, request: Request) -> list[str]:
    path = request.path(typed)
    if not typed:
        raise CommandError("INPUT is empty; name a file or a directory", "invalid_params")
    if os.path.isdir(path):
        names = source_files.module_files(path, typed)
        if home_of_folder(path).project_root is not None:
            # A dependency that is kept inside the project has a manifest, and so is left out.
            found = module_files(str(path))
            names = sorted([folder + name for folder in found for name in found[folder]])
        if names:
            return [str(Path(typed, name)) for name in names]
        raise CommandError(f"no {source_files.SUFFIX} files in {typed}", "invalid_params")
    if os.path.exists(path) and not typed.endswith(source_files.SUFFIX):
        raise CommandError(f"{typed} is not a {source_files.SUFFIX} file", "invalid_params")
    return [typed]


def _format(shown: str, data: bytes, ascii: bool, request: Request) -> _Source:
    text, troubles = source_files.decode(data)
    for trouble in troubles:
        message = f"cannot format {shown}: {trouble.message}; {trouble.help}"
        raise CommandError(message, "read_error")
    formatted = run_deep(lambda: format_file(text, ascii))
    lines = LineIndex(text)
    for offset, reason in formatted.untouched[:MAX_PRINTED]:
        line, column = lines.position(offset)
        warning = f"{shown}:{line}:{column}: warning: a declaration is left as it is; {reason}\n"
        request.err(printable_lines(brief(warning)))
    if (hidden := len(formatted.untouched) - MAX_PRINTED) > 0:
        request.err(printable_lines(f"{shown}: warning: so are {hidden} more\n"))
    return _Source(shown, text, formatted.text)


def _show_diffs(changed: list[_Source], request: Request) -> None:
    if not changed:
        return
    from hird_service.operations.fixing.diffs import diff_text, shown_diff

    diff = "".join([diff_text(*source) for source in changed])
    request.out(shown_diff(diff, terminal=request.out_terminal))
    files = "1 file is" if len(changed) == 1 else f"{len(changed)} files are"
    request.err(f"{files} not formatted\n")
