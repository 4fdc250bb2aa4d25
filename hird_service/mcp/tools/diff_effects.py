"""`diff_effects`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Final

from hird_db import Database
from hird_queries.check import is_sound
from hird_queries.context import comparison
from hird_queries.context.relevance import by_severity
from hird_queries.effects.diff.compare import Report, compare, report_of
from hird_queries.packages import PROJECT_FAULTS
from hird_queries.resolve.import_graph import modules_in_use
from hird_queries.sources import file_problems
from hird_service.link.jsonrpc import Json
from hird_service.mcp.arguments import Argument
from hird_service.mcp.call import Call
from hird_service.mcp.diagnostics import tool_diagnostic
from hird_service.mcp.errors import ToolError
from hird_service.mcp.subjects import FILE_ERRORS, blocked
from hird_service.mcp.tool import Tool
from hird_service.mcp.trimming import BUDGET, trimmed, trimmed_fields
from hird_service.operations.gate import facts_of, reach_changes
from hird_service.schemas.effects import DIFF_FIELDS
from hird_service.schemas.words import VERSION_1
from hird_service.workspace.baseline_file import is_special, read_baseline


def _run(call: Call) -> Json:
    baseline, source = call.arguments["baseline"], call.arguments["source"]
    if (baseline is None) == (source is None):
        raise ToolError("invalid_params", "give exactly one of `baseline` and `source`")
    for module, found in call.program.view.items():
        if found.package == PROJECT_FAULTS:  # a dependency that is missing would seem removed
            call.ask(partial(_require_text, call=call, module=module))
    report = _against_baseline(call, baseline) if source is None else _against_disk(call, source)
    changes = report["changes"]
    ranking = by_severity(changes, call.module)
    return trimmed(call.arguments["budget"], {**report}, "changes", ranking, changes.__getitem__)


def _against_baseline(call: Call, shown: str) -> Report:
    if not shown or "\0" in shown:
        raise ToolError("invalid_params", "`baseline` must be the path of a file")
    path = Path(call.cwd, shown)
    if is_special(path):  # A pipe would wait for ever, or be the daemon's own.
        raise ToolError("read_error", f"cannot use the baseline {shown}: it is not a regular file")
    saved, facts = read_baseline(path, shown)

    def require_reach(db: Database, modules: Iterable[str]) -> None:
        for module in sorted(modules):
            _require_text(db, call, module)
            if gaps := comparison.gaps_in(db, module):
                raise blocked(db, call, gaps[0])

    if saved is None:
        call.ask(lambda db: require_reach(db, modules_in_use(db)))
        return report_of(reach_changes(facts, call.program))
    compared, needed = call.ask(lambda db: comparison.scope_of(db, saved["modules"], call.module))
    # A node names a tool's or an actor's module only if the program has another of that name. So
    # the modules that the baseline never saw must be out of the program, and not just the report.
    program = call.program.limited_to(needed)
    program.ask(lambda db: require_reach(db, compared))
    report = compare(saved, program.ask(lambda db: comparison.graph_of(db, compared)))
    return report_of(report["changes"] + reach_changes(facts, program))


def _against_disk(call: Call, source: str) -> Report:
    old = call.ask(lambda db: comparison.version_of(db, call.module))
    proposed = call.with_source(source)

    def version(db: Database) -> comparison.Version:
        _require_text(db, proposed, call.module)
        new = comparison.version_of(db, call.module)
        if gaps := comparison.new_gaps(old, new):
            raise blocked(db, proposed, gaps[0])
        return new

    # With an error on either side, what the entry points reach is not known.
    facts = facts_of(call.program) if call.ask(is_sound) else None
    report = comparison.compare_versions(call.module, old, proposed.ask(version))
    if facts is None or not proposed.ask(is_sound):
        return report
    return report_of(report["changes"] + reach_changes(facts.keys(), proposed.program))


def _require_text(db: Database, call: Call, module: str) -> None:
    """A file that cannot be decoded would pass for one that declares nothing."""
    if problems := file_problems(db, module):
        diagnostics = [tool_diagnostic(call.located(db, module, it)) for it in problems]
        message = f"{call.path_of(module)} has no usable text"
        raise ToolError("parse_error", message, diagnostics=diagnostics)


DIFF_EFFECTS: Final = Tool(
    name="diff_effects",
    title="Compare effect reach",
    description=(
        "Say whether a program may do more than before, as `hird effect-diff --json` does. Give"
        " exactly one of `baseline`, to compare the program with a lock (or with a saved graph: the"
        " modules that it names, `file` and its imports), and `source`, to compare proposed text"
        " with `file` on disk."
        " Returns `schema_version`, `widens` (some change is widened, listed or not) and `changes`,"
        " each with `module`, `kind`, `name`, `severity` (widened, narrowed or changed) and"
        " `detail`, whose `change` says what differs: for a `row`, the effects `added` and"
        " `removed` at a `site`; for a `fact`, its line `before` and `after`, and the `chain` of"
        " calls. A declaration that is broken on disk and mended by `source` counts as added."
        " Over `budget`, changed entries go first, then narrowed, and `omitted` counts"
        " them. Errors: parse_error and check_error (a compared declaration has errors, so its"
        f" reach is unknown; `data.diagnostics`), {FILE_ERRORS}, the last two also for the"
        " baseline. Use trace_effect for where a gained effect comes from, and check_source for"
        " what the text breaks in other files."
    ),
    arguments=(
        Argument(
            "baseline",
            "Path of an `effects.lock` or a saved `hird emit-effect-graph --json`, absolute or"
            " relative to the server's working directory.",
            required=False,
        ),
        Argument("source", "The whole text proposed for `file`, which may be new.", required=False),
        BUDGET,
    ),
    output=trimmed_fields({"schema_version": VERSION_1, **DIFF_FIELDS}),
    run=_run,
    judges_program=True,
)
