"""`check_source`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final

from hird_db import Database
from hird_queries.check import program_diagnostics
from hird_queries.context.relevance import by_urgency, in_order
from hird_queries.repairs.offers import advised
from hird_queries.sources import source_file
from hird_service.mcp.arguments import Argument
from hird_service.mcp.call import Call
from hird_service.mcp.diagnostics import CHECK_FIELDS, tool_diagnostic
from hird_service.mcp.subjects import FILE_ERRORS
from hird_service.mcp.tool import Json, Tool
from hird_service.mcp.trimming import BUDGET, Trimmer, indexed_length, trimmed_fields
from hird_service.workspace.located import Located


def _run(call: Call) -> Json:
    proposed = call.with_source(call.arguments["source"])
    return proposed.ask(lambda db: _check(db, proposed))


def _check(db: Database, call: Call) -> Json:
    diagnostics = program_diagnostics(db)
    ok = all(it.diagnostic.severity != "error" for it in diagnostics)

    def entries() -> Iterator[tuple[int, Json]]:
        for index, placed in by_urgency(diagnostics, call.module):
            path, source = call.path_of(placed.module), source_file(db, placed.module)
            assert source is not None
            yield index, tool_diagnostic(Located(path, source, advised(db, placed).diagnostic))

    def render(kept: Sequence[tuple[int, Json]]) -> Json:
        return {"file": call.file, "ok": ok, "diagnostics": in_order(kept)}

    trimmer = Trimmer(call.arguments["budget"], len(diagnostics), render)
    return trimmer.result(entries(), indexed_length)


CHECK_SOURCE: Final = Tool(
    name="check_source",
    title="Check proposed text",
    description=(
        "Check the directory of `file` as if that file held `source`, to try an edit before making"
        " it. The file need not exist, nothing is written, and no other client sees the text."
        " Returns `file` as given, `ok` (false exactly when some file has an error, listed or not)"
        " and `diagnostics`. Each has `file`, `code`, `severity` (Error or Warning), `message`,"
        " `help`, `line`, `column`, `end_line`, `end_column` (from 1, in code points, end"
        " exclusive), `start_byte`, `end_byte`, `related` places and, where known, `expected`,"
        " `actual` and the `repair` on offer. Over `budget`, warnings go first, then other files'"
        f" errors, then the last ones, and `omitted` counts them. Errors: {FILE_ERRORS}. Use"
        " check_file for saved text, plan_repairs for edits that fix it, and diff_effects for what"
        " the text newly may do."
    ),
    arguments=(Argument("source", "The whole text that `file` would hold."), BUDGET),
    output=trimmed_fields(CHECK_FIELDS),
    run=_run,
    judges_program=True,
)
