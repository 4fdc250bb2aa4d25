"""Checking one batch of modules, in the same way in every process."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hird_db import Database, Trace
from hird_queries.check import module_diagnostics
from hird_queries.infer.declarations import checked_in
from hird_queries.syntax.parse import parse
from hird_service.workspace.cache.examine import findings_of
from hird_service.workspace.cache.plain import Plain, flatten
from hird_service.workspace.snapshot import View
from hird_service.workspace.workers.messages import Job, Report
from hird_service.workspace.workspace import Workspace


def check_batch(
    workspace: Workspace,
    view: View,
    job: Job,
    batch: int,
    trace: Trace,
    abandoned: Callable[[], bool] = lambda: False,
) -> Report:
    modules = job.batches[batch]
    diagnostics = workspace.ask(view, lambda db: _diagnostics(db, modules), trace, abandoned)
    findings = workspace.ask(view, lambda db: _findings(db, modules)) if job.for_cache else {}
    parsed, checked = trace.keys_of(parse), checked_in(trace)
    return Report(batch, diagnostics, findings, [*map(tuple, parsed)], [*map(tuple, checked)])


def _diagnostics(db: Database, modules: Sequence[str]) -> dict[str, Plain]:
    faulty = [module for module in modules if module_diagnostics(db, module)]
    if not faulty:
        return {}
    from hird_queries.repairs.offers import module_advice  # a clean program loads no repair

    return {
        module: flatten(tuple([placed.diagnostic for placed in module_advice(db, module)]))
        for module in faulty
    }


def _findings(db: Database, modules: Sequence[str]) -> dict[str, Plain]:
    return {module: findings_of(db, module).flattened() for module in modules}
