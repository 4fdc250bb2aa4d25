"""Which functions must be inferred together.

Those without a result type share their type variables, in a *group*. Those with `! {..}` wait for
each other's rows, in a *cycle*, which also has the groups that lie on the way.
"""

from __future__ import annotations

from typing import NamedTuple

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.graphs import components
from hird_queries.ids import DeclId
from hird_queries.resolve.outline import infers, outline
from hird_queries.resolve.resolver import resolve_bodies
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse

Group = tuple[DeclId, ...]


class Unwritten(NamedTuple):
    result: bool
    row: bool


def is_inferred(node: tree.Decl | None) -> bool:
    """Whether it is a function without a result type."""
    return isinstance(node, tree.FnDecl) and node.signature.result is None


@firewall(ranks.OUTLINE)
def left_to_inference(db: Database, decl: DeclId) -> Unwritten:
    """What a function's signature leaves out. Editing the body leaves it equal."""
    node = parse(db, decl)
    row = node.signature.row if isinstance(node, tree.FnDecl) else None
    return Unwritten(is_inferred(node), infers(row))


@firewall(ranks.INFERRED_CALLS)
def inferred_callees(db: Database, decl: DeclId) -> tuple[DeclId, ...]:
    """The functions of its own module that a function names, and whose types take inference.

    Those of other modules cannot lead back to it, since imports have no cycles.
    """
    node = parse(db, decl)
    if not isinstance(node, tree.FnDecl):
        return ()
    symbols = resolve_bodies(db, decl.module, node).symbols().values()
    callees = {s.decl for s in symbols if s.kind == "inferred" and s.decl is not None}
    return tuple(sorted([callee for callee in callees if callee.module == decl.module]))


@firewall(ranks.INFERRED_GROUPS)
def inferred_groups(db: Database, module: str, with_rows: bool) -> dict[DeclId, Group]:
    """The group, or `with_rows` the cycle, of each function that shares one, in source order."""
    edges = {
        decl: inferred_callees(db, decl)
        for decl in module_decls(db, module) or ()
        if decl.kind == "fn"
        and any(b.symbol.kind == "inferred" for b in outline(db, decl))
        and (with_rows or left_to_inference(db, decl).result)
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
    """A function without a result type, with those like it that it is mutually recursive with."""
    return _recursive_with(db, decl, False)


@firewall(ranks.GROUP)
def cycle_of(db: Database, decl: DeclId) -> Group:
    """A function with `! {..}`, with all whose types depend on its row and its row on theirs."""
    return _recursive_with(db, decl, True)


def _recursive_with(db: Database, decl: DeclId, with_rows: bool) -> Group:
    if all(callee == decl for callee in inferred_callees(db, decl)):
        return (decl,)
    return inferred_groups(db, decl.module, with_rows).get(decl, (decl,))
