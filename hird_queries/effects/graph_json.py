"""The effect graph as indented JSON, put together from text that is kept per declaration.

`json.dumps` gives the same bytes, but indents in slow Python and would do it all after each edit.
"""

from __future__ import annotations

from json.encoder import encode_basestring
from typing import Final, NamedTuple

from hird_db import Database, query
from hird_queries.effects.entries import graph_entry
from hird_queries.effects.graph import document_of, line_of, module_of
from hird_queries.ids import DeclId
from hird_queries.resolve.import_graph import modules_in_use

_MODULE_MARGIN: Final = "\n" + " " * 4
_ENTRY_MARGIN: Final = "\n" + " " * 8


class _Written(NamedTuple):
    """A value that is JSON already, indented for its place."""

    text: str


def graph_json(db: Database, reach: list[str] | None = None) -> str:
    """`reach` is the facts of a lock. Those about externs' files are not in the database."""
    document = document_of(db, modules_in_use(db), _module_json)
    return _json(document if reach is None else {**document, "reach": reach}, "\n", "\n")


@query
def _module_json(db: Database, module: str) -> _Written:
    return _Written(_json(module_of(db, module, _placed_json), _MODULE_MARGIN))


def _placed_json(db: Database, decl: DeclId) -> _Written | None:
    entry = entry_json(db, decl)
    if entry is None:
        return None
    name, line, margin = encode_basestring(decl.name), line_of(db, decl), _ENTRY_MARGIN + "  "
    return _Written(f'{{{margin}"name": {name},{margin}"line": {line},{entry}')


@query
def entry_json(db: Database, decl: DeclId) -> str | None:
    """An entry's text after its `line`. Most edits of a body do not reach it."""
    entry = graph_entry(db, decl)
    return None if entry is None else _json(entry, _ENTRY_MARGIN).removeprefix("{")


def _json(value: object, margin: str, end: str = "") -> str:
    out: list[str] = []
    _write(value, margin, out)
    out.append(end)
    return "".join(out)


def _write(value: object, margin: str, out: list[str]) -> None:
    if isinstance(value, str):
        out.append(encode_basestring(value))
    elif isinstance(value, dict):
        inner, lead = margin + "  ", "{"
        for key, member in value.items():
            out.append(f"{lead}{inner}{encode_basestring(key)}: ")
            _write(member, inner, out)
            lead = ","
        out.append(margin + "}" if value else "{}")
    elif isinstance(value, list):
        inner, lead = margin + "  ", "["
        for item in value:
            out.append(lead + inner)
            _write(item, inner, out)
            lead = ","
        out.append(margin + "]" if value else "[]")
    elif isinstance(value, _Written):
        out.append(value.text)
    else:
        out.append("null" if value is None else str(value).lower())
