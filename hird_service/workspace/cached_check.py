"""Checking a program with the cache folder: starting from what it holds, and saving what is new."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hird_queries.sources import SourceFile
from hird_queries.syntax.cut import cut
from hird_service.base.errors import Abandoned
from hird_service.workspace.cache.entries import Entries, SavedProgram
from hird_service.workspace.cache.plain import Plain, UnstorableError, flatten, restore
from hird_service.workspace.located import Located, located_diagnostics
from hird_service.workspace.program import Program
from hird_service.workspace.warm import WarmState

if TYPE_CHECKING:
    from hird_db import Database
    from hird_service.workspace.cache.findings import SavedPart

Ask = Callable[[Callable[["Database"], Any]], Any]


def cached_diagnostics(program: Program, folder: Path | None, warm: WarmState) -> list[Located]:
    """What `located_diagnostics` gives, using and filling the cache in `folder`."""
    if folder is None:
        return located_diagnostics(program)
    workspace, entries = program.workspace, Entries(folder)
    # A process that goes on needs the results in its database, and not only the answer.
    if not warm.resident and (answer := saved_answer(program, entries)) is not None:
        return answer
    workspace.start_from(folder, warm.later if warm.resident else None)
    found = located_diagnostics(program)
    view = workspace.last_checked = program.view

    def save(ask: Ask) -> None:
        if workspace.last_saved != (view, entries.state()):
            with suppress(UnstorableError):
                save_program(program, entries, gather_results(program, ask), found)

    def save_when_idle() -> None:
        with suppress(Abandoned):
            save(partial(workspace.ask_when_idle, view, lambda: workspace.last_checked is not view))

    if warm.resident and workspace.recall is not None:
        warm.later(("save", workspace.root), save_when_idle)
    else:
        # At once, so that a daemon that is stopped next loses none of a cold check.
        with program.meter.phase("check"):
            save(partial(workspace.ask, view, abandoned=program.abandoned))
    return found


def saved_answer(program: Program, entries: Entries) -> list[Located] | None:
    """The diagnostics, if exactly these sources were checked before. It loads no checker."""
    with program.meter.phase("check"):
        answer = entries.answer(program.view)
    if answer is None:
        return None
    found = []
    for module, diagnostics in answer.items():
        name, text, *_ = program.view[module]
        path, source = program.shown_path(name), SourceFile(name, cut(module, text))
        found += [Located(path, source, restore(plain)) for plain in diagnostics]
    return found


def save_program(
    program: Program, entries: Entries, saved: SavedProgram | None, found: list[Located]
) -> None:
    if saved is None:
        return
    module_of = {source.file_name: module for module, source in program.view.items()}
    answer: dict[str, Plain] = {}
    for each in found:
        answer.setdefault(module_of[each.source.file_name], []).append(flatten(each.diagnostic))
    entries.save(program.workspace.root, saved, answer)
    program.workspace.last_saved = program.view, entries.state()


def gather_results(
    program: Program, ask: Ask, reported: Sequence[SavedPart] = ()
) -> SavedProgram | None:
    """Bring the workspace's saved program up to date, in one short turn for each changed module.

    What workers have `reported` is offered to its database. None if another request got in first.
    """
    from hird_service.workspace.cache import findings
    from hird_service.workspace.cache.recall import Recall

    workspace, view, collector = program.workspace, program.view, findings.Collector()
    done = {module for part in reported for module in part.results}

    def differences(db: Database) -> tuple[Recall, set[str], set[str]]:
        recall = workspace.compared(db, view)
        with db.in_passing():
            for query, decl in recall.exposed_by_edits():
                collector.add_query(db, query, decl)
            for name in findings.program_queries(recall.saved):
                collector.add_query(db, findings.query_named(name))
        return recall, set(recall.affected), set(recall.edited)

    compared: tuple[Recall, set[str], set[str]] = ask(differences)
    recall, affected, edited = compared

    def collect(module: str, db: Database) -> None:
        with db.in_passing():
            collector.add_module(db, module)

    def adopt(db: Database) -> SavedProgram | None:
        if workspace.recall is not recall:
            return None
        workspace.recall = Recall(saved, workspace.new_database, recall.offered | done)
        workspace.recall.update(db, view)
        return saved

    for module in view.keys() & (affected | edited) - done:
        ask(partial(collect, module))
    saved = findings.merged(recall.saved, view, affected, [*reported, collector.take()])
    adopted: SavedProgram | None = ask(adopt)
    return adopted
