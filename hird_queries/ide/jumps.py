"""From a name to its definition, and from a value to the definitions of its type."""

from __future__ import annotations

from hird_db import Database
from hird_queries.ide.definitions import declared_types, scheme_of
from hird_queries.ide.types_at import closest_typed, spot_at
from hird_queries.resolve.occurrences import occurrence_at, occurrences, occurrences_at
from hird_queries.resolve.targets import Location, Space, Target
from hird_queries.sources import module_decls, source_file
from hird_queries.types.supervisors import supervised
from hird_queries.types.terms import Fn, Type


def definitions_at(db: Database, module: str, offset: int) -> list[Location]:
    """Where the name at an offset is defined. Only a `use` member can have several places."""
    return _locations(db, [found.target for found in occurrences_at(db, module, offset)])


def type_definitions_at(db: Database, module: str, offset: int) -> list[Location]:
    """The declared types in the type at an offset, outermost first; of a function, its result's.

    A type leads to itself, and a child id to its actor.
    """
    found = occurrence_at(db, module, offset)
    target = None if found is None else found.target
    if target is None or target.space == "local":
        type_ = _written_type(db, module, offset)
    elif target.space == "child" and target.decl is not None:
        kind, decl = supervised(db, target.decl).children.get(target.name, ("actor", None))
        space: Space = "supervisor" if kind == "supervisor" else "actor"
        return _locations(db, [Target(space, decl.name, decl)] if decl else [])
    elif target.space == "value":
        type_ = _written_type(db, module, offset) or scheme_of(db, target).type
    else:
        return _locations(db, [target])
    while isinstance(type_, Fn):
        type_ = type_.result
    return [] if type_ is None else _locations(db, declared_types(db, "", type_))


def _location_of(db: Database, target: Target) -> Location | None:
    """The span of the name that defines a target. A module with no `module` line has its start."""
    decl = target.decl
    if target.space == "module":
        decls = module_decls(db, target.name)
        if not decls or decls[0].kind != "module":
            return None if decls is None else Location(target.name, 0, 0)
        decl = decls[0]
    source = None if decl is None else source_file(db, decl.module)
    if decl is None or source is None:
        return None
    base = source.offset_of(decl)
    for found in occurrences(db, decl):
        if found.defines and found.target == target:
            return Location(decl.module, base + found.start, base + found.end)
    return None


def _locations(db: Database, targets: list[Target]) -> list[Location]:
    return list(dict.fromkeys(filter(None, [_location_of(db, target) for target in targets])))


def _written_type(db: Database, module: str, offset: int) -> Type | None:
    """The type of the smallest typed node at an offset."""
    spot = spot_at(db, module, offset)
    typed = None if spot is None else closest_typed(db, spot.decl, spot.token)
    return None if typed is None else typed.type
