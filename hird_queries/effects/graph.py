"""The effect graph as plain data, which is shared between readers: never mutate it.

Lines are added here, at the edge, so an edit describes again only the declarations that it reaches.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Final

from hird_db import Database, query
from hird_queries.effects.entries import graph_entry
from hird_queries.effects.exposed import exposed_in
from hird_queries.effects.shapes import Json
from hird_queries.ids import DeclId
from hird_queries.resolve.extern_modules import extern_modules
from hird_queries.resolve.import_graph import modules_in_use
from hird_queries.sources import module_decls, source_of

SCHEMA_VERSION: Final = 1
_SECTIONS: Final = {
    "actor": "actors",
    "supervisor": "supervisors",
    "tool": "tools",
    "fn": "functions",
    "extern": "externs",
    "type": "types",
}


def effect_graph(db: Database) -> Json:
    """The whole document. Broken declarations are left out."""
    return document_of(db, modules_in_use(db), module_graph)


def document_of(
    db: Database, modules: Iterable[str], describe: Callable[[Database, str], object]
) -> Json:
    listed = [module for module in sorted(modules) if not _only_tests(db, module)]
    return {"schema_version": SCHEMA_VERSION, "modules": {it: describe(db, it) for it in listed}}


def _only_tests(db: Database, module: str) -> bool:
    return {decl.kind for decl in module_decls(db, module) or ()} - {"module", "use"} == {"test"}


@query
def module_graph(db: Database, module: str) -> Json:
    return module_of(db, module, placed_node)


def module_of(
    db: Database, module: str, describe: Callable[[Database, DeclId], object | None]
) -> Json:
    """A Module object, with whatever `describe` makes of each declaration that it lists."""
    found: Json = {"schema_version": SCHEMA_VERSION, "module": module}
    found.update({section: [] for section in _SECTIONS.values()})
    exposed = exposed_in(db, module)
    for decl in module_decls(db, module) or ():
        if decl.kind in _SECTIONS and (decl.kind != "type" or decl in exposed):
            node = describe(db, decl)
            if node is not None:
                found[_SECTIONS[decl.kind]].append(node)
    # An extern's `module` and `language` give its file's name, but not the folder.
    declared = sorted(extern_modules(db, module).declared.items())
    in_folders = [{"name": name, "path": it.path} for name, it in declared if "/" in it.path]
    if in_folders:
        found["extern_modules"] = in_folders
    return found


def placed_node(db: Database, decl: DeclId) -> Json | None:
    """A declaration's entry with its name and line, or None if it has none or is broken."""
    entry = graph_entry(db, decl)
    return None if entry is None else {"name": decl.name, "line": line_of(db, decl), **entry}


def line_of(db: Database, decl: DeclId) -> int:
    source = source_of(db, decl.module)
    return source.lines.line_of(source.offset_of(decl))
