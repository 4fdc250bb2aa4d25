"""Checking a program by the cheapest road: a warm database, the cache folder, or from nothing."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Final
from weakref import WeakKeyDictionary

from hird_codegen.beam.store import Store
from hird_db import Cancelled
from hird_queries.sources import SourceFile
from hird_queries.syntax.cut import cut
from hird_service.base.errors import Abandoned
from hird_service.workspace.cache.entries import Entries
from hird_service.workspace.cache.plain import Plain, UnstorableError, restore
from hird_service.workspace.cache.survey import Survey
from hird_service.workspace.located import Located, located_diagnostics
from hird_service.workspace.meter import Meter
from hird_service.workspace.program import Program
from hird_service.workspace.snapshot import View
from hird_service.workspace.warm import WarmState
from hird_service.workspace.workspace import Workspace

if TYPE_CHECKING:
    from hird_queries.diagnostic import Diagnostic

_FEW_MODULES: Final = 8
# Background work shares the interpreter's lock, so it lets the answer go out first.
_SECONDS_BEFORE_CATCHING_UP: Final = 0.1


class _Standing:
    """How a workspace's database stands to the answers that were given."""

    def __init__(self) -> None:
        self.latest: View | None = None
        """Background work on any other view stops: it would undo newer work in the database."""
        self.behind = False
        """Whether the last answer came from disk, and the database has yet to catch up."""
        self.saved: tuple[object, Survey] | None = None
        """The last survey that was written, and the state of the cache folder just after."""

    def still_saved(self, store: Store) -> Survey | None:
        """None if the folder has since been cleaned or changed, or is another."""
        state, survey = self.saved or (None, None)
        return survey if state == store.state("check") else None


_STANDINGS: Final[WeakKeyDictionary[Workspace, _Standing]] = WeakKeyDictionary()
_LOCK: Final = threading.Lock()


def cached_diagnostics(program: Program, folder: Path | None, warm: WarmState) -> list[Located]:
    """What `located_diagnostics` gives, using and filling the cache in `folder`."""
    workspace = program.workspace
    with _LOCK:
        standing = _STANDINGS.setdefault(workspace, _Standing())
        standing.latest = program.view
        is_warm = workspace.warmed and not standing.behind
    if folder is None:
        return _from_database(program, standing)
    store = Store(folder)

    def catch_up() -> None:
        if warm.resident:
            time.sleep(_SECONDS_BEFORE_CATCHING_UP)
        # The newest view, or edits in quick succession would keep the database cold for good.
        view = standing.latest or program.view
        unmetered = program._replace(
            view=view, meter=Meter(), progress=None, abandoned=lambda: standing.latest is not view
        )
        with suppress(Abandoned):
            if standing.behind:
                _from_database(unmetered, standing)
            _fill(unmetered, store, standing)

    if is_warm:
        found = _from_database(program, standing)
        if (saved := standing.still_saved(store)) and saved.view is program.view:
            return found
    elif (recalled := from_disk(program, store)) is not None:
        found, standing.behind = recalled, True
        if not warm.resident:
            return found
    else:
        found = _from_database(program, standing)
        # At once, so that a daemon that is stopped next loses none of a cold check.
        with program.meter.phase("check"):
            _fill(program, store, standing)
        return found
    warm.later(("cache", workspace.root), catch_up)
    return found


def _from_database(program: Program, standing: _Standing) -> list[Located]:
    found = located_diagnostics(program)
    with _LOCK:
        if standing.latest is program.view:
            standing.behind = False
    return found


def from_disk(program: Program, store: Store) -> list[Located] | None:
    """None if so much is missing that the workspace's database had better do the work."""
    try:
        with program.meter.phase("check"):
            survey = Survey(program.view, Entries(store))
            is_whole = survey.complete(None)
        if not is_whole and not (_is_mostly_known(survey) and _examine_the_rest(program, survey)):
            return None
        if not survey.has_diagnostics:
            return []
        from hird_service.workspace.cache.advice import recall_advice

        advice = recall_advice(program, survey)
    except (OSError, UnstorableError):
        return None
    finished = {
        module: advice.get(module) or map(restore, outcome.diagnostics)
        for module, outcome in survey.outcomes.items()
        if outcome.diagnostics
    }
    return located(program, finished)


def located(program: Program, by_module: Mapping[str, Iterable[Diagnostic]]) -> list[Located]:
    found = []
    for module in sorted(by_module):
        name, text, _ = program.view[module]
        path, source = program.shown_path(name), SourceFile(name, cut(module, text))
        found += [Located(path, source, diagnostic) for diagnostic in by_module[module]]
    return found


def _is_mostly_known(survey: Survey) -> bool:
    unknown = len(survey.view) - len(survey.summaries)
    if 2 * unknown <= len(survey.view):
        return True
    # Every file of a small program may have had a body edited.
    return unknown <= _FEW_MODULES and survey.entries.has_program(survey.view)


def _examine_the_rest(program: Program, survey: Survey) -> bool:
    from hird_service.workspace.cache.scratch import Scratch

    scratch = Scratch(survey)
    limit = max(_FEW_MODULES, len(survey.view) // 10)
    scratch.should_cancel = lambda: scratch.checked_whole > limit or program.abandoned()
    is_whole = False
    with program.meter.querying("check") as trace, scratch.trace(trace):
        with suppress(Cancelled):
            is_whole = survey.complete(scratch)
        survey.entries.save()
    scratch.close()
    return is_whole


def _fill(program: Program, store: Store, standing: _Standing) -> None:
    from hird_service.workspace.cache.fill import Filler

    earlier = standing.still_saved(store)
    if earlier is not None and earlier.view is program.view:
        return
    with suppress(OSError, UnstorableError):
        entries = Entries(store)
        survey = Survey(program.view, entries, earlier)
        try:
            survey.complete(Filler(program, entries))
            entries.add_program(program.view)
            if survey.has_diagnostics:
                from hird_service.workspace.cache.advice import add_advice

                add_advice(program, survey)
        finally:
            entries.save()
        standing.saved = (store.state("check"), survey)


def fill_from_reports(
    view: View, store: Store, advice: dict[str, Plain], findings: Mapping[str, Plain]
) -> None:
    from hird_service.workspace.cache.fill import Reported

    with suppress(OSError):
        entries = Entries(store)
        survey = Survey(view, entries)
        survey.complete(Reported(findings, entries))
        entries.add_program(view)
        if advice:
            entries.add_advice(survey.keys, advice)
        entries.save()
