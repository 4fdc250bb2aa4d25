"""Hidden arguments: the shapes of the type variables that generic code needs at run time.

The IR says which those are. A function takes them as a tuple before its other arguments. A generic
local, or a generic tool's handler, becomes a fun from that tuple to its value. The tuple ends with
the order in which their records' fields were written.
"""

from collections.abc import Sequence

from hird_codegen.erlang import layout
from hird_codegen.erlang.writer import Writer
from hird_queries.ir import nodes as ir
from hird_queries.types.terms import Type


def type_arguments(writer: Writer, types: Sequence[Type]) -> str:
    return layout.tuple_of(*map(writer.shape, types), writer.orders(types))


def taking_types(writer: Writer, parameters: Sequence[Type], value: ir.Expr) -> str:
    """A fun that gives `value`, a lambda or a name, at the types that it is passed."""
    known = dict(writer.known_types), dict(writer.known_orders)
    scope = writer.frame.open_scope()
    types = writer.bind_types(parameters)
    body = writer.body(value)
    writer.frame.close_scope(scope)
    writer.known_types, writer.known_orders = known
    return layout.fun([layout.tuple_of(*map(str, types))], body)
