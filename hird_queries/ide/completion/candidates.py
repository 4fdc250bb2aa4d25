"""What is offered, and choosing the best few of all that fits a place."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Final, Literal, NamedTuple

from hird_queries.repairs.model import Edit

MAX_ITEMS: Final = 200

CompletionKind = Literal[
    "variable",
    "function",
    "constructor",
    "field",
    "type",
    "type variable",
    "effect",
    "tool",
    "actor",
    "supervisor",
    "child",
    "module",
    "keyword",
]


class Completion(NamedTuple):
    label: str
    kind: CompletionKind
    detail: str | None = None
    """Its type or signature."""
    doc: str | None = None
    text: str | None = None
    """What to write, if not the label."""
    origin: str | None = None
    """The module that `edits` import it from."""
    edits: tuple[Edit, ...] = ()


class Completions(NamedTuple):
    start: int
    """An item replaces the text from here to `end`."""
    end: int
    items: tuple[Completion, ...] = ()
    """The likeliest first."""
    incomplete: bool = False
    """Whether some were left out, so that a longer prefix must be asked about again."""


class Tier(IntEnum):
    """How likely a candidate is, the likeliest first."""

    EXPECTED = 0
    LOCAL = 1
    DECLARED = 2
    PREDECLARED = 3
    MODULE = 4
    KEYWORD = 5
    UNIMPORTED = 6


class Candidate(NamedTuple):
    name: str
    tier: Tier
    describe: Callable[[], Completion | None]
    """Called only for the chosen, as types and imports cost. None withdraws the candidate."""


def plain(name: str, kind: CompletionKind, tier: Tier, detail: str | None = None) -> Candidate:
    return Candidate(name, tier, lambda: Completion(name, kind, detail))


def choose(candidates: Iterable[Candidate], prefix: str) -> tuple[tuple[Completion, ...], bool]:
    """The best that hold the prefix's letters in order, and whether there were more.

    Names that begin with it come first, then lower tiers; ties keep the order they came in.
    """
    folded = prefix.lower()
    holds = re.compile("".join([f"[^{letter}]*+{letter}" for letter in folded])).match
    matching = [candidate for candidate in candidates if holds(candidate.name.lower())]
    matching.sort(
        key=lambda c: (not c.name.startswith(prefix), not c.name.lower().startswith(folded), c.tier)
    )
    items: dict[tuple[str, str | None], Completion] = {}
    for candidate in matching[:MAX_ITEMS]:
        if (item := candidate.describe()) is not None:
            items.setdefault((item.label, item.origin), item)
    return tuple(items.values()), len(matching) > MAX_ITEMS
