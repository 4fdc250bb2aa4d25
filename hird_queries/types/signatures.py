"""What a declaration promises to others. None of it holds a position or depends on a body."""

from __future__ import annotations

from attrs import frozen

from hird_queries.resolve.symbols import Symbol
from hird_queries.types.terms import Con, Fn, Row, Type


@frozen
class CtorInfo:
    name: str
    fields: tuple[Type, ...]
    """Over the type's `Param`s. All are unknown if the constructor is broken."""
    broken: bool = False

    @property
    def replies(self) -> bool:
        """Whether a field is a `ReplyTo`, so that only `request` may build it."""
        return any(is_reply_to(field) for field in self.fields)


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
    """Of a `fn` or an `extern fn`. An inferred function's result is unknown here."""

    param_names: tuple[str, ...]
    type: Fn


@frozen
class ToolSignature:
    params: tuple[str, ...]
    input: Type
    output: Type
    row: Row
    """The trailing row."""
    function: Fn
    """The type of the tool's function, whose row also has the `Tool<…>` itself."""


@frozen
class ActorSignature:
    state: Type
    message: Type
    param_names: tuple[str, ...]
    params: tuple[Type, ...]
    init_row: Row
    summary: Row


@frozen
class Value:
    """A top-level or predeclared value that is not broken."""

    symbol: Symbol
    type: Type
    """With every `Param` quantified. For an inferred function, not yet its real type."""
    arity: int = 0
    """Of a constructor."""
    replies: bool = False
    generic_tool: bool = False


def is_reply_to(type_: Type) -> bool:
    return isinstance(type_, Con) and type_.name == "ReplyTo" and not type_.module
