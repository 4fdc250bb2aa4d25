"""`check_file`."""

from __future__ import annotations

from typing import Final

from hird_service.mcp.diagnostics import CHECK_FIELDS, check_result
from hird_service.mcp.subjects import FILE_ERRORS
from hird_service.mcp.tool import Tool
from hird_service.schemas.words import fields

CHECK_FILE: Final = Tool(
    name="check_file",
    title="Check a program",
    description=(
        "Check the syntax, types and effects of every .hird file in the directory of `file`. Call"
        " it after each edit. Returns `file` as given, `ok` (false exactly when some file has an"
        " error) and `diagnostics`, warnings included. Each has `file`, `code`, `severity` (Error"
        " or Warning), `message`, `help`, `line`, `column`, `end_line`, `end_column` (from 1, in"
        " code points, end exclusive), `start_byte`, `end_byte`, `related` places and, where"
        " known, `expected`, `actual` and the `repair` on offer. Past 1,000 of them, `omitted`"
        " counts the rest. A faulty program is a result, not"
        f" a failed call. Errors: {FILE_ERRORS}. Use check_source for text that is not saved,"
        " explain_diagnostic to understand a code, and plan_repairs for the edits that fix it."
    ),
    arguments=(),
    output=fields(CHECK_FIELDS),
    run=check_result,
    judges_program=True,
)
