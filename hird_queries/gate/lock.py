"""`effects.lock`: a version line, and then one fact on each line, in order."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Final

from hird_queries.effects.diff.baseline import BaselineError, refuse_conflict

VERSION: Final = 1
SUFFIX: Final = ".lock"
_NAME: Final = "hird-effects"
_HEADER: Final = re.compile(rf"^[ \t]*{_NAME}\b", re.MULTILINE)
_VERSION_LINE: Final = re.compile(rf"{_NAME} ([0-9]{{1,9}})")
FACT: Final = re.compile(
    r"(?P<kind>source|server|wrapper) (?P<name>\"(?:\\.|[^\"\\])*\"|\S+) \S.*"
    r"|(?P<process>(?:actor |supervisor )?(?P<decl>[^ ]+\.\w+)(?: on \w+)?(?: in a task)?)"
    r" (?:calls (?P<tool>\S+) -> (?P<chain>.+)|sends \S+|starts (?:actor|supervisor) \S+)"
)


def lock_text(facts: Iterable[str]) -> str:
    return "".join([f"{line}\n" for line in (f"{_NAME} {VERSION}", *sorted(facts))])


def is_lock(text: str) -> bool:
    """By its content, since a baseline may come through a pipe."""
    return not text.lstrip().startswith("{") and _HEADER.search(text) is not None


def parse_lock(text: str) -> frozenset[str]:
    """Lines may come in any order, the version line too, as after `sort` or a union merge."""
    refuse_conflict(text)
    lines = [line.strip() for line in re.split(r"\r\n|\r|\n", text)]
    versions = {int(found[1]) for line in lines if (found := _VERSION_LINE.fullmatch(line))}
    if others := versions - {VERSION}:
        raise BaselineError(f"its version is {max(others)}, and this hird reads only {VERSION}")
    if not versions:
        raise BaselineError(f"it lacks its version line, `{_NAME} {VERSION}`")
    facts = set()
    for number, line in enumerate(lines, 1):
        if line and not _VERSION_LINE.fullmatch(line):
            if not FACT.fullmatch(line):
                raise BaselineError(f"line {number} is not a fact: `{line[:80]}`")
            facts.add(line)
    return frozenset(facts)
