"""What each declaration refers to, and how, read from its IR: whom a `send` reaches takes types."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, assert_never

from hird_db import Database, query
from hird_queries.graphs import closure
from hird_queries.ids import KINDS_WITH_BODIES, DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.forms import receiver
from hird_queries.ir.lower import lower, lower_partly
from hird_queries.ir.walk import children
from hird_queries.types.definitions import declaration_of_type
from hird_queries.types.terms import PURE, Con, Effect, Row, Type

ReferenceKind = Literal["call", "reference", "handler", "spawn", "send", "supervise", "child"]


class PlacedLink(NamedTuple):
    target: DeclId
    """A function, extern, tool, actor or supervisor."""
    kind: ReferenceKind
    offset: int
    """From the first token of the declaration that refers."""
    member: str | None
    """In an actor, `init` or a handler's constructor; in a supervisor, the child's id."""
    form: str = ""
    """The keyword of a process form, or `install` anywhere in the handler of such a block."""


class Link(NamedTuple):
    """A `PlacedLink` without its place."""

    target: DeclId
    kind: ReferenceKind
    form: str


@query
def references(db: Database, decl: DeclId) -> tuple[PlacedLink, ...]:
    """A declaration's references in source order, broken or not. Moving it keeps them."""
    node = lower_partly(db, decl) if decl.kind in KINDS_WITH_BODIES else None
    found = [ref for member, body in bodies(node) for ref in _references_in(db, body, member)]
    if isinstance(node, ir.Supervisor):
        found += [
            PlacedLink(spec.decl, "child", spec.offset, spec.id)
            for spec in node.children
            if spec.decl.module
        ]
    return tuple(sorted(found, key=lambda reference: reference.offset))


@query
def links(db: Database, decl: DeclId) -> frozenset[Link]:
    """An edit leaves these equal unless it changes whom the declaration refers to, or how.

    What is broken has none, since it cannot run.
    """
    found = references(db, decl) if decl.kind in KINDS_WITH_BODIES and lower(db, decl) else ()
    return frozenset([Link(ref.target, ref.kind, ref.form) for ref in found])


def reached(db: Database, roots: Iterable[DeclId], follow: Callable[[Link], bool]) -> set[DeclId]:
    """The roots, and all that the links which `follow` accepts lead to from them."""
    return set(closure(roots, lambda decl: [it.target for it in links(db, decl) if follow(it)]))


def bodies(node: ir.Decl | None) -> list[tuple[str | None, ir.Expr]]:
    """The expressions of a declaration, each with its member's name."""
    if isinstance(node, ir.Function):
        return [(None, node.body)]
    if isinstance(node, ir.Actor):
        handlers = [(handler.message.name, handler.body) for handler in node.handlers]
        migrate = [] if node.migrate is None else [("migrate", node.migrate.body)]
        return [("init", node.init.body), *handlers, *migrate]
    if isinstance(node, ir.Supervisor):
        return [(spec.id, spec.start_args) for spec in node.children if spec.start_args]
    if node is None or isinstance(node, ir.Adt | ir.Tool | ir.Extern | ir.ExternModule):
        return []
    assert_never(node)


def member_rows(node: ir.Decl | None) -> dict[str | None, Row]:
    """The row of an actor or a supervisor, under None, and those of an actor's members."""
    rows: dict[str | None, Row] = {}
    if isinstance(node, ir.Actor | ir.Supervisor):
        rows[None] = node.row
    if isinstance(node, ir.Actor):
        rows["init"] = node.init.row
        if node.migrate is not None:
            rows["migrate"] = PURE
        rows.update((handler.message.name, handler.row) for handler in node.handlers)
    return rows


def declarer(db: Database, type_: Type, kind: Literal["actor", "tool"]) -> DeclId | None:
    """The actor that owns a message type, or the tool that a marker type stands for."""
    decl = declaration_of_type(db, type_)
    return decl if decl and decl.kind == kind else None


def tools_among(db: Database, effects: Iterable[Effect]) -> list[DeclId]:
    tools = [declarer(db, effect.args[0], "tool") for effect in effects if effect.head == "Tool"]
    return sorted({tool for tool in tools if tool is not None})


def named_by(expr: ir.Expr) -> DeclId | None:
    """The function, tool or extern that an expression is the name of."""
    if isinstance(expr, ir.FunctionRef):
        return DeclId(expr.module, "fn", expr.name)
    if isinstance(expr, ir.ToolRef):
        return DeclId(expr.module, "tool", expr.tool)
    if isinstance(expr, ir.ExternRef):
        return DeclId(expr.module, "extern", expr.name)
    return expr.names if isinstance(expr, ir.Error) else None


def _references_in(db: Database, body: ir.Expr, member: str | None) -> Iterator[PlacedLink]:
    pending: list[tuple[ir.Expr, ReferenceKind, str]] = [(body, "reference", "")]
    while pending:
        expr, use, within = pending.pop()
        if target := named_by(expr):
            yield PlacedLink(target, use, expr.offset, member, within)
        elif link := _form_link(db, expr):
            yield PlacedLink(link.target, link.kind, expr.offset, member, link.form)
        if isinstance(expr, ir.Handle):
            block = "install" if expr.install else within
            pending += [(arm.handler, "handler", block) for arm in expr.arms]
            pending.append((expr.body, "reference", within))
        else:
            called = expr.func if isinstance(expr, ir.App) else None
            for part in children(expr):
                pending.append((part, "call" if part is called else "reference", within))


def _form_link(db: Database, expr: ir.Expr) -> Link | None:
    if not isinstance(expr, ir.Form):
        return None
    keyword, owner = expr.keyword, expr.owner
    if owner is not None:
        return Link(owner, "spawn" if owner.kind == "actor" else "supervise", keyword)
    if (pid := receiver(expr)) and isinstance(pid.type, Con) and pid.type.args:
        actor = declarer(db, pid.type.args[0], "actor")
        return None if actor is None else Link(actor, "send", keyword)
    return None
