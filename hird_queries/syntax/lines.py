"""Offsets to lines and columns, and back."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, count
from operator import add
from typing import Final

from hird_queries.syntax.lexer import text_start

_LOOKUPS_WITHOUT_INDEX: Final = 8


class LineIndex:
    """Lines end at LF, CRLF or a lone CR. Lines and columns count from 1, columns in code points.

    A leading byte order mark belongs to no line. What is out of range is clamped.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._first = text_start(text)
        # The same offsets, with one kind of line end.
        self._plain = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
        self._starts: list[int] | None = None
        self._lookups = 0
        self._byte_mark = (0, 0)

    @property
    def line_count(self) -> int:
        """One more than the number of line ends."""
        return len(self._starts) if self._starts else self._plain.count("\n") + 1

    def line_of(self, offset: int) -> int:
        self._lookups += 1
        if self._starts is None and self._lookups <= _LOOKUPS_WITHOUT_INDEX:
            return self._plain.count("\n", 0, max(offset, 0)) + 1
        return max(bisect_right(self._index(), offset), 1)

    def position(self, offset: int) -> tuple[int, int]:
        offset = min(max(offset, self._first), len(self._text))
        line = self.line_of(offset)
        if self._starts:
            return line, offset - self._starts[line - 1] + 1
        return line, offset - max(self._plain.rfind("\n", 0, offset) + 1, self._first) + 1

    def offset(self, line: int, column: int) -> int:
        if line > len(self._index()):
            return len(self._text)
        return min(self.line_start(line) + max(column - 1, 0), self._line_end(line))

    def line_start(self, line: int) -> int:
        starts = self._index()
        return starts[max(line, 1) - 1] if line <= len(starts) else len(self._text)

    def line_text(self, line: int) -> str:
        """Without its line end."""
        return self._text[self.line_start(line) : self._line_end(line)]

    def byte_offset(self, offset: int) -> int:
        """In the file as stored: UTF-8, byte order mark included."""
        offset = min(max(offset, 0), len(self._text))
        # Callers walk a file in order, so measure from the last answer.
        mark, size = self._byte_mark
        between = self._text[min(mark, offset) : max(mark, offset)]
        distance = len(between.encode("utf-8", "surrogatepass"))
        size += distance if offset >= mark else -distance
        self._byte_mark = (offset, size)
        return size

    def _line_end(self, line: int) -> int:
        starts = self._index()
        if line >= len(starts):
            return len(self._text)
        following = starts[max(line, 1)]
        return following - (2 if self._text.endswith("\r\n", 0, following) else 1)

    def _index(self) -> list[int]:
        if self._starts is None:
            lengths = accumulate(map(len, self._plain.split("\n")))
            self._starts = [self._first, *map(add, lengths, count(1))][:-1]
        return self._starts
