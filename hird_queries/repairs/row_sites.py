"""The places where a row is written, and what their bodies would perform if other rows changed.

The checker itself infers the bodies again, under assumed signatures. So discharge, handler arms
and row variables mean here exactly what they mean to `hird check`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Final

from attrs import frozen

from hird_db import Database, query
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import infer_bodies
from hird_queries.infer.functions import check_group, new_context
from hird_queries.infer.groups import Group, group_of, is_inferred
from hird_queries.infer.typing_record import Typing
from hird_queries.syntax import tree
from hird_queries.syntax.parens import handler_name
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import descendants
from hird_queries.types.display import type_variable_names
from hird_queries.types.interfaces import actor_row, actor_signature, function_signature
from hird_queries.types.terms import (
    UNKNOWN_ROW,
    UNKNOWN_TAIL,
    Effect,
    Param,
    Row,
    RowParam,
    RowVar,
    Tail,
    Type,
    Var,
)
from hird_queries.types.walk import SOLVED, Instantiation, Rewriter, Supply, find, make_row

_MUST_BE_PURE: Final = ("C0049", "C0051")


@frozen
class RowSite:
    """A function, `init`, a handler or an actor's summary, as it is written now."""

    decl: DeclId
    name: str
    node: tree.FnDecl | tree.FnMember | tree.HandlerMember | tree.ActorDecl
    declared: Row

    @property
    def signature(self) -> tree.Signature | None:
        return self.node.signature if isinstance(self.node, tree.FnDecl | tree.FnMember) else None

    @property
    def written(self) -> tree.RowExpr | None:
        node = self.node
        return node.signature.row if isinstance(node, tree.FnDecl | tree.FnMember) else node.row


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
    if isinstance(node, tree.FnDecl) and (function := function_signature(db, decl)):
        return (RowSite(decl, decl.name, node, function.type.row),)
    actor = actor_signature(db, decl) if isinstance(node, tree.ActorDecl) else None
    if actor is None or not isinstance(node, tree.ActorDecl):
        return ()
    sites: list[RowSite] = []
    for member in node.members:
        if isinstance(member, tree.FnMember):
            sites.append(RowSite(decl, f"{decl.name}.init", member, actor.init_row))
        elif isinstance(member, tree.HandlerMember):
            message = handler_name(member)
            row = actor_row(db, decl.module, member.row, [])
            sites.append(RowSite(decl, f"{decl.name}.{message}", member, row))
    return tuple(sites)


@query
def summary_of(db: Database, decl: DeclId) -> Summary | None:
    """None unless the declaration is an actor whose summary can be read."""
    node = parse(db, decl)
    actor = actor_signature(db, decl) if isinstance(node, tree.ActorDecl) else None
    if actor is None or not isinstance(node, tree.ActorDecl) or actor.summary.tail is UNKNOWN_TAIL:
        return None
    declarers = Counter(effect for site in sites_of(db, decl) for effect in site.declared.effects)
    return Summary(RowSite(decl, decl.name, node, actor.summary), declarers)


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
        cx = new_context(db, first.module, node, typing)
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
    return _SignatureTerms(site, variables or Instantiation(Supply(), rigid=True)).body_row(row)


class _SignatureTerms(Rewriter):
    """Turns a body's variables back into the names that its signature gives them."""

    def __init__(self, site: RowSite, variables: Instantiation) -> None:
        self.declared = site.declared
        self.variables = variables
        self.names: dict[Type, Type] = {find(v): Param(n) for n, v in variables.variables.items()}
        self.tails: dict[Tail, Tail] = {}
        for name, variable in variables.tails.items():
            link: Tail | None = variable
            while link is not None and link is not UNKNOWN_TAIL:
                self.tails.setdefault(link, RowParam(name))
                link = link.ref.tail if isinstance(link, RowVar) and link.ref else None
        words = () if site.signature is None else descendants(site.signature)
        taken = {word.text for word in words if isinstance(word, tree.Name)}
        self.unused = (name for name in type_variable_names() if name not in taken)

    def body_row(self, row: Row) -> Row:
        declared = {SOLVED.effect(self.variables.effect(e)): e for e in self.declared.effects}
        solved = [SOLVED.effect(effect) for effect in row.effects]
        effects = [declared.get(effect) or self.effect(effect) for effect in solved]
        if row.tail is not None and row.tail not in self.tails:
            # Nothing fixes this tail, so it stands for whatever else is declared.
            return make_row([*effects, *self.declared.effects], self.declared.tail)
        return make_row(effects, None if row.tail is None else self.tails[row.tail])

    def leaf(self, type_: Type) -> Type:
        free = isinstance(type_, Var) or (isinstance(type_, Param) and not self.variables.rigid)
        if free and type_ not in self.names:
            self.names[type_] = Param(next(self.unused))
        return self.names.get(type_, type_)

    def tail(self, tail: Tail) -> Row | Tail:
        return tail if tail is UNKNOWN_TAIL else self.tails.get(tail, Row(()))
