"""Which declarations name a function, and an order that puts functions before their users.

`reach/references.py` answers this from the IR, which a declaration with an error lacks. Here the
answer comes from the syntax, so a local that hides a function counts as a use of it.
"""

from __future__ import annotations

from attrs import frozen

from hird_db import Database, query
from hird_queries.graphs import components
from hird_queries.ids import KINDS_WITH_BODIES, DeclId
from hird_queries.resolve.lookup import lookup, member_of
from hird_queries.resolve.symbols import Symbol
from hird_queries.sources import module_decls, program_modules
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import descendants


@frozen
class Dependents:
    users: dict[DeclId, list[DeclId]]
    components: list[list[DeclId]]
    """The sets of mutually recursive declarations, each after those that it names."""
    rank: dict[DeclId, int]
    """The index of each declaration's component."""


@query
def dependents(db: Database) -> Dependents:
    edges = {
        decl: named_functions(db, decl)
        for module in program_modules(db)
        for decl in module_decls(db, module) or ()
        if decl.kind in KINDS_WITH_BODIES
    }
    users: dict[DeclId, list[DeclId]] = {}
    for decl, functions in edges.items():
        for function in functions:
            users.setdefault(function, []).append(decl)
    found = components(edges)
    return Dependents(users, found, {d: rank for rank, group in enumerate(found) for d in group})


@query
def named_functions(db: Database, decl: DeclId) -> tuple[DeclId, ...]:
    """The functions that a declaration names, sorted."""
    root = parse(db, decl)
    symbols: list[Symbol | None] = []
    for node in () if root is None else descendants(root):
        if isinstance(node, tree.Var):
            symbols.append(lookup(db, decl.module, "value", node.name))
        elif isinstance(node, tree.Postfix) and isinstance(node.base, tree.Var):
            label = node.suffixes[0]
            if isinstance(label, tree.Name):
                qualifier = lookup(db, decl.module, "qualifier", node.base.name)
                symbols.append(qualifier and member_of(db, qualifier, "value", label.text))
    return tuple(sorted({s.decl for s in symbols if s and s.decl and s.decl.kind == "fn"}))
