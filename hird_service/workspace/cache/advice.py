"""Keeping the repairs that diagnostics name.

A repair may depend on any module, such as one that could be imported. So unlike diagnostics,
they are kept under the text of the whole program.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hird_queries.repairs.catalogue import repairs_for
from hird_service.workspace.cache.plain import Plain, flatten, restore
from hird_service.workspace.cache.survey import Survey

if TYPE_CHECKING:
    from hird_db import Database
    from hird_queries.diagnostic import Diagnostic
    from hird_service.workspace.program import Program


def recall_advice(program: Program, survey: Survey) -> Mapping[str, Sequence[Diagnostic]]:
    """The finished diagnostics of the modules where a repair may apply."""
    modules = _repairable(survey)
    if not modules:
        return {}
    advice = survey.entries.advice(survey.keys)
    if advice is None:
        from hird_service.workspace.cache.scratch import Scratch

        scratch = Scratch(survey)
        with program.meter.querying("check") as trace, scratch.trace(trace):
            for module in modules:
                scratch.recall(module)
            advice = _advice(scratch, modules)
            survey.entries.add_advice(survey.keys, advice)
            survey.entries.save()
        scratch.close()
    return {module: restore(plain) for module, plain in advice.items()}


def add_advice(program: Program, survey: Survey) -> None:
    """Take it from the workspace's database, which has already worked it out."""

    def in_passing(db: Database) -> dict[str, Plain]:
        with db.in_passing():
            return _advice(db, modules)

    if modules := _repairable(survey):
        advice = program.workspace.ask(program.view, in_passing, abandoned=program.abandoned)
        survey.entries.add_advice(survey.keys, advice)


def _repairable(survey: Survey) -> list[str]:
    return [
        module
        for module, outcome in survey.outcomes.items()
        if any(repairs_for(restore(plain).code) for plain in outcome.diagnostics)
    ]


def _advice(db: Database, modules: list[str]) -> dict[str, Plain]:
    from hird_queries.repairs.offers import module_advice  # a hit needs no checker

    return {
        module: flatten(tuple([placed.diagnostic for placed in module_advice(db, module)]))
        for module in modules
    }
