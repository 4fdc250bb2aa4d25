"""The operations that a body comes down to. They read and write numbered registers.

Register 0 is always empty. `Operation` is a closed union. A `site` is an index into the places of
the declaration, which are kept apart so that most edits leave the operations equal.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from attrs import frozen

from hird_queries.gate.values import Leaf, Process
from hird_queries.ids import DeclId


@frozen
class Constant:
    out: int
    leaf: Leaf


@frozen
class Close:
    out: int
    routine: int
    captured: tuple[int, ...]


@frozen
class Build:
    """The union of some values, each under its step if it has one."""

    out: int
    parts: tuple[tuple[str, int], ...]


@frozen
class Take:
    out: int
    whole: int
    step: str


@frozen
class Drop:
    """A record without the fields that an update replaces."""

    out: int
    whole: int
    steps: tuple[str, ...]


@frozen
class Apply:
    out: int
    callee: int
    args: tuple[int, ...]
    site: int


@frozen
class Branch:
    """Arms start from the last `open` or `guard`, and each ends with `next`."""

    at: Literal["open", "guard", "next", "close"]


@frozen
class Serve:
    """A `handle` or `install` block, whose body is a routine."""

    out: int
    routine: int
    captured: tuple[int, ...]
    arms: tuple[tuple[DeclId, int, int], ...]
    """A tool, its handler and the arm's site."""
    catchers: tuple[tuple[int, int], ...]
    """The handler and the site of each `Exn` arm."""
    install: bool
    kept: tuple[DeclId, ...]
    """The tools for which installed handlers use the `handle` blocks around this one."""


@frozen
class Start:
    target: DeclId
    args: tuple[int, ...]
    site: int
    supervisor: DeclId | None = None
    family: bool = False


@frozen
class Send:
    to: int
    message: int
    site: int


@frozen
class Await:
    out: int
    handler: Process


@frozen
class Reply:
    to: int
    answer: int
    site: int


@frozen
class Stand:
    pass


Operation = (
    Constant | Close | Build | Take | Drop | Apply | Branch | Serve | Start | Send | Await | Reply
) | Stand


class Routine(NamedTuple):
    captured: tuple[int, ...]
    params: tuple[int, ...]
    operations: tuple[Operation, ...]
    result: int
    registers: int
    tails: frozenset[int]
    """The indexes of the calls and blocks that are in tail position."""


class Code(NamedTuple):
    routines: tuple[Routine, ...]
    members: dict[str, int]
    """An actor's routines. A handler takes the message and the state, and gives the next state."""
    named: tuple[DeclId, ...]
    """The functions that it names, and what it starts."""
