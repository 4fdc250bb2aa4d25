"""One source line as a terminal shows it, and where a span of it lands."""

from __future__ import annotations

import unicodedata
from typing import Final, NamedTuple

from hird_service.report.printable import printable

_TAB: Final = "    "
_CUT: Final = "…"


class Excerpt(NamedTuple):
    """The characters of `line` from `start` to `end`."""

    line: str
    start: int
    end: int

    @classmethod
    def around(cls, line: str, focus: int, width: int) -> Excerpt:
        """The whole line if it fits in `width` cells, else as much as does around `focus`."""
        if len(line) <= width and _cells(_shown(line)) <= width:
            return cls(line, 0, len(line))
        room = width - 2 * len(_CUT)
        start = focus - _fitting(line[max(focus - room, 0) : focus][::-1], room // 2)
        return cls(line, start, start + _fitting(line[start : start + room], room))

    def holds(self, index: int) -> bool:
        return self.start <= index and (index < self.end or self.end == len(self.line))

    def text(self) -> str:
        return self._up_to(self.end) + (_CUT if self.end < len(self.line) else "")

    def cell(self, index: int) -> int:
        """How many cells of `text` come before the line's character at `index`."""
        return _cells(self._up_to(min(index, self.end)))

    def _up_to(self, index: int) -> str:
        return (_CUT if self.start else "") + _shown(self.line[self.start : index])


def _shown(text: str) -> str:
    return printable(text.replace("\t", _TAB))


def _fitting(text: str, room: int) -> int:
    """How many leading characters of `text` fit in `room` cells."""
    for count, character in enumerate(text):
        room -= _cells(_shown(character))
        if room < 0:
            return count
    return len(text)


def _cells(text: str) -> int:
    # Not rich's `cell_len`: importing rich takes longer than most checks do.
    return len(text) if text.isascii() else sum(map(_character_cells, text))


def _character_cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
