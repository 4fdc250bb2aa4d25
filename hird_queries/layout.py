"""Fitting text into a width: each group goes on one line, or breaks at all of its own gaps."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

WIDTH: Final = 100
_MAX_INDENT: Final = 60  # keeps the text of a long chain linear in its length
_LINE_END: Final = re.compile(r"[\r\n]")


class Gap(NamedTuple):
    flat: str
    before_break: str = ""
    forced: bool = False
    after_break: str = ""
    remark: str = ""
    """Ends the line at a forced gap, and may run past the width."""
    blank: bool = False
    """Whether breaking here leaves an empty line."""


class Box:
    __slots__ = ("grouped", "indent", "parts", "width")

    def __init__(self, parts: Sequence[Doc], indent: int = 0, grouped: bool = False) -> None:
        self.parts = parts
        self.indent = indent
        self.grouped = grouped
        self.width: int = sum(map(_flat_width, parts))


Doc = str | Gap | Box

SPACE: Final = Gap(" ")
TIGHT: Final = Gap("")
NEWLINE: Final = Gap("", forced=True)


def cat(*parts: Doc) -> Box:
    return Box(parts)


def group(*parts: Doc) -> Box:
    return Box(parts, grouped=True)


def nest(*parts: Doc) -> Box:
    return Box(parts, 2)


def render(doc: Doc, line_end: str = "\n") -> str:
    text: list[str] = []
    column = 0
    work: list[tuple[Doc, int, bool]] = [(doc, 0, False)]
    while work:
        item, indent, flat = work.pop()
        if isinstance(item, Box):
            if item.grouped and not flat:
                flat = _fits(WIDTH - column - item.width, work)
            indent += item.indent
            work += [(part, indent, flat) for part in reversed(item.parts)]
        elif isinstance(item, Gap) and not flat:
            margin = " " * min(indent, _MAX_INDENT) + item.after_break
            text += (item.before_break, item.remark, line_end * (1 + item.blank), margin)
            column = len(margin)
        else:
            piece = item if isinstance(item, str) else item.flat
            text.append(piece)
            if spans_lines(piece):
                column = len(_LINE_END.split(piece)[-1])
            else:
                column += len(piece)
    return "".join(text)


def flattened(doc: Doc) -> str:
    """On one line, whatever its width. It must hold no comment."""
    if isinstance(doc, Box):
        return "".join(map(flattened, doc.parts))
    if isinstance(doc, Gap):
        return " " if doc.forced else doc.flat
    return doc


def spans_lines(text: str) -> bool:
    """Raw strings and block comments can. No group around such a text is flat."""
    return "\n" in text or "\r" in text


def _flat_width(doc: Doc) -> int:
    if isinstance(doc, Box):
        return doc.width
    if isinstance(doc, Gap):
        return WIDTH + 1 if doc.forced else len(doc.flat)
    return WIDTH + 1 if spans_lines(doc) else len(doc)


def _fits(room: int, work: list[tuple[Doc, int, bool]]) -> bool:
    """Whether what must follow on this line, up to the next gap, has room too."""
    for following, _, _ in reversed(work):
        ahead = [following]
        while ahead and room >= 0:
            item = ahead.pop()
            if isinstance(item, Gap):
                return room >= len(item.before_break)
            if isinstance(item, str):
                if line_end := _LINE_END.search(item):
                    return room >= line_end.start()
                room -= len(item)
            else:
                ahead += reversed(item.parts[: WIDTH + 1])
        if room < 0:
            break
    return room >= 0
