"""`check_file` and `check_source`."""

from __future__ import annotations

from typing import Final

from hird_db import Database
from hird_queries.check import program_diagnostics
from hird_queries.context.relevance import by_urgency
from hird_queries.repairs.offers import advised
from hird_service.link.jsonrpc import Json
from hird_service.mcp.arguments import Argument
from hird_service.mcp.call import Call
from hird_service.mcp.diagnostics import tool_diagnostic
from hird_service.mcp.subjects import FILE_ERRORS
from hird_service.mcp.tool import NULLABLE_STRING, Tool
from hird_service.mcp.trimming import BUDGET, trimmed, trimmed_fields
from hird_service.report.brevity import MAX_SENT, foremost
from hird_service.schemas.common import BYTES, CODE, FACT, RANGE, REPAIR
from hird_service.schemas.words import BOOLEAN, STRING, Fields, array, fields
from hird_service.workspace.located import error_count, located_diagnostics

_EACH: Final = (
    "Each has `file`, `code`, `severity` (Error or Warning), `message`, `help`, `line`, `column`,"
    " `end_line`, `end_column` (from 1, in code points, end exclusive), `start_byte`, `end_byte`,"
    " `related` places and, where known, `expected`, `actual` and the `repair` on offer."
)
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
_FIELDS: Final[Fields] = {"file": STRING, "ok": BOOLEAN, "diagnostics": array(_DIAGNOSTIC)}


def _check_file(call: Call) -> Json:
    found = located_diagnostics(call.program)
    sent = foremost(found, MAX_SENT, lambda located: located.diagnostic)
    result: Json = {
        "file": call.file,
        "ok": not error_count(found),
        "diagnostics": [*map(tool_diagnostic, sent)],
    }
    return result if len(sent) == len(found) else {**result, "omitted": len(found) - len(sent)}


def _check_source(db: Database, call: Call) -> Json:
    found = program_diagnostics(db)
    rest = {"file": call.file, "ok": all(it.diagnostic.severity != "error" for it in found)}

    def entry(index: int) -> Json:
        placed = advised(db, found[index])
        return tool_diagnostic(call.located(db, placed.module, placed.diagnostic))

    ranking = by_urgency(found, call.module)
    return trimmed(call.arguments["budget"], rest, "diagnostics", ranking, entry)


CHECK_FILE: Final = Tool(
    name="check_file",
    title="Check a program",
    description=(
        "Check the syntax, types and effects of every .hird file in the project of `file`. Call"
        " it after each edit. Returns `file` as given, `ok` (false exactly when some file has an"
        f" error) and `diagnostics`, warnings included. {_EACH} Past 1,000 of them, `omitted`"
        " counts the rest. A faulty program is a result, not"
        f" a failed call. Errors: {FILE_ERRORS}. Use check_source for text that is not saved,"
        " explain_diagnostic to understand a code, and plan_repairs for the edits that fix it."
    ),
    arguments=(),
    output=fields(_FIELDS),
    run=_check_file,
    judges_program=True,
)

CHECK_SOURCE: Final = Tool(
    name="check_source",
    title="Check proposed text",
    description=(
        "Check the project of `file` as if that file held `source`, to try an edit before making"
        " it. The file need not exist, nothing is written, and no other client sees the text."
        " Returns `file` as given, `ok` (false exactly when some file has an error, listed or not)"
        f" and `diagnostics`. {_EACH} Over `budget`, warnings go first, then other files'"
        f" errors, then the last ones, and `omitted` counts them. Errors: {FILE_ERRORS}. Use"
        " check_file for saved text, plan_repairs for edits that fix it, and diff_effects for what"
        " the text newly may do."
    ),
    arguments=(Argument("source", "The whole text that `file` would hold."), BUDGET),
    output=trimmed_fields(_FIELDS),
    run=lambda call: call.with_source(call.arguments["source"]).answer(_check_source),
    judges_program=True,
)
