"""Keeping an answer short, however long the names are and however many the faults."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Final, TypeVar

if TYPE_CHECKING:
    from hird_queries.diagnostic import Diagnostic

T = TypeVar("T")

MAX_PRINTED: Final = 100
"""Diagnostics for a person to read."""
MAX_SENT: Final = 1000
"""Diagnostics in one message to an editor or an agent."""

_MAX_WORD: Final = 300  # more than any name that builds
_KEPT_OF_WORD: Final = 60
_MAX_TEXT: Final = 8000
_LONG_WORD: Final = re.compile(rf"(?<![\w.])[\w.]{{{_MAX_WORD + 1},}}")


def brief(text: str) -> str:
    """The text, with `…` for the middle of each overlong word, and then of the whole."""
    if len(text) <= _MAX_WORD:
        return text
    text = _LONG_WORD.sub(lambda word: _ends(word[0], _KEPT_OF_WORD), text)
    return _ends(text, _MAX_TEXT)


def foremost(items: Sequence[T], most: int, diagnostic_of: Callable[[T], Diagnostic]) -> list[T]:
    """At most so many, in their order. Warnings are the first to go."""
    if len(items) <= most:
        return list(items)
    ranked = sorted(range(len(items)), key=lambda at: diagnostic_of(items[at]).severity != "error")
    return [items[at] for at in sorted(ranked[:most])]


def _ends(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2) :]}"
