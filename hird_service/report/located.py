"""A diagnostic together with the file that its offsets count into."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hird_queries.check import program_diagnostics
from hird_queries.diagnostic import Diagnostic
from hird_queries.sources import SourceFile, source_file
from hird_service.workspace import Workspace


class Located(NamedTuple):
    path: str
    """As reached from the user's INPUT."""
    source: SourceFile
    diagnostic: Diagnostic


def located_diagnostics(workspace: Workspace) -> list[Located]:
    """Check a synced workspace."""
    found = []
    for placed in program_diagnostics(workspace.db):
        source = source_file(workspace.db, placed.module)
        assert source is not None
        found.append(Located(workspace.shown_path(source.file_name), source, placed.diagnostic))
    return found


def error_count(diagnostics: Sequence[Located]) -> int:
    return sum(located.diagnostic.severity == "error" for located in diagnostics)
