"""The keywords that fit a place, going by what the parser asks for there."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from hird_queries.forms import FORMS
from hird_queries.ide.completion.candidates import Candidate, Tier, plain
from hird_queries.ide.completion.cursor import Cursor
from hird_queries.syntax import tree

_EXPORTABLE: Final = ("fn", "type", "tool", "actor", "supervisor", "effect", "extern")
_DECLARATIONS: Final = (*_EXPORTABLE, "pub", "use", "test")
_AFTER_OPENING: Final = {
    (): (*_DECLARATIONS, "module"),
    ("pub",): (*_EXPORTABLE, "opaque"),
    ("pub", "opaque"): ("type",),
    ("pub", "extern"): ("fn",),
    ("extern",): ("fn", "module"),
    ("type",): ("alias",),
    ("pub", "type"): ("alias",),
    ("effect",): ("alias",),
    ("pub", "effect"): ("alias",),
}
_EXPRESSIONS: Final = ("let", "if", "match", "handle", "install")
_CONTINUATIONS: Final = ("in", "then", "else")


def declaration_keywords(cursor: Cursor) -> list[Candidate]:
    """The keywords, if the word can only be part of a declaration's opening."""
    words = _AFTER_OPENING.get(tuple([token.kind for token in cursor.before[:3]]), ())
    if not words and cursor.at_margin and cursor.expected == ("end",):
        words = _DECLARATIONS
    return [plain(word, "keyword", Tier.KEYWORD) for word in words]


def continuing_keywords(cursor: Cursor) -> Iterator[Candidate]:
    """The keywords that go on with what stands before the word, or leave it for a declaration."""
    for word in _CONTINUATIONS:
        if word in cursor.expected:
            yield plain(word, "keyword", Tier.EXPECTED)
    complete = cursor.expected == ("end",)
    if cursor.at_margin or (complete and cursor.begins_line):
        yield from (plain(word, "keyword", Tier.KEYWORD) for word in _DECLARATIONS)
    elif complete and cursor.decl.kind == "use" and cursor.before[-2].kind in ("use", "."):
        yield plain("as", "keyword", Tier.KEYWORD)


def expression_keywords(cursor: Cursor) -> Iterator[Candidate]:
    if not isinstance(cursor.path[1], tree.Call) or "expression" in cursor.expected:
        forms = [it.written for it in FORMS.values() if it.fits(cursor.decl.kind == "actor")]
        yield from (plain(word, "keyword", Tier.KEYWORD) for word in (*_EXPRESSIONS, *forms))
