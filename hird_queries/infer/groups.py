"""Which functions without a result type must be inferred together."""

from __future__ import annotations

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.graphs import components
from hird_queries.ids import DeclId
from hird_queries.resolve.outline import outline
from hird_queries.resolve.resolver import resolve_bodies
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse

Group = tuple[DeclId, ...]


def is_inferred(node: tree.Decl | None) -> bool:
    """Whether it is a function without a result type."""
    return isinstance(node, tree.FnDecl) and node.signature.result is None


@firewall(ranks.INFERRED_CALLS)
def inferred_callees(db: Database, decl: DeclId) -> tuple[DeclId, ...]:
    """The inferred functions of its own module that a function's body names.

    Those of other modules cannot lead back to it, since imports have no cycles.
    """
    node = parse(db, decl)
    if not isinstance(node, tree.FnDecl):
        return ()
    symbols = resolve_bodies(db, decl.module, node).symbols().values()
    callees = {s.decl for s in symbols if s.kind == "inferred" and s.decl is not None}
    return tuple(sorted([callee for callee in callees if callee.module == decl.module]))


@firewall(ranks.INFERRED_GROUPS)
def inferred_groups(db: Database, module: str) -> dict[DeclId, Group]:
    """The group of each inferred function that shares one with others, in source order."""
    edges = {
        decl: inferred_callees(db, decl)
        for decl in module_decls(db, module) or ()
        if decl.kind == "fn" and any(b.symbol.kind == "inferred" for b in outline(db, decl))
    }
    position = {decl: index for index, decl in enumerate(edges)}
    groups: dict[DeclId, Group] = {}
    for component in components(edges):
        if len(component) > 1:
            groups.update(
                dict.fromkeys(component, tuple(sorted(component, key=position.__getitem__)))
            )
    return groups


@firewall(ranks.GROUP)
def group_of(db: Database, decl: DeclId) -> Group:
    """An inferred function with those that it is mutually recursive with."""
    if all(callee == decl for callee in inferred_callees(db, decl)):
        return (decl,)
    return inferred_groups(db, decl.module).get(decl, (decl,))
