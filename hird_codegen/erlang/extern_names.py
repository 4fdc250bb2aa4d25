"""What the extern modules of a program are called at run time, and who hosts them.

Without a manifest, each goes by its file's name. In a project, two folders or packages may each
have a `tools.py` or an `ffi.erl`, and neither may get the other's code.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Final, NamedTuple

from hird_codegen.erlang import layout, names
from hird_db import Database, query
from hird_queries.packages import package_of
from hird_queries.resolve.extern_modules import ATOM, extern_label, extern_modules, extern_path
from hird_queries.resolve.import_graph import modules_in_use

_NAME: Final = ATOM.pattern.encode()
_MODULE_IN_ERLANG: Final = re.compile(
    rb"""%.*|"(?:\\.|[^"\\])*"|\$\\?."""  # a comment, a string or a character, which stays
    rb"|(?P<before>^-\s*module\s*\(\s*)(?P<own>'?" + _NAME + rb"'?)"
    rb"|(?<![\w@?#])(?P<called>" + _NAME + rb"|'" + _NAME + rb"')(?=\s*:(?![:=]))"
    rb"|'(?:\\.|[^'\\])*'",
    re.MULTILINE,
)


class PlacedExtern(NamedTuple):
    name: str
    """No other file of the program has it."""
    path: str
    """Like a module's file name: from the program's folder, unless it is absolute."""
    host: str
    """As Erlang text: the language, or `{python, Package}` for the Python of a dependency."""
    package: str


@query
def placed_extern(db: Database, module: str, written: str) -> PlacedExtern:
    """The extern module that `module` knows as `written`. Editing a body leaves it equal."""
    extern, package = extern_modules(db, module).declared[written], package_of(db, module)
    name, path, host = extern.name, extern_path(db, module, extern), str(extern.language)
    if extern.language == "erlang":
        if package.name and name in _contested(db):
            name = names.distinct_extern(name, extern_label(db, module, extern))
    elif package.name:
        name = posixpath.join(posixpath.dirname(extern_label(db, module, extern)), name)
    if extern.language == "python" and package.prefix:
        # A process of its own: all the modules of one interpreter share one `import helpers`.
        host = layout.tuple_of(host, names.atom(package.name))
    return PlacedExtern(name, path, host, package.name)


@query
def _contested(db: Database) -> frozenset[str]:
    """The names that the Erlang externs of several files have."""
    files = {
        (extern.name, extern_label(db, module, extern))
        for module in modules_in_use(db)
        for extern in extern_modules(db, module).declared.values()
        if extern.language == "erlang"
    }
    return frozenset([name for name, count in Counter(n for n, _ in files).items() if count > 1])


def new_names(externs: list[PlacedExtern]) -> dict[str, dict[str, str]]:
    """For each Erlang extern, the renamed modules that it may call: itself, and its package's."""
    renamed: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for extern in externs:
        if extern.name != _stem(extern):
            renamed[extern.package][_stem(extern)].append(extern.name)
    shared = {
        package: {old: new[0] for old, new in found.items() if len(new) == 1}
        for package, found in renamed.items()
    }
    return {
        extern.name: {**shared[extern.package], _stem(extern): extern.name}
        for extern in externs
        if extern.package in shared
    }


def _stem(extern: PlacedExtern) -> str:
    return posixpath.basename(extern.path).removesuffix(".erl")


def with_new_names(source: bytes, new: Mapping[str, str]) -> bytes:
    """An extern's text, with `-module(name)` and each `name:` changed.

    No module keeps a contested name, so a use that this misses fails, and reaches no stranger.
    """

    def renamed(found: re.Match[bytes]) -> bytes:
        old = (found["own"] or found["called"] or b"").strip(b"'").decode()
        return (found["before"] or b"") + new[old].encode() if old in new else found[0]

    return _MODULE_IN_ERLANG.sub(renamed, source) if new else source
