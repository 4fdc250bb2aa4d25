"""The `extern module` lines of a file."""

from __future__ import annotations

import posixpath
import re
from typing import Final, Literal, NamedTuple

from hird_db import Database, firewall, query
from hird_queries import ranks
from hird_queries.ids import DeclId
from hird_queries.packages import package_of
from hird_queries.sources import file_name, is_standard, module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse

Language = Literal["erlang", "python", "mcp"]

ATOM: Final = re.compile(r"[a-z][A-Za-z0-9_]*")
_FILE: Final = re.compile(rf"({ATOM.pattern})\.(erl|py|mcp\.json)")
_LANGUAGES: Final[dict[str, Language]] = {"erl": "erlang", "py": "python", "mcp.json": "mcp"}


class ExternModule(NamedTuple):
    name: str
    path: str
    language: Language
    decl: DeclId


class ExternModules(NamedTuple):
    declared: dict[str, ExternModule]
    """The first line for each module name."""
    broken: bool
    """Whether a line is faulty, so that a binding may name any module."""


def read_path(decl: DeclId, path: tree.StringLit) -> ExternModule | str:
    """The module that a path names, or what is wrong with the path."""
    *folders, file = path.value.split("/")
    if "\\" in path.text:
        return "it has a backslash; separate folders with `/`"
    if folders and not folders[0]:
        return "it is absolute; write it relative to this file"
    if not all(folders):
        return "it has an empty segment"
    found = _FILE.fullmatch(file)
    if found is None:
        return (
            "it must end in `name.erl`, `name.py` or `name.mcp.json`, where `name` is a"
            " lower-case letter followed by letters, digits or `_`"
        )
    if file.startswith("hird_"):
        return "names that start with `hird_` are reserved"
    return ExternModule(found[1], path.value, _LANGUAGES[found[2]], decl)


@firewall(ranks.MODULE_NAMES)
def extern_modules(db: Database, module: str) -> ExternModules:
    declared: dict[str, ExternModule] = {}
    broken = False
    for decl in module_decls(db, module) or ():
        if decl.kind == "extern_module":
            node = parse(db, decl)
            found = read_path(decl, node.path) if isinstance(node, tree.ExternModuleDecl) else None
            if isinstance(found, ExternModule):
                declared.setdefault(found.name, found)
            else:
                broken = True
    return ExternModules(declared, broken)


def extern_path(db: Database, module: str, extern: ExternModule) -> str:
    """Like a module's file name: from the program's folder, unless it is absolute."""
    folder = posixpath.dirname(file_name(db, module))
    return posixpath.join(folder, extern.path)


def extern_label(db: Database, module: str, extern: ExternModule) -> str:
    """The same for each spelling of a file, and wherever its package is kept."""
    package = package_of(db, module)
    inside = posixpath.normpath(extern_path(db, module, extern).removeprefix(package.folder))
    return f"{package.name}:/{inside}" if package.prefix else inside


@query
def extern_target(db: Database, decl: DeclId) -> tuple[Language, str, str] | None:
    """The language, module and function that an extern is bound to."""
    node = parse(db, decl)
    if not isinstance(node, tree.ExternDecl) or node.module is None or node.function is None:
        return None
    if is_standard(decl.module):
        return "erlang", node.module.value, node.function.value
    module = extern_modules(db, decl.module).declared.get(node.module.value)
    return None if module is None else (module.language, module.name, node.function.value)
