"""Diagnostics as the workflow commands that GitHub Actions turns into annotations."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PurePath
from typing import Final

from hird_service.report.brevity import brief
from hird_service.report.printable import as_utf8, printable_lines
from hird_service.workspace.located import Located

_IN_MESSAGE: Final = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY: Final = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def workflow_commands(diagnostics: Iterable[Located]) -> str:
    """One line for each diagnostic, whatever its message or its file's name holds."""
    return "".join(map(_annotation, diagnostics))


def _annotation(located: Located) -> str:
    diagnostic, lines = located.diagnostic, located.source.lines
    line, column = lines.position(diagnostic.start)
    end_line, end_column = lines.position(diagnostic.end)
    place = f"line={line},endLine={end_line}"
    if line == end_line:  # It takes no columns for a span of several lines.
        place += f",col={column},endColumn={end_column}"
    text = [diagnostic.message]
    text += [f"Line {lines.line_of(it.start)}: {it.message}" for it in diagnostic.related]
    if diagnostic.help:
        text.append(f"Hint: {diagnostic.help}")
    return annotation(diagnostic.severity, located.path, place, diagnostic.code, text)


def annotation(level: str, path: str, place: str, title: str, text: Iterable[str]) -> str:
    """`level`, `place` and `title` are our own words. The path and the text may be anyone's."""
    # GitHub matches the path against the repository's, so it may not start with `./`.
    file = as_utf8(PurePath(path).as_posix()).translate(_IN_PROPERTY)
    message = printable_lines("\n".join(map(brief, text))).translate(_IN_MESSAGE)
    return f"::{level} file={file},{place},title={title}::{message}\n"
