"""What `handle` and `install` blocks make of the events of their bodies."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Final

from hird_queries.gate.solver import Solver
from hird_queries.gate.summaries import (
    NO_TRAIL,
    OPEN_CALLS,
    WITH_STACK,
    Block,
    Cause,
    Event,
    Frame,
    Site,
    Summary,
    Trail,
)
from hird_queries.ids import DeclId

Seen = tuple[Event, int, Trail]
# One more turn of a recursion through a `handle` only repeats the handlers of the turn before.
_MOST_TURNS: Final = 2


def served(solver: Solver, call: Seen, site: Site, leaf: int, handler: Summary) -> Iterator[Seen]:
    """A call as it reaches a handler, and then all that the handler does, where the call was."""
    event, before, trail = call
    tool, chain = event.subject, solver.chain(event.chain, (leaf,))
    trail = trail.then(Trail(1, site))
    yield Event("served", tool, chain=chain, task=event.task), before, trail
    for own, (earlier, rest) in list(handler.events.items()):
        if own.subject == tool:
            own = own._replace(chain=solver.chain(chain, own.chain))
        if event.task and own.kind != "moment":
            own = own._replace(task=True)
        for placed in _within(solver, event.stack, own):
            yield placed, before | earlier, trail.then(rest)


def handled(
    solver: Solver, body: Summary, frame: Frame, handlers: Mapping[int, Summary]
) -> Summary:
    """`handlers` has the summary of each handler whose tool the body calls."""
    answered = 0
    causes: list[tuple[int, int]] = []
    for tool, leaves, _ in frame.arms:
        done = 0
        for leaf in leaves:
            done |= handlers[leaf].done if leaf in handlers else 0
        causes.append((solver.bit(Cause("unserved", tool)), done))
        answered |= causes[-1][0]

    def resolved(mask: int) -> int:
        found = mask & ~answered
        if mask & answered:
            for bit, done in causes:
                found |= done if mask & bit else 0
        return found

    summary = Summary(solver.focus)
    summary.done, summary.result = resolved(body.done), body.result
    for event, (before, trail) in list(body.events.items()):
        before = resolved(before)
        if event.stack:
            event = event._replace(stack=_beneath(solver, frame, event, summary))
        if event.kind in OPEN_CALLS and (arm := frame.arm(event.subject)):
            for leaf in arm[0]:
                for seen in served(solver, (event, before, trail), arm[1], leaf, handlers[leaf]):
                    summary.add(*seen)
        else:
            summary.add(event, before, trail)
    return summary


def installed(solver: Solver, body: Summary, block: Block) -> Summary:
    stack, summary = (solver.blocks.number(block),), Summary(solver.focus)
    summary.done, summary.result = body.done, body.result
    summary.add(Event("open", stack=stack, task=solver.coarse), 0, NO_TRAIL)
    summary.add(Event("moment"), 0, NO_TRAIL)
    for event, seen in [(Event("moment"), (0, NO_TRAIL)), *body.events.items()]:
        for placed in _within(solver, stack, event):
            summary.add(placed, *seen)
    return summary


def open_tools(summary: Summary) -> set[DeclId | None]:
    return {event.subject for event in summary.events if event.kind in OPEN_CALLS}


def _within(solver: Solver, stack: tuple[int, ...], event: Event) -> Iterator[Event]:
    """A block that recursion opens inside itself may be open at any depth, like a task's."""
    if not stack or event.kind not in WITH_STACK or solver.coarse:
        yield event
        return
    for block in stack:
        if block in event.stack:
            yield Event("open", stack=(block,), task=True)
    whole = (*[block for block in stack if block not in event.stack], *event.stack)
    solver.count(("stack", whole))
    yield event._replace(stack=whole)


def _beneath(solver: Solver, frame: Frame, event: Event, summary: Summary) -> tuple[int, ...]:
    """The event's blocks, now that they are known to have been opened inside this frame."""
    stack = []
    for number in event.stack:
        block = solver.blocks.items[number]
        if block.kept and frame.arms and solver.coarse:
            as_block = (solver.blocks.number(Block(frame, block.kept)),)
            summary.add(Event("open", stack=as_block, task=True), 0, NO_TRAIL)
        elif block.kept and frame.arms and block.around.count(frame) < _MOST_TURNS:
            number = solver.blocks.number(block._replace(around=(*block.around, frame)))
            solver.count(("block", number))
        stack.append(number)
    return tuple(stack)
