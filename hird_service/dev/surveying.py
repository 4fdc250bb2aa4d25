"""Making a `Survey`, in whichever process holds the database."""

from __future__ import annotations

import json

from hird_db import Database
from hird_queries.resolve.extern_modules import extern_modules
from hird_queries.sources import program_modules
from hird_service.dev.survey import Survey
from hird_service.report.diagnostic_json import check_json
from hird_service.report.diagnostic_text import Style, render_diagnostic
from hird_service.report.located import Located, error_count
from hird_service.workspace.program import Program


def survey_line(program: Program, diagnostics: list[Located], colour: bool, width: int) -> str:
    return json.dumps(_survey(program, diagnostics, Style(colour, width))) + "\n"


def _survey(program: Program, diagnostics: list[Located], style: Style) -> Survey:
    timings = program.meter.timings
    answer = check_json(diagnostics, timings)
    rendered: dict[str, list[str]] = {"error": [], "warning": []}
    for located in diagnostics:
        rendered[located.diagnostic.severity].append(render_diagnostic(located, style))
    declarations_checked = timings["counters"]["declarations_checked"]
    externs = {} if error_count(diagnostics) else program.ask(_extern_paths)
    return {
        "answer": answer,
        "errors": rendered["error"],
        "warnings": rendered["warning"],
        "modules": list(program.view),
        "declarations_checked": declarations_checked,
        "externs": {name: str(program.directory / path) for name, path in externs.items()},
    }


def _extern_paths(db: Database) -> dict[str, str]:
    return {
        extern.name: extern.path
        for module in program_modules(db)
        for extern in extern_modules(db, module).declared.values()
    }
