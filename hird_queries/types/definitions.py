"""Algebraic types and their constructors."""

from __future__ import annotations

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.problems import Stop, type_too_large
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.outline import distinct_names, message_declaration
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.aliases import type_reader
from hird_queries.types.predeclared import PREDECLARED_ADTS, type_module
from hird_queries.types.row_parameters import row_parameter_names
from hird_queries.types.signatures import AdtInfo, CtorInfo
from hird_queries.types.terms import MAX_TYPE_SIZE, UNKNOWN, Con, Param, Row, RowArg, RowParam, Type

Family = tuple[tuple[str, int], ...]
"""The name and number of fields of each constructor of a type, in order."""


def type_declaration(node: tree.Decl | None) -> tree.TypeDecl | None:
    """The declaration itself, or the message type of an actor."""
    if isinstance(node, tree.ActorDecl):
        return message_declaration(node)
    return node if isinstance(node, tree.TypeDecl) else None


@firewall(ranks.INTERFACE)
def declared_adt(db: Database, decl: DeclId) -> AdtInfo | None:
    """The type that a `type` or an `actor` declares. An actor's bodies leave it equal."""
    node = type_declaration(parse(db, decl))
    return None if node is None else read_adt(db, decl, node, [])


def read_adt(
    db: Database, decl: DeclId, node: tree.TypeDecl, diagnostics: list[Diagnostic]
) -> AdtInfo:
    params = distinct_names(node.params)
    reader = type_reader(db, decl.module, params, rows=row_parameter_names(db, decl, params))
    ctors: list[CtorInfo] = []
    for ctor in node.ctors:
        try:
            fields = tuple([reader.type(field) for field in ctor.fields])
            if sum([field.size for field in fields]) + len(params) + 3 > MAX_TYPE_SIZE:
                raise Stop(type_too_large(ctor))  # as a function, it would be over the limit
            ctors.append(CtorInfo(ctor.name.text, fields))
        except Stop as stop:
            diagnostics.append(stop.diagnostic)
            ctors.append(CtorInfo(ctor.name.text, (UNKNOWN,) * len(ctor.fields), broken=True))
    name = node.name.text
    return AdtInfo(name, params, own_type(db, decl, name, params), tuple(ctors), node.opaque)


def own_type(db: Database, decl: DeclId, name: str, params: tuple[str, ...] = ()) -> Type:
    """The type that `decl` declares, as seen from inside it: unknown if its name is broken."""
    symbol = lookup(db, decl.module, "type", name)
    if symbol is None or symbol.kind == "broken":
        return UNKNOWN
    rows = row_parameter_names(db, decl, params)
    args: list[Type] = [RowArg(Row((), RowParam(it))) if it in rows else Param(it) for it in params]
    return Con(type_module(db, decl, name), name, tuple(args))


def adt(db: Database, module: str, name: str) -> AdtInfo | None:
    """The definition behind `Con(module, name)`. Built-in types and tool markers have none."""
    if not module:
        return PREDECLARED_ADTS.get(name)
    decl = declaration_of_type(db, Con(module, name))
    return None if decl is None or decl.kind == "tool" else declared_adt(db, decl)


def declaration_of_type(db: Database, type_: Type) -> DeclId | None:
    """The `type`, actor or tool that declares a named type, unless it is broken."""
    if not isinstance(type_, Con) or not type_.module:
        return None
    symbol = lookup(db, type_.module, "type", type_.name)
    return symbol.decl if symbol is not None and symbol.kind in ("adt", "tool") else None


@firewall(ranks.DEFINITION)
def constructors_by_name(db: Database, decl: DeclId) -> dict[str, CtorInfo]:
    info = declared_adt(db, decl)
    return {} if info is None else {ctor.name: ctor for ctor in info.constructors}


@firewall(ranks.DEFINITION)
def constructor_family(db: Database, decl: DeclId) -> Family:
    """All that coverage needs of a type: changing a field's type leaves it equal."""
    info = declared_adt(db, decl)
    return () if info is None else family_of(info)


def family_of(info: AdtInfo) -> Family:
    return tuple({ctor.name: len(ctor.fields) for ctor in info.constructors}.items())
