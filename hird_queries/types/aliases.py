"""Expanding type aliases and effect aliases, and finding their cycles."""

from __future__ import annotations

from collections.abc import Sequence

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.problems import Stop, at, type_too_large
from hird_queries.resolve.outline import distinct_names
from hird_queries.resolve.symbols import Symbol
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.annotations import TypeReader
from hird_queries.types.row_parameters import row_parameter_names
from hird_queries.types.signatures import Alias
from hird_queries.types.terms import RowArg, TypeTooLargeError


@firewall(ranks.ALIAS)
def module_aliases(db: Database, module: str) -> dict[DeclId, Alias | Diagnostic]:
    """All of a module's aliases at once, because source order decides where a cycle is closed."""
    expanded: dict[DeclId, Alias | Diagnostic] = {}
    chain: dict[DeclId, None] = {}

    def expand(decl: DeclId) -> None:
        node = parse(db, decl)
        if decl in expanded or not isinstance(node, tree.AliasDecl):
            return
        params, body = distinct_names(node.params), node.body
        reader = TypeReader(db, module, follow, params, rows=row_parameter_names(db, decl, params))
        chain[decl] = None
        try:
            is_row = isinstance(body, tree.RowExpr)
            meaning = RowArg(reader.row_argument(body)) if is_row else reader.type(body)
            expanded[decl] = Alias(params, meaning)
        except TypeTooLargeError:
            expanded[decl] = type_too_large(body)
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
        if decl.kind in ("alias", "effect_alias"):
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
    rows: Sequence[str] = (),
) -> TypeReader:
    """A reader for any annotation outside an alias."""
    return TypeReader(db, module, lambda decl, _: alias(db, decl), closed, mentions, rows)


def _cycle(mention: tree.TypeName, chain: list[DeclId]) -> Diagnostic:
    path = " → ".join([decl.name for decl in [*chain, chain[0]]])
    message = f"the alias `{chain[0].name}` contains itself: {path}"
    help = "a recursive type needs a constructor: declare it with `type` instead of `type alias`"
    if all(decl.kind == "effect_alias" for decl in chain):
        help = "move the effects that they share into an alias that names none of them"
    return at(mention, "C0059", message, "this closes the cycle", help)
