"""The command's side: it checks batches like any worker, and then those that nobody reported."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from hird_codegen.beam.store import Store
from hird_service.base.errors import Abandoned
from hird_service.base.fingerprint import code_fingerprint
from hird_service.workspace.cache.check import fill_from_reports, from_disk, located
from hird_service.workspace.cache.plain import Plain, UnstorableError, flatten, restore
from hird_service.workspace.located import Located, located_diagnostics
from hird_service.workspace.program import Program, ProgressBar
from hird_service.workspace.workers.messages import Job, Report
from hird_service.workspace.workers.plan import batches_of
from hird_service.workspace.workers.processes import Workers, started_workers


class Shared(NamedTuple):
    diagnostics: dict[str, Plain]
    findings: dict[str, Plain]


def diagnostics_alone(program: Program, folder: Path | None, processes: int) -> list[Located]:
    """Like `cached_diagnostics` on several cores, for a process that will ask nothing more."""
    store = None if folder is None else Store(folder)
    if store is not None and (recalled := from_disk(program, store)) is not None:
        return recalled

    try:
        diagnostics, findings = check_shared(program, processes, for_cache=store is not None)
    except (OSError, UnstorableError):
        return located_diagnostics(program)
    if store is not None:
        with program.meter.phase("check"):
            fill_from_reports(program.view, store, diagnostics, findings)
    return located(program, {module: restore(plain) for module, plain in diagnostics.items()})


def check_shared(program: Program, processes: int, for_cache: bool) -> Shared:
    """Check the whole program. Its own database is left with only a part of the results."""
    job = job_for(program, for_cache)
    with started_workers(job, processes - 1) as started:
        reports = _take_part(program, job, started)
    # A declaration counts once, however many processes needed it.
    program.meter.count("declarations_parsed", len({d for each in reports for d in each.parsed}))
    program.meter.count("declarations_checked", len({d for each in reports for d in each.checked}))
    return Shared(
        {module: found for each in reports for module, found in each.diagnostics.items()},
        {module: found for each in reports for module, found in each.findings.items()},
    )


def job_for(program: Program, for_cache: bool) -> Job:
    sources = {
        module: (name, text, flatten(problem))
        for module, (name, text, problem) in program.view.items()
    }
    root = str(program.workspace.root)
    return Job(code_fingerprint(), root, sources, batches_of(program.view), for_cache)


def _take_part(program: Program, job: Job, started: Workers) -> list[Report]:
    """A report of every batch. It never waits, so a dead or stuck worker costs only time."""
    from hird_service.workspace.workers.batch import check_batch  # while the workers start

    own: dict[int, Report] = {}

    def is_reported(batch: int) -> bool:
        return batch in own or batch in started.reports

    def unreported() -> Iterator[int]:
        return (batch for batch in range(len(job.batches)) if not is_reported(batch))

    def modules_done() -> int:
        return len(program.view) - sum(len(job.batches[batch]) for batch in unreported())

    def is_needless() -> bool:
        bar.update()
        return batch in started.reports or program.abandoned()

    bar = ProgressBar(program, "checking", modules_done)
    try:
        for batch in chain(started.unclaimed, unreported()):
            with program.meter.timing("check") as trace, suppress(Abandoned):
                own[batch] = check_batch(
                    program.workspace, program.view, job, batch, trace, is_needless
                )
            if program.abandoned():
                raise Abandoned
    finally:
        bar.remove()
    return [*own.values(), *started.reports.copy().values()]
