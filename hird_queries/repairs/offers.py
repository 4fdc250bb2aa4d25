"""The repairs on offer for a diagnostic. They are looked up after checking, and never tried."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from hird_db import Database, query
from hird_queries.check import module_diagnostics, program_diagnostics
from hird_queries.diagnostic import Offer, Placed
from hird_queries.packages import is_dependency
from hird_queries.repairs.catalogue import ON_REQUEST, repairs_for
from hird_queries.repairs.model import Plan, Refusal
from hird_queries.repairs.site import site_of


class Choice(NamedTuple):
    placed: Placed
    plan: Plan


def plans_for(db: Database, placed: Placed) -> tuple[Plan, ...]:
    """The repair for one of `module_diagnostics`, then its alternatives."""
    return tuple([found for found in _outcomes(db, placed) if isinstance(found, Plan)])


@query
def program_plans(db: Database) -> tuple[tuple[Placed, tuple[Plan, ...]], ...]:
    """Every diagnostic in order, with all its plans."""
    return tuple([(placed, plans_for(db, placed)) for placed in program_diagnostics(db)])


@query
def program_choices(db: Database, preferred: frozenset[str] | None) -> tuple[Choice, ...]:
    """One plan for each diagnostic that has any: the first with a preferred id, or the first.

    A repair that is made on request must be preferred.
    """
    choices, unasked = [], ON_REQUEST - (preferred or frozenset())
    for placed in program_diagnostics(db):
        if any(repair.id in unasked for repair in repairs_for(placed.diagnostic.code)):
            continue
        plans = (found for found in _outcomes(db, placed) if isinstance(found, Plan))
        if (first := next(plans, None)) is not None:
            if preferred is not None and first.id not in preferred:
                first = next((plan for plan in plans if plan.id in preferred), first)
            choices.append(Choice(placed, first))
    return tuple(choices)


@query
def program_advice(db: Database) -> tuple[Placed, ...]:
    """`program_diagnostics`, as `module_advice` completes them."""
    modules = dict.fromkeys([placed.module for placed in program_diagnostics(db)])
    return tuple([placed for module in modules for placed in module_advice(db, module)])


@query
def module_advice(db: Database, module: str) -> tuple[Placed, ...]:
    """`module_diagnostics`, each naming its repair, or saying in its help why there is none.

    Unlike the diagnostics, this may depend on any module of the program.
    """
    return tuple([advised(db, placed) for placed in module_diagnostics(db, module)])


def advised(db: Database, placed: Placed) -> Placed:
    """One entry of `module_advice`, for those who may not need the others."""
    refusal = offer = None
    for found in _outcomes(db, placed):
        if isinstance(found, Plan):
            offer = Offer(found.id, found.safety, found.summary)
            break
        refusal = refusal or found.reason
    help = refusal or placed.diagnostic.help
    return evolve(placed, diagnostic=evolve(placed.diagnostic, help=help, repair=offer))


def _outcomes(db: Database, placed: Placed) -> Iterator[Plan | Refusal]:
    repairs = repairs_for(placed.diagnostic.code)
    if not repairs or is_dependency(db, placed.module):
        return
    if (site := site_of(db, placed)) is None:
        return
    for repair in repairs:
        repairer = repair.repairer()
        try:
            found = repairer(db, site)
        except MemoryError:
            raise  # no fact about the program, so it may not shape a result that is kept
        except Exception as bug:
            db.absorb(bug)  # it costs this offer, and not the diagnostic
        else:
            if found is not None and not _edits_a_dependency(db, found):
                yield found


def _edits_a_dependency(db: Database, found: Plan | Refusal) -> bool:
    return isinstance(found, Plan) and any(is_dependency(db, it.module) for it in found.edits)
