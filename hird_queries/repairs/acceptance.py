"""The acceptance test: what a program's diagnostics before and after some edits say of them.

Edits may rename, split or join declarations, so one is traced to its past by position.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Final

from hird_db import Database, query
from hird_queries.check import has_errors, unplaced_diagnostics
from hird_queries.diagnostic import Diagnostic, Placed
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import body_typing, check_declaration
from hird_queries.repairs.patching import Patch, Patches
from hird_queries.resolve.resolver import resolve_all
from hird_queries.resolve.symbols import Symbol
from hird_queries.sources import SourceFile, program_modules, source_of
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import descendants
from hird_queries.types.interfaces import actor_signature
from hird_queries.types.walk import holds_unknown

_UNEDITED: Final = Patch()


def is_syntactic(diagnostic: Diagnostic) -> bool:
    return diagnostic.code.startswith("P")


class ModuleHealth:
    """One version of a module, and what is wrong with its declarations."""

    def __init__(self, source: SourceFile, found: tuple[tuple[DeclId, Diagnostic], ...]) -> None:
        self.source = source
        self._found = found
        self.failing = {decl for decl, problem in found if problem.severity == "error"}
        self.unparsed = {decl for decl, problem in found if is_syntactic(problem)}

    def still_has(self, old: Diagnostic, patch: Patch) -> bool:
        """Whether a diagnostic of the text before `patch` is still at its place."""
        starts, ends, spans = patch.reach(old.start), patch.reach(old.end), self._spans
        first, last = (bisect_left(spans, (old.code, at)) for at in (starts.start, starts.stop))
        # One syntax code covers many mistakes, and a token can be in the way of two.
        return any(
            end in ends and (message == old.message or not is_syntactic(old))
            for _, _, end, message in spans[first:last]
        )

    def origins(self, decl: DeclId, now: SourceFile, patch: Patch) -> tuple[DeclId, ...]:
        """The declarations of this version that a later one's text comes from."""
        kept, pieces = patch.origin(now.offset_of(decl), now.end_of(decl)), self.source.pieces
        if kept:
            first = bisect_right(pieces.starts, kept.start) - 1
            if first < 0 or pieces.starts[first] + pieces.lengths[first] <= kept.start:
                first += 1
            if found := pieces.ids[first : bisect_left(pieces.starts, kept.stop)]:
                return found
        return (decl,) if decl in self._declared else ()

    @cached_property
    def _declared(self) -> frozenset[DeclId]:
        return frozenset(self.source.pieces.ids)

    @cached_property
    def _spans(self) -> list[tuple[str, int, int, str]]:
        placed = [(self.source.offset_of(decl), problem) for decl, problem in self._found]
        return sorted([(it.code, at + it.start, at + it.end, it.message) for at, it in placed])


Health = Mapping[str, ModuleHealth]


@query
def program_health(db: Database) -> Health:
    """A module that an edit does not reach keeps its object."""
    return {module: _module_health(db, module) for module in program_modules(db)}


@query
def _module_health(db: Database, module: str) -> ModuleHealth:
    source = source_of(db, module)
    return ModuleHealth(source, unplaced_diagnostics(db, module))


def persists(placed: Placed, after: Health, patches: Patches) -> bool:
    return after[placed.module].still_has(placed.diagnostic, patches.get(placed.module, _UNEDITED))


def casualties(before: Health, after: Health, patches: Patches) -> set[DeclId] | None:
    """The declarations, as they were named before, that checked cleanly and now have an error.

    None for harm that nothing excuses: a declaration no longer parses, or a new one has an error.
    """
    found: set[DeclId] = set()
    for module, now in after.items():
        then, patch = before[module], patches.get(module, _UNEDITED)
        if now is then:
            continue
        for decl in (now.failing - then.failing) | now.unparsed:
            origins = then.origins(decl, now.source, patch)
            if not origins or (decl in now.unparsed and not then.unparsed.issuperset(origins)):
                return None
            if then.failing.isdisjoint(origins):
                found.update(origins)
    return found


def all_used_unknowns(db: Database, decls: Iterable[DeclId]) -> bool:
    """Whether each uses a broken name or an unknown type, which may be hiding its own errors."""
    with db.in_passing():
        return all(_uses_unknown(db, decl) for decl in decls)


@query
def _uses_unknown(db: Database, decl: DeclId) -> bool:
    root, typing = parse(db, decl), body_typing(db, decl)
    if root is None:
        return False
    terms = [table.get(node) for node in descendants(root) for table in (typing.types, typing.rows)]
    if any(term is not None and holds_unknown(term) for term in terms):
        return True
    return any(_is_broken(db, it) for it in resolve_all(db, decl.module, root).symbols().values())


def _is_broken(db: Database, symbol: Symbol) -> bool:
    if symbol.decl is None or symbol.kind == "broken":
        return symbol.kind == "broken"
    if symbol.kind == "actor":
        return actor_signature(db, symbol.decl) is None
    if any(it.code == "C0107" for it in check_declaration(db, symbol.decl).diagnostics):
        return True  # anything fits a type that was read as a variable
    return symbol.kind in ("alias", "tool") and has_errors(db, symbol.decl)
