"""One pass over saved plans, which are judged by their edits and not by what they claim."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from hird_queries.diagnostic import Placed
from hird_queries.repairs.demands import demanded_beyond
from hird_queries.repairs.model import Plan, Safety
from hird_queries.repairs.offers import program_plans
from hird_queries.repairs.patching import joined, patches_of
from hird_service.operations.fixing.rounds import Fixing, Policy
from hird_service.operations.fixing.trial import Candidate, Trial
from hird_service.report.envelope import Json
from hird_service.workspace.program import Program


def apply_saved(program: Program, policy: Policy, saved: Sequence[tuple[Json, Plan]]) -> Fixing:
    trial, fixing = Trial(program), Fixing(program, policy)
    offered = program.ask(program_plans)
    known: dict[tuple[object, ...], Placed] = {}
    for placed, _ in offered:
        known.setdefault(tuple(trial.reference(placed).values()), placed)
    ours = {joined(plan.edits): plan for _, plans in offered for plan in plans}

    def demands(plans: list[Plan]) -> set[Safety]:
        """What the edits do beyond those that the compiler itself offers, whose level it knows."""
        trusted = patches_of([plan for plan in plans if plan.edits in ours])
        return {
            level
            for module, patch in patches_of(plans).items()
            for level in demanded_beyond(
                module, trial.health[module].source.pieces, patch, trusted.get(module)
            )
        }

    candidates = []
    for reference, plan in saved:
        if (original := ours.get(plan.edits)) is None:
            needed = demands([plan])
        else:
            needed = {original.safety} & {"widens-effects", "placeholder"}
            plan = evolve(plan, effects=original.effects)
        levels = frozenset({plan.safety, *needed})
        if needed and plan.safety not in needed:
            plan = evolve(plan, safety=max(needed))
        candidates.append(Candidate(reference, known.get(tuple(reference.values())), plan, levels))

    # Edits that are harmless one by one can spell out a wider row between them.
    fixing.play(
        1, trial, candidates, lambda kept: demands([it.plan for it in kept]) <= policy.levels
    )
    return fixing
