"""The types and rows behind definitions, as far as errors leave them known."""

from __future__ import annotations

from typing import NamedTuple

from hird_db import Database
from hird_queries.context.naming import own_targets
from hird_queries.ide.definitions import Definition, value_type
from hird_queries.ids import DeclId
from hird_queries.ir.lower import supervisor_row
from hird_queries.names import snake
from hird_queries.resolve.outline import outline
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.aliases import alias
from hird_queries.types.display import Printer, scheme_printer, show_scheme
from hird_queries.types.interfaces import actor_row, function_signature, tool_signature
from hird_queries.types.terms import UNKNOWN, UNKNOWN_ROW, Fn, Row, Type


class NamedValue(NamedTuple):
    name: str
    decl: DeclId
    type: Type
    params: tuple[str, ...] = ()
    """A tool's type parameters, which come first in its quantifier."""

    @property
    def scheme(self) -> str:
        return show_scheme(self.type, self.params)

    @property
    def printer(self) -> Printer:
        """Names variables as `scheme` does."""
        return scheme_printer(self.type, self.params)


def value_behind(db: Database, definition: Definition) -> NamedValue | None:
    """A tool's function, or else the value that has the definition's name in its module."""
    name, decl = definition.name, definition.decl
    if definition.kind == "tool":
        return _value(db, decl, snake(name))
    if definition.namespace == "value":
        return _value(db, decl, name)
    for target in own_targets(db, decl.module)[name]:
        if target.space == "value" and target.decl is not None:
            return _value(db, target.decl, name)
    return None


def type_text(db: Database, definition: Definition) -> str | None:
    """An alias's expansion, or the type of `value_behind`. None if nothing is known of either."""
    if definition.kind == "type alias":
        found = alias(db, definition.decl)
        return None if found is None else show_scheme(found.body, found.params)
    value = value_behind(db, definition)
    return None if value is None or value.type is UNKNOWN else value.scheme


def row_of(db: Database, definition: Definition) -> tuple[Printer, Row] | None:
    """The row of a function, extern, tool, actor or supervisor, and how to show it."""
    decl = definition.decl
    if decl.kind in ("fn", "extern", "tool") and (value := value_behind(db, definition)):
        return value.printer, value.type.row if isinstance(value.type, Fn) else UNKNOWN_ROW
    if definition.kind == "supervisor":
        row = supervisor_row(db, decl)
    elif definition.kind == "actor":
        node = parse(db, decl)
        row = UNKNOWN_ROW
        if isinstance(node, tree.ActorDecl):
            row = actor_row(db, decl.module, node.row, [])
    else:
        return None
    return Printer([row]), row


def _value(db: Database, decl: DeclId, name: str) -> NamedValue:
    symbols = (it.symbol for it in outline(db, decl) if (it.namespace, it.name) == ("value", name))
    symbol = next(symbols, None)
    type_ = UNKNOWN if symbol is None else value_type(db, symbol)
    if type_ is UNKNOWN and decl.kind == "fn" and (written := function_signature(db, decl)):
        type_ = written.type  # Its result could not be inferred, but the rest is declared.
    tool = tool_signature(db, decl) if decl.kind == "tool" else None
    return NamedValue(name, decl, type_, tool.params if tool else ())
