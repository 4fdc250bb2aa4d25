"""A module's `use` lines as they are written, before anything is resolved."""

from __future__ import annotations

from typing import NamedTuple

from hird_db import Database, query
from hird_queries.resolve.imports import path_of
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse


class Import(NamedTuple):
    """A `use` line as written. The module need not exist."""

    module: str
    qualifier: str | None
    """The alias, or the path's last segment. None if it lists members."""
    members: tuple[str, ...]


@query
def imports_of(db: Database, module: str) -> tuple[Import, ...]:
    """The `use` lines that parse, in source order."""
    uses = [parse(db, decl) for decl in module_decls(db, module) or () if decl.kind == "use"]
    return tuple([_import(use) for use in uses if isinstance(use, tree.UseDecl)])


def _import(use: tree.UseDecl) -> Import:
    if use.members is None:
        return Import(path_of(use), (use.alias or use.path[-1]).text, ())
    return Import(path_of(use), None, tuple([member.text for member in use.members]))
