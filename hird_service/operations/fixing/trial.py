"""Applying plans to a view in memory, and keeping those that pass the acceptance test."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hird_queries.diagnostic import Placed
from hird_queries.repairs import acceptance
from hird_queries.repairs.independence import independent_groups
from hird_queries.repairs.model import Plan, Safety
from hird_queries.repairs.patching import Patches, patches_of
from hird_service.report.envelope import Json
from hird_service.workspace.program import Program


class Candidate(NamedTuple):
    reference: Json
    """The code, file, line and column of the diagnostic."""
    placed: Placed | None
    """None if a saved plan names a diagnostic that the program does not have."""
    plan: Plan
    levels: frozenset[Safety]
    """All that must be allowed."""

    @property
    def mends_syntax(self) -> bool:
        return self.placed is not None and acceptance.is_syntactic(self.placed.diagnostic)


class Trial:
    """Plans whose offsets all count into one view of a program."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.health = program.ask(acceptance.program_health)

    def reference(self, placed: Placed) -> Json:
        line, column = self.health[placed.module].source.lines.position(placed.diagnostic.start)
        file = self.program.path_of(placed.module)
        return {"code": placed.diagnostic.code, "file": file, "line": line, "column": column}

    def candidate(self, placed: Placed, plan: Plan) -> Candidate:
        return Candidate(self.reference(placed), placed, plan, frozenset({plan.safety}))

    def patched(self, patches: Patches) -> Program:
        view = dict(self.program.view)
        for module, patch in patches.items():
            view[module] = view[module]._replace(text=patch.apply(view[module].text))
        return self.program._replace(view=view)

    def passes(self, candidate: Candidate) -> bool:
        return self._outcome([candidate]) is not None

    def passing_alone(self, offers: Sequence[tuple[Placed, Plan]]) -> list[bool]:
        """What `passes` says of each, from few trials. A group that fails is halved."""
        candidates = [self.candidate(*offer) for offer in offers]
        verdicts = [False] * len(offers)
        waiting = [
            [index for index in group if candidates[index].mends_syntax is waived]
            for group in self.program.ask(lambda db: independent_groups(db, offers))
            for waived in (True, False)
        ]
        while waiting:
            group = waiting.pop()
            if group and self._outcome([candidates[index] for index in group]):
                for index in group:
                    verdicts[index] = True
            elif half := len(group) // 2:
                waiting += [group[half:], group[:half]]
        return verdicts

    def sift(
        self, batch: Sequence[Candidate], permitted: Callable[[list[Candidate]], bool]
    ) -> list[Candidate]:
        """Those that pass together. A failing group is halved, down to single plans.

        Syntax repairs join last, so that their waiver covers for no other plan.
        """
        kept: list[Candidate] = []
        after, patches = self.health, patches_of(())
        waiting = [[it for it in batch if it.mends_syntax is last] for last in (True, False)]
        while waiting:
            group = [
                it
                for it in waiting.pop()
                if it.placed is None or acceptance.persists(it.placed, after, patches)
            ]
            if group and permitted(kept + group) and (outcome := self._outcome(kept + group)):
                kept += group
                after, patches = outcome
            elif half := len(group) // 2:
                waiting += [group[half:], group[:half]]
        chosen = set(map(id, kept))
        return [it for it in batch if id(it) in chosen]

    def _outcome(self, batch: list[Candidate]) -> tuple[acceptance.Health, Patches] | None:
        patches = patches_of([it.plan for it in batch])
        after = self.patched(patches).ask(acceptance.program_health)
        if any(it.placed and acceptance.persists(it.placed, after, patches) for it in batch):
            return None
        harmed = acceptance.casualties(self.health, after, patches)
        accepted = harmed is not None and (
            not harmed
            or any(it.mends_syntax for it in batch)
            or self.program.ask(lambda db: acceptance.all_used_unknowns(db, harmed))
        )
        return (after, patches) if accepted else None
