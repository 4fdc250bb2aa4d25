"""Checking INPUT and building its tests. This runs where the database is."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypedDict

from hird_service.operations.building.finish_build import BuildFollowUp
from hird_service.operations.checking import check_input, diagnostics_json, print_diagnostics
from hird_service.operations.request import Request
from hird_service.report.envelope import Json

if TYPE_CHECKING:
    from hird_db import Database


class ListedTest(TypedDict):
    number: int
    """Its place among the tests of the build, from 1."""
    module: str
    name: str
    line: int
    label: str
    """Its file, as generated code names it."""
    digest: str
    has_externs: bool
    """These two are as in `Reached`, if they were asked for."""


class BuiltTests(TypedDict):
    ok: bool
    diagnostics: list[Json]
    tests: list[ListedTest]
    files: dict[str, str]
    """For each label, the path as the user knows it."""
    work: BuildFollowUp | None
    """None if there are errors, or no tests."""


def build_tests(
    as_typed: str,
    out_dir: str,
    style: tuple[bool, bool, int] | None,
    digests: bool,
    request: Request,
) -> BuiltTests:
    """`style` is the `colour`, `terminal` and `width` in which to print diagnostics, if at all."""
    from hird_codegen.erlang.tests import erlang_tests
    from hird_service.operations.building.build import build_program

    checked = check_input(as_typed, request)
    if style is not None:
        colour, terminal, width = style
        print_diagnostics(checked, request._replace(colour=colour, terminal=terminal, width=width))
    program, work = checked.program, None
    tests, files = program.ask(lambda db: _listed(db, digests)) if checked.ok else ([], {})
    if tests:
        work = build_program(program.ask(erlang_tests, "emit"), program, out_dir, request)
    return {
        "ok": checked.ok,
        "diagnostics": diagnostics_json(checked),
        "tests": tests,
        "files": {label: program.shown_path(name) for label, name in files.items()},
        "work": work,
    }


def _listed(db: Database, digests: bool) -> tuple[list[ListedTest], dict[str, str]]:
    from hird_codegen.erlang.program import line_of
    from hird_codegen.erlang.source import file_label
    from hird_queries.resolve.import_graph import modules_in_use
    from hird_queries.sources import file_name
    from hird_queries.tests import Reached, program_tests, reached_by

    tests: list[ListedTest] = []
    for number, test in enumerate(program_tests(db), 1):
        reached = reached_by(db, test) if digests else Reached("", False)
        tests.append(
            {
                "number": number,
                "module": test.module,
                "name": test.name,
                "line": line_of(db, test),
                "label": file_label(db, test.module),
                "digest": reached.digest,
                "has_externs": reached.has_externs,
            }
        )
    return tests, {file_label(db, it): file_name(db, it) for it in modules_in_use(db)}
