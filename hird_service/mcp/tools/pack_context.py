"""`pack_context`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final

from hird_db import Database
from hird_queries.context.packing import Piece, Role, pack
from hird_service.link.jsonrpc import Json
from hird_service.mcp.arguments import TEXTS, Argument
from hird_service.mcp.call import Call
from hird_service.mcp.subjects import FILE_ERRORS, NAME_RULE, definition_named
from hird_service.mcp.tool import Tool
from hird_service.mcp.trimming import BUDGET, Trimmer, trimmed_fields
from hird_service.schemas.words import STRING


def _pack(db: Database, call: Call) -> Json:
    edited = [definition_named(db, call, name).decl for name in call.arguments["names"]]
    total, pieces = pack(db, edited)
    return Trimmer(call.arguments["budget"], total, _render).result(_texts(call, pieces), len)


def _texts(call: Call, pieces: Iterator[Piece]) -> Iterator[str]:
    """A heading comes with the piece below it, so that trimming leaves none bare."""
    last: tuple[Role, str] | None = None
    for role, decl, line, text in pieces:
        path = call.path_of(decl.module)
        if role in ("source", "callers"):
            heading = f"\n// {role}: {path}:{line}\n"
        else:
            heading = "" if last == (role, path) else f"\n// {role}: {path}\n"
        last = role, path
        yield f"{heading}{text}\n"


def _render(kept: Sequence[str]) -> Json:
    return {"text": "".join(kept).removeprefix("\n")}


PACK_CONTEXT: Final = Tool(
    name="pack_context",
    title="Pack the context for an edit",
    description=(
        "Gather what to read before editing some symbols, across the program. Returns `text`, in"
        " parts headed `// ROLE: FILE`: `source` (each named declaration with its doc), `uses`"
        " (the signatures and types that they name, then the types in those), `callers` (the source"
        " of what names them) and `indirect callers` (signatures, nearest first). No declaration"
        " comes twice, and code with errors is included. Over `budget`, whole declarations go from"
        " the end and `omitted` counts them, so an empty text means that the first source needs a"
        f" larger budget. Errors: not_found (`data.available` lists the names), {FILE_ERRORS}. Use"
        " get_context_for_symbol for a short summary, and find_references for exact positions."
    ),
    arguments=(Argument("names", f"The symbols to be edited. Each: {NAME_RULE}", TEXTS), BUDGET),
    output=trimmed_fields({"text": STRING}),
    run=lambda call: call.answer(_pack),
)
