"""Making a `Survey`, in whichever process holds the database."""

from __future__ import annotations

import json

from hird_db import Database
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.sources import module_decls, program_modules
from hird_service.cli.checking import Checked
from hird_service.dev.survey import Survey
from hird_service.report.diagnostic_json import check_json
from hird_service.report.diagnostic_text import Style, render_diagnostic


def survey_line(checked: Checked, colour: bool, width: int) -> str:
    return json.dumps(_survey(checked, Style(colour, width))) + "\n"


def _survey(checked: Checked, style: Style) -> Survey:
    program = checked.program
    timings = program.meter.timings
    answer = check_json(checked.diagnostics, timings)
    rendered: dict[str, list[str]] = {"error": [], "warning": []}
    for located in checked.diagnostics:
        rendered[located.diagnostic.severity].append(render_diagnostic(located, style))
    declarations_checked = timings["counters"]["declarations_checked"]
    externs = program.ask(_extern_paths) if checked.ok else {}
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
        node.name: node.path
        for module in program_modules(db)
        for decl in module_decls(db, module) or ()
        if decl.kind == "extern_module" and isinstance(node := lower(db, decl), ir.ExternModule)
    }
