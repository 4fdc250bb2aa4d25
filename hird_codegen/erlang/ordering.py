"""Which expressions have a place in the order of evaluation.

Erlang may evaluate the operands of a call or a term in any order. That shows only if two of them
can perform an effect, crash or loop, so only those need a variable of their own.
"""

from enum import IntEnum
from typing import assert_never

from hird_queries.ir import nodes as ir
from hird_queries.ir.walk import children
from hird_queries.types.terms import FLOAT


class Weight(IntEnum):
    CONSTANT = 0
    QUIET = 1
    """Computed at run time, but it always ends and nothing can tell when."""
    ORDERED = 2


class Weights:
    """Weighs each expression of a declaration at most once."""

    def __init__(self) -> None:
        self._known: dict[ir.Expr, Weight] = {}

    def of(self, expr: ir.Expr) -> Weight:
        weight = self._known.get(expr)
        if weight is None:
            weight = self._known[expr] = self._weigh(expr)
        return weight

    def _weigh(self, expr: ir.Expr) -> Weight:
        match expr:
            case ir.Local() | ir.Lambda() | ir.Form(keyword="self"):
                return Weight.QUIET
            case ir.FunctionRef() | ir.ToolRef() | ir.ExternRef() | ir.Builtin():
                return Weight.QUIET
            case ir.Literal() | ir.Constructor() | ir.Tuple() | ir.List() | ir.Record():
                weight = Weight.CONSTANT
            case ir.Field():
                weight = Weight.QUIET
            case ir.Operator() if is_total(expr):
                weight = Weight.QUIET
            case ir.Operator() | ir.App() | ir.Block() | ir.Match() | ir.Handle() | ir.Error():
                return Weight.ORDERED
            case ir.Form() | ir.Interpolation():
                return Weight.ORDERED
            case _:
                assert_never(expr)
        for child in children(expr):
            weight = max(weight, self.of(child))
        return weight


def divides_safely(division: ir.Operator) -> bool:
    """Whether the divisor is a literal other than zero."""
    divisor = division.args[1]
    return isinstance(divisor, ir.Literal) and float(divisor.text) != 0


def is_total(operator: ir.Operator) -> bool:
    if operator.type == FLOAT:
        return len(operator.args) == 1
    return operator.symbol not in ("/", "%") or divides_safely(operator)
