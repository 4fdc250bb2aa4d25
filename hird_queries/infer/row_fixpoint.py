"""The least rows for `! {..}` in functions that call each other.

Every row starts empty. A body is inferred again whenever the type of something that it names has
changed, until none does. The functions are then checked as if those rows were written, so nothing
here needs to be trusted.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable
from typing import Final

from attrs import field, frozen

from hird_db import Database
from hird_queries.diagnostic import Diagnostic
from hird_queries.graphs import components
from hird_queries.ids import DeclId
from hird_queries.infer.groups import Group, group_of, inferred_callees, left_to_inference
from hird_queries.types.interfaces import function_signature
from hird_queries.types.signatures import Shown
from hird_queries.types.terms import PURE, UNKNOWN, UNKNOWN_ROW, UNKNOWN_TAIL, Fn, Row
from hird_queries.types.walk import as_written

MAX_GROWTH: Final = 32
"""Recursion at ever larger types makes a row grow for good. This much is taken as proof of it."""


@frozen
class Assumptions:
    types: tuple[tuple[DeclId, Shown], ...]
    """Of the functions of the cycle that a unit names."""
    inferring: tuple[DeclId, ...]
    """Its own members with `! {..}`."""
    rows: tuple[Row, ...] = field(eq=as_written)
    """Of those."""


@frozen
class Outcome:
    """What one function comes to under some assumptions."""

    type: Shown
    """Matters only if it has no result type."""
    row: Row = field(eq=as_written)
    """What it performs. Matters only if it has `! {..}`."""
    fault: Diagnostic | None
    """The first error, if its type or its row is unknown."""


@frozen
class InferredRow:
    row: Row = field(eq=as_written)
    fault: Diagnostic | None = None
    """What left it unknown, if that lies in the function itself."""
    endless: bool = False


Step = Callable[[Database, Group, Assumptions], dict[DeclId, Outcome]]


def least_rows(db: Database, cycle: Group, step: Step) -> dict[DeclId, InferredRow]:
    """The row of each `! {..}`. `step` infers one unit: a group, or any other function."""
    members, unwritten = set(cycle), {decl: left_to_inference(db, decl) for decl in cycle}
    rows = {decl: PURE for decl in cycle if unwritten[decl].row}
    if not rows:
        return {}
    callees = {decl: [it for it in inferred_callees(db, decl) if it in members] for decl in cycle}
    units = {decl: group_of(db, decl) if unwritten[decl].result else (decl,) for decl in cycle}
    callers: dict[DeclId, dict[Group, None]] = {decl: {} for decl in cycle}
    for decl in cycle:
        for callee in callees[decl]:
            callers[callee][units[decl]] = None
    types = {decl: _with_row(db, decl, PURE) for decl in rows if not unwritten[decl].result}
    # Groups come first, callees before callers, since only inference gives them a type at all.
    groups = components({decl: callees[decl] for decl in cycle if unwritten[decl].result})
    others = [decl for component in components(callees) for decl in component if decl in types]
    pending = deque([*[units[group[0]] for group in groups], *[units[decl] for decl in others]])
    queued, visits = set(pending), Counter[Group]()
    outcomes: dict[DeclId, Outcome] = {}
    while pending:
        unit = pending.popleft()
        queued.remove(unit)
        visits[unit] += 1
        named = dict.fromkeys([it for decl in unit for it in callees[decl] if it in types])
        own = unit if unwritten[unit[0]].result else ()
        inferring = tuple([decl for decl in unit if decl in rows])
        assumed = Assumptions(
            tuple([(it, types[it]) for it in named if it not in own]),
            inferring,
            tuple([rows[it] for it in inferring]),
        )
        for decl, outcome in step(db, unit, assumed).items():
            outcomes[decl] = outcome
            stale: list[Group] = []
            # A row that is still too small can cause an error, so an unknown one is not passed on.
            if decl in rows and outcome.row.tail is not UNKNOWN_TAIL and outcome.row != rows[decl]:
                rows[decl] = outcome.row
                if _is_endless(outcome.row, visits[unit], len(cycle)):
                    return dict.fromkeys(rows, InferredRow(UNKNOWN_ROW, endless=True))
                stale += [unit] if own and callees[decl] else []
            type_ = outcome.type if own else _with_row(db, decl, rows[decl])
            if types.get(decl) != type_:
                types[decl] = type_
                stale += [caller for caller in callers[decl] if caller != own]
            fresh = [it for it in stale if it not in queued]
            queued.update(fresh)
            pending += fresh
    if any(outcomes[decl].row.tail is UNKNOWN_TAIL for decl in rows):
        return {decl: InferredRow(UNKNOWN_ROW, outcomes[decl].fault) for decl in cycle}
    return {decl: InferredRow(row) for decl, row in rows.items()}


def _with_row(db: Database, decl: DeclId, row: Row) -> Shown:
    signature = function_signature(db, decl)
    if signature is None:
        return Shown(UNKNOWN)
    return Shown(Fn(signature.type.params, signature.type.result, row))


def _is_endless(row: Row, visit: int, members: int) -> bool:
    generic = len(row.generic_effects())
    return visit > 2 and (
        generic > MAX_GROWTH + members or visit > MAX_GROWTH + members + len(row.effects) - generic
    )
