"""The algebraic types that cross a boundary: those that a tool or a message reaches."""

from __future__ import annotations

from functools import partial

from hird_db import Database, query
from hird_queries.graphs import closure
from hird_queries.ids import DeclId
from hird_queries.resolve.import_graph import modules_in_use
from hird_queries.sources import module_decls
from hird_queries.types.definitions import declaration_of_type, declared_adt
from hird_queries.types.display import named_types_in
from hird_queries.types.interfaces import tool_signature
from hird_queries.types.terms import Term


@query
def exposed_in(db: Database, module: str) -> frozenset[DeclId]:
    """A module's `type` declarations that the program exposes. Editing a body does not reach it."""
    return _exposed(db).get(module, frozenset())


@query
def _exposed(db: Database) -> dict[str, frozenset[DeclId]]:
    roots = [decl for module in modules_in_use(db) for decl in _roots(db, module)]
    by_module: dict[str, list[DeclId]] = {}
    for decl in closure(roots, partial(_named_types, db)):
        if decl.kind == "type":
            by_module.setdefault(decl.module, []).append(decl)
    return {module: frozenset(decls) for module, decls in by_module.items()}


@query
def _roots(db: Database, module: str) -> frozenset[DeclId]:
    decls = [d for d in module_decls(db, module) or () if d.kind in ("tool", "actor")]
    return frozenset([named for decl in decls for named in _named_types(db, decl)])


@query
def _named_types(db: Database, decl: DeclId) -> frozenset[DeclId]:
    """The declarations of the types written in a tool's signature, or in an ADT's fields."""
    written: list[Term] = []
    if decl.kind == "tool":
        if tool := tool_signature(db, decl):
            written = [tool.input, tool.output, tool.row]
    elif adt := declared_adt(db, decl):
        written = [field for ctor in adt.constructors for field in ctor.fields]
    named = [declaration_of_type(db, type_) for type_ in named_types_in(*written)]
    return frozenset([it for it in named if it is not None and it.kind != "tool"])
