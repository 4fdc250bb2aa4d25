"""What there is to say about the name or the expression at an offset."""

from __future__ import annotations

from typing import NamedTuple

from hird_db import Database
from hird_queries.ide.body_display import in_place_printer
from hird_queries.ide.definitions import definition_of, scheme_of, show_adt
from hird_queries.ide.recovery import recovered
from hird_queries.ide.types_at import (
    Spot,
    closest_typed,
    is_identifier,
    solved,
    spot_at,
    spot_holding,
)
from hird_queries.infer.declarations import actor_rows, real_rows
from hird_queries.infer.messages import source_row
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.occurrences import occurrence_at
from hird_queries.resolve.symbols import BUILTIN_TYPES, PREDECLARED_HEADS
from hird_queries.resolve.targets import Occurrence, Target
from hird_queries.sources import module_decls, source_file
from hird_queries.syntax import tree
from hird_queries.types.aliases import alias
from hird_queries.types.display import Printer, show
from hird_queries.types.interfaces import tool_signature
from hird_queries.types.predeclared import PREDECLARED_ADTS
from hird_queries.types.terms import UNKNOWN, Con, Fn, Param, RowArg


class Hover(NamedTuple):
    start: int
    end: int
    signature: str
    """Of a name; an expression has its type."""
    effects: str | None = None
    """The row that a call, a keyword form, a tool or an actor performs, unless it is empty."""
    instance: str | None = None
    """The type of a generic value at this mention."""
    doc: str | None = None
    origin: str | None = None
    """The defining module, if it is another."""


def hover(db: Database, module: str, offset: int) -> Hover | None:
    spot = spot_at(db, module, offset)
    if spot is None:
        return None
    if not is_identifier(spot.token):  # A pointer is over a character, not between two.
        spot = spot_holding(db, module, offset) or spot
    if spot.token.kind == ".." and (inferred := _inferred_row(db, spot)):
        return inferred
    name = occurrence_at(db, module, spot.base + spot.token.start)
    if name is None or name.end < spot.base + spot.token.end:
        return _expression(db, spot)
    if name.target.space == "local":
        return _local(db, spot, name)
    return _name(db, spot, name)


def _inferred_row(db: Database, spot: Spot) -> Hover | None:
    for written, row in real_rows(db, spot.decl).items():
        if written.start < spot.token.start < written.end:
            text = source_row(Printer([row], qualify=True), row)
            return Hover(spot.base + written.start, spot.base + written.end, text)
    return None


def _expression(db: Database, spot: Spot) -> Hover | None:
    decl, base, token = spot
    typed, found = closest_typed(db, decl, token), recovered(db, decl)
    if typed is None or found is None:
        return None
    node, start, end, type_ = typed
    if isinstance(node, tree.RecordExpr):
        for entry in node.entries:
            if entry.label.start == token.start:
                node, type_ = entry.label, solved(found.typing.types.get(entry.value, UNKNOWN))
    row = found.typing.rows.get(node)
    printer = in_place_printer(db, decl, type_, *([] if row is None else [row]))
    text = printer.type(type_)
    if isinstance(node, tree.Name) and node.text.isidentifier():
        return Hover(base + token.start, base + node.end, f"{node.text} : {text}")
    effects = None if row is None else printer.row(row)
    return Hover(base + start, base + end, text, None if effects in ("{}", "?") else effects)


def _local(db: Database, spot: Spot, name: Occurrence) -> Hover:
    local, binder = name.target.name, name.target.binder or 0
    where = spot.token if name.kind != "type" else tree.Node(binder, binder + len(local))
    typed = closest_typed(db, spot.decl, where)
    type_ = UNKNOWN if typed is None else typed.type
    text = in_place_printer(db, spot.decl, type_).type(type_)
    return Hover(name.start, name.end, f"{local} : {text}")


def _name(db: Database, spot: Spot, name: Occurrence) -> Hover | None:
    target, module = name.target, spot.decl.module
    if target.space in ("module", "qualifier"):
        bound = lookup(db, module, "qualifier", target.name) if target.decl else None
        named = bound.name if bound else target.name
        return Hover(name.start, name.end, f"module {named}", doc=_module_doc(db, named))
    definition = definition_of(db, target, aliases=True)
    signature = definition.signature if definition else _undeclared(db, target)
    if signature is None:
        return None
    home = target.decl.module if target.decl else module
    return Hover(
        name.start,
        name.end,
        signature,
        _unshown_row(db, target),
        _instance(db, spot) if target.space == "value" and "∀" in signature else None,
        definition.doc if definition else None,
        None if home == module else home,
    )


def _undeclared(db: Database, target: Target) -> str | None:
    """The signature of a name that is no module's definition."""
    space, name, decl, _ = target
    if space in ("type_variable", "row_variable"):
        return f"{name} // a {space.replace('_', ' ')}"
    if decl is not None:
        return f"{name} // a child of {decl.name}" if space == "child" else None
    if space == "value":
        return f"{'' if name[0].isupper() else 'fn '}{name} : {scheme_of(db, target).text}"
    if adt := PREDECLARED_ADTS.get(name):
        return f"type {show_adt(adt)}"
    arity = (PREDECLARED_HEADS if space == "effect" else BUILTIN_TYPES)[name]
    return f"{space} {show(Con('', name, (Param('a'),) * arity))}"


def _unshown_row(db: Database, target: Target) -> str | None:
    """The effects that a signature leaves out, as a tool's and an actor's do, or abbreviates."""
    decl = target.decl
    if decl is None:
        return None
    if target.space == "actor":
        row = actor_rows(db, decl).summary
    elif decl.kind == "tool" and target.space == "type" and (tool := tool_signature(db, decl)):
        row = tool.function.row
    elif decl.kind == "effect_alias" and (found := alias(db, decl)):
        is_nested = isinstance(found.body, RowArg) and found.body.row.aliases
        return show(found.body) if is_nested else None
    elif target.space == "value" and isinstance((scheme := scheme_of(db, target)).type, Fn):
        return scheme.printer.row(scheme.type.row) if scheme.type.row.aliases else None
    else:
        return None
    return None if row.is_pure else Printer([row], aliases=True).row(row)


def _instance(db: Database, spot: Spot) -> str | None:
    typed = closest_typed(db, spot.decl, spot.token)
    if typed is None or not isinstance(typed.node, tree.Var | tree.Name):
        return None
    return in_place_printer(db, spot.decl, typed.type).type(typed.type)


def _module_doc(db: Database, module: str) -> str | None:
    source, decls = source_file(db, module), module_decls(db, module)
    return source.doc_of(decls[0]) if source and decls and decls[0].kind == "module" else None
