"""The signatures of functions, tools and actors, and the values that they define.

Each `read_…` function raises `Stop` at a fault. Its query gives None instead: the name is broken,
and checking the declaration itself reports why.
"""

from __future__ import annotations

from typing import Final, NamedTuple

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.problems import Stop, also, at, type_too_large
from hird_queries.resolve.outline import distinct_names, message_declaration
from hird_queries.resolve.symbols import Symbol
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.aliases import type_reader
from hird_queries.types.annotations import TypeReader
from hird_queries.types.definitions import constructors_by_name, declared_adt, own_type
from hird_queries.types.predeclared import constructor_value
from hird_queries.types.reach import wire_fault, wire_types
from hird_queries.types.signatures import (
    ActorSignature,
    FunctionSignature,
    Shown,
    ToolSignature,
    Value,
)
from hird_queries.types.terms import UNKNOWN, UNKNOWN_ROW, Effect, Fn, Row, Type, TypeTooLargeError
from hird_queries.types.walk import make_row

_MEMBER_FORMS: Final = {
    "message": "message: Name = Ctor | Ctor(…)",
    "state": "state: Type",
    "init": "init: fn(…) = …",
}
_MIGRATE_FORM: Final = "migrate: fn(old: OldState) = …"
WIRE_HELP: Final = "every tool call is recorded, so pass plain data, such as an id, instead"


def signature_node(node: tree.Decl | None) -> tree.Signature | None:
    if isinstance(node, tree.FnDecl | tree.ExternDecl | tree.BrokenDecl):
        return node.signature
    return None


@firewall(ranks.INTERFACE)
def function_signature(db: Database, decl: DeclId) -> FunctionSignature | None:
    """The written signature of a function or extern. Editing the body leaves it equal."""
    node = signature_node(parse(db, decl))
    if node is None or (decl.kind == "extern" and node.result is None):
        return None
    try:
        return read_function(type_reader(db, decl.module), node)
    except Stop:
        return None


def read_function(reader: TypeReader, node: tree.Signature) -> FunctionSignature:
    params = reader.params(node.params)
    result = UNKNOWN if node.result is None else reader.type(node.result)
    names = tuple([param.name.text for param in node.params])
    return FunctionSignature(names, _function(node, params, result, reader.own_row(node.row)))


@firewall(ranks.INTERFACE)
def tool_signature(db: Database, decl: DeclId) -> ToolSignature | None:
    node = parse(db, decl)
    try:
        return read_tool(db, decl, node) if isinstance(node, tree.ToolDecl) else None
    except Stop:
        return None


def read_tool(db: Database, decl: DeclId, node: tree.ToolDecl) -> ToolSignature:
    params, name = distinct_names(node.params), node.name.text
    reader = type_reader(db, decl.module, params)
    input_, output, row = reader.type(node.input), reader.type(node.output), reader.row(node.row)
    own = Effect("Tool", (own_type(db, decl, name),))
    function = _function(node, (input_,), output, make_row([own, *row.effects], row.tail))
    for role, type_ in wire_types(function):
        fault = wire_fault(db, type_)
        if fault is not None:
            raise Stop(not_recordable(node.name, name, role, fault))
    return ToolSignature(params, input_, output, row, function)


def not_recordable(where: tree.Node, tool: str, role: str, fault: str) -> Diagnostic:
    message = f"the {role} of tool `{tool}` cannot be recorded: {fault}"
    return at(where, "C0032", message, "not plain data", WIRE_HELP)


class ActorMembers(NamedTuple):
    message: tree.TypeDecl
    state: tree.TypeExpr
    init: tree.FnMember
    migrate: tree.FnMember | None


def actor_members(node: tree.ActorDecl) -> ActorMembers | list[Diagnostic]:
    """The named members of an actor, or what is wrong with them."""
    actor = node.name.text
    named: dict[str, tree.FnMember | tree.TypeMember] = {}
    problems: list[Diagnostic] = []
    for member in node.members:
        if isinstance(member, tree.HandlerMember):
            continue
        name = member.name.text
        if name not in _MEMBER_FORMS and name != "migrate":
            message = f"actor `{actor}` cannot have a member `{name}`"
            help = "an actor has `state`, `message`, `init`, handlers, and perhaps `migrate`"
            problems.append(at(member.name, "C0035", message, "unknown member", help))
        elif name in named:
            message = f"actor `{actor}` has a second `{name}`"
            first = also(named[name].name, "first given here")
            problems.append(at(member.name, "C0035", message, "repeated", "keep one", first))
        else:
            named[name] = member
    if problems:
        return problems
    for name, form in _MEMBER_FORMS.items():
        if name not in named:
            message = f"actor `{actor}` has no `{name}`"
            return [at(node.name, "C0035", message, "a member is missing", f"add `{form}`")]
    declared, state, init = message_declaration(node), named["state"], named["init"]
    if declared is None:
        name = "message"
    elif not isinstance(state, tree.TypeMember) or state.ctors is not None:
        name = "state"
    elif not isinstance(init, tree.FnMember):
        name = "init"
    elif (migrate := named.get("migrate")) is None or isinstance(migrate, tree.FnMember):
        return ActorMembers(declared, state.type, init, migrate)
    else:
        name = "migrate"
    message = f"the `{name}` of actor `{actor}` has the wrong form"
    form = _MEMBER_FORMS.get(name, _MIGRATE_FORM)
    return [at(named[name].name, "C0035", message, "malformed", f"write `{form}`")]


def is_migrate(member: tree.Node) -> bool:
    return isinstance(member, tree.FnMember) and member.name.text == "migrate"


def migrated_types(db: Database, decl: DeclId, migrate: tree.FnMember) -> tuple[Type, ...]:
    """The types of its parameters, of which it should have one. Raises `Stop`."""
    return type_reader(db, decl.module, ()).params(migrate.signature.params)


@firewall(ranks.INTERFACE)
def actor_signature(db: Database, decl: DeclId) -> ActorSignature | None:
    """An actor as others see it. Editing `init`'s body or a handler leaves it equal."""
    node = parse(db, decl)
    if not isinstance(node, tree.ActorDecl) or isinstance(members := actor_members(node), list):
        return None
    try:
        return read_actor(db, decl, node, members)
    except Stop:
        return None


def read_actor(
    db: Database, decl: DeclId, node: tree.ActorDecl, members: ActorMembers
) -> ActorSignature:
    reader = type_reader(db, decl.module, ())
    state = reader.type(members.state)
    signature = members.init.signature
    params = reader.params(signature.params)
    return ActorSignature(
        state,
        own_type(db, decl, members.message.name.text),
        tuple([param.name.text for param in signature.params]),
        params,
        reader.own_row(signature.row),
    )


def actor_row(
    db: Database, module: str, node: tree.RowExpr | None, diagnostics: list[Diagnostic]
) -> Row:
    """A handler's row or the summary as written: unknown if it has a fault, or is `! {..}`."""
    try:
        return type_reader(db, module, ()).own_row(node)
    except Stop as stop:
        diagnostics.append(stop.diagnostic)
        return UNKNOWN_ROW


@firewall(ranks.DEFINITION)
def value_of(db: Database, symbol: Symbol) -> Value | None:
    """The value that a symbol names, or None if it is broken. Its siblings leave it equal.

    So does a change of alias alone, which makes its type unfit to show: see `value_as_written`.
    """
    return _read_value(db, symbol)


def value_as_written(db: Database, symbol: Symbol) -> Value | None:
    """`value_of`, for those whose results show the aliases in its type."""
    return _with_aliases(db, symbol)[0]


@firewall(ranks.DEFINITION)
def _with_aliases(db: Database, symbol: Symbol) -> tuple[Value | None, Shown]:
    value = _read_value(db, symbol)
    return value, Shown(UNKNOWN if value is None else value.type)


def _read_value(db: Database, symbol: Symbol) -> Value | None:
    decl = symbol.decl
    if decl is None or symbol.kind == "broken":
        return None
    if symbol.kind == "constructor":
        info, ctor = declared_adt(db, decl), constructors_by_name(db, decl).get(symbol.name)
        if info is None or ctor is None or ctor.broken:
            return None
        return constructor_value(info, ctor, decl)
    if symbol.kind == "tool_function":
        tool = tool_signature(db, decl)
        if tool is None:
            return None
        return Value(symbol, tool.function, generic_tool=bool(tool.params))
    signature = function_signature(db, decl)
    return None if signature is None else Value(symbol, signature.type)


def _function(where: tree.Node, params: tuple[Type, ...], result: Type, row: Row) -> Fn:
    try:
        return Fn(params, result, row)
    except TypeTooLargeError:
        raise Stop(type_too_large(where)) from None
