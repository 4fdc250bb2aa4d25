"""What a top-level name can mean."""

from __future__ import annotations

from typing import Final, Literal, NamedTuple

from hird_queries.forms import FORM_HEADS
from hird_queries.ids import DeclId
from hird_queries.types.terms import Effect

Namespace = Literal["value", "type", "actor", "supervisor", "effect", "qualifier", "opaque"]
"""`opaque` holds the constructors of imported opaque types, so that using one can be explained."""

NameKey = tuple[Namespace, str]
"""A bare name, as a module's scope knows it."""

MEMBER_NAMESPACES: Final[tuple[Namespace, ...]] = ("value", "type", "actor", "supervisor", "effect")

SymbolKind = Literal[
    "function",
    "inferred",
    "extern",
    "constructor",
    "tool_function",
    "adt",
    "alias",
    "tool",
    "actor",
    "supervisor",
    "effect",
    "module",
    "broken",
]

BUILTIN_TYPES: Final = {
    "Int": 0,
    "Float": 0,
    "String": 0,
    "Clock": 0,
    "List": 1,
    "Pid": 1,
    "ReplyTo": 1,
}
BUILTIN_HEADS: Final = {"Tool": 1, "Exn": 1, "Install": 0, **FORM_HEADS}
TASKS: Final = Effect("Tasks")
"""`Std.Task` declares it, and it is also predeclared. A module's own `Tasks` hides that."""
TESTING: Final = Effect("Testing")
"""The effect of `Std.Test`."""
PREDECLARED_HEADS: Final = {**BUILTIN_HEADS, TASKS.head: 0}


class Symbol(NamedTuple):
    """A definition. It holds no position, so it survives edits to its declaration."""

    kind: SymbolKind
    """`inferred` is a function without a result type, or with `! {..}`. An `alias` is of a type or
    of a row, by its namespace. All about a `broken` one is unknown."""
    name: str
    """For a `module`, the module's name rather than the qualifier."""
    decl: DeclId | None
    """None for a module, a predeclared name, or a name that a failed import left."""
    arity: int = 0
    """The number of type arguments of a type or an effect."""


class Binding(NamedTuple):
    """A name that a declaration or an import puts in a module's scope."""

    namespace: Namespace
    name: str
    symbol: Symbol
    public: bool = False
    weak: bool = False
    """Left by an error: it yields to any other definition, without a diagnostic."""
