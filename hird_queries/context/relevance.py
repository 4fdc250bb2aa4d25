"""Which entries of an answer matter most to someone who works on one module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from hird_db import Database, query
from hird_queries.diagnostic import Placed
from hird_queries.effects.diff.compare import Change
from hird_queries.ids import DeclId
from hird_queries.resolve.imports import path_of
from hird_queries.resolve.index import use_counts, uses_in
from hird_queries.resolve.targets import Target
from hird_queries.sources import is_standard, source_of
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse

_SEVERITIES: Final = ("widened", "narrowed", "changed")


class Use(NamedTuple):
    declaration: DeclId
    within: str
    """The declaration's name, or `use` and the module's path."""
    line: int
    column: int
    kind: str


def by_urgency(diagnostics: Sequence[Placed], module: str) -> list[int]:
    """Their indexes: errors before warnings, and the module's own before others."""
    return _ranked([(it.diagnostic.severity != "error", it.module != module) for it in diagnostics])


def by_severity(changes: Sequence[Change], module: str) -> list[int]:
    """Their indexes: what widens first, and the module's own before others."""
    return _ranked([(_SEVERITIES.index(it["severity"]), it["module"] != module) for it in changes])


def ends_first(steps: int) -> list[int]:
    """The indexes of a chain: where it starts and ends, then the way between."""
    return sorted(range(steps), key=lambda index: 0 < index < steps - 1)


def _ranked(keys: Sequence[tuple[int, bool]]) -> list[int]:
    return sorted(range(len(keys)), key=keys.__getitem__)


def nearest_uses(db: Database, subject: Target, module: str) -> Iterator[Use]:
    """Those in the module, then beside the definition, then the rest, and last those in `Std`."""
    home = subject.decl.module if subject.decl else None
    counts = use_counts(db, subject)
    for name in sorted(counts, key=lambda it: (it != module, is_standard(it), it != home)):
        yield from _placed_uses(db, name, subject)


@query
def _placed_uses(db: Database, module: str, subject: Target) -> list[Use]:
    """An edit in another module leaves these as they are."""
    source = source_of(db, module)
    return [
        Use(it.declaration, _label(db, it.declaration), *source.lines.position(it.start), it.kind)
        for it in uses_in(db, module, subject)
    ]


def _label(db: Database, decl: DeclId) -> str:
    if decl.kind != "use":
        return decl.name
    use = parse(db, decl)
    return f"use {path_of(use) if isinstance(use, tree.UseDecl) else decl.name}"
