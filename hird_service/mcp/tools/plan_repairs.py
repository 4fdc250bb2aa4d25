"""`plan_repairs`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final, NamedTuple

from hird_queries.check import program_diagnostics
from hird_queries.context.relevance import by_urgency
from hird_queries.diagnostic import Placed
from hird_queries.repairs.model import Plan
from hird_queries.repairs.offers import advised, plans_for
from hird_service.link.jsonrpc import Json
from hird_service.mcp.arguments import Argument
from hird_service.mcp.call import Call
from hird_service.mcp.subjects import FILE_ERRORS
from hird_service.mcp.tool import Tool
from hird_service.mcp.trimming import BUDGET, Trimmer, json_length, trimmed_fields
from hird_service.operations.fixing.documents import Planned, plan_listing, planned_entry
from hird_service.operations.fixing.trial import Trial
from hird_service.report.diagnostic_json import diagnostic_json
from hird_service.schemas.common import ENVELOPE
from hird_service.schemas.repairs import PLAN_FIELDS
from hird_service.workspace.located import Located


class _Entry(NamedTuple):
    position: int
    """Among the program's diagnostics."""
    plans: tuple[Plan, ...]
    shown: Planned | Json
    """The diagnostic itself, if it has no plan."""

    def length(self) -> int:
        return json_length(self.shown.entry if isinstance(self.shown, Planned) else self.shown)


def _run(call: Call) -> Json:
    if (source := call.arguments["source"]) is not None:
        call = call.with_source(source)
    diagnostics, trial = call.ask(program_diagnostics), Trial(call.program)
    ok = all(it.diagnostic.severity != "error" for it in diagnostics)

    def render(kept: Sequence[_Entry]) -> Json:
        shown = [entry.shown for entry in sorted(kept, key=lambda entry: entry.position)]
        planned = [it for it in shown if isinstance(it, Planned)]
        return plan_listing(call.program, ok, planned, [it for it in shown if isinstance(it, dict)])

    def verified(entry: _Entry) -> _Entry:
        if not entry.plans:
            return entry
        placed = diagnostics[entry.position]
        return entry._replace(shown=planned_entry(trial, placed, entry.plans, trial.passes))

    trimmer = Trimmer(call.arguments["budget"], len(diagnostics), render)
    # Verifying checks the program again, so choose first. A `false` can only drop more.
    chosen = trimmer.fitting(_unverified(call, trial, diagnostics), _Entry.length)
    return trimmer.result(map(verified, chosen), _Entry.length)


def _unverified(call: Call, trial: Trial, diagnostics: Sequence[Placed]) -> Iterator[_Entry]:
    """Most relevant first: a diagnostic that has a plan comes before any that has none."""
    unplanned = []
    for position in by_urgency(diagnostics, call.module):
        placed = diagnostics[position]
        if plans := call.ask(partial(plans_for, placed=placed)):
            yield _Entry(position, plans, planned_entry(trial, placed, plans, lambda _: True))
        else:
            unplanned.append(position)
    for position in unplanned:
        placed = call.ask(partial(advised, placed=diagnostics[position]))
        path, source = call.path_of(placed.module), trial.health[placed.module].source
        yield _Entry(position, (), diagnostic_json(Located(path, source, placed.diagnostic)))


PLAN_REPAIRS: Final = Tool(
    name="plan_repairs",
    title="Plan repairs",
    description=(
        "Give the compiler's own edits for the diagnostics of the project of `file`, as `hird"
        " fix --plan --json` does. Nothing is written. Returns `ok` (the whole program has no error"
        " as it stands), `plans` (each a `diagnostic`, its `plan` and `alternatives`), `unplanned`"
        " (diagnostics with no repair), `files` (the SHA-256 of each text that the edits count"
        " into), and `diagnostic` and `plan`, which repeat the first of `plans` or are null. A plan"
        " has `id`, `summary`, `safety` (safe, guess, interface, widens-effects or placeholder),"
        " `verified` (tried alone, it removes its diagnostic and breaks nothing), `effects` if rows"
        " change, and `edits`: `text` replaces `start_byte` to `end_byte` (UTF-8, end exclusive) of"
        " `file`. Apply all of a plan's edits or none, last first; two plans may overlap. Over"
        " `budget`, whole entries go and `omitted` counts them: unplanned ones first, then"
        f" warnings, then other files'. Errors: {FILE_ERRORS}. For the"
        " diagnostics alone, use check_file or check_source."
    ),
    arguments=(
        Argument(
            "source",
            "Plan as if `file` held this text. The file need not exist then.",
            required=False,
        ),
        BUDGET,
    ),
    output=trimmed_fields({**ENVELOPE, **PLAN_FIELDS}),
    run=_run,
    judges_program=True,
)
