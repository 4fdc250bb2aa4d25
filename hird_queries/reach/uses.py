"""A module's `use` lines, as they are written."""

from __future__ import annotations

from typing import NamedTuple

from hird_db import Database, query
from hird_queries.resolve.exports import module_exists
from hird_queries.resolve.imports import path_of
from hird_queries.sources import file_name, module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse


class Import(NamedTuple):
    """`_asdict()` is its JSON form."""

    module: str
    file: str | None
    """The file's name, without a directory. None if there is no such module."""
    qualifier: str | None
    """The alias, or the path's last segment. None for a selective import."""
    members: tuple[str, ...]


@query
def module_imports(db: Database, module: str) -> tuple[Import, ...]:
    """One entry for each `use` that parses, in source order. Other declarations leave it equal."""
    uses = [parse(db, decl) for decl in module_decls(db, module) or () if decl.kind == "use"]
    return tuple([_import(db, use) for use in uses if isinstance(use, tree.UseDecl)])


def _import(db: Database, use: tree.UseDecl) -> Import:
    target = path_of(use)
    file = file_name(db, target) if module_exists(db, target) else None
    if use.members is None:
        return Import(target, file, (use.alias or use.path[-1]).text, ())
    return Import(target, file, None, tuple([member.text for member in use.members]))
