"""Matching the lines of two texts in time that follows their length."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from typing import Final

_MAX_SEARCHED_LINES: Final = 400


class LineMatcher(SequenceMatcher[str]):
    """difflib's search is quadratic, so it is given only short gaps between unique lines."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__()
        self._before, self._after = before, after

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for old, new, size in self._matches():
            last = blocks[-1] if blocks else None
            if last and (last.a + last.size, last.b + last.size) == (old, new):
                blocks[-1] = last._replace(size=last.size + size)
            elif size:
                blocks.append(Match(old, new, size))
        return [*blocks, Match(len(self._before), len(self._after), 0)]

    def _matches(self) -> Iterator[tuple[int, int, int]]:
        old = new = 0
        for old_anchor, new_anchor in _anchors(self._before, self._after):
            yield from _in_gap(self._before[old:old_anchor], self._after[new:new_anchor], old, new)
            yield old_anchor, new_anchor, 1
            old, new = old_anchor + 1, new_anchor + 1
        yield from _in_gap(self._before[old:], self._after[new:], old, new)


def _anchors(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """The most lines that each text has just once, and both have in the same order."""
    in_before, in_after = Counter(before), Counter(after)
    places = {line: new for new, line in enumerate(after) if in_before[line] == in_after[line] == 1}
    pairs = [(old, places[line]) for old, line in enumerate(before) if line in places]
    ends: list[int] = []  # for each length, the least place at which a rising run of it ends
    lengths = []
    for _, new in pairs:
        lengths.append(length := bisect_left(ends, new))
        ends[length : length + 1] = [new]
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(run) - 1:
            run.append(pair)
    return run[::-1]


def _in_gap(
    before: list[str], after: list[str], old: int, new: int
) -> Iterator[tuple[int, int, int]]:
    head = _common_start(before, after)
    before, after = before[head:], after[head:]
    tail = _common_start(before[::-1], after[::-1])
    before, after = before[: len(before) - tail], after[: len(after) - tail]
    yield old, new, head
    old, new = old + head, new + head
    if before and after and len(before) + len(after) <= _MAX_SEARCHED_LINES:
        for match in SequenceMatcher(None, before, after).get_matching_blocks():
            yield old + match.a, new + match.b, match.size
    yield old + len(before), new + len(after), tail


def _common_start(before: list[str], after: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(before, after, strict=False)) if a != b)
    return next(differing, min(len(before), len(after)))
