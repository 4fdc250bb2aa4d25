"""Finding the name that a misspelling is closest to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final

_SHORTEST: Final = 3
_LONGEST: Final = 256  # more than any name that builds
_LONGEST_WITH_ONE_SLIP: Final = 5

_State = tuple[int, int]
"""A node of the trie, and how much of the written name has been read."""


class NameIndex:
    """Names by their start and by their end, so that a search visits few of them."""

    def __init__(self, names: Iterable[str]) -> None:
        usable = [name for name in names if len(name) <= _LONGEST]
        self._forwards = _Trie(usable)
        self._backwards = _Trie([name[::-1] for name in usable])

    def within(self, written: str, limit: int) -> Iterator[list[str]]:
        """The names at distance 0, 1, … `limit` (Damerau–Levenshtein, to 2), a list for each."""
        # Two slips near a trie's root would branch into most of it. But if both start before
        # `middle`, the name's end is right, and the search from that end finds it.
        middle = max(len(written) - 2, 0) // 2
        intact_end = len(written) - middle - 2
        forwards = self._forwards.within(written, (0, middle)[:limit])
        backwards = self._backwards.within(written[::-1], (intact_end, intact_end)[:limit])
        closer: set[str] = set()
        for names, reversed_names in zip(forwards, backwards, strict=True):
            found = {*names, *[name[::-1] for name in reversed_names]} - closer
            closer |= found
            yield sorted(found)


class _Trie:
    def __init__(self, names: Iterable[str]) -> None:
        self._next: list[dict[str, int]] = [{}]
        self._names: dict[int, str] = {}
        for name in names:
            node = 0
            for char in name:
                node = self._next[node].setdefault(char, len(self._next))
                if node == len(self._next):
                    self._next.append({})
            self._names[node] = name

    def within(self, written: str, earliest: Sequence[int]) -> Iterator[list[str]]:
        """The names reached by 0, 1, … slips, the nth starting at `earliest[n - 1]` or later."""
        seen: set[_State] = set()
        reached: list[list[_State]] = []
        for distance in range(len(earliest) + 1):
            states = [(0, 0)] if distance == 0 else []
            for node, read in reached[-1] if distance > 0 else ():
                if read >= earliest[distance - 1]:
                    states += self._one_slip(written, node, read)
            for node, read in reached[-2] if distance > 1 else ():
                if read >= earliest[distance - 1]:
                    states += self._distant_swaps(written, node, read)
            reached.append([])
            while states:
                state = node, read = states.pop()
                if state not in seen:
                    seen.add(state)
                    reached[-1].append(state)
                    if read < len(written) and written[read] in self._next[node]:
                        states.append((self._next[node][written[read]], read + 1))
            ends = [node for node, read in reached[-1] if read == len(written)]
            yield [self._names[node] for node in ends if node in self._names]

    def _one_slip(self, written: str, node: int, read: int) -> Iterator[_State]:
        following = self._next[node].values()
        yield from ((child, read) for child in following)
        if read < len(written):
            yield node, read + 1
            yield from ((child, read + 1) for child in following)
        if read + 1 < len(written):
            yield from (
                (end, read + 2) for end in self._walk(node, written[read + 1], written[read])
            )

    def _distant_swaps(self, written: str, node: int, read: int) -> Iterator[_State]:
        """A swap, with one character dropped or added between the two."""
        if read + 2 < len(written):
            yield from (
                (end, read + 3) for end in self._walk(node, written[read + 2], written[read])
            )
        if read + 1 < len(written):
            for first in self._walk(node, written[read + 1]):
                for between in self._next[first].values():
                    yield from ((end, read + 2) for end in self._walk(between, written[read]))

    def _walk(self, node: int, *chars: str) -> list[int]:
        for char in chars:
            if char not in self._next[node]:
                return []
            node = self._next[node][char]
        return [node]


def nearest(
    written: str, indexes: Sequence[NameIndex], valid: Callable[[str], bool] = lambda _: True
) -> str | None:
    """The single closest valid name other than `written`, if one is close enough."""
    if len(written) < _SHORTEST:
        return None
    limit = 1 if len(written) <= _LONGEST_WITH_ONE_SLIP else 2
    for groups in zip(*[index.within(written, limit) for index in indexes], strict=True):
        names = {name for group in groups for name in group if name != written and valid(name)}
        if names:
            return names.pop() if len(names) == 1 else None
    return None
