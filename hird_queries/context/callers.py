"""Who mentions whom, read from names alone: an error hides no caller, and no type is inferred."""

from __future__ import annotations

from typing import Final

from hird_db import Database, query
from hird_queries.ide.occurrences import occurrences
from hird_queries.ids import KINDS_WITH_BODIES, DeclId
from hird_queries.resolve.import_graph import modules_seeing
from hird_queries.sources import module_decls

_COUNTED: Final = {
    ("value", "fn"),
    ("value", "extern"),
    ("value", "tool"),
    ("actor", "actor"),
    ("supervisor", "supervisor"),
}
"""A name's namespace, and the kind of its declaration. Types and constructors do not count."""


@query
def callees_of(db: Database, decl: DeclId) -> frozenset[DeclId]:
    """The others that a declaration's bodies name. Most edits of them leave this equal."""
    targets = [it.target for it in occurrences(db, decl)] if decl.kind in KINDS_WITH_BODIES else []
    named = [it.decl for it in targets if it.decl and (it.space, it.decl.kind) in _COUNTED]
    return frozenset(named) - {decl}


@query
def callers_of(db: Database, decl: DeclId) -> tuple[DeclId, ...]:
    """The declarations that have `decl` among their callees, in program and source order."""
    modules = modules_seeing(db, decl.module)
    return tuple([caller for name in modules for caller in _callers_in(db, name).get(decl, ())])


@query
def _callers_in(db: Database, module: str) -> dict[DeclId, list[DeclId]]:
    index: dict[DeclId, list[DeclId]] = {}
    for decl in module_decls(db, module) or ():
        for callee in callees_of(db, decl):
            index.setdefault(callee, []).append(decl)
    return index
