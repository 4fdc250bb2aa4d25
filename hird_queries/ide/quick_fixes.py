"""The repairs and rewrites on offer for a stretch of a module."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hird_db import Database
from hird_queries.check import module_diagnostics
from hird_queries.diagnostic import Placed
from hird_queries.infer.declarations import check_declaration
from hird_queries.infer.inferred_rows import rows_to_infer
from hird_queries.repairs.model import Plan
from hird_queries.repairs.offers import plans_for
from hird_queries.repairs.rows import written_out
from hird_queries.sources import source_of
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse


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


def rewrites(db: Database, module: str, start: int, end: int) -> list[Plan]:
    """Writing out each `! {..}` whose header the span touches, unless that is already a repair."""
    plans = []
    for decl, base in source_of(db, module).decls_between(start, end):
        if decl.kind == "test":
            continue  # It has no place for a row.
        found = check_declaration(db, decl).diagnostics
        faults = {it.start for it in found if it.code == "C0130"}
        for row, owner in rows_to_infer(parse(db, decl)).items():
            # An actor's summary is at the other end from its name.
            first = row.start if isinstance(owner, tree.ActorDecl) else owner.start
            if base + first <= end and start <= base + row.end and row.start not in faults:
                plans.append(written_out(db, decl, row.start))
    return [plan for plan in plans if isinstance(plan, Plan)]
