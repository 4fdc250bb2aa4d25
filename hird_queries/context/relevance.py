"""Which entries of an answer matter most to someone who works on one module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple, TypeVar

from hird_db import Database, query
from hird_queries.diagnostic import Placed
from hird_queries.effects.diff.compare import Change
from hird_queries.ide.references import use_counts, uses_in
from hird_queries.ide.targets import Target
from hird_queries.ids import DeclId
from hird_queries.sources import source_of

T = TypeVar("T")

_SEVERITIES: Final = ("widened", "narrowed", "changed")


class Use(NamedTuple):
    declaration: DeclId
    line: int
    column: int
    kind: str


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


def nearest_uses(db: Database, subject: Target, module: str) -> Iterator[Use]:
    """Those in the module, then those beside the definition, then the rest, placed on demand."""
    home = subject.decl.module if subject.decl else None
    for name in sorted(use_counts(db, subject), key=lambda it: (it != module, it != home)):
        yield from _placed_uses(db, name, subject)


@query
def _placed_uses(db: Database, module: str, subject: Target) -> list[Use]:
    """An edit in another module leaves these as they are."""
    source = source_of(db, module)
    uses = uses_in(db, module, subject)
    return [Use(it.declaration, *source.lines.position(it.start), it.kind) for it in uses]


def in_order(kept: Sequence[tuple[int, T]]) -> list[T]:
    """Indexed entries as they stood before they were ranked."""
    return [entry for _, entry in sorted(kept, key=lambda it: it[0])]
