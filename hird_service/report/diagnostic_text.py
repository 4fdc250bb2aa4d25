"""Diagnostics as a person reads them: a title, the source with labelled spans, and a hint."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Final, NamedTuple

from hird_queries.sources import SourceFile
from hird_queries.wording import counted
from hird_service.report.brevity import MAX_PRINTED, brief, foremost
from hird_service.report.excerpt import Excerpt
from hird_service.report.printable import paint, printable
from hird_service.workspace.located import Located, error_count

_BOLD: Final = "1"
_FRAME: Final = "34"
_RELATED: Final = "1;34"
_HINT: Final = "1;36"
_SEVERITY: Final = {"error": "1;31", "warning": "1;33"}

# Of a span over many lines, this many are shown at the top, and then its last.
_LEADING_LINES: Final = 3


class Style(NamedTuple):
    colour: bool = False
    width: int = 160
    """Source lines are cut to fit this many cells."""

    def paint(self, text: str, code: str) -> str:
        return paint(text, code, self.colour)


class _Mark(NamedTuple):
    """The part of a span that is on one line. `start` and `end` index the line's text."""

    line: int
    start: int
    end: int
    underline: str
    label: str
    colour: str


def render_diagnostics(diagnostics: Sequence[Located], style: Style) -> str:
    """The foremost diagnostics and then a line of counts; nothing if there are none."""
    if not diagnostics:
        return ""
    errors = error_count(diagnostics)
    counts = [
        style.paint(counted(amount, severity), _SEVERITY[severity])
        for severity, amount in (("error", errors), ("warning", len(diagnostics) - errors))
        if amount
    ]
    shown = foremost(diagnostics, MAX_PRINTED, lambda located: located.diagnostic)
    blocks = [render_diagnostic(located, style) for located in shown]
    if hidden := len(diagnostics) - len(shown):
        blocks.append(f"{hidden} more not shown; `hird check --json` lists them all\n")
    return "\n".join([*blocks, ", ".join(counts) + "\n"])


def render_diagnostic(located: Located, style: Style) -> str:
    path, source, diagnostic = located
    colour = _SEVERITY[diagnostic.severity]
    marks = [*_marks(source, diagnostic.start, diagnostic.end, "^", diagnostic.label, colour)]
    for place in diagnostic.related:
        marks += _marks(source, place.start, place.end, "-", place.message, _RELATED)
    gutter = len(str(max(mark.line for mark in marks)))
    line, column = source.lines.position(diagnostic.start)
    title, *explanation = map(printable, brief(diagnostic.message).split("\n"))
    rows = [
        style.paint(f"{diagnostic.severity}[{diagnostic.code}]", colour)
        + style.paint(f": {title}", _BOLD),
        f"{'':{gutter}} {style.paint('┌─', _FRAME)} {printable(path)}:{line}:{column}",
    ]
    if source.text:
        rows += _snippet(source, marks, gutter, style)
    if diagnostic.help:
        first, *others = map(printable, brief(diagnostic.help).split("\n"))
        explanation += [f"{style.paint('Hint:', _HINT)} {first}", *others]
    if (repair := diagnostic.repair) is not None:
        offer = f"{printable(brief(repair.summary))} [{repair.id}, {repair.safety}]"
        explanation.append(f"{style.paint('Repair:', _HINT)} {offer}")
    if explanation:
        rows += ["", *explanation]
    return "\n".join(rows) + "\n"


def _marks(
    source: SourceFile, start: int, end: int, underline: str, label: str, colour: str
) -> Iterator[_Mark]:
    first, first_column = source.lines.position(start)
    last, last_column = source.lines.position(max(start, end))
    for line in sorted({*range(first, min(first + _LEADING_LINES, last)), last}):
        text = source.lines.line_text(line)
        left = first_column - 1 if line == first else len(text) - len(text.lstrip())
        right = last_column - 1 if line == last else len(text)
        if left < right or line in (first, last):
            yield _Mark(line, left, right, underline, label if line == last else "", colour)


def _snippet(source: SourceFile, marks: list[_Mark], gutter: int, style: Style) -> Iterator[str]:
    def row(number: int | str, content: str, bar: str = "│") -> str:
        return f"{style.paint(f'{number:>{gutter}} {bar}', _FRAME)} {content}".rstrip(" ")

    room = style.width - gutter - len(" │ ")
    previous = None
    for line, on_line in groupby(sorted(marks), key=lambda mark: mark.line):
        if previous == line - 2:
            yield row(line - 1, Excerpt.around(source.lines.line_text(line - 1), 0, room).text())
        elif previous not in (None, line - 1):
            yield row("", "", "·")
        previous = line
        text, excerpt = source.lines.line_text(line), None
        for mark in on_line:
            # Marks far apart on a very long line each get their own view of it.
            if excerpt is None or not excerpt.holds(mark.start):
                excerpt = Excerpt.around(text, mark.start, room)
                yield row(line, excerpt.text())
            left = excerpt.cell(mark.start)
            underline = mark.underline * max(excerpt.cell(mark.end) - left, 1)
            labelled = f"{underline} {printable(brief(mark.label))}".rstrip()
            yield row("", " " * left + style.paint(labelled, mark.colour))
