"""The ways in which the parser stops short of a tree. None of them leaves `parse_text`."""

from __future__ import annotations

from typing import Final

MAX_DEPTH: Final = 220
"""A level of the language costs one or two of these, so 100 levels always fit."""


class ParseStop(Exception):
    """The parser cannot go on at the token with index `at`."""

    def __init__(self, at: int) -> None:
        self.at = at


class Unexpected(ParseStop):
    """The token is none of `expected`: token kinds, and rules that stand for several."""

    def __init__(self, at: int, expected: tuple[str, ...]) -> None:
        self.at = at
        self.expected = expected


class Forbidden(ParseStop):
    """The token starts a `rule` that the grammar forbids here."""

    def __init__(self, at: int, rule: str) -> None:
        self.at = at
        self.rule = rule


class TooDeep(ParseStop):
    """The token opens one level more than `MAX_DEPTH`."""
