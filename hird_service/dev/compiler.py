"""What `hird dev` asks of the compiler. The functions at the end run where the database is."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from hird_service.base.errors import CommandError
from hird_service.link.executor import Executor
from hird_service.operations.building.finish_build import BuildFollowUp, finish_without_running
from hird_service.operations.building.runnable import build_runnable, require_utf8
from hird_service.operations.checking import check_input
from hird_service.operations.request import Request
from hird_service.operations.testing.building import BuiltTests, build_tests
from hird_service.report.envelope import Json, failure, failure_line

if TYPE_CHECKING:
    from hird_db import Database
    from hird_queries.effects.diff.compare import Report


class CheckReport(TypedDict):
    answer: Json
    """What `check --json` prints."""
    errors: list[str]
    """Each one rendered, as are the warnings."""
    warnings: list[str]
    modules: list[str]
    declarations_checked: int
    externs: dict[str, str]
    """The absolute path of each extern module's source. Known only after a clean check."""


def failed_check(error: CommandError) -> CheckReport:
    """The report of a program that could not be read."""
    return {
        "answer": failure(error),
        "errors": [],
        "warnings": [],
        "modules": [],
        "declarations_checked": 0,
        "externs": {},
    }


class Compiler:
    def __init__(self, cwd: str, as_typed: str, executor: Executor) -> None:
        self._cwd, self._input, self._executor = cwd, as_typed, executor

    def check(self, colour: bool, width: int) -> CheckReport:
        try:
            self._enter_directory()
            return self._executor.call(_check, self._input, colour, max(width, 20))
        except CommandError as error:
            return failed_check(error)

    def build(
        self, folder: Path, audit_file: str | None, arguments: Sequence[str], warn: bool = False
    ) -> tuple[BuildFollowUp | None, str]:
        """Build as `hird run` would. Return how to start the program, and what the build said."""
        said: list[str] = []
        wanted = self._input, str(folder), audit_file, arguments, warn
        try:
            work = self._executor.call(build_runnable, *wanted, err=said.append)
        except CommandError as error:
            return None, "".join([*said, failure_line(error)])
        finished = work is not None and finish_without_running(work, said.append)
        return work if finished else None, "".join(said)

    def build_tests(
        self,
        folder: str,
        say: Callable[[str], None],
        style: tuple[bool, bool, int] | None = None,
        digests: bool = False,
    ) -> BuiltTests:
        """See `build_tests`. Raises `CommandError`."""
        require_utf8(folder)
        built = self._executor.call(build_tests, self._input, folder, style, digests, err=say)
        if built["work"] is not None and not finish_without_running(built["work"], say):
            raise CommandError("the tests' externs could not be compiled")
        return built

    def compare_effects(self, baseline: Path, shown: str) -> tuple[Report, list[str]] | None:
        """The report and any notes, or None if the program has errors. Raises `CommandError`."""
        return self._executor.call(_compare_effects, self._input, str(baseline), shown)

    def close(self) -> None:
        self._executor.close()

    def _enter_directory(self) -> None:
        try:
            os.chdir(self._cwd)  # by name: the folder may have been deleted and made again
        except OSError as failure:
            if not os.path.isabs(self._input):
                message = f"cannot read {self._cwd}: {failure.strerror}"
                raise CommandError(message, "file_not_found") from None
            os.chdir("/")


def _check(as_typed: str, colour: bool, width: int, request: Request) -> CheckReport:
    from hird_service.report.diagnostic_json import check_json
    from hird_service.report.diagnostic_text import Style, render_diagnostic

    # An answer from the cache folder would leave the database cold for the first edit.
    program, diagnostics = checked = check_input(as_typed, request._replace(no_cache=True))
    answer = check_json(diagnostics, program.meter.timings)
    declarations_checked = program.meter.timings["counters"]["declarations_checked"]
    rendered: dict[str, list[str]] = {"error": [], "warning": []}
    for each in diagnostics:
        rendered[each.diagnostic.severity].append(render_diagnostic(each, Style(colour, width)))
    externs = program.ask(_extern_paths) if checked.ok else {}
    return {
        "answer": answer,
        "errors": rendered["error"],
        "warnings": rendered["warning"],
        "modules": list(program.modules),
        "declarations_checked": declarations_checked,
        "externs": {name: str(program.directory / path) for name, path in externs.items()},
    }


def _extern_paths(db: Database) -> dict[str, str]:
    from hird_codegen.erlang.extern_names import placed_extern
    from hird_queries.resolve.extern_modules import extern_modules
    from hird_queries.resolve.import_graph import modules_in_use

    placed = [
        placed_extern(db, module, name)
        for module in modules_in_use(db)
        for name in extern_modules(db, module).declared
    ]
    return {extern.name: extern.path for extern in placed}


def _compare_effects(
    as_typed: str, path: str, shown: str, request: Request
) -> tuple[Report, list[str]] | None:
    from hird_service.operations.gate import compare_with
    from hird_service.workspace.baseline_file import baseline_notes, read_baseline

    baseline, checked = read_baseline(Path(path), shown), check_input(as_typed, request)
    if not checked.ok:
        return None
    return compare_with(baseline, checked.program), baseline_notes(baseline, shown)
