"""Visiting the subexpressions of an IR expression, and the parts of a pattern."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from hird_queries.ir import nodes as ir
from hird_queries.ir.forms import evaluated


def children(expr: ir.Expr) -> Sequence[ir.Expr]:
    """The direct subexpressions, in the order in which they are evaluated."""
    match expr:
        case ir.Local() | ir.Literal():
            return ()
        case ir.App():
            return (expr.func, *expr.args)
        case ir.Operator() | ir.Constructor():
            return expr.args
        case ir.Field():
            return (expr.receiver,)
        case ir.Record():
            return (*_optional(expr.base), *(value for _, value in expr.fields))
        case ir.Tuple():
            return expr.elems
        case ir.List():
            return (*expr.elems, *_optional(expr.tail))
        case ir.Lambda():
            return (expr.body,)
        case ir.Block():
            return (*(binding.value for binding in expr.bindings), expr.body)
        case ir.Match():
            return (
                expr.scrutinee,
                *(it for arm in expr.arms for it in (*_optional(arm.guard), arm.body)),
            )
        case ir.Handle():
            return (*(arm.handler for arm in expr.arms), expr.body)
        case ir.FunctionRef() | ir.ToolRef() | ir.ExternRef() | ir.Builtin():
            return ()
        case ir.Interpolation() | ir.Error():
            return expr.parts
        case ir.Form():
            return evaluated(expr)
        case _:
            assert_never(expr)


def descendants(expr: ir.Expr) -> Iterator[ir.Expr]:
    """`expr` and everything in it, lambda bodies included."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        pending += children(node)


def without_debug(expr: ir.Expr) -> ir.Expr:
    """`debug(x)` is `x` to every analysis, so that adding one changes no replay and no lock."""
    while (
        isinstance(expr, ir.App) and isinstance(expr.func, ir.Builtin) and expr.func.name == "debug"
    ):
        expr = expr.args[0]
    return expr


def without_debug_lines(expr: ir.Expr) -> ir.Expr:
    """Like `without_debug`, and a block also loses each `debug(x);` that only shows a value."""
    while isinstance(expr := without_debug(expr), ir.Block):
        if kept := tuple([it for it in expr.bindings if not _only_shows(it)]):
            return ir.Block(expr.offset, expr.type, kept, expr.body)
        expr = expr.body
    return expr


def _only_shows(binding: ir.Binding) -> bool:
    pending = [without_debug(binding.value)]
    if pending[0] is binding.value or not isinstance(binding.pattern, ir.WildcardPattern):
        return False
    while pending:
        part = without_debug(pending.pop())
        is_data = isinstance(part, ir.Tuple | ir.List | ir.Record | ir.Constructor | ir.Literal)
        if not is_data and not isinstance(part, ir.Local | ir.Field | ir.Interpolation):
            return False
        pending += children(part)
    return True


def subpatterns(pattern: ir.Pattern) -> Sequence[ir.Pattern]:
    """The patterns directly inside one, from left to right."""
    match pattern:
        case ir.WildcardPattern() | ir.BindPattern() | ir.LiteralPattern():
            return ()
        case ir.ConstructorPattern():
            return pattern.fields
        case ir.TuplePattern():
            return pattern.elems
        case ir.ListPattern():
            return pattern.elems if pattern.rest is None else (*pattern.elems, pattern.rest)
        case ir.RecordPattern():
            return [field for _, field in pattern.fields]
        case ir.OrPattern():
            return pattern.alternatives
        case _:
            assert_never(pattern)


def bound_names(pattern: ir.Pattern) -> list[str]:
    """Each once, in order."""
    if isinstance(pattern, ir.BindPattern):
        return [pattern.name]
    return list(dict.fromkeys(name for part in subpatterns(pattern) for name in bound_names(part)))


def _optional(expr: ir.Expr | None) -> tuple[ir.Expr, ...]:
    return () if expr is None else (expr,)
