"""The patterns that would complete a `match`, as its module must write them."""

from __future__ import annotations

from typing import Final, NamedTuple

from hird_db import Database
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import body_typing
from hird_queries.infer.expressions import Inferencer
from hird_queries.infer.functions import inferred_type
from hird_queries.infer.patterns import Patterns, unguarded
from hird_queries.infer.typing_record import Typing
from hird_queries.repairs.expressions import copied
from hird_queries.repairs.importing import Wanted, import_edits
from hird_queries.repairs.model import Edit
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.resolver import resolve_patterns
from hird_queries.resolve.visible import written_as
from hird_queries.syntax import tree
from hird_queries.types.coverage import (
    CONS,
    MAX_CASES,
    NIL,
    RECORD,
    TUPLE,
    Coverage,
    Shape,
    TooComplexError,
    show_case,
)
from hird_queries.types.definitions import Family
from hird_queries.types.predeclared import type_module
from hird_queries.types.terms import UNKNOWN, Con
from hird_queries.types.unify import Unifier


class Case(NamedTuple):
    pattern: str
    name: str
    """Its constructor, or else the whole pattern."""


_CATCH_ALL: Final = Case("_", "_")


def uncovered_cases(db: Database, decl: DeclId, match: tree.Match) -> tuple[list[Case], list[Edit]]:
    """The cases to add, and the imports that they need. `_` stands for any that cannot be named."""
    shapes, family, owners = _written(db, decl, match)
    try:
        missing = _missing(shapes, family)
    except TooComplexError:
        missing = [None]
    speller = _Speller(db, decl.module, owners)
    spelled = [speller.case(shape) for shape in missing]
    cases = [case for case in spelled if case is not None]
    if None in spelled and _CATCH_ALL not in cases:
        cases.append(_CATCH_ALL)
    return cases, import_edits(db, decl.module, speller.wanted) or []


def _written(
    db: Database, decl: DeclId, match: tree.Match
) -> tuple[list[Shape | None], Family | None, dict[Family, str]]:
    """The unguarded arms' shapes, the scrutinee's constructors, and each family's module."""
    names = resolve_patterns(db, decl.module, [arm.pattern for arm in match.arms])
    unifier = Unifier()
    patterns = Patterns(Inferencer(db, decl.module, names, unifier, inferred_type, Typing()))
    type_ = copied(unifier, body_typing(db, decl).types.get(match.scrutinee, UNKNOWN))
    shapes = unguarded(match, [patterns.check(arm.pattern, type_) for arm in match.arms])
    if not shapes:
        family = patterns.closed_family(type_)
        return [], family, {family: type_.module} if family and isinstance(type_, Con) else {}
    ctors = {s.decl or s.name: s for s in names.symbols().values() if s.kind == "constructor"}
    owners = {
        patterns.family(ctor): type_module(db, ctor.decl, ctor.decl.name) if ctor.decl else ""
        for ctor in ctors.values()
    }
    return shapes, None, owners


def _missing(shapes: list[Shape | None], family: Family | None) -> list[Shape | None]:
    """The diagnostic's cases, then those that come to light once they are covered."""
    added: list[Shape | None] = []
    while cases := Coverage().missing_shapes(shapes + added, family):
        added += cases
        if len(added) >= MAX_CASES:
            return [*added[: MAX_CASES - 1], None]
    return added


class _Speller:
    def __init__(self, db: Database, module: str, owners: dict[Family, str]) -> None:
        self._db = db
        self._module = module
        self._owners = owners
        self._unnamed = False
        self.wanted: list[Wanted] = []

    def case(self, shape: Shape | None) -> Case | None:
        self._unnamed, known = False, len(self.wanted)
        pattern = show_case(shape, self._constructor)
        if self._unnamed:
            del self.wanted[known:]
            return None
        structural = shape is None or shape.tag.startswith((NIL, CONS, TUPLE, RECORD))
        return Case(pattern, pattern if structural or shape is None else shape.tag)

    def _constructor(self, shape: Shape) -> str:
        db, module, name = self._db, self._module, shape.tag
        owner = self._owners.get(shape.family or (), "")
        if not owner:
            hider = lookup(db, module, "value", name)
            if hider is not None and hider.decl is not None:
                self._unnamed |= bool(type_module(db, hider.decl, hider.decl.name))
            return name
        written = written_as(db, module, "value", owner, name)
        if written is None:
            self.wanted.append(Wanted(owner, "value", name))
            self._unnamed |= import_edits(db, module, self.wanted) is None
        return written or name
