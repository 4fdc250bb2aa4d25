"""Expanding type aliases, and finding their cycles."""

from __future__ import annotations

from collections.abc import Sequence

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.problems import Stop, at
from hird_queries.resolve.outline import distinct_names
from hird_queries.resolve.symbols import Symbol
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.annotations import Alias, TypeReader


@firewall(ranks.ALIAS)
def module_aliases(db: Database, module: str) -> dict[DeclId, Alias | Diagnostic]:
    """All of a module's aliases at once, because source order decides where a cycle is closed."""
    expanded: dict[DeclId, Alias | Diagnostic] = {}
    chain: dict[DeclId, None] = {}

    def expand(decl: DeclId) -> None:
        node = parse(db, decl)
        if decl in expanded or not isinstance(node, tree.AliasDecl):
            return
        params = distinct_names(node.params)
        chain[decl] = None
        try:
            expanded[decl] = Alias(params, TypeReader(db, module, follow, params).type(node.body))
        except Stop as stop:
            expanded[decl] = stop.diagnostic
        del chain[decl]

    def follow(decl: DeclId, mention: tree.TypeName) -> Alias | None:
        if decl.module != module:
            return alias(db, decl)
        if decl in chain:
            raise Stop(_cycle(mention, [*chain][[*chain].index(decl) :]))
        expand(decl)
        found = expanded.get(decl)
        return found if isinstance(found, Alias) else None

    for decl in module_decls(db, module) or ():
        if decl.kind == "alias":
            expand(decl)
    return expanded


@firewall(ranks.ALIAS)
def alias(db: Database, decl: DeclId) -> Alias | None:
    """One alias with the aliases in it expanded, or None if it is broken."""
    found = module_aliases(db, decl.module).get(decl)
    return found if isinstance(found, Alias) else None


@firewall(ranks.INTERFACE)
def alias_problem(db: Database, decl: DeclId) -> Diagnostic | None:
    found = module_aliases(db, decl.module).get(decl)
    return found if isinstance(found, Diagnostic) else None


def type_reader(
    db: Database,
    module: str,
    closed: Sequence[str] | None = None,
    mentions: dict[tree.Node, Symbol] | None = None,
) -> TypeReader:
    """A reader for any annotation outside an alias."""
    return TypeReader(db, module, lambda decl, _: alias(db, decl), closed, mentions)


def _cycle(mention: tree.TypeName, chain: list[DeclId]) -> Diagnostic:
    path = " → ".join([decl.name for decl in [*chain, chain[0]]])
    message = f"the alias `{chain[0].name}` contains itself: {path}"
    help = "a recursive type needs a constructor: declare it with `type` instead of `type alias`"
    return at(mention, "C0059", message, "this closes the cycle", help)
