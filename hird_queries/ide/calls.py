"""Who calls a function or a tool, and what it calls. Starting an actor counts as calling it."""

from __future__ import annotations

from typing import Final, NamedTuple

from hird_db import Database
from hird_queries.ide.definitions import Definition, definitions_of
from hird_queries.ids import DeclId
from hird_queries.resolve.index import references_to, routine_of
from hird_queries.resolve.occurrences import occurrences, occurrences_at
from hird_queries.resolve.targets import OccurrenceKind, Target
from hird_queries.sources import source_of

# A function that is passed on, or set as a handler, is there to be called.
_CALLING: Final[frozenset[OccurrenceKind]] = frozenset(
    ["call", "reference", "handler", "spawn", "supervise", "child"]
)


class Routine(NamedTuple):
    definition: Definition
    start: int
    """Of the whole declaration."""
    end: int


class Calls(NamedTuple):
    other: Routine
    """The caller of an incoming call, or the callee of an outgoing one."""
    spans: list[tuple[int, int]]
    """In the caller's module."""


def routine_at(db: Database, module: str, offset: int) -> Routine | None:
    """The function, extern, tool, actor or supervisor that is named at an offset."""
    decl = _named_at(db, module, offset)
    return None if decl is None else _routine(db, decl)


def incoming_calls(db: Database, module: str, offset: int) -> list[Calls]:
    named = routine_at(db, module, offset)
    if named is None:
        return []
    spans: dict[DeclId, list[tuple[int, int]]] = {}
    for reference in references_to(db, named.definition.target):
        if reference.kind in _CALLING:
            spans.setdefault(reference.declaration, []).append((reference.start, reference.end))
    return _calls(db, spans)


def outgoing_calls(db: Database, module: str, offset: int) -> list[Calls]:
    decl = _named_at(db, module, offset)
    if decl is None:
        return []
    base = source_of(db, decl.module).offset_of(decl)
    spans: dict[DeclId, list[tuple[int, int]]] = {}
    for found in occurrences(db, decl):
        if found.kind in _CALLING and (callee := _declaration(found.target)):
            spans.setdefault(callee, []).append((base + found.start, base + found.end))
    return _calls(db, spans)


def _named_at(db: Database, module: str, offset: int) -> DeclId | None:
    decls = [_declaration(found.target) for found in occurrences_at(db, module, offset)]
    return next(filter(None, decls), None)


def _declaration(target: Target) -> DeclId | None:
    is_tool = target.space == "type" and target.decl is not None and target.decl.kind == "tool"
    return target.decl if is_tool else routine_of(target)


def _routine(db: Database, decl: DeclId) -> Routine | None:
    source, defined = source_of(db, decl.module), definitions_of(db, decl)
    return Routine(defined[0], source.offset_of(decl), source.end_of(decl)) if defined else None


def _calls(db: Database, spans: dict[DeclId, list[tuple[int, int]]]) -> list[Calls]:
    return [Calls(other, found) for decl, found in spans.items() if (other := _routine(db, decl))]
