"""What running some code can do, without regard to who runs it or under which handlers.

A call stays open until a `handle` around it, or in the end an `install`, serves it. So a function
is summarised once, however many blocks and processes it runs in.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Final, Generic, Literal, NamedTuple, TypeVar

from hird_queries.gate.values import EMPTY, Process, Value
from hird_queries.ids import DeclId

T = TypeVar("T", bound=Hashable)


class Numbering(Generic[T]):
    """Small numbers for values, in the order of meeting them, which no hash can change."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self.numbers: dict[T, int] = {}

    def number(self, item: T) -> int:
        found = self.numbers.setdefault(item, len(self.items))
        if found == len(self.items):
            self.items.append(item)
        return found


Site = tuple[DeclId, int]


class Trail(NamedTuple):
    """The steps that lead to an event. Two trails are joined without copying either."""

    length: int
    site: Site | None = None
    halves: tuple[Trail, Trail] | None = None

    def then(self, later: Trail) -> Trail:
        if not self.length or not later.length:
            return self if self.length else later
        return Trail(self.length + later.length, None, (self, later))

    def sites(self) -> Iterator[Site]:
        pending = [self]
        while pending:
            trail = pending.pop()
            if trail.site is not None:
                yield trail.site
            pending += reversed(trail.halves or ())


NO_TRAIL: Final = Trail(0)


class Cause(NamedTuple):
    """Something that can precede an event in its process. A set of them is a mask of bits."""

    kind: Literal["called", "unserved", "sent", "heard", "installed"]
    """`unserved` stands for whatever the handler of an open call will turn out to do. `heard` is
    an answer or a failure from an actor. `installed` is the use of an installed handler, which can
    hold what its installer knew."""
    subject: DeclId | Process | Site | None


class Event(NamedTuple):
    kind: Literal["call", "callback", "served", "start", "send", "reply", "open", "moment"]
    """A `call` is still open, and so is a `callback`, which a library's user may or may not make.
    `served` is a call as it reaches a handler. `open` starts the last block of its stack, and a
    `moment` is any time at which other processes can use its stack."""
    subject: DeclId | None = None
    """A tool, an actor or a supervisor."""
    member: str = ""
    chain: tuple[int, ...] = ()
    """The handlers that a call has passed, each once."""
    stack: tuple[int, ...] = ()
    """The `install` blocks around an open call, an `open` or a `moment`, the outermost first."""
    task: bool = False
    supervisor: DeclId | None = None
    """Of a child's `start`."""

    @property
    def target(self) -> Process:
        assert self.subject is not None
        return Process(self.subject, self.member)


OPEN_CALLS: Final = ("call", "callback")
WITH_STACK: Final = (*OPEN_CALLS, "open", "moment")


class Frame(NamedTuple):
    """The tool arms of a block."""

    arms: tuple[tuple[DeclId, tuple[int, ...], Site], ...]

    def arm(self, tool: DeclId | None) -> tuple[tuple[int, ...], Site] | None:
        return next(((handlers, site) for own, handlers, site in self.arms if own == tool), None)


class Block(NamedTuple):
    """An open `install`."""

    frame: Frame
    kept: tuple[DeclId, ...] = ()
    around: tuple[Frame, ...] = ()
    """The `handle` blocks that serve its handlers' calls of `kept`, the innermost first."""


class Summary:
    def __init__(self, focus: int = 0) -> None:
        """Of two trails to an event, one that follows a cause in `focus` beats a shorter one."""
        self.focus = focus
        self.events: dict[Event, tuple[int, Trail]] = {}
        """Each with the causes that can precede it."""
        self.done = 0
        """The causes that can precede the end."""
        self.result: Value = EMPTY

    def add(self, event: Event, before: int, trail: Trail) -> bool:
        """Return whether this is news."""
        known = self.events.get(event)
        if known is None:
            self.events[event] = before, trail
            return True
        earlier, best = known
        focus = self.focus
        is_better = (not before & focus, trail.length) < (not earlier & focus, best.length)
        if is_better or before & ~earlier:
            self.events[event] = earlier | before, trail if is_better else best
            return True
        return False

    def absorb(self, other: Summary) -> bool:
        news = [self.add(event, *seen) for event, seen in other.events.items()]
        if other.done & ~self.done or not other.result <= self.result:
            self.done, self.result = self.done | other.done, self.result | other.result
            return True
        return any(news)

    def forwards(self, tool: DeclId | None) -> bool:
        """Whether, as the handler of a tool, it can call that tool itself."""
        return any(it.subject == tool and it.kind != "callback" for it in self.events)


def bits_of(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
