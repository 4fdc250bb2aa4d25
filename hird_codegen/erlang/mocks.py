"""Telling a mock, which a replay skips, from a wrapper, which it must run.

A handler is a mock only if no code that it can run names a tool or reaches a process. Rows do not
tell: a pure function may call a tool under a `handle` of its own, and that call is in the log.
"""

from typing import Final, NamedTuple, assert_never

from hird_db import Database, query
from hird_queries.graphs import closure
from hird_queries.ids import DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.ir.walk import descendants, without_debug
from hird_queries.types.terms import Con, Fn, Param, Record, RowArg, Tuple, Type, Unknown, Var


class Reach(NamedTuple):
    outward: bool
    """Whether it may call a tool or reach another process."""
    calls_values: bool
    """Whether it calls a function that it does not name."""


class Mentions(NamedTuple):
    reach: Reach
    functions: tuple[tuple[str, str], ...]


_OUTWARD: Final = Reach(outward=True, calls_values=True)


def is_mock(db: Database, handler: ir.Expr) -> bool:
    handler = without_debug(handler)
    if not isinstance(handler, ir.Lambda | ir.FunctionRef | ir.Constructor | ir.Builtin):
        return False
    own = _mentions(handler)
    reaches = [own.reach, *(function_reach(db, *function) for function in own.functions)]
    if any(reach.outward for reach in reaches):
        return False
    # A tool's argument holds no function, so one that was not seen above has to be captured.
    return not any(reach.calls_values for reach in reaches) or all(
        _holds_no_function(node.type) for node in descendants(handler) if isinstance(node, ir.Local)
    )


@query
def function_reach(db: Database, module: str, name: str) -> Reach:
    """What a function and all that it names, however indirectly, can do.

    It searches the call graph itself instead of reading its own results, so recursion is no cycle.
    """
    named = closure([(module, name)], lambda function: function_mentions(db, *function).functions)
    reaches = [function_mentions(db, *function).reach for function in named]
    return _OUTWARD if _OUTWARD in reaches else Reach(False, any(it.calls_values for it in reaches))


@query
def function_mentions(db: Database, module: str, name: str) -> Mentions:
    """What one function's own text does. Most edits to its body leave this equal."""
    function = lower(db, DeclId(module, "fn", name))
    return _mentions(function.body) if isinstance(function, ir.Function) else Mentions(_OUTWARD, ())


def _mentions(expr: ir.Expr) -> Mentions:
    calls_values = False
    functions = set()
    for node in descendants(expr):
        if _is_outward(node):
            return Mentions(_OUTWARD, ())
        if isinstance(node, ir.FunctionRef):
            functions.add((node.module, node.name))
        elif isinstance(node, ir.App):
            named = ir.FunctionRef | ir.Builtin | ir.Primitive | ir.Constructor
            calls_values |= not isinstance(without_debug(node.func), named)
    return Mentions(Reach(False, calls_values), tuple(sorted(functions)))


def _is_outward(node: ir.Expr) -> bool:
    """Whether the node itself names a tool or reaches another process."""
    match node:
        case ir.ToolRef():
            return True
        case ir.Primitive(type=Fn(row=row)):
            return not row.is_pure
        case ir.Handle():
            return node.install
        case ir.Form():
            return node.keyword not in ("clock", "self", "crash", "panic")
        case ir.Literal() | ir.Local() | ir.FunctionRef() | ir.ExternRef() | ir.Builtin():
            return False
        case ir.App() | ir.Operator() | ir.Lambda() | ir.Block() | ir.Match():
            return False
        case ir.Interpolation():
            return False
        case ir.Constructor() | ir.Tuple() | ir.List() | ir.Record() | ir.Field():
            return False
        case ir.Error():
            raise AssertionError("`lower` gives no error nodes")
        case _:
            assert_never(node)


def _holds_no_function(type_: Type) -> bool:
    match type_:
        case Con(module="", args=parts) | Tuple(elems=parts) | Record(fields=parts):
            return all(map(_holds_no_function, parts))
        case Con() | Fn() | RowArg() | Var() | Param() | Unknown():
            return False
        case _:
            assert_never(type_)
