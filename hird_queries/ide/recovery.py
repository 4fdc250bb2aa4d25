"""The tree and the types of a declaration for an editor, whether or not it parses."""

from __future__ import annotations

from typing import NamedTuple

from attrs import evolve

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.infer.actors import check_bodies
from hird_queries.infer.context import Context
from hird_queries.infer.declarations import body_typing
from hird_queries.infer.functions import check_annotated, new_context
from hird_queries.infer.supervisors import check_supervisor
from hird_queries.infer.typing_record import Typing
from hird_queries.problems import Stop
from hird_queries.resolve.outline import message_declaration
from hird_queries.resolve.symbols import Symbol
from hird_queries.syntax import tree
from hird_queries.syntax.mending import HOLE, recovered_tree
from hird_queries.syntax.parse import parse
from hird_queries.types.aliases import type_reader
from hird_queries.types.annotations import TypeReader
from hird_queries.types.definitions import read_adt
from hird_queries.types.interfaces import actor_signature, function_signature, is_migrate
from hird_queries.types.predeclared import constructor_value
from hird_queries.types.signatures import ActorSignature
from hird_queries.types.terms import UNKNOWN, UNKNOWN_ROW, Con, Fn, Type, TypeTooLargeError


class Recovered(NamedTuple):
    node: tree.Decl
    """Offsets count from the declaration's start. What had to be made up has no width, and a
    made-up name is `mending.HOLE`. A `BrokenDecl` only if nothing could be made of the text."""
    typing: Typing


@query
def recovered(db: Database, decl: DeclId) -> Recovered | None:
    """A declaration's tree and typing, or None if it is gone. A sound one has the checker's own."""
    node = recovered_tree(db, decl)
    if node is None:
        return None
    sound = node is parse(db, decl) and (
        (decl.kind != "fn" or function_signature(db, decl) is not None)
        and (decl.kind != "actor" or actor_signature(db, decl) is not None)
    )
    return Recovered(node, body_typing(db, decl) if sound else lenient_typing(db, decl, node))


def lenient_typing(db: Database, decl: DeclId, node: tree.Decl) -> Typing:
    """Type the bodies of a mended tree, taking each faulty annotation by itself as unknown."""
    typing = Typing()
    cx = new_context(db, decl, node, typing)
    if isinstance(node, tree.FnDecl):
        reader = type_reader(db, decl.module, None, typing.symbols)
        check_annotated(cx, node, _function(reader, node.signature))
    elif isinstance(node, tree.ActorDecl):
        _type_actor(cx, typing, decl, node)
    elif isinstance(node, tree.SupervisorDecl):
        check_supervisor(cx, node)
    return typing


def _type_actor(cx: Context, typing: Typing, decl: DeclId, node: tree.ActorDecl) -> None:
    reader = type_reader(cx.db, decl.module, (), typing.symbols)
    message = message_declaration(node) or tree.TypeDecl(
        0, 0, False, tree.Name(0, 0, HOLE), False, (), ()
    )
    info = read_adt(cx.db, decl, message, [])
    if info.type is UNKNOWN:  # to other declarations, but here its name will do
        info = evolve(info, type=Con(decl.module, info.name))
    for ctor in info.constructors:
        broken = Symbol("broken", ctor.name, decl)
        typing.assumed_values[broken] = constructor_value(info, ctor, decl)
    init = next(
        (m for m in node.members if isinstance(m, tree.FnMember) and not is_migrate(m)), None
    )
    members = [m for m in node.members if isinstance(m, tree.TypeMember)]
    state = _type(reader, next((m.type for m in members if m.name.text == "state"), None))
    starts = Fn((), UNKNOWN, UNKNOWN_ROW) if init is None else _function(reader, init.signature)
    signature = ActorSignature(state, info.type, (), starts.params, starts.row)
    check_bodies(cx, decl, node, message, init, signature)


def _function(reader: TypeReader, node: tree.Signature) -> Fn:
    params = tuple([_type(reader, param.type) for param in node.params])
    try:
        return Fn(params, _type(reader, node.result), reader.own_row(node.row))
    except (Stop, TypeTooLargeError):  # Only size stops this reader.
        return Fn((UNKNOWN,) * len(params), UNKNOWN, UNKNOWN_ROW)


def _type(reader: TypeReader, node: tree.TypeExpr | None) -> Type:
    try:
        return UNKNOWN if node is None else reader.type(node)
    except Stop:
        return UNKNOWN
