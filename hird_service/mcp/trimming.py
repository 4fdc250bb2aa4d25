"""Fitting a whole result into a budget, by leaving out its least relevant entries."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import Final, Generic, TypeVar

from hird_queries.context.tokens import CODE_POINTS_PER_TOKEN
from hird_service.link.jsonrpc import Json
from hird_service.mcp.arguments import budget
from hird_service.schemas.words import COUNT, Fields, Schema, fields

T = TypeVar("T")

_ENCODER: Final = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))

BUDGET: Final = budget(
    2000,
    "The most tokens (4 characters each) for the whole result as JSON. Entries that do not fit"
    " are counted in `omitted`. If not even a result without entries fits, that is what is sent.",
)


def trimmed_fields(required: Fields) -> Schema:
    return fields({**required, "omitted": COUNT})


def json_length(value: object) -> int:
    return len(_ENCODER.encode(value))


def trimmed(
    budget: int, rest: Json, key: str, ranking: Sequence[int], entry: Callable[[int], object]
) -> Json:
    """`rest`, and under `key` the entries that fit: chosen by `ranking`, and listed by index."""

    def render(kept: Sequence[tuple[int, object]]) -> Json:
        return {**rest, key: [shown for _, shown in sorted(kept, key=lambda it: it[0])]}

    entries = ((index, entry(index)) for index in ranking)
    return Trimmer(budget, len(ranking), render).result(entries, lambda it: json_length(it[1]))


class Trimmer(Generic[T]):
    """`render` makes a result of some of the `total` entries, and a longer one of more."""

    def __init__(self, budget: int, total: int, render: Callable[[Sequence[T]], Json]) -> None:
        self._room = budget * CODE_POINTS_PER_TOKEN
        self._total = total
        self._render = render

    def result(self, entries: Iterable[T], length: Callable[[T], int] = json_length) -> Json:
        """The result with as many of the entries as fit, given most relevant first."""
        return self._whole(self.fitting(entries, length))

    def fitting(self, entries: Iterable[T], length: Callable[[T], int] = json_length) -> list[T]:
        """Those that `result` keeps. No more are drawn once they alone would fill the budget.

        `length` is at most what an entry adds to a result.
        """
        drawn: list[T] = []
        room = self._room
        for entry in entries:
            room -= length(entry)
            if room < 0:
                break
            drawn.append(entry)

        def length_with(count: int) -> int:
            return self._length(drawn[:count])

        # Nearly all of them fit as a rule, so the search starts from the end.
        kept, too_many, step = len(drawn), len(drawn) + 1, 1
        while kept and length_with(kept) > self._room:
            kept, too_many, step = max(kept - step, 0), kept, 2 * step
        return drawn[: kept + bisect_right(range(kept + 1, too_many), self._room, key=length_with)]

    def _whole(self, kept: Sequence[T]) -> Json:
        return {**self._render(kept), "omitted": self._total - len(kept)}

    def _length(self, kept: Sequence[T]) -> int:
        return json_length(self._whole(kept))
