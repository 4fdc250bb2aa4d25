"""Diagnostics as the tools give them."""

from __future__ import annotations

from collections.abc import Collection
from typing import Final

from hird_db import Database
from hird_queries.ids import DeclId
from hird_queries.sources import source_file
from hird_service.mcp.call import Call
from hird_service.mcp.tool import NULLABLE_STRING, Json
from hird_service.report.brevity import MAX_SENT, foremost
from hird_service.report.diagnostic_json import diagnostic_json
from hird_service.schemas.common import BYTES, CODE, FACT, RANGE, REPAIR
from hird_service.schemas.words import BOOLEAN, STRING, Fields, array, fields
from hird_service.workspace.located import Located, error_count, located_diagnostics

_DIAGNOSTIC: Final = fields(
    {
        "file": STRING,
        "code": CODE,
        "severity": {"type": "string", "enum": ["Error", "Warning"]},
        "message": STRING,
        "help": NULLABLE_STRING,
        **RANGE,
        "related": array(fields({"message": STRING, **RANGE})),
    },
    {**BYTES, "expected": FACT, "actual": FACT, "repair": fields(REPAIR)},
)
CHECK_FIELDS: Final[Fields] = {"file": STRING, "ok": BOOLEAN, "diagnostics": array(_DIAGNOSTIC)}


def check_result(call: Call) -> Json:
    """The verdict on the whole program, in the shape of `CHECK_FIELDS`, and any `omitted`."""
    found = located_diagnostics(call.program)
    sent = foremost(found, MAX_SENT, lambda located: located.diagnostic)
    result: Json = {
        "file": call.file,
        "ok": not error_count(found),
        "diagnostics": [*map(tool_diagnostic, sent)],
    }
    return result if len(sent) == len(found) else {**result, "omitted": len(found) - len(sent)}


def diagnostics_of(db: Database, call: Call, decls: Collection[DeclId]) -> list[Json]:
    from hird_queries.repairs.offers import module_advice  # a clean program loads no repairs

    found, wanted = [], set(decls)
    for module in sorted({decl.module for decl in decls}):
        path, source = call.path_of(module), source_file(db, module)
        assert source is not None
        placed = [it for it in module_advice(db, module) if it.decl in wanted]
        found += [Located(path, source, it.diagnostic) for it in placed]
    return [*map(tool_diagnostic, foremost(found, MAX_SENT, lambda located: located.diagnostic))]


def tool_diagnostic(located: Located) -> Json:
    return {**diagnostic_json(located), "severity": located.diagnostic.severity.capitalize()}
