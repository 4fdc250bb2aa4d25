"""The places where a row is written, and what their bodies would perform if other rows changed.

The checker itself infers the bodies again, under assumed signatures. So discharge, handler arms
and row variables mean here exactly what they mean to `hird check`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Final

from attrs import field, frozen

from hird_db import Database, query
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import actor_rows, infer_bodies
from hird_queries.infer.functions import check_group, declared_type, new_context
from hird_queries.infer.groups import Group, group_of, is_inferred
from hird_queries.infer.inferred_rows import RowOwner, written_row
from hird_queries.infer.signature_terms import SignatureTerms
from hird_queries.infer.typing_record import Typing
from hird_queries.syntax import tree
from hird_queries.syntax.parens import handler_name
from hird_queries.syntax.parse import parse
from hird_queries.types.interfaces import actor_signature, is_migrate
from hird_queries.types.terms import (
    UNKNOWN_ROW,
    UNKNOWN_TAIL,
    Effect,
    Row,
    Type,
)
from hird_queries.types.walk import (
    SOLVED,
    as_written,
    make_row,
)

_MUST_BE_PURE: Final = ("C0049", "C0051")


@frozen
class RowSite:
    """A function, `init`, a handler or an actor's summary, as it is written now."""

    decl: DeclId
    name: str
    node: RowOwner
    declared: Row = field(eq=as_written)
    """For a `! {..}`, the row that is inferred."""

    @property
    def signature(self) -> tree.Signature | None:
        return self.node.signature if isinstance(self.node, tree.FnDecl | tree.FnMember) else None

    @property
    def written(self) -> tree.RowExpr | None:
        return written_row(self.node)


@frozen
class Findings:
    """What inferring one unit shows."""

    performed: dict[RowSite, Row]
    """In the terms of each site's signature. A row that an error leaves unknown is absent."""
    inferred: dict[DeclId, Type]
    impure: dict[tuple[DeclId, int], Diagnostic]
    """The `install` handlers and `start_args` that have effects, by their place."""


@frozen
class Summary:
    site: RowSite
    declarers: Counter[Effect]
    """How many of the actor's members declare each effect."""


def unit_of(db: Database, decl: DeclId) -> Group:
    """The declarations that must be inferred together with one."""
    return group_of(db, decl) if is_inferred(parse(db, decl)) else (decl,)


@query
def sites_of(db: Database, decl: DeclId) -> tuple[RowSite, ...]:
    """The sites with a body, in source order."""
    node = parse(db, decl)
    if isinstance(node, tree.FnDecl) and (function := declared_type(db, decl)):
        return (RowSite(decl, decl.name, node, function.row),)
    actor = actor_signature(db, decl) if isinstance(node, tree.ActorDecl) else None
    if actor is None or not isinstance(node, tree.ActorDecl):
        return ()
    sites: list[RowSite] = []
    rows = actor_rows(db, decl)
    handlers = iter(rows.handlers)
    for member in node.members:
        if isinstance(member, tree.FnMember) and not is_migrate(member):
            sites.append(RowSite(decl, f"{decl.name}.init", member, rows.init))
        elif isinstance(member, tree.HandlerMember):
            message = handler_name(member)
            sites.append(RowSite(decl, f"{decl.name}.{message}", member, next(handlers)))
    return tuple(sites)


@query
def summary_of(db: Database, decl: DeclId) -> Summary | None:
    """None unless the declaration is an actor whose summary can be read."""
    node, summary = parse(db, decl), actor_rows(db, decl).summary
    if (
        not (isinstance(node, tree.ActorDecl) and sites_of(db, decl))
        or summary.tail is UNKNOWN_TAIL
    ):
        return None
    declarers = Counter(effect for site in sites_of(db, decl) for effect in site.declared.effects)
    return Summary(RowSite(decl, decl.name, node, summary), declarers)


@query
def present_findings(db: Database, unit: Group) -> Findings:
    return findings_assuming(db, unit, {}, {})


def findings_assuming(
    db: Database, unit: Group, types: Mapping[DeclId, Type], rows: Mapping[DeclId, Row]
) -> Findings:
    typing, first = Typing(types, rows), unit[0]
    node = parse(db, first)
    inferred: dict[DeclId, Type] = {}
    problems: list[tuple[DeclId, Diagnostic]] = []
    if is_inferred(node):
        for decl, result in check_group(db, unit, typing).items():
            inferred[decl] = result.type
            problems += [(decl, problem) for problem in result.diagnostics]
    elif node is not None:
        cx = new_context(db, first, node, typing)
        infer_bodies(cx, first, node)
        problems = [(first, problem) for problem in cx.diagnostics]
    performed = {site: _performed(site, typing) for decl in unit for site in sites_of(db, decl)}
    return Findings(
        {site: row for site, row in performed.items() if row.tail is not UNKNOWN_TAIL},
        inferred,
        {(decl, p.start): p for decl, p in problems if p.code in _MUST_BE_PURE},
    )


def _performed(site: RowSite, typing: Typing) -> Row:
    node = site.node
    row = None if isinstance(node, tree.ActorDecl) else typing.body_rows.get(node.body)
    if row is None or row.tail is UNKNOWN_TAIL or site.declared.tail is UNKNOWN_TAIL:
        return UNKNOWN_ROW
    if row.ground and site.declared.ground:
        return row
    variables = typing.signature_variables.get(node) if isinstance(node, tree.FnDecl) else None
    terms = SignatureTerms(site.signature, variables)
    declared = {SOLVED.effect(terms.variables.effect(it)): it for it in site.declared.effects}
    effects = [declared.get(it) or terms.effect(it) for it in map(SOLVED.effect, row.effects)]
    if row.tail is not None and row.tail not in terms.tails:
        # Nothing fixes this tail, so it stands for whatever else is declared.
        return make_row([*effects, *site.declared.effects], site.declared.tail, row.aliases)
    return make_row(effects, None if row.tail is None else terms.tails[row.tail], row.aliases)
