"""The types and rows behind definitions, as far as errors leave them known."""

from __future__ import annotations

from typing import NamedTuple

from hird_db import Database
from hird_queries.context.naming import own_targets
from hird_queries.ide.definitions import ALIASES, Definition, Scheme, scheme_of
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import actor_rows
from hird_queries.ir.lower import supervisor_row
from hird_queries.names import snake
from hird_queries.resolve.targets import Target
from hird_queries.types.aliases import alias
from hird_queries.types.display import Printer, show_scheme
from hird_queries.types.interfaces import function_signature
from hird_queries.types.terms import UNKNOWN, UNKNOWN_ROW, Fn, Row


class NamedValue(NamedTuple):
    name: str
    decl: DeclId
    scheme: Scheme


def value_behind(db: Database, definition: Definition) -> NamedValue | None:
    """A tool's function, or else the value that has the definition's name in its module."""
    name, decl = definition.name, definition.decl
    if definition.kind == "tool" or definition.namespace == "value":
        return _value(db, decl, snake(name) if definition.kind == "tool" else name)
    for target in own_targets(db, decl.module)[name]:
        if target.space == "value" and target.decl is not None:
            return _value(db, target.decl, name)
    return None


def type_text(db: Database, definition: Definition) -> str | None:
    """An alias's expansion, or the type of `value_behind`. None if nothing is known of either."""
    if definition.kind in ALIASES:
        found = alias(db, definition.decl)
        return None if found is None else show_scheme(found.body, found.params)
    value = value_behind(db, definition)
    return None if value is None or value.scheme.type is UNKNOWN else value.scheme.text


def row_of(db: Database, definition: Definition) -> tuple[Printer, Row] | None:
    """The row of a function, extern, tool, actor or supervisor, and how to show it."""
    decl = definition.decl
    if decl.kind in ("fn", "extern", "tool") and (value := value_behind(db, definition)):
        type_ = value.scheme.type
        return value.scheme.printer, type_.row if isinstance(type_, Fn) else UNKNOWN_ROW
    if definition.kind == "supervisor":
        row = supervisor_row(db, decl)
    elif definition.kind == "actor":
        row = actor_rows(db, decl).summary
    else:
        return None
    return Printer([row]), row


def _value(db: Database, decl: DeclId, name: str) -> NamedValue:
    scheme = scheme_of(db, Target("value", name, decl))
    if scheme.type is UNKNOWN and decl.kind == "fn" and (written := function_signature(db, decl)):
        scheme = Scheme(written.type)  # Its result could not be inferred, but the rest is declared.
    return NamedValue(name, decl, scheme)
