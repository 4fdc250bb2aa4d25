"""Making entries from checking that is already done, by a workspace's database or by workers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from hird_db import Database
from hird_queries.resolve.imports import imported_modules
from hird_service.workspace.cache.entries import Entries, Outcome
from hird_service.workspace.cache.examine import Findings, examine
from hird_service.workspace.cache.plain import Plain
from hird_service.workspace.program import Program

T = TypeVar("T")


class Filler:
    """An examiner that takes one short turn per module, and charges no request for it."""

    def __init__(self, program: Program, entries: Entries) -> None:
        self._program = program
        self._entries = entries

    def imports(self, module: str) -> Sequence[str]:
        return self._ask(lambda db: imported_modules(db, module))

    def examine(self, module: str, context: str) -> Outcome:
        outcome, details = self._ask(lambda db: examine(db, module, context))
        self._entries.add(outcome.details, details)
        return outcome

    def _ask(self, question: Callable[[Database], T]) -> T:
        def in_passing(db: Database) -> T:
            with db.in_passing():
                return question(db)

        program = self._program
        return program.workspace.ask(program.view, in_passing, abandoned=program.abandoned)


class Reported:
    """An examiner that has every module's findings at hand."""

    def __init__(self, findings: Mapping[str, Plain], entries: Entries) -> None:
        self._findings = {module: Findings.restored(plain) for module, plain in findings.items()}
        self._entries = entries

    def imports(self, module: str) -> Sequence[str]:
        return self._findings[module].imports

    def examine(self, module: str, context: str) -> Outcome:
        outcome, details = self._findings[module].in_context(context)
        self._entries.add(outcome.details, details)
        return outcome
