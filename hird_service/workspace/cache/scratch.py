"""Checking a few modules of a program, taking all that it can from the cache."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from hird_db import Database
from hird_queries import sources
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import check_declaration
from hird_queries.infer.functions import check_group, inferred_type
from hird_queries.infer.groups import group_of
from hird_queries.resolve.imports import imported_modules
from hird_service.workspace.absorbed import log_absorbed
from hird_service.workspace.cache.entries import Details, Outcome
from hird_service.workspace.cache.examine import details_key, examine, interface_of, text_digest
from hird_service.workspace.cache.plain import restore
from hird_service.workspace.cache.plain_types import flatten_type, restore_type
from hird_service.workspace.cache.survey import Survey
from hird_service.workspace.standard import standard_database


class Scratch(Database):
    """A database for one view, never edited, in which cached results stand in for queries.

    A module's text is cut when a query first reads it, so most are never touched.
    """

    def __init__(self, survey: Survey) -> None:
        super().__init__()
        self.on_absorbed = log_absorbed
        self.checked_whole = 0
        """How many modules had no earlier details to draw on."""
        self._survey = survey
        self._inputs = standard_database()
        sources.set_program(self._inputs, tuple(survey.view))
        self._unloaded = dict(survey.view)
        self._types: dict[str, dict[DeclId, Any]] = {}
        self._diagnostics: dict[DeclId, Any] = {}
        self._stand_ins: dict[str, Callable[[Any], Any]] = {
            imported_modules.__name__: self._known_imports,
            inferred_type.__name__: self._known_type,
            check_declaration.__name__: lambda decl: restore(self._diagnostics.get(decl)),
        }

    def read(self, definition: Any, key: tuple[Any, ...]) -> Any:
        if definition.compute is None:
            self._load(key[0].module if isinstance(key[0], DeclId) else key[0])
            return self._inputs.read(definition, key)
        stand_in = self._stand_ins.get(definition.name)
        known = None if stand_in is None else stand_in(key[0])
        return super().read(definition, key) if known is None else known

    def imports(self, module: str) -> Sequence[str]:
        return imported_modules(self, module)

    def examine(self, module: str, context: str) -> Outcome:
        entries = self._survey.entries
        self._types[module] = {}
        earlier = entries.details(details_key(self, module, context))
        if earlier is None:
            self.checked_whole += 1
        else:
            self._reuse(module, earlier)
        outcome, details = examine(self, module, context)
        entries.add(outcome.details, details)
        return outcome

    def recall(self, module: str) -> None:
        """Let the cached results of a surveyed module stand in for checking it."""
        details = self._survey.entries.details(self._survey.outcomes[module].details)
        if details is not None:
            self._reuse(module, details)

    def _reuse(self, module: str, earlier: Details) -> None:
        """Keep the results of unedited declarations, unless an edit changed an inferred type."""
        decls = sources.module_decls(self, module) or ()
        details = dict(zip(decls, earlier, strict=True))
        stale = {decl for decl in decls if text_digest(self, decl) != details[decl].text}
        for decl in [decl for decl in stale if details[decl].type is not None]:
            stale.update(group_of(self, decl), [decls[at] for at in details[decl].group])
        self._types[module] = _types_in(decls, earlier)
        # Tried outside any query, so that a wrong guess leaves no memo behind.
        for group in {group_of(self, decl) for decl in stale if details[decl].type is not None}:
            found = check_group(self, group, None)
            if any(d not in found or flatten_type(found[d].type) != details[d].type for d in group):
                self._types[module] = {}
                return
        self._diagnostics.update({d: details[d].diagnostics for d in decls if d not in stale})

    def _load(self, module: str) -> None:
        source = self._unloaded.pop(module, None)
        if source is not None:
            sources.set_module(
                self._inputs, module, source.file_name, source.text, problem=source.problem
            )

    def _known_imports(self, module: str) -> tuple[str, ...] | None:
        summary = self._survey.summaries.get(module)
        return None if summary is None else tuple(summary.imports)

    def _known_type(self, decl: DeclId) -> Any:
        if decl.module not in self._types:
            self._types[decl.module] = self._cached_types(decl.module)
        types = self._types[decl.module]
        if isinstance(types.get(decl), list):
            types[decl] = restore_type(types[decl])
        return types.get(decl)

    def _cached_types(self, module: str) -> dict[DeclId, Any]:
        outcome = self._survey.outcomes.get(module)
        if outcome is None:
            return {}
        details = self._survey.entries.details(outcome.details)
        # They are those of the module's last examined bodies, which may not be these.
        if details is None or interface_of(outcome.details, details) != outcome.interface:
            return {}
        return _types_in(sources.module_decls(self, module) or (), details)


def _types_in(decls: Sequence[DeclId], details: Details) -> dict[DeclId, Any]:
    return {decl: detail.type for decl, detail in zip(decls, details, strict=True)}
