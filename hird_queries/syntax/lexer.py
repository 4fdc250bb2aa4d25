"""Text to tokens.

A token's kind is its own text for reserved words, contextual words, `_` and symbols (the Unicode
spelling, where there are two). The other kinds are `lower`, `upper`, `int`, `float`, `string`,
`dotted` (a reserved word that touches the dot before it), `error`, `comment` and `end`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Final, NamedTuple

BOM: Final = "\ufeff"
WHITESPACE: Final = " \t\n\r\f"

STARTERS: Final = frozenset(
    {"actor", "effect", "extern", "fn", "module", "opaque", "pub", "supervisor", "tool"}
    | {"type", "use"}
)
RESERVED: Final = STARTERS.union(
    {"child", "crash", "else", "handle", "if", "in", "install", "let", "match", "panic"},
    {"reply", "request", "schedule", "self", "send", "spawn", "stand", "supervise", "then"},
)
_CONTEXTUAL: Final = frozenset({"as", "alias", "clock", "_"})
NAME_KINDS: Final = _CONTEXTUAL | {"lower", "upper"}

UNICODE_SPELLINGS: Final = {"->": "→", "\\": "λ", "&&": "∧", "||": "∨", "=>": "⇒"}
ASCII_SPELLINGS: Final = {fancy: plain for plain, fancy in UNICODE_SPELLINGS.items()}
SYMBOLS: Final = frozenset("(){}[],;:.=!|+-*/%<>").union(
    {"..", "::", "++", "<=", ">=", "==", "!="}, UNICODE_SPELLINGS.values()
)

_STRING_BODY: Final = r'[^"\\\r\n]*(?:\\(?:\r\n|[\s\S]|\Z)[^"\\\r\n]*)*'
STRING_PATTERN: Final = rf'"""[\s\S]*?(?:"""|\Z)|"{_STRING_BODY}"?'
"""A string, terminated or not."""
LINE_COMMENT_PATTERN: Final = r"//[^\r\n]*"

_TOKEN_PATTERN: Final = (
    r"[A-Za-z_][A-Za-z0-9_]*|[(),{}→]|[0-9]+(?:\.[0-9]+)?"
    rf"|{STRING_PATTERN}|->|=>|[<>=!]=|\.\.|::|\+\+|&&|\|\||[^ \t\n\r\f]"
)
_SPACE: Final = r"[ \t\n\r\f]*"
_GAP_AND_TOKEN: Final = re.compile(
    rf"({_SPACE}(?:{LINE_COMMENT_PATTERN}{_SPACE})*)({_TOKEN_PATTERN}|\Z)"
)
_NEXT: Final = re.compile(rf"{_SPACE}({LINE_COMMENT_PATTERN}|/\*|{_TOKEN_PATTERN})?")
_COMMENT_BRACKET: Final = re.compile(r"/\*|\*/")
_DOTTED: Final = re.compile(rf"\.(?:{'|'.join(sorted(RESERVED))})(?![A-Za-z0-9_])")
_VALID: Final = re.compile(
    r"(?P<upper>_*[A-Z][A-Za-z0-9]*)|(?P<lower>_*[a-z][a-z0-9_]*|_+(?:[0-9][A-Za-z0-9_]*)?)"
    r"|(?P<int>[0-9]+)|(?P<float>[0-9]+\.[0-9]+)"
    rf'|(?P<string>"""[\s\S]*"""|"{_STRING_BODY}")'
)

_FIXED_KINDS: Final = (
    {text: text for text in RESERVED | _CONTEXTUAL | SYMBOLS} | UNICODE_SPELLINGS | {"": "end"}
)
_MAX_REMEMBERED: Final = 50_000
_MAX_REMEMBERED_LENGTH: Final = 80


class _Kinds(dict[str, str]):
    """Kinds by token text. A plain dict, so that a whole declaration is classified in one `map`."""

    def __missing__(self, text: str) -> str:
        valid = _VALID.fullmatch(text)
        kind = (valid and valid.lastgroup) or "error"
        if len(text) <= _MAX_REMEMBERED_LENGTH:
            if len(self) > _MAX_REMEMBERED:
                self.clear()
                self.update(_FIXED_KINDS)
            self[text] = kind
        return kind


_KINDS: Final = _Kinds(_FIXED_KINDS)


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class Tokens:
    """A declaration's tokens as parallel lists, closed by an empty `end` token."""

    __slots__ = ("at", "ends", "kinds", "starts", "texts")

    def __init__(
        self, kinds: list[str], texts: list[str], starts: list[int], ends: list[int]
    ) -> None:
        self.kinds = kinds
        self.texts = texts
        self.starts = starts
        self.ends = ends
        self.at = 0
        """Where the parser's last rule stopped."""


def lex(text: str) -> Tokens:
    """Return the tokens of one declaration, without comments."""
    if "/*" in text or _DOTTED.search(text):
        return gather(list(scan_code(text)))
    # Each match adds an empty string, a gap and a token, so no Python code runs per token.
    parts = _GAP_AND_TOKEN.split(text)
    offsets = list(accumulate(map(len, parts)))
    texts = parts[2::3]
    if len(texts) > 1 and not texts[-2]:  # A trailing gap makes the end match twice.
        return gather(list(scan_code(text)))
    return Tokens(list(map(_KINDS.__getitem__, texts)), texts, offsets[1::3], offsets[2::3])


def gather(found: Sequence[Token]) -> Tokens:
    """Tokens as the parser reads them."""
    end = found[-1].end if found else 0
    kinds, texts, starts, ends = map(list, zip(*found, Token("end", "", end, end), strict=True))
    return Tokens(kinds, texts, starts, ends)


def scan_code(text: str, offset: int = 0) -> Iterator[Token]:
    """Like `scan`, without the comments."""
    for token in scan(text, offset):
        if token.kind != "comment":
            yield token


def scan_file(text: str) -> Iterator[Token]:
    """Yield the tokens and comments of a whole file, skipping its byte order mark."""
    return scan(text, text_start(text))


def text_start(text: str) -> int:
    """Return the offset after a file's byte order mark, if it has one."""
    return 1 if text.startswith(BOM) else 0


def scan(text: str, offset: int = 0) -> Iterator[Token]:
    """Yield tokens and comments one at a time, from an offset between two tokens."""
    dot_end = -1
    while (match := _NEXT.match(text, offset)) and (word := match[1]):
        start, offset = match.span(1)
        if word == "/*":
            closed_at = block_comment_end(text, start)
            offset = closed_at or len(text)
            kind, word = "comment" if closed_at else "error", text[start:offset]
        elif word.startswith("//"):
            kind = "comment"
        elif start == dot_end and word in RESERVED:
            kind = "dotted"
        else:
            kind = _KINDS[word]
            if kind == ".":
                dot_end = offset
        yield Token(kind, word, start, offset)


def block_comment_end(text: str, start: int) -> int | None:
    """Return the end of the block comment that opens at `start`, or None if it never closes."""
    depth = 0
    for bracket in _COMMENT_BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "/*" else -1
        if depth == 0:
            return bracket.end()
    return None
