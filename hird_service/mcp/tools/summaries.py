"""`get_context_for_symbol` and `get_context_budget`."""

from __future__ import annotations

from typing import Final

from hird_db import Database
from hird_queries.context.module_cost import CATEGORIES, module_cost
from hird_queries.context.summary import SECTIONS, summarise
from hird_queries.context.tokens import tokens
from hird_queries.ide.definitions import definitions_of
from hird_service.link.jsonrpc import Json
from hird_service.mcp.arguments import budget
from hird_service.mcp.call import Call
from hird_service.mcp.subjects import FILE_ERRORS, NAME, definition_named, require_syntax
from hird_service.mcp.tool import Tool
from hird_service.mcp.tools.definitions import KIND
from hird_service.schemas.words import COUNT, STRING, array, fields, one_of

_NOTE: Final = (
    "Each signature, row and effect counts as its code points divided by 4, rounded up;"
    " no tokenizer is involved."
)


def _summary(db: Database, call: Call) -> Json:
    found = definition_named(db, call, call.arguments["name"])
    require_syntax(db, call, found.decl)
    if found.kind == "tool_function":
        found = definitions_of(db, found.decl)[0]
    text, omitted = summarise(db, found, call.arguments["budget"])
    return {
        "file": call.path_of(found.decl.module),
        "symbol": found.name,
        "kind": found.kind,
        "budget": call.arguments["budget"],
        "approx_tokens": tokens(text),
        "summary": text,
        "omitted": omitted,
    }


def _cost(db: Database, call: Call) -> Json:
    return {
        "file": call.path_of(call.module),
        "module": call.module,
        "note": _NOTE,
        "approx_tokens": module_cost(db, call.module),
    }


GET_CONTEXT_FOR_SYMBOL: Final = Tool(
    name="get_context_for_symbol",
    title="Summarise a symbol within a budget",
    description=(
        "Summarise any one definition in at most `budget` tokens. The `summary` starts with the"
        " signature, cut with `…` if it must be. Then come those of these sections that exist and"
        " fit whole: effects, doc, callers (from all modules), callees, types (those that the"
        " signature names) and source. Returns the defining `file`, `symbol`, `kind`, `budget`,"
        " `summary`, its `approx_tokens`, and `omitted`, the sections that a larger budget would"
        " add. A tool's function answers as the tool, and a type error blocks nothing. Errors:"
        " not_found (`data.available`), parse_error (this declaration does not parse;"
        f" `data.diagnostics`), {FILE_ERRORS}. Use pack_context to prepare an edit of several"
        " symbols, and list_definitions for a whole module."
    ),
    arguments=(NAME, budget(400, "The most that `summary` may cost, at 4 code points a token.")),
    output=fields(
        {
            "file": STRING,
            "symbol": STRING,
            "kind": KIND,
            "budget": COUNT,
            "approx_tokens": COUNT,
            "summary": STRING,
            "omitted": array(one_of(*SECTIONS)),
        }
    ),
    run=lambda call: call.answer(_summary),
)

GET_CONTEXT_BUDGET: Final = Tool(
    name="get_context_budget",
    title="Estimate a module's cost in tokens",
    description=(
        "Estimate what one module's interface would cost to read, before you ask for it. Returns"
        " `file`, `module`, a `note` on the method, and `approx_tokens`: the signatures of its"
        " `types`, `functions`, `tools` and `supervisors`, its `actors` with their rows, its"
        " distinct `effects`, and their `total`. Bodies, docs and imports are not counted, and a"
        f" broken file is answered too. Errors: {FILE_ERRORS}. If the total suits you, call"
        " list_definitions; if not, get_context_for_symbol for the names that you need."
    ),
    arguments=(),
    output=fields(
        {
            "file": STRING,
            "module": STRING,
            "note": STRING,
            "approx_tokens": fields(dict.fromkeys(CATEGORIES, COUNT)),
        }
    ),
    run=lambda call: call.answer(_cost),
)
