"""Making half-written tokens parse, by adding tokens of no width and dropping strays.

The parser is the only judge, so there is no second grammar to keep in step. First the layout closes
what was left open on earlier lines. Then, wherever the parser stops, the constructs open there are
finished one token at a time, and the change that lets it read furthest is kept.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.sources import decl_text
from hird_queries.syntax import _parser, tree
from hird_queries.syntax.lexer import (
    HOLE_OPENER,
    STRING_KINDS,
    Token,
    gather,
    lex,
    scan,
    unclosed_hole,
)
from hird_queries.syntax.parse import parse
from hird_queries.syntax.stops import ParseStop, Unexpected
from hird_queries.syntax.strings import decodes

HOLE: Final = "?"
"""The text of a name that is not written yet. No source can spell it, so it means nothing."""

_CLOSERS: Final = {"(": ")", "[": "]", "{": "}", "let": "in"}
_OPENERS: Final = {closer: opener for opener, closer in _CLOSERS.items()}
_OPERAND_ENDS: Final = frozenset(
    {"lower", "test", "upper", "int", "float", "string", "string_end", ")", "]", "}"}
)
_FINISHERS: Final = (")", "]", "}", ">", "→", "string_end")
_FILLERS: Final = {
    "expression": ("lower", HOLE),
    "type expression": ("upper", HOLE),
    "pattern": ("_", "_"),
    "name": ("lower", HOLE),
    "label": ("lower", HOLE),
    "upper": ("upper", HOLE),
    "int": ("int", "0"),
    "string": ("string", '""'),
    "string_end": ("string_end", '}"'),
}
_MAX_TOKENS_READ: Final = 600_000
"""Each trial reads the declaration again. This bounds the wait for text that is mostly faults."""


@query
def recovered_tree(db: Database, decl: DeclId) -> tree.Decl | None:
    """A declaration's tree, mended if it does not parse. Only an edit inside changes it."""
    node = parse(db, decl)
    if not isinstance(node, tree.BrokenDecl) or decl.kind == "stray":
        return node
    text = decl_text(db, decl) or ""
    mended = mend(text, code_tokens(text))
    return node if mended is None else mended[0]


def code_tokens(text: str) -> list[Token]:
    """The tokens of a text, without comments. A faulty string or name stands as a sound one."""
    lenient = HOLE_OPENER in text and unclosed_hole(text, lex(text)) is not None
    return [_sound(token) for token in scan(text, 0, lenient) if token.kind != "comment"]


def mend(text: str, tokens: list[Token]) -> tuple[tree.Decl, list[Token]] | None:
    """The tree of a declaration's tokens and the tokens it was read from, if they can be mended."""
    if not tokens:
        return None
    outcome = attempt(tokens)
    if isinstance(outcome, ParseStop):
        tokens = _closed_by_layout(text, tokens)
        outcome = attempt(tokens)
    allowance = _MAX_TOKENS_READ
    while isinstance(outcome, ParseStop):
        best: tuple[int, list[Token], tree.Decl | ParseStop] | None = None
        for changed, result in _trials(tokens, outcome):
            allowance -= len(changed)
            if allowance < 0:
                return None
            unread = len(changed) - result.at if isinstance(result, ParseStop) else -1
            if best is None or unread < best[0]:
                best = unread, changed, result
            if unread < 0:
                break
        if best is None or best[0] >= len(tokens) - outcome.at:
            return None
        _, tokens, outcome = best
    return outcome, tokens


def attempt(tokens: Sequence[Token]) -> tree.Decl | ParseStop:
    """The tree of the tokens as they are, or where the parser stopped."""
    gathered = gather(tokens)
    kinds = gathered.kinds
    parser = _parser.parse_module_piece if kinds[0] == "module" else _parser.parse_piece
    try:
        return parser(gathered, 0, 0)
    except ParseStop as stop:
        if "actor" in kinds[:2] and kinds[stop.at - 1] == "handle" and _wants(stop, "{"):
            # Not a block but the next handler, which an unfinished one must not swallow.
            return Unexpected(stop.at - 1, ("expression",))
        return stop.with_traceback(None)


def _wants(stop: ParseStop, kind: str) -> bool:
    return isinstance(stop, Unexpected) and kind in stop.expected


def _trials(
    tokens: list[Token], stop: ParseStop
) -> Iterator[tuple[list[Token], tree.Decl | ParseStop]]:
    """Each way past a fault, with its outcome. Those that keep the user's token come first."""
    before, rest = tokens[: stop.at], tokens[stop.at :]
    outcome: tree.Decl | ParseStop = stop
    while isinstance(outcome, Unexpected) and outcome.at == len(before):
        expected = outcome.expected
        if expected[0] in ("end", "declaration"):
            break
        if rest and "," in expected and len(expected) > 1:
            changed = [*before, _after(before, ","), *rest]
            yield changed, attempt(changed)
        wanted = next((kind for kind in _FINISHERS if kind in expected), expected[0])
        before = [*before, _after(before, wanted)]
        changed = before + rest
        outcome = attempt(changed)
        yield changed, outcome
    if rest:
        changed = tokens[: stop.at] + rest[1:]
        yield changed, attempt(changed)


def _after(tokens: Sequence[Token], wanted: str) -> Token:
    end = tokens[-1].end if tokens else 0
    return Token(*_FILLERS.get(wanted, (wanted, wanted)), end, end)


def _sound(token: Token) -> Token:
    if token.kind == "error" and token.text[0] in '"}':
        return token._replace(kind="string" if token.text[0] == '"' else "string_end", text='""')
    if token.kind in STRING_KINDS and not decodes(token.text):
        return token._replace(text='""')
    if token.kind == "error" and token.text.isascii() and token.text.isidentifier():
        return token._replace(kind="upper" if token.text[0].isupper() else "lower")
    return token


def _closed_by_layout(text: str, tokens: list[Token]) -> list[Token]:
    """Close each bracket or `let` that lacks its closer where the indentation leaves it."""
    counts = Counter([token.kind for token in tokens])
    lacking = {opener: counts[opener] - counts[closer] for opener, closer in _CLOSERS.items()}
    closed: list[Token] = []
    open_: list[tuple[str, int]] = []
    indent = 0

    def close() -> None:
        opener, _ = open_.pop()
        lacking[opener] -= 1
        closed.append(_after(closed, _CLOSERS[opener]))

    for index, token in enumerate(tokens):
        gap = text[tokens[index - 1].end if index else 0 : token.start]
        if "\n" in gap:
            indent = len(gap) - gap.rindex("\n") - 1
            while open_ and lacking[open_[-1][0]] > 0 and _leaves(*open_[-1], token, indent):
                if open_[-1][0] == "let" and closed[-1].kind not in _OPERAND_ENDS:
                    break
                close()
        if token.kind in _CLOSERS:
            open_.append((token.kind, indent))
        elif token.kind in _OPENERS:
            opener = _OPENERS[token.kind]
            while (
                opener != "let" and open_ and open_[-1][0] != opener and lacking[open_[-1][0]] > 0
            ):
                close()
            if open_ and open_[-1][0] == opener:
                open_.pop()
        closed.append(token)
    return closed


def _leaves(opener: str, opened_at: int, first: Token, indent: int) -> bool:
    """Whether a line that begins with `first` lies outside what was opened on an earlier one."""
    return indent < opened_at or (indent == opened_at and first.kind != _CLOSERS[opener])
