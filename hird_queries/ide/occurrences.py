"""The names written in a declaration, and what the name at an offset means."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import Final

from hird_db import Database, query
from hird_queries.ide.binding import resolve
from hird_queries.ide.recovery import recovered_tree
from hird_queries.ide.targets import Occurrence
from hird_queries.ids import DeclId
from hird_queries.sources import source_file

_START: Final = attrgetter("start")


@query
def occurrences(db: Database, decl: DeclId) -> tuple[Occurrence, ...]:
    """The names that resolve, in source order, with spans from the declaration's first token.

    One span may mean several things: a tool's name defines its function too, and a `use` member
    lists all that is exported under it. Other declarations' bodies and types leave this equal.
    """
    node = recovered_tree(db, decl)
    return () if node is None else resolve(db, decl, node).found


def occurrences_at(db: Database, module: str, offset: int) -> list[Occurrence]:
    """Each meaning of the name that holds an offset or ends at it, placed in the file."""
    source = source_file(db, module)
    decl = None if source is None else source.decl_at(offset)
    if source is None or decl is None:
        return []
    base, found = source.offset_of(decl), occurrences(db, decl)
    after = bisect_right(found, offset - base, key=_START)
    if not after or found[after - 1].end < offset - base:
        return []
    first = bisect_left(found, found[after - 1].start, key=_START)
    return [occurrence.moved(base) for occurrence in found[first:after]]


def occurrence_at(db: Database, module: str, offset: int) -> Occurrence | None:
    """The first of `occurrences_at`: a tool before its function, a type before its constructor."""
    return next(iter(occurrences_at(db, module, offset)), None)
