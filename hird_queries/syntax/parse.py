"""From the text of one declaration to its tree."""

from __future__ import annotations

from typing import Final

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.ids import DeclId, DeclKind
from hird_queries.sources import decl_text
from hird_queries.syntax import _parser, tree
from hird_queries.syntax.errors import escape_error, syntax_error
from hird_queries.syntax.lexer import lex
from hird_queries.syntax.salvage import salvage
from hird_queries.syntax.stops import ParseStop
from hird_queries.syntax.strings import BadEscape

_CACHED_CHARACTERS: Final = 100_000


class _RecentTrees:
    """The trees of the texts parsed last, in two generations, so that eviction needs no order.

    Every database of the process shares them. A race between threads can only lose an entry.
    """

    def __init__(self) -> None:
        self._newer: dict[tuple[str, DeclKind], tree.Decl] = {}
        self._older: dict[tuple[str, DeclKind], tree.Decl] = {}
        self._characters = 0

    def parse(self, text: str, kind: DeclKind) -> tree.Decl:
        key = (text, kind)
        decl = self._newer.get(key)
        if decl is None:
            decl = self._older.get(key) or _parse_piece(text, kind)
            if self._characters > _CACHED_CHARACTERS:
                self._newer, self._older, self._characters = {}, self._newer, 0
            self._newer[key] = decl
            self._characters += len(text) + 1
        return decl


_TREES: Final = _RecentTrees()


@firewall(ranks.PARSE)
def parse(db: Database, decl: DeclId) -> tree.Decl | None:
    """Return a declaration's tree, or None if it is gone. Only an edit inside it changes this."""
    text = decl_text(db, decl)
    return None if text is None else parse_text(text, decl.kind)


def parse_text(text: str, kind: DeclKind) -> tree.Decl:
    """Return the tree of one piece, or a `BrokenDecl`. Recent equal texts share one tree."""
    return _TREES.parse(text, kind)


def _parse_piece(text: str, kind: DeclKind) -> tree.Decl:
    tokens = lex(text)
    try:
        if kind == "module":
            return _parser.parse_module_piece(tokens, 0, 0)
        return _parser.parse_piece(tokens, 0, 0)
    except ParseStop as stop:
        return salvage(tokens, kind, syntax_error(text, tokens, stop))
    except BadEscape as escape:
        return salvage(tokens, kind, escape_error(tokens, escape))
