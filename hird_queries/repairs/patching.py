"""Applying edits to text, following offsets through them, and finding plans that conflict."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Mapping
from itertools import accumulate, groupby

from hird_queries.repairs.model import Edit, Plan


class Patch:
    """Edits of one text, in order and not overlapping."""

    def __init__(self, edits: Iterable[Edit] = ()) -> None:
        self.edits = tuple(edits)
        self._starts = [edit.start for edit in self.edits]
        self._ends = [edit.end for edit in self.edits]
        growths = [len(edit.text) - (edit.end - edit.start) for edit in self.edits]
        self._shifts = [0, *accumulate(growths)]
        self.new_starts = [start + self._shifts[at] for at, start in enumerate(self._starts)]
        """Where each edit's text begins in the result."""

    def apply(self, text: str) -> str:
        parts, done = [], 0
        for edit in self.edits:
            parts += [text[done : edit.start], edit.text]
            done = edit.end
        return "".join([*parts, text[done:]])

    def reach(self, offset: int) -> range:
        """The offsets of the result that an old one may stand for: several if edits touch it."""
        first, last = bisect_left(self._ends, offset), bisect_right(self._starts, offset)
        if first == last:
            return range(offset + self._shifts[first], offset + self._shifts[first] + 1)
        return range(self.new_starts[first], self._ends[last - 1] + self._shifts[last] + 1)

    def moved(self, offset: int) -> int | None:
        """Where the character at an old offset is in the result, or None if it was replaced."""
        passed = bisect_right(self._starts, offset)
        return None if passed and offset < self._ends[passed - 1] else offset + self._shifts[passed]

    def origin(self, start: int, end: int) -> range:
        """The old offsets from the first to the last character that a span of the result kept."""
        return range(self._back(start, self._ends), self._back(end, self._starts, last=True))

    def _back(self, offset: int, sides: list[int], last: bool = False) -> int:
        passed = bisect_right(self.new_starts, offset - last)
        if passed and offset - last < self._ends[passed - 1] + self._shifts[passed]:
            return sides[passed - 1]
        return offset - self._shifts[passed]


Patches = Mapping[str, Patch]
"""By module."""


def patches_of(plans: Iterable[Plan]) -> Patches:
    """The edits of plans that do not conflict."""
    edits = sorted([edit for plan in plans for edit in plan.edits])
    return {module: Patch(group) for module, group in groupby(edits, lambda edit: edit.module)}


def joined(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """Make one edit of the inserts at each offset, so that sorting cannot reorder their texts."""
    groups = groupby(edits, lambda edit: (edit.module, edit.start, edit.end))
    return tuple([Edit(*span, "".join([edit.text for edit in group])) for span, group in groups])


class Claims:
    """The ranges of the plans taken so far."""

    def __init__(self) -> None:
        self._taken: list[tuple[str, int, int]] = []

    def take(self, plan: Plan) -> bool:
        """False, and nothing is taken, if it overlaps a taken plan or inserts where one does."""
        wanted = [(edit.module, edit.start, edit.end) for edit in plan.edits]
        if any(map(self._conflicts, wanted)):
            return False
        for span in wanted:
            insort(self._taken, span)
        return True

    def _conflicts(self, span: tuple[str, int, int]) -> bool:
        module, start, end = span
        at = bisect_left(self._taken, span)
        return any(
            other == span or (other[0] == module and other[1] < end and start < other[2])
            for other in self._taken[max(at - 1, 0) : at + 1]
        )
