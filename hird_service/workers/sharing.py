"""The command's side: it checks batches like any worker, and then those that nobody reported."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from hird_service.cache.plain import Plain, flatten
from hird_service.errors import Abandoned
from hird_service.fingerprint import code_fingerprint
from hird_service.workers.crew import Crew, crew_for
from hird_service.workers.messages import Job, Report
from hird_service.workers.plan import batches_of
from hird_service.workspace.program import Program, ProgressBar


class Shared(NamedTuple):
    diagnostics: dict[str, Plain]
    findings: dict[str, Plain]


def check_shared(program: Program, processes: int, for_cache: bool) -> Shared:
    """Check the whole program. Its own database is left with only a part of the results."""
    job = job_for(program, for_cache)
    with crew_for(job, processes - 1) as crew:
        reports = _take_part(program, job, crew)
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


def _take_part(program: Program, job: Job, crew: Crew) -> list[Report]:
    """A report of every batch. It never waits, so a dead or stuck worker costs only time."""
    from hird_service.workers.batch import check_batch  # while the workers start

    own: dict[int, Report] = {}

    def is_reported(batch: int) -> bool:
        return batch in own or batch in crew.reports

    def unreported() -> Iterator[int]:
        return (batch for batch in range(len(job.batches)) if not is_reported(batch))

    def modules_done() -> int:
        return len(program.view) - sum(len(job.batches[batch]) for batch in unreported())

    def is_needless() -> bool:
        bar.update()
        return batch in crew.reports or program.abandoned()

    bar = ProgressBar(program, "checking", modules_done)
    try:
        for batch in chain(crew.unclaimed, unreported()):
            with program.meter.timing("check") as trace, suppress(Abandoned):
                own[batch] = check_batch(
                    program.workspace, program.view, job, batch, trace, is_needless
                )
            if program.abandoned():
                raise Abandoned
    finally:
        bar.remove()
    return [*own.values(), *crew.reports.copy().values()]
