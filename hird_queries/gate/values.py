"""What is known of a value: the functions, addresses and messages in it, and where they are.

All other data is left out, so most values are `EMPTY`.
"""

from __future__ import annotations

from typing import Final, NamedTuple

from attrs import frozen

from hird_queries.ids import DeclId


class Body(NamedTuple):
    """One of a declaration's routines. A function's own body is the first."""

    decl: DeclId
    number: int = 0


class Process(NamedTuple):
    """An entry point, or one member of an actor."""

    decl: DeclId
    member: str = ""
    """`init`, or a message's constructor."""


Path = tuple[str, ...]
"""The way into a value. A constructor's field is `Type/Constructor/index`."""
Value = frozenset[tuple[Path, int]]
"""Each part that matters, as the number of a `Leaf`."""


@frozen
class Closure:
    body: Body
    captured: tuple[Value, ...] | None = ()
    """None stands for all that any such closure of this body has captured."""


@frozen
class ToolFunction:
    tool: DeclId


@frozen
class ExternFunction:
    extern: DeclId


@frozen
class Primitive:
    """Its result may hold any part of its arguments."""

    calls: bool = False
    """Whether it may call the functions among them."""
    in_task: bool = False
    tools: tuple[DeclId, ...] = ()
    """Those that its row names."""
    invents: bool = False
    """Whether it gives values of types that it is not given: decoded, or kept by another call."""


@frozen
class Tasks:
    """`Task.map` or `Task.race`. Only `Std.Task` knows which start a join belongs to."""

    maps: bool


@frozen
class Raise:
    pass


@frozen
class Maker:
    """A constructor, as a function."""

    fields: tuple[str, ...]
    message: Message | None


@frozen
class Message:
    handler: Process


@frozen
class Address:
    actor: DeclId


@frozen
class Asker:
    """The `ReplyTo` of a request."""

    handler: Process


@frozen
class Outside:
    """Data that the program did not build, so any message."""


@frozen
class Callback:
    """A function that a library is given by its user."""

    tools: tuple[DeclId, ...]
    open: bool
    """Whether its row has a variable, so that it may call any tool."""


Leaf = (
    Closure
    | ToolFunction
    | ExternFunction
    | Primitive
    | Tasks
    | Raise
    | Maker
    | Message
    | Address
    | Asker
    | Outside
    | Callback
)

EMPTY: Final[Value] = frozenset()
ITEM: Final = "[]"
_BELOW: Final = "*"
"""Ends a path that was cut: the leaf is there, or anywhere further in."""
_LONGEST_PATH: Final = 8
_MOST_PARTS: Final = 2000


def just(leaf: int) -> Value:
    return frozenset([((), leaf)])


def anywhere(value: Value) -> Value:
    """The same leaves, with their places forgotten."""
    return frozenset([((_BELOW,), leaf) for _, leaf in value])


def leaves(value: Value) -> list[int]:
    return sorted({leaf for _, leaf in value})


def top(value: Value) -> list[int]:
    """What the value itself may be, rather than hold."""
    return sorted({leaf for path, leaf in value if not path or path[0] == _BELOW})


def part(value: Value, step: str) -> Value:
    return frozenset(
        [
            (path[1:] if path[0] == step else path, leaf)
            for path, leaf in value
            if path and path[0] in (step, _BELOW)
        ]
    )


def without(value: Value, steps: tuple[str, ...]) -> Value:
    return frozenset([(path, leaf) for path, leaf in value if not path or path[0] not in steps])


def under(step: str, value: Value) -> Value:
    """A value that holds this one. A path enters each type once, so recursive types end."""
    if len(value) > _MOST_PARTS:
        value = anywhere(value)
    owner, is_field, _ = step.partition("/")

    def longer(path: Path) -> Path:
        again = is_field and any(later.startswith(owner + is_field) for later in path)
        if again or len(path) >= _LONGEST_PATH:
            return step, _BELOW
        return step, *path

    return frozenset([(longer(path), leaf) for path, leaf in value])


def field_step(module: str, type_name: str, constructor: str, index: int) -> str:
    return f"{module}.{type_name}/{constructor}/{index}"
