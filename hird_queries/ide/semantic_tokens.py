"""What each token of a module is, for colouring. A name that does not resolve goes by its looks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Final, Literal, NamedTuple

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.names import is_upper
from hird_queries.resolve.occurrences import occurrences
from hird_queries.resolve.targets import Occurrence
from hird_queries.sources import decl_text, source_file
from hird_queries.syntax.lexer import (
    NAME_KINDS,
    RESERVED,
    STRING_KINDS,
    SYMBOLS,
    Token,
    scan,
    text_start,
)

Role = Literal[
    "namespace",
    "type",
    "class",
    "interface",
    "event",
    "typeParameter",
    "parameter",
    "variable",
    "property",
    "enumMember",
    "function",
    "keyword",
    "comment",
    "string",
    "number",
    "operator",
]
"""A `class` is an actor or a supervisor, an `interface` a tool, and an `event` an effect."""

_BY_SPACE: Final[dict[str, Role]] = {
    "module": "namespace",
    "qualifier": "namespace",
    "type": "type",
    "actor": "class",
    "supervisor": "class",
    "effect": "event",
    "type_variable": "typeParameter",
    "row_variable": "typeParameter",
    "child": "property",
}
_OPERATORS: Final = SYMBOLS.difference("(){}[],;:.")
_LINE: Final = re.compile(r"[^\r\n]+")


class SemanticToken(NamedTuple):
    start: int
    end: int
    role: Role
    defines: bool = False
    predeclared: bool = False


def semantic_tokens(db: Database, module: str, start: int, end: int) -> list[SemanticToken]:
    """Those that overlap a span, in source order. None holds a line end."""
    source = source_file(db, module)
    if source is None:
        return []
    found: list[SemanticToken] = []
    decls = source.decls_between(start, end)
    gap = decls[0][1] if decls and decls[0][1] <= start else text_start(source.text)
    for decl, base in decls:
        found += _comments(source.text, gap, base)
        found += [
            SemanticToken(base + first, base + last, role, defines, predeclared)
            for first, last, role, defines, predeclared in _tokens_in(db, decl)
        ]
        gap = source.end_of(decl)
    found += _comments(source.text, gap, end)
    return [token for token in found if token.start < end and start < token.end]


def _comments(text: str, start: int, end: int) -> Iterator[SemanticToken]:
    for token in takewhile(lambda token: token.start < end, scan(text, start)):
        yield from _by_line(token, "comment")


@query
def _tokens_in(db: Database, decl: DeclId) -> tuple[SemanticToken, ...]:
    """Relative to the declaration."""
    names = {name.start: name for name in reversed(occurrences(db, decl))}
    parameters = {name.target for name in names.values() if name.kind == "parameter"}
    tokens = list(scan(decl_text(db, decl) or ""))
    kinds = ["", *[token.kind for token in tokens], ""]
    found: list[SemanticToken] = []
    name = None
    for index, token in enumerate(tokens):
        name = names.get(token.start, name)  # A module's path is one name of several tokens.
        if name is not None and token.end <= name.end and token.kind in NAME_KINDS:
            meant = "parameter" if name.target in parameters else _role_of(name)
            predeclared = name.target.decl is None and name.target.space != "module"
            found.append(SemanticToken(token.start, token.end, meant, name.defines, predeclared))
        elif role := _lexical_role(token, kinds[index], kinds[index + 2], decl):
            found += _by_line(token, role)
    return tuple(found)


def _role_of(name: Occurrence) -> Role:
    space, text, decl, _ = name.target
    if space == "value":
        return "enumMember" if is_upper(text) else "function"
    if space == "type" and decl is not None and decl.kind == "tool":
        return "interface"
    return _BY_SPACE.get(space, "variable")


def _lexical_role(token: Token, before: str, after: str, decl: DeclId) -> Role | None:
    kind, text = token.kind, token.text
    if kind == "comment" or text.startswith("/*"):
        return "comment"
    if kind in STRING_KINDS or (kind == "error" and text[0] in '"}'):
        return "string"
    if kind in ("int", "float"):
        return "number"
    if kind in _OPERATORS:
        return "operator"
    if kind not in NAME_KINDS and kind not in RESERVED and kind != "dotted":
        return None
    if kind == "upper":
        return "type"
    if before == "." or after == ":":
        return "property"
    if (
        kind in RESERVED
        or (kind, before) == ("alias", "type")
        or (kind, before, decl.kind) == ("alias", "effect", "effect_alias")
        or (kind, decl.kind) == ("as", "use")
        or (kind, after) == ("clock", "(")
        or (kind, before, decl.kind) == ("test", "", "test")
    ):
        return "keyword"
    return "function" if after == "(" else "variable"


def _by_line(token: Token, role: Role) -> Iterator[SemanticToken]:
    for line in _LINE.finditer(token.text):
        yield SemanticToken(token.start + line.start(), token.start + line.end(), role)
