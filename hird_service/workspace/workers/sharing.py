"""The command's side: it checks batches like any worker, and then those that nobody reported."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Final

from hird_service.base.errors import Abandoned
from hird_service.base.fingerprint import code_fingerprint
from hird_service.workspace.cache.entries import Entries, plain_view
from hird_service.workspace.cache.plain import UnstorableError
from hird_service.workspace.cached_check import (
    gather_results,
    save_program,
    saved_answer,
)
from hird_service.workspace.located import Located, locate_diagnostics, located_diagnostics
from hird_service.workspace.program import Program, ProgressBar
from hird_service.workspace.view import View
from hird_service.workspace.workers.messages import BatchReport, Job
from hird_service.workspace.workers.plan import batches_of

if TYPE_CHECKING:
    from hird_db import Trace
    from hird_service.workspace.workers.processes import Workers

_FEW_MODULES: Final = 8


def diagnostics_alone(program: Program, folder: Path | None, processes: int) -> list[Located]:
    """Like `cached_diagnostics` on several cores, for a process that will ask nothing more."""
    workspace, view = program.workspace, program.view
    entries = None if folder is None else Entries(folder)
    if entries is not None and (answer := saved_answer(program, entries)) is not None:
        return answer
    unchecked, ran = view, []
    if entries is not None and workspace.restore(entries, view):
        with program.meter.timing("check") as trace:
            affected = workspace.ask(view, lambda db: workspace.compared(db, view).affected, trace)
        ran.append(trace)
        unchecked = {module: source for module, source in view.items() if module in affected}
    try:
        reports = []
        if unchecked is view or len(unchecked) > max(_FEW_MODULES, len(view) // 10):
            from hird_service.workspace.workers.processes import started_workers

            job = job_for(program, unchecked, for_cache=entries is not None)
            with started_workers(job, processes - 1) as workers:
                reports = _take_part(program, job, workers)
        return _finish(program, entries, reports, ran)
    except (OSError, UnstorableError):
        return located_diagnostics(program)


def job_for(program: Program, unchecked: View, for_cache: bool) -> Job:
    root, sources = str(program.workspace.root), plain_view(program.view)
    return Job(code_fingerprint(), root, sources, batches_of(unchecked), for_cache)


def _finish(
    program: Program, entries: Entries | None, reports: list[BatchReport], ran: list[Trace]
) -> list[Located]:
    """Offer the workers' results to this process's database, and ask it as any check does."""
    from hird_queries.infer.declarations import checked_in
    from hird_queries.syntax.parse import parse
    from hird_service.workspace.cache.findings import SavedPart

    with program.meter.timing("check") as trace:
        ask = partial(program.workspace.ask, program.view, trace=trace, abandoned=program.abandoned)
        saved = gather_results(program, ask, [SavedPart(*each.findings) for each in reports])
        found: list[Located] = ask(lambda db: locate_diagnostics(db, program))
        if entries is not None:
            save_program(program, entries, saved, found)
    # A declaration counts once, however many processes needed it.
    parsed = [each.parsed for each in reports] + [each.keys_of(parse) for each in (*ran, trace)]
    checked = chain((each.checked for each in reports), map(checked_in, (*ran, trace)))
    program.meter.count("declarations_parsed", len({decl for each in parsed for decl in each}))
    program.meter.count("declarations_checked", len({decl for each in checked for decl in each}))
    return found


def _take_part(program: Program, job: Job, workers: Workers) -> list[BatchReport]:
    """A report of every batch. It never waits, so a dead or stuck worker costs only time."""
    from hird_service.workspace.workers.batch import BatchChecker  # while the workers start

    checker = BatchChecker(program.workspace, program.view, job)
    own: dict[int, BatchReport] = {}

    def is_reported(batch: int) -> bool:
        return batch in own or batch in workers.reports

    def unreported() -> Iterator[int]:
        return (batch for batch in range(len(job.batches)) if not is_reported(batch))

    def modules_done() -> int:
        return len(program.view) - sum(len(job.batches[batch]) for batch in unreported())

    def is_needless() -> bool:
        bar.update()
        return batch in workers.reports or program.abandoned()

    bar = ProgressBar(program, "checking", modules_done)
    try:
        for batch in chain(workers.unclaimed, unreported()):
            with program.meter.timing("check") as trace, suppress(Abandoned):
                own[batch] = checker.check(batch, trace, is_needless)
            if program.abandoned():
                raise Abandoned
    finally:
        bar.remove()
    return [*own.values(), *workers.reports.copy().values()]
