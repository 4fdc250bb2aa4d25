"""A diagnostic together with the file that its offsets count into."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from hird_db import Database
from hird_queries.sources import SourceFile, source_of
from hird_service.workspace.program import Program

if TYPE_CHECKING:
    from hird_queries.diagnostic import Diagnostic


class Located(NamedTuple):
    path: str
    """As reached from the user's INPUT."""
    source: SourceFile
    diagnostic: Diagnostic


def located_diagnostics(program: Program) -> list[Located]:
    """Check a whole program in its database, and name the repairs on offer."""
    return program.ask(lambda db: locate_diagnostics(db, program))


def locate_diagnostics(db: Database, program: Program) -> list[Located]:
    from hird_queries.check import program_diagnostics  # an answer from the cache needs no checker

    if not program_diagnostics(db):
        return []
    from hird_queries.repairs.offers import program_advice

    found = []
    for placed in program_advice(db):
        source = source_of(db, placed.module)
        found.append(Located(program.shown_path(source.file_name), source, placed.diagnostic))
    return found


def error_count(diagnostics: Sequence[Located]) -> int:
    return sum(located.diagnostic.severity == "error" for located in diagnostics)
