"""Text to tokens.

A token's kind is its own text for reserved words, contextual words, `_` and symbols (the Unicode
spelling, where there are two). The other kinds are `lower`, `upper`, `int`, `float`, `string`,
`dotted` (a reserved word that touches the dot before it), `error`, `comment` and `end`.

A string with holes is several tokens: `"a\\{` is a `string_start`, `}b\\{` a `string_middle` and
`}c"` a `string_end`. Between them come the tokens of the holes.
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
_CONTEXTUAL: Final = frozenset({"as", "alias", "clock", "test", "_"})
NAME_KINDS: Final = _CONTEXTUAL | {"lower", "upper"}

UNICODE_SPELLINGS: Final = {"->": "→", "\\": "λ", "&&": "∧", "||": "∨", "=>": "⇒"}
ASCII_SPELLINGS: Final = {fancy: plain for plain, fancy in UNICODE_SPELLINGS.items()}
SYMBOLS: Final = frozenset("(){}[],;:.=!|+-*/%<>").union(
    {"..", "::", "++", "|>", "<=", ">=", "==", "!="}, UNICODE_SPELLINGS.values()
)

STRING_KINDS: Final = frozenset({"string", "string_start", "string_middle", "string_end"})
HOLE_OPENER: Final = "\\{"

_STRING_BODY: Final = r'[^"\\\r\n]*(?:\\(?:\r\n|[^{]|\Z)[^"\\\r\n]*)*'
_STRING_REST: Final = rf'{_STRING_BODY}(?:"|\\\{{)?'
STRING_PATTERN: Final = rf'"""[\s\S]*?(?:"""|\Z)|"{_STRING_REST}'
"""A string up to its first hole, terminated or not."""
LINE_COMMENT_PATTERN: Final = r"//[^\r\n]*"

_TOKEN_PATTERN: Final = (
    r"[A-Za-z_][A-Za-z0-9_]*|[(),{}→]|[0-9]+(?:\.[0-9]+)?"
    rf"|{STRING_PATTERN}|->|=>|[<>=!]=|\.\.|::|\+\+|&&|\|[|>]|[^ \t\n\r\f]"
)
_SPACE: Final = r"[ \t\n\r\f]*"
_GAP_AND_TOKEN: Final = re.compile(
    rf"({_SPACE}(?:{LINE_COMMENT_PATTERN}{_SPACE})*)({_TOKEN_PATTERN}|\Z)"
)
_NEXT: Final = re.compile(rf"{_SPACE}({LINE_COMMENT_PATTERN}|/\*|{_TOKEN_PATTERN})?")
_AFTER_HOLE: Final = re.compile(rf"\}}{_STRING_REST}")
_LINE_END: Final = re.compile(r"[\r\n]")
_COLON: Final = re.compile(rf"{_SPACE}:")
_COMMENT_BRACKET: Final = re.compile(r"/\*|\*/")
_DOTTED: Final = re.compile(rf"\.(?:{'|'.join(sorted(RESERVED))})(?![A-Za-z0-9_])")
_TEST_NAME: Final = re.compile(rf'{_SPACE}"{_STRING_BODY}"{_SPACE}=(?![=>])')
_VALID: Final = re.compile(
    r"(?P<upper>_*[A-Z][A-Za-z0-9]*)|(?P<lower>_*[a-z][a-z0-9_]*|_+(?:[0-9][A-Za-z0-9_]*)?)"
    r"|(?P<int>[0-9]+)|(?P<float>[0-9]+\.[0-9]+)"
    rf'|(?P<string>"""[\s\S]*"""|"{_STRING_BODY}")'
    rf'|(?P<string_start>"{_STRING_BODY}\\\{{)|(?P<string_middle>\}}{_STRING_BODY}\\\{{)'
    rf'|(?P<string_end>\}}{_STRING_BODY}")'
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
    if "/*" in text or HOLE_OPENER in text or _DOTTED.search(text):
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


def scan(text: str, offset: int = 0, lenient: bool = False) -> Iterator[Token]:
    """Yield tokens and comments one at a time, from an offset outside any token or hole.

    A hole that is left open ends with its declaration. If `lenient`, it ends with its line, or at
    a quote that opens no whole string, and a `string_end` is made up for it.
    """
    dot_end = -1
    holes: list[int] = []  # For each that is open, how many braces are open inside it.
    while (match := _NEXT.match(text, offset)) and (word := match[1]):
        start = match.start(1)
        if holes and _LINE_END.search(text, offset, start):
            if lenient:
                for _ in holes:
                    yield Token("string_end", '}"', offset, offset)
            if lenient or _opens_declaration(text, word, match.end()):
                holes.clear()
        offset = match.end()
        if word == "/*":
            closed_at = block_comment_end(text, start)
            offset = closed_at or len(text)
            kind, word = "comment" if closed_at else "error", text[start:offset]
        elif word.startswith("//"):
            kind = "comment"
        elif start == dot_end and word in RESERVED:
            kind = "dotted"
        elif word == "}" and holes and not holes[-1] and (rest := _AFTER_HOLE.match(text, start)):
            word, offset = rest[0], rest.end()
            kind = "error" if word == "}" else _KINDS[word]
            if kind != "string_middle":
                holes.pop()
        else:
            kind = _KINDS[word]
            if kind == ".":
                dot_end = offset
            elif kind == "string_start":
                holes.append(0)
            elif holes and kind in ("{", "}"):
                holes[-1] += 1 if kind == "{" else -1
            elif holes and kind == "error" and word[0] == '"':  # most likely meant to close it
                if lenient:
                    kind, word, offset = "string_end", '}"', start + 1
                holes.pop()
        yield Token(kind, word, start, offset)


def _opens_declaration(text: str, word: str, end: int) -> bool:
    """For the first word of a line in a hole, where a label is the only other thing it can be."""
    if word == "test":
        return _TEST_NAME.match(text, end) is not None
    return word in STARTERS and _COLON.match(text, end) is None


def string_end(text: str, start: int) -> tuple[int, int]:
    """Return where the string with holes at `start` ends, and where its last code token does.

    The two differ if it is left open, and takes in comments up to the next declaration.
    """
    depth, end, code_end = 0, start, start
    for kind, word, token_start, token_end in scan(text, start):
        if _LINE_END.search(text, end, token_start) and _opens_declaration(text, word, token_end):
            break
        end = token_end
        code_end = code_end if kind == "comment" else end
        depth += _hole_change(kind, word)
        if depth <= 0:
            break
    return end, code_end


def _hole_change(kind: str, text: str) -> int:
    """How a token inside a hole, or one that opens a hole, changes the number that are open."""
    if kind == "string_end" or (kind == "error" and text[0] in '"}'):
        return -1
    return int(kind == "string_start")


def unclosed_hole(text: str, tokens: Tokens) -> int | None:
    """Return the index of the token that opens the first hole found to have no `}` of its own."""
    opened: list[int] = []
    for at, kind in enumerate(tokens.kinds):
        if kind == "string_start":
            opened.append(at)
        elif opened and kind == "string_middle":
            opened[-1] = at
        elif opened and _hole_change(kind, tokens.texts[at]):
            opener = opened.pop()
            # On a later line, a `}` that leads into no whole string closes something else.
            if kind == "error" and (
                tokens.texts[at][0] == '"'
                or _LINE_END.search(text, tokens.ends[opener], tokens.starts[at])
            ):
                return opener
    return opened[-1] if opened else None


def block_comment_end(text: str, start: int) -> int | None:
    """Return the end of the block comment that opens at `start`, or None if it never closes."""
    depth = 0
    for bracket in _COMMENT_BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "/*" else -1
        if depth == 0:
            return bracket.end()
    return None
