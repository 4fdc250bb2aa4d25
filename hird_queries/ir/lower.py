"""From a checked declaration to its IR."""

from __future__ import annotations

from typing import assert_never

from hird_db import Database, query
from hird_queries.check import has_errors
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import actor_rows, body_typing
from hird_queries.infer.type_needs import type_parameters
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower_body import BodyLowering
from hird_queries.resolve.extern_modules import extern_target, read_path
from hird_queries.syntax import tree
from hird_queries.syntax.parens import alternatives_of
from hird_queries.syntax.parse import parse
from hird_queries.types.definitions import declared_adt
from hird_queries.types.interfaces import (
    actor_members,
    actor_signature,
    function_signature,
    tool_signature,
)
from hird_queries.types.supervisors import child_declaration, read_supervisor, supervision_tree
from hird_queries.types.terms import UNKNOWN, UNKNOWN_ROW, Fn, Row, TypeTooLargeError
from hird_queries.types.walk import SOLVED, make_row


@query
def lower(db: Database, decl: DeclId) -> ir.Decl | None:
    """A declaration's IR. It holds no line numbers, so moving the declaration keeps it.

    None for what has no node (`module`, `use`, aliases and effects), for a declaration with an
    error, and for one that names something broken.
    """
    node = parse(db, decl)
    if node is None or has_errors(db, decl):
        return None
    if isinstance(node, tree.TypeDecl):
        return _adt(db, decl)
    if isinstance(node, tree.ToolDecl):
        tool = tool_signature(db, decl)
        if tool is None:
            return None
        return ir.Tool(decl.name, tool.params, tool.input, tool.output, tool.row)
    if isinstance(node, tree.ExternModuleDecl):
        found = read_path(decl, node.path)
        return None if isinstance(found, str) else ir.ExternModule(*found[:3])
    if isinstance(node, tree.ExternDecl):
        signature, target = function_signature(db, decl), extern_target(db, decl)
        if signature is None or target is None:
            return None
        return ir.Extern(decl.name, signature.type, *target)
    if isinstance(node, tree.FnDecl | tree.ActorDecl | tree.SupervisorDecl):
        body = BodyLowering(db, body_typing(db, decl), node)
        lowered = _with_bodies(db, decl, body, node)
        return None if body.broken else lowered
    if isinstance(
        node, tree.ModuleLine | tree.UseDecl | tree.AliasDecl | tree.EffectDecl | tree.BrokenDecl
    ):
        return None
    assert_never(node)


def lower_partly(db: Database, decl: DeclId) -> ir.Decl | None:
    """Like `lower`, but a faulty body has IR too, with `ir.Error` nodes and unknown types.

    It is for reading: no code can be made from it. The declaration must still parse, and an actor
    must have its members.
    """
    whole, node = lower(db, decl), parse(db, decl)
    if whole is not None or not isinstance(
        node, tree.FnDecl | tree.ActorDecl | tree.SupervisorDecl
    ):
        return whole
    try:
        return _with_bodies(db, decl, BodyLowering(db, body_typing(db, decl), node), node)
    except TypeTooLargeError:
        return None


def _with_bodies(
    db: Database,
    decl: DeclId,
    body: BodyLowering,
    node: tree.FnDecl | tree.ActorDecl | tree.SupervisorDecl,
) -> ir.Decl | None:
    if isinstance(node, tree.FnDecl):
        function = lower_function(body, node)
        function.type_parameters = type_parameters(db, decl)
        return function
    if isinstance(node, tree.ActorDecl):
        return _actor(db, decl, body, node)
    return _supervisor(db, decl, body, node)


def lower_function(body: BodyLowering, node: tree.FnDecl) -> ir.Function:
    type_ = body.type_of(node.name)
    result, row = (type_.result, type_.row) if isinstance(type_, Fn) else (UNKNOWN, UNKNOWN_ROW)
    params = body.parameters([param.name for param in node.signature.params])
    return ir.Function(node.name.text, params, result, row, body.expr(node.body))


def supervisor_row(db: Database, decl: DeclId) -> Row:
    """All that its children and their `start_args` are known to perform."""
    rows: list[Row] = []
    for part in supervision_tree(db, decl):
        if part.kind == "supervisor":
            rows += [SOLVED.row(row) for row in body_typing(db, part).start_rows]
        else:
            rows.append(actor_rows(db, part).summary)
    return make_row([effect for row in rows for effect in row.effects], None)


def _adt(db: Database, decl: DeclId) -> ir.Adt:
    info = declared_adt(db, decl)
    assert info is not None
    return ir.Adt(info.name, info.params, info.constructors, info.opaque)


def _actor(db: Database, decl: DeclId, body: BodyLowering, node: tree.ActorDecl) -> ir.Actor | None:
    signature, members = actor_signature(db, decl), actor_members(node)
    if signature is None or isinstance(members, list):
        return None
    params = body.parameters([param.name for param in members.init.signature.params])
    rows = actor_rows(db, decl)
    init = ir.Init(members.init.start, params, rows.init, body.expr(members.init.body))
    handlers: list[ir.MessageHandler] = []
    for member in node.members:
        if isinstance(member, tree.HandlerMember):
            state, row = body.pattern(member.state), body.typing.rows.get(member, UNKNOWN_ROW)
            shared = body.expr(member.body)
            for message in map(body.pattern, alternatives_of(member.message)):
                if not isinstance(message, ir.ConstructorPattern):
                    message = ir.ConstructorPattern(message.type, "", "", "_", ())
                handlers.append(ir.MessageHandler(member.start, message, state, row, shared))
    migrate = None
    if (written := members.migrate) is not None:
        old = body.parameters([param.name for param in written.signature.params])
        migrate = ir.Migrate(written.start, old, body.expr(written.body))
    message_type = _adt(db, decl)
    return ir.Actor(
        decl.name, signature.state, message_type, init, tuple(handlers), migrate, rows.summary
    )


def _supervisor(
    db: Database, decl: DeclId, body: BodyLowering, node: tree.SupervisorDecl
) -> ir.Supervisor:
    spec = read_supervisor(node, [])
    children: list[ir.ChildSpec] = []
    for child in spec.children:
        named = child_declaration(db, decl.module, child)
        signature = None if named is None else actor_signature(db, named)
        body.broken = body.broken or named is None or (child.space == "actor" and not signature)
        if child.id and child.name and child.restart:
            named = named or DeclId("", child.space, child.name.name)
            start_args = None if child.start_args is None else body.expr(child.start_args)
            key = (*(signature.params if signature else ()), UNKNOWN)[0] if child.key else None
            children.append(
                ir.ChildSpec(child.id.name, named, start_args, key, child.restart, child.name.start)
            )
    policy = (spec.strategy or "", spec.intensity or 0, spec.period or 0)
    return ir.Supervisor(decl.name, *policy, tuple(children), supervisor_row(db, decl))
