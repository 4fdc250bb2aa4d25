"""Which entries of an answer matter most to someone who works on one module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final, TypeVar

from hird_db import Database
from hird_queries.diagnostic import Placed
from hird_queries.effects.diff.compare import Change
from hird_queries.ide.references import Reference, use_counts, uses_in
from hird_queries.ide.targets import Target

T = TypeVar("T")

_SEVERITIES: Final = ("widened", "narrowed", "changed")


def by_urgency(diagnostics: Sequence[Placed], module: str) -> list[tuple[int, Placed]]:
    """Each with its index: errors before warnings, and the module's own before others."""
    return sorted(
        enumerate(diagnostics),
        key=lambda it: (it[1].diagnostic.severity != "error", it[1].module != module),
    )


def by_severity(changes: Sequence[Change], module: str) -> list[tuple[int, Change]]:
    """Each with its index: what widens first, and the module's own before others."""
    return sorted(
        enumerate(changes),
        key=lambda it: (_SEVERITIES.index(it[1]["severity"]), it[1]["module"] != module),
    )


def ends_first(chain: Sequence[T]) -> list[tuple[int, T]]:
    """Each step with its index: where the chain starts and ends, then the way between."""
    return sorted(enumerate(chain), key=lambda it: 0 < it[0] < len(chain) - 1)


def nearest_uses(db: Database, subject: Target, module: str) -> Iterator[Reference]:
    """Those in the module, then those beside the definition, then the rest, placed on demand."""
    home = subject.decl.module if subject.decl else None
    for name in sorted(use_counts(db, subject), key=lambda it: (it != module, it != home)):
        yield from uses_in(db, name, subject)


def in_order(kept: Sequence[tuple[int, T]]) -> list[T]:
    """Indexed entries as they stood before they were ranked."""
    return [entry for _, entry in sorted(kept, key=lambda it: it[0])]
