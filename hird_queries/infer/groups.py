"""Which functions without a result type must be inferred together."""

from __future__ import annotations

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.graphs import components
from hird_queries.ids import DeclId
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.outline import outline
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import children, descendants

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
    names = _FreeNames(db, decl.module)
    names.scoped([param.name.text for param in node.signature.params], node.body)
    symbols = [lookup(db, decl.module, "value", name) for name in sorted(names.free)]
    callees = [s.decl for s in symbols if s is not None and s.kind == "inferred"]
    return tuple([c for c in callees if c is not None and c.module == decl.module])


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


class _FreeNames:
    def __init__(self, db: Database, module: str) -> None:
        self.db = db
        self.module = module
        self.free: set[str] = set()
        self.bound: dict[str, int] = {}

    def scoped(self, names: list[str], body: tree.Node) -> None:
        self._count(names, 1)
        self.visit(body)
        self._count(names, -1)

    def visit(self, node: tree.Node) -> None:
        if isinstance(node, tree.Var):
            if not self.bound.get(node.name):
                self.free.add(node.name)
        elif isinstance(node, (tree.IntLit, tree.Name, tree.TypeName)):
            return
        elif isinstance(node, tree.Lambda):
            self.scoped([param.text for param in node.params], node.body)
        elif isinstance(node, tree.MatchArm):
            self.scoped(_bound_by(node.pattern), node.body)
        elif isinstance(node, tree.Chain):
            self._chain(node)
        else:
            inner = children(node)
            for child in inner[1:] if self._is_qualified(node) else inner:
                self.visit(child)

    def _chain(self, node: tree.Chain) -> None:
        bound: list[str] = []
        for step in node.steps:
            if isinstance(step, tree.LetStep):
                self.visit(step.value)
                names = _bound_by(step.pattern)
                self._count(names, 1)
                bound += names
            else:
                self.visit(step)
        self.visit(node.last)
        self._count(bound, -1)

    def _is_qualified(self, node: tree.Node) -> bool:
        return (
            isinstance(node, tree.Postfix)
            and isinstance(node.base, tree.Var)
            and isinstance(node.suffixes[0], tree.Name)
            and lookup(self.db, self.module, "qualifier", node.base.name) is not None
        )

    def _count(self, names: list[str], change: int) -> None:
        for name in names:
            self.bound[name] = self.bound.get(name, 0) + change


def _bound_by(pattern: tree.Pattern) -> list[str]:
    if isinstance(pattern, tree.BindPat):
        return [pattern.name]
    return [part.name for part in descendants(pattern) if isinstance(part, tree.BindPat)]
