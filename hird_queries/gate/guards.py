"""The handlers that rules name with `through`."""

from __future__ import annotations

from hird_db import Database, query
from hird_queries.gate import values
from hird_queries.gate.code import translation
from hird_queries.ids import DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.walk import without_debug, without_debug_lines
from hird_queries.packages import RULES_MODULE, Rule, package_of
from hird_queries.reach.references import named_by


def rules_of(db: Database) -> list[Rule]:
    return [Rule(*rule) for rule in package_of(db, RULES_MODULE).rules]


def rule_handlers(db: Database) -> set[str]:
    return {rule.through for rule in rules_of(db)}


def full_name(decl: DeclId) -> str:
    return f"{decl.module}.{decl.name}"


def handler_names(db: Database, leaf: values.Leaf) -> tuple[str, ...]:
    """The functions that a handler counts as."""
    if isinstance(leaf, values.ExternFunction):
        return (full_name(leaf.extern),)
    return _names(db, *leaf.body) if isinstance(leaf, values.Closure) else ()


@query
def _names(db: Database, decl: DeclId, routine: int) -> tuple[str, ...]:
    """A lambda counts as the function that it is written in, and as one that it only calls."""
    found = translation(db, decl)
    written = found.lambdas.get(routine) if found else None
    body = None if written is None else without_debug_lines(written.body)
    if isinstance(body, ir.App) and all(map(_does_nothing, body.args)):
        callee = named_by(body.func)
        if callee is not None and callee.kind == "fn":
            return full_name(decl), full_name(callee)
    return (full_name(decl),)


def _does_nothing(expr: ir.Expr) -> bool:
    if isinstance(expr := without_debug(expr), ir.Field):
        return _does_nothing(expr.receiver)
    return isinstance(expr, ir.Local | ir.Literal | ir.FunctionRef)
