"""From the text of one declaration to its tree."""

from __future__ import annotations

from threading import Lock
from typing import Final

from cachetools import LRUCache

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.ids import DeclId, DeclKind
from hird_queries.sources import decl_text
from hird_queries.syntax import _parser, tree
from hird_queries.syntax.errors import escape_error, syntax_error
from hird_queries.syntax.lexer import lex
from hird_queries.syntax.salvage import salvage
from hird_queries.syntax.stops import Stop
from hird_queries.syntax.strings import BadEscape

_CACHED_CHARACTERS: Final = 100_000
_TREES: Final[LRUCache[tuple[str, DeclKind], tree.Decl]] = LRUCache(
    _CACHED_CHARACTERS, getsizeof=lambda decl: min(decl.end + 1, _CACHED_CHARACTERS)
)
_TREES_LOCK: Final = Lock()  # every database of the process shares them


@firewall(ranks.PARSE)
def parse(db: Database, decl: DeclId) -> tree.Decl | None:
    """Return a declaration's tree, or None if it is gone. Only an edit inside it changes this."""
    text = decl_text(db, decl)
    return None if text is None else parse_text(text, decl.kind)


def parse_text(text: str, kind: DeclKind) -> tree.Decl:
    """Return the tree of one piece, or a `BrokenDecl`. Recent equal texts share one tree."""
    key = (text, kind)
    with _TREES_LOCK:
        if key in _TREES:
            return _TREES[key]
    decl = _parse_piece(text, kind)
    with _TREES_LOCK:
        _TREES[key] = decl
    return decl


def _parse_piece(text: str, kind: DeclKind) -> tree.Decl:
    tokens = lex(text)
    try:
        if kind == "module":
            return _parser.parse_module_piece(tokens, 0, 0)
        return _parser.parse_piece(tokens, 0, 0)
    except Stop as stop:
        return salvage(tokens, kind, syntax_error(tokens, stop))
    except BadEscape as escape:
        return salvage(tokens, kind, escape_error(tokens, escape))
