"""The declaration that a call asks about, and the errors that keep it from being answered."""

from __future__ import annotations

from typing import Final

from hird_db import Database
from hird_queries.context.blame import culprits
from hird_queries.context.naming import (
    available_actors,
    available_names,
    resolve_actor,
    resolve_name,
)
from hird_queries.ide.definitions import Definition
from hird_queries.ids import DeclId
from hird_queries.resolve.outline import has_syntax_error
from hird_service.mcp.arguments import Argument
from hird_service.mcp.call import Call
from hird_service.mcp.diagnostics import diagnostics_of
from hird_service.mcp.errors import ToolError

FILE_ERRORS: Final = "invalid_params, file_not_found, read_error"
"""For descriptions: what any tool that takes `file` may give."""
NAME_RULE: Final = (
    "A definition of the file's module, a member listed in one of its `use M.{…}` lines, or"
    " `Qualifier.name` for any definition of a module that it imports with `use M` or `use M as Q`."
)
NAME: Final = Argument("name", NAME_RULE)
ACTOR_NAME: Final = Argument(
    "actor_name",
    "An actor as the file's module would name it, or `Module.Actor` for any module of the program.",
)


def definition_named(db: Database, call: Call, name: str) -> Definition:
    found = resolve_name(db, call.module, name)
    if found is None:
        message = f"`{name}` is no definition of `{call.module}`, and none of its imports names it"
        raise name_not_found(db, call, message)
    return found


def actor_named(db: Database, call: Call, name: str) -> DeclId:
    found = resolve_actor(db, call.module, name)
    if found is None:
        message = f"`{name}` names no actor in `{call.module}`"
        raise ToolError("not_found", message, available_actors=available_actors(db, call.module))
    return found


def name_not_found(db: Database, call: Call, message: str) -> ToolError:
    return ToolError("not_found", message, available=available_names(db, call.module))


def require_syntax(db: Database, call: Call, decl: DeclId) -> None:
    if has_syntax_error(db, decl):
        raise blocked(db, call, decl)


def blocked(db: Database, call: Call, decl: DeclId) -> ToolError:
    """Why a declaration has no answer: its own errors, or those of something that it names."""
    faulty = culprits(db, decl)
    diagnostics = diagnostics_of(db, call, faulty)
    subject = f"`{decl.name}`" if decl.name else "this declaration"
    if has_syntax_error(db, decl):
        return ToolError("parse_error", f"{subject} has a syntax error", diagnostics=diagnostics)
    fault = "has errors" if decl in faulty else "relies on a declaration that has errors"
    return ToolError("check_error", f"{subject} {fault}", diagnostics=diagnostics)
