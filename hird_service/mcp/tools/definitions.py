"""`list_definitions`, `lookup_definition` and `render_ir_fragment`."""

from __future__ import annotations

from typing import Final, get_args

from hird_db import Database
from hird_queries.context.tokens import tokens
from hird_queries.context.values import type_text
from hird_queries.ide.definitions import ALIASES, Definition, DefinitionKind, module_definitions
from hird_queries.ir.to_json import declaration_json
from hird_queries.resolve.exports import module_exists
from hird_queries.resolve.imports import imports_of
from hird_queries.sources import source_of
from hird_service.link.jsonrpc import Json
from hird_service.mcp.call import Call
from hird_service.mcp.errors import ToolError
from hird_service.mcp.subjects import (
    FILE_ERRORS,
    NAME,
    blocked,
    definition_named,
    name_not_found,
    require_syntax,
)
from hird_service.mcp.tool import NULLABLE_STRING, Tool
from hird_service.schemas.ir import DECLARATION
from hird_service.schemas.words import COUNT, POSITIVE, STRING, STRINGS, Schema, array, fields

KIND: Final[Schema] = {"type": "string", "enum": list(get_args(DefinitionKind))}
_WITHOUT_DECLARATION: Final = ("constructor", "message_type", "message_constructor", "effect")


def _list(db: Database, call: Call) -> Json:
    imports = [
        {
            "module": use.module,
            "file": call.path_of(use.module) if module_exists(db, use.module) else None,
            "qualifier": use.qualifier,
            "members": list(use.members),
        }
        for use in imports_of(db, call.module)
    ]
    definitions = [
        {
            **_heading(db, found),
            "signature": found.signature,
            "doc": found.doc,
            "approx_tokens": tokens(found.signature),
        }
        for found in module_definitions(db, call.module)
    ]
    return {
        "file": call.path_of(call.module),
        "module": call.module,
        "imports": imports,
        "definitions": definitions,
    }


def _look_up(db: Database, call: Call) -> Json:
    found = definition_named(db, call, call.arguments["name"])
    require_syntax(db, call, found.decl)
    return {
        "file": call.path_of(found.decl.module),
        **_heading(db, found),
        "type": type_text(db, found),
        "doc": found.doc,
    }


def _render(db: Database, call: Call) -> Json:
    found = definition_named(db, call, call.arguments["name"])
    decl, path = found.decl, call.path_of(found.decl.module)
    if found.kind in _WITHOUT_DECLARATION:
        owner = "" if found.kind == "effect" else f"; it is part of `{decl.name}`"
        message = f"the {found.kind.replace('_', ' ')} `{found.name}` has no IR of its own{owner}"
        raise name_not_found(db, call, message)
    if found.kind in ALIASES and (expansion := type_text(db, found)):
        kind = "a type alias" if found.kind == "type alias" else "an effect alias"
        message = f"`{found.name}` is {kind}, and the IR holds only its expansion"
        raise ToolError("no_ir", message, file=path, expansion=expansion)
    node = declaration_json(db, decl)
    if node is None:
        raise blocked(db, call, decl)
    return {"file": path, "module": decl.module, "name": decl.name, "ir": node}


def _heading(db: Database, found: Definition) -> Json:
    line = source_of(db, found.decl.module).lines.line_of(found.start)
    return {"name": found.name, "kind": found.kind, "line": line}


_HEADING: Final = {"name": STRING, "kind": KIND, "line": POSITIVE}
_IMPORT: Final = fields(
    {"module": STRING, "file": NULLABLE_STRING, "qualifier": NULLABLE_STRING, "members": STRINGS}
)
_DEFINITION: Final = fields(
    {**_HEADING, "signature": STRING, "doc": NULLABLE_STRING, "approx_tokens": COUNT}
)

LIST_DEFINITIONS: Final = Tool(
    name="list_definitions",
    title="Outline a module",
    description=(
        "Outline one module without its bodies: the place to start in a file you have not read."
        " Returns `file`, `module`, `imports` (per `use`: `module`, `file` or null if there is no"
        " such module, `qualifier` or null if it lists `members`) and the module's own"
        " `definitions` in source order, each with `name`, `kind`, `line`, `signature`, `doc` and"
        " the signature's `approx_tokens`. Constructors, message types and tool functions are"
        " listed too. It answers for a broken file, with `?` for what an error leaves unknown."
        f" Errors: {FILE_ERRORS}. Use get_context_for_symbol for more on one definition."
    ),
    arguments=(),
    output=fields(
        {
            "file": STRING,
            "module": STRING,
            "imports": array(_IMPORT),
            "definitions": array(_DEFINITION),
        }
    ),
    run=lambda call: call.answer(_list),
)

LOOKUP_DEFINITION: Final = Tool(
    name="lookup_definition",
    title="Look up a definition",
    description=(
        "Find where a top-level name is defined, following imports. Returns the defining `file`,"
        " `name` without its qualifier, `kind`, `line`, `doc` and `type`: that of the value with"
        " this name, a tool's function type, an alias's expansion, or else null. Of definitions"
        " that share a name the earliest is taken, and built-in names are not found. Errors:"
        " not_found (`data.available` lists the names), parse_error (this declaration does not"
        f" parse; `data.diagnostics`), {FILE_ERRORS}. Use infer_type for a local or an expression,"
        " and find_references for the uses of a name."
    ),
    arguments=(NAME,),
    output=fields({"file": STRING, **_HEADING}, {"type": NULLABLE_STRING, "doc": NULLABLE_STRING}),
    run=lambda call: call.answer(_look_up),
)

RENDER_IR_FRAGMENT: Final = Tool(
    name="render_ir_fragment",
    title="Show a declaration's typed IR",
    description=(
        "Give the typed IR of one function, extern, type, tool, actor or supervisor: its tree with"
        " sugar removed and a type on each node. Returns the defining `file` and `module`, `name`,"
        " and `ir`, whose nodes are told apart by `kind`. A tool's function selects the tool."
        " Errors: not_found (also for a constructor, message type or effect; `data.available`),"
        " no_ir (an alias; `data.file`, `data.expansion`), parse_error and check_error"
        f" (`data.diagnostics`), {FILE_ERRORS}. The IR is many times the size of the source: to"
        " read a declaration, get_context_for_symbol is cheaper."
    ),
    arguments=(NAME,),
    output=fields({"file": STRING, "module": STRING, "name": STRING, "ir": DECLARATION}),
    run=lambda call: call.answer(_render),
)
