"""Checking batches of modules, in the same way in every process."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hird_db import Database, Trace
from hird_queries.infer.declarations import checked_in
from hird_queries.syntax.parse import parse
from hird_service.workspace.cache.findings import Collector, SavedPart, module_results
from hird_service.workspace.view import View
from hird_service.workspace.workers.messages import BatchReport, Job
from hird_service.workspace.workspace import Workspace


class BatchChecker:
    """One process's share. Its reports leave out the dependencies that its earlier ones gave."""

    def __init__(self, workspace: Workspace, view: View, job: Job) -> None:
        self._workspace, self._view, self._job = workspace, view, job
        self._collector = Collector()

    def check(
        self, batch: int, trace: Trace, abandoned: Callable[[], bool] = lambda: False
    ) -> BatchReport:
        modules, ask = self._job.batches[batch], self._workspace.ask
        results = ask(
            self._view, lambda db: {m: module_results(db, m) for m in modules}, trace, abandoned
        )
        found = SavedPart(results, {}, {})
        if self._job.for_cache:
            found = ask(self._view, lambda db: self._findings(db, modules))
        parsed, checked = trace.keys_of(parse), checked_in(trace)
        return BatchReport(batch, tuple(found), [*map(tuple, parsed)], [*map(tuple, checked)])

    def _findings(self, db: Database, modules: Sequence[str]) -> SavedPart:
        with db.in_passing():
            for module in modules:
                self._collector.add_module(db, module)
        return self._collector.take()
