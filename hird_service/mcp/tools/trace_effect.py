"""`trace_effect`."""

from __future__ import annotations

from typing import Final

from hird_db import Database
from hird_queries.context.naming import resolve_actor_part
from hird_queries.context.relevance import ends_first
from hird_queries.ids import KINDS_WITH_BODIES
from hird_queries.ir.lower import lower
from hird_queries.reach.question import Subject, answer
from hird_queries.reach.references import bodies
from hird_queries.wording import listed
from hird_service.link.jsonrpc import Json
from hird_service.mcp.arguments import Argument
from hird_service.mcp.call import Call
from hird_service.mcp.errors import ToolError
from hird_service.mcp.subjects import (
    FILE_ERRORS,
    NAME_RULE,
    blocked,
    definition_named,
    name_not_found,
)
from hird_service.mcp.tool import Tool
from hird_service.mcp.trimming import BUDGET, trimmed, trimmed_fields
from hird_service.report.envelope import envelope
from hird_service.schemas.common import ENVELOPE
from hird_service.schemas.compiler import WHY_FIELDS


def _trace(db: Database, call: Call) -> Json:
    subject = _subject(db, call, call.arguments["name"])
    node = lower(db, subject.decl)
    if node is None:
        raise blocked(db, call, subject.decl)
    members = [member for member, _ in bodies(node) if member is not None]
    if subject.member is not None and subject.member not in members:
        message = f"`{subject.decl.name}` has no `{subject.member}`, only {listed(members)}"
        raise name_not_found(db, call, message)
    found = answer(db, subject, call.arguments["effect"])
    steps = [step._replace(file=call.path_of(step.module))._asdict() for step in found.chain]
    rest = envelope(bool(steps), module=subject.decl.module, name=subject.name, effect=found.effect)
    ranking = ends_first(len(steps))
    return trimmed(call.arguments["budget"], rest, "chain", ranking, steps.__getitem__)


def _subject(db: Database, call: Call, name: str) -> Subject:
    if subject := resolve_actor_part(db, call.module, name):
        return Subject(*subject)
    found = definition_named(db, call, name)
    if found.kind in ("message_type", "message_constructor"):
        hint = f"; ask about `{found.decl.name}` or `{found.decl.name}.Message`"
    elif found.decl.kind not in KINDS_WITH_BODIES:
        hint = "; ask about a function, actor or supervisor"
    else:
        return Subject(found.decl)
    message = f"the {found.kind.replace('_', ' ')} `{found.name}` has no body to trace{hint}"
    raise ToolError("not_a_function", message)


TRACE_EFFECT: Final = Tool(
    name="trace_effect",
    title="Trace an effect to its source",
    description=(
        "Give the shortest chain of calls by which a function, actor, handler or supervisor"
        " performs an effect, as `hird why --json` does. Returns `ok` (it does perform it),"
        " `module`, `name`, `effect` and `chain`, which is empty if it does not. Each step has"
        " `file`, `line`, `column`, `module`, `name` (whose code it is), `kind`, `target` and a"
        " sentence of `text`. The chain ends at the tool call or form, or at a callee that has"
        " errors. An actor's effects are not those of whoever starts or messages it."
        " Over `budget`, steps go from just before the last, and `omitted` counts them."
        " Errors: not_found (`data.available`), not_a_function (it has no body), parse_error and"
        f" check_error (`data.diagnostics`), {FILE_ERRORS}. Use explain_effect_row or"
        " explain_actor_protocol to learn which effects there are."
    ),
    arguments=(
        Argument("name", f"{NAME_RULE} `Actor.Message` and `Actor.init` name part of an actor."),
        Argument("effect", "An effect such as `Tool<Log>` or `Send<Int>`, or just a tool's name."),
        BUDGET,
    ),
    output=trimmed_fields({**ENVELOPE, **WHY_FIELDS}),
    run=lambda call: call.answer(_trace),
)
