"""The repairs on offer for a stretch of a module."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hird_db import Database
from hird_queries.check import module_diagnostics
from hird_queries.diagnostic import Placed
from hird_queries.repairs.model import Plan
from hird_queries.repairs.offers import plans_for


class QuickFix(NamedTuple):
    plan: Plan
    mends: tuple[Placed, ...]


def quick_fixes(db: Database, module: str, spans: Sequence[tuple[int, int]]) -> list[QuickFix]:
    """Each repair and alternative of the diagnostics that touch a span, once, safe ones first."""
    mended: dict[Plan, list[Placed]] = {}
    for placed in module_diagnostics(db, module):
        problem = placed.diagnostic
        if any(problem.start <= end and start <= problem.end for start, end in spans):
            for plan in plans_for(db, placed):
                mended.setdefault(plan, []).append(placed)
    fixes = [QuickFix(plan, tuple(mends)) for plan, mends in mended.items()]
    return sorted(fixes, key=lambda fix: fix.plan.safety != "safe")
