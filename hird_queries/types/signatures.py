"""What a declaration promises to others. None of it holds a position.

Terms are compared `as_written`, so that a change of alias alone reaches the messages that show it.
"""

from __future__ import annotations

from attrs import field, frozen

from hird_queries.resolve.symbols import Symbol
from hird_queries.types.terms import Con, Fn, Row, Type
from hird_queries.types.walk import as_written


@frozen
class CtorInfo:
    name: str
    fields: tuple[Type, ...] = field(eq=as_written)
    """Over the type's `Param`s. All are unknown if the constructor is broken."""
    broken: bool = False

    @property
    def replies(self) -> bool:
        """Whether its last field is a `ReplyTo`, so that `request` can build it."""
        return bool(self.fields) and is_reply_to(self.fields[-1])


@frozen
class AdtInfo:
    """An algebraic type, or an actor's message type."""

    name: str
    params: tuple[str, ...]
    type: Type
    """The type applied to its own parameters; unknown if its name is broken."""
    constructors: tuple[CtorInfo, ...]
    opaque: bool = False


@frozen
class FunctionSignature:
    """Of a `fn` or an `extern fn`. A result or a row that is left to inference is unknown here."""

    param_names: tuple[str, ...]
    type: Fn = field(eq=as_written)


@frozen
class ToolSignature:
    params: tuple[str, ...]
    input: Type
    output: Type
    row: Row
    """The trailing row."""
    function: Fn = field(eq=as_written)
    """The type of the tool's function, whose row also has the `Tool<…>` itself."""


@frozen
class ActorSignature:
    state: Type = field(eq=as_written)
    message: Type
    param_names: tuple[str, ...]
    params: tuple[Type, ...] = field(eq=as_written)
    init_row: Row = field(eq=as_written)
    """As written, so unknown for `! {..}`. `ActorRows` has what an actor performs."""


@frozen
class ActorRows:
    """A row is unknown if it has a fault."""

    init: Row = field(eq=as_written)
    handlers: tuple[Row, ...] = field(eq=as_written)
    """In source order."""
    summary: Row = field(eq=as_written)


@frozen
class Alias:
    params: tuple[str, ...]
    body: Type = field(eq=as_written)
    """With the aliases in it expanded. An effect alias has a `RowArg`."""


@frozen
class Shown:
    """A type as the whole result of a query."""

    type: Type = field(eq=as_written)


@frozen
class Value:
    """A top-level or predeclared value that is not broken. Its aliases are not compared."""

    symbol: Symbol
    type: Type
    """With every `Param` quantified. For an inferred function, not yet its real type."""
    arity: int = 0
    """Of a constructor."""
    replies: bool = False
    generic_tool: bool = False


def is_reply_to(type_: Type) -> bool:
    return isinstance(type_, Con) and type_.name == "ReplyTo" and not type_.module
