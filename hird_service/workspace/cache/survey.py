"""Finding each module's outcome, imports first, and having only the missing ones examined.

A module's diagnostics follow from its text and its *context*: the interfaces of its imports, and
what it can tell of the list of modules. An interface holds its own module's context, so whatever
is reached through several imports counts too.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from hird_queries.graphs import components
from hird_queries.names import snake
from hird_service.workspace.cache.entries import Entries, Outcome, Summary, summary_key
from hird_service.workspace.cache.plain import digest

if TYPE_CHECKING:
    from hird_service.workspace.snapshot import View


class Examiner(Protocol):
    def imports(self, module: str) -> Sequence[str]: ...

    def examine(self, module: str, context: str) -> Outcome: ...


class Survey:
    def __init__(self, view: View, entries: Entries, earlier: Survey | None = None) -> None:
        """`earlier` saves reading again the entries of the files that it had too."""
        self.view = view
        self.entries = entries
        self.outcomes: dict[str, Outcome] = {}
        self.summaries: dict[str, Summary] = {}
        self.keys: dict[str, str] = {}
        """Of each module's summary."""
        for module, source in view.items():
            if earlier is not None and earlier.view.get(module) is source:
                self.keys[module] = earlier.keys[module]
                summary = earlier.summaries.get(module)
            else:
                self.keys[module] = summary_key(module, source)
                summary = entries.summary(self.keys[module])
            if summary is not None:
                self.summaries[module] = summary

    @property
    def has_diagnostics(self) -> bool:
        return any(outcome.diagnostics for outcome in self.outcomes.values())

    def complete(self, examiner: Examiner | None) -> bool:
        """Fill `outcomes`. Without an examiner, give up at the first that is not in the cache."""
        summaries = self.summaries
        for module in self.view:
            if module not in summaries:
                if examiner is None:
                    return False
                summaries[module] = Summary(list(examiner.imports(module)), {})
        namesakes = _namesakes(self.view)
        for component in components({module: summaries[module].imports for module in self.view}):
            surroundings = self._surroundings(component)
            for module in component:
                context = digest([surroundings, namesakes[module]])
                outcome = summaries[module].outcomes.get(context)
                if outcome is None:
                    if examiner is None:
                        return False
                    outcome = examiner.examine(module, context)
                    summaries[module] = summaries[module].adding(context, outcome)
                    self.entries.add(self.keys[module], summaries[module])
                self.outcomes[module] = outcome
        return True

    def _surroundings(self, component: list[str]) -> str:
        """A digest of all that the modules of one import cycle, or one module, can reach."""
        reached = {name for module in component for name in self.summaries[module].imports}
        on_cycle, outside = reached.intersection(component), reached.difference(component)
        return digest(
            [
                # None of a cycle's interfaces can be known first, so the whole texts stand in.
                [self.keys[module] for module in sorted(on_cycle)],
                [
                    [name, self.outcomes[name].interface if name in self.view else None]
                    for name in sorted(outside)
                ],
            ]
        )


def _namesakes(view: View) -> Mapping[str, list[str]]:
    """For each module, all that would have its Erlang name."""
    by_erlang_name: dict[str, list[str]] = {}
    for module in sorted(view):
        by_erlang_name.setdefault(snake(module), []).append(module)
    return {module: modules for modules in by_erlang_name.values() for module in modules}
