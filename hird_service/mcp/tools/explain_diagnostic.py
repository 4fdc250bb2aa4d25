"""`explain_diagnostic`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Final

from hird_queries.explain.codes import ENTRIES
from hird_service.link.jsonrpc import Json
from hird_service.mcp.arguments import Argument
from hird_service.mcp.errors import ToolError
from hird_service.mcp.tool import FilelessTool
from hird_service.mcp.trimming import BUDGET, Trimmer, json_length, trimmed_fields
from hird_service.report.explanation import entry_json
from hird_service.schemas.common import ENVELOPE
from hird_service.schemas.repairs import EXPLAIN_FIELDS

_BLANKS: Final[Json] = {"title": "", "summary": "", "repairs": [], "why": "", "examples": None}
"""The parts that can be left out, most relevant first, and what then stands for each."""


def _run(arguments: Mapping[str, Any]) -> Json:
    entry = ENTRIES.get(arguments["code"].upper())
    if entry is None:
        message = f"there is no code `{arguments['code']}`; codes look like C0030 or P0001"
        raise ToolError("not_found", message)
    whole = entry_json(entry)
    parts = [key for key in _BLANKS if whole[key]]

    def render(kept: Sequence[str]) -> Json:
        return whole | _BLANKS | {key: whole[key] for key in kept}

    trimmer = Trimmer(arguments["budget"], len(parts), render)
    return trimmer.result(parts, lambda key: json_length(whole[key]) - json_length(_BLANKS[key]))


EXPLAIN_DIAGNOSTIC: Final = FilelessTool(
    name="explain_diagnostic",
    title="Explain a diagnostic code",
    description=(
        "Explain the rule behind a diagnostic code, as `hird explain --json` does. It needs no"
        " file. Returns `code`, `severity`, `retired`, `title`, `summary` (the rule), `why` (what"
        " it protects), `repairs` (the automatic ones: `id`, `safety`, `summary`) and `examples`"
        " (`bad` and `good` programs by file name, or null). Over `budget`, parts are emptied in"
        " the order `examples`, `why`, `repairs`, `summary`, `title`, and `omitted` counts them."
        " Errors: invalid_params, not_found (no such code). For edits that mend your own program,"
        " use plan_repairs."
    ),
    arguments=(Argument("code", "A code such as C0030 or P0001, in either case."), BUDGET),
    output=trimmed_fields({**ENVELOPE, **EXPLAIN_FIELDS}),
    run=_run,
)
