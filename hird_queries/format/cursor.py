"""A declaration's tokens, handed out in order with the comments between them.

The printers follow the tree but take every word from here, so they can neither lose a comment
nor respell a literal. A comment belongs to the space between two tokens, and is written by
whichever call stands for that space. Calls must therefore be made in the order of the source.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Final, TypeVar

from hird_queries.format.trivia import (
    NO_TRIVIA,
    Line,
    Trivia,
    comment_lines,
    set_apart,
    tokens_with_trivia,
    with_blank,
)
from hird_queries.layout import NEWLINE, SPACE, TIGHT, Box, Doc, Gap, cat, group, nest
from hird_queries.syntax.lexer import ASCII_SPELLINGS, Token

T = TypeVar("T")

_CLOSERS: Final = frozenset(")]}>")
_SEPARATORS: Final = frozenset(",;")
_PUNCTUATION: Final = _CLOSERS.union(",;:.(<!")


class Cursor:
    """It skips trailing commas and the `|` before a first constructor: layout decides on those."""

    def __init__(self, text: str, ascii: bool) -> None:
        self._tokens: list[Token] = []
        self._trivia: list[Trivia] = []
        self._at = 0
        found = list(tokens_with_trivia(text))
        carried = NO_TRIVIA
        for index, (own, token) in enumerate(found):
            trivia, carried = carried.joined(own), NO_TRIVIA
            if (token.kind == "," and found[index + 1][1].kind in _CLOSERS) or (
                token.kind == "|" and found[index - 1][1].kind == "="
            ):
                carried = trivia
                continue
            if token.kind in _SEPARATORS and trivia.ends_a_line:  # no line starts with one
                trivia, carried = NO_TRIVIA, trivia
            if token.kind in ASCII_SPELLINGS:
                token = token._replace(text=ASCII_SPELLINGS[token.kind] if ascii else token.kind)
            self._tokens.append(token)
            self._trivia.append(trivia)

    @property
    def next(self) -> Token:
        return self._tokens[self._at]

    @property
    def at_comment(self) -> bool:
        return bool(self._trivia[self._at].comments)

    def contents(self) -> tuple[list[str], list[str]]:
        """All the tokens and all the comments, before any is taken."""
        comments = [comment for trivia in self._trivia for comment in trivia.comments]
        return [token.text for token in self._tokens], comments

    def is_short(self, end: int, width: int) -> bool:
        """Whether the tokens up to an offset fit a width, with no comment and no block."""
        index = self._at
        while width >= 0 and not self._trivia[index].comments:
            token = self._tokens[index]
            if token.start >= end:
                return True
            if token.kind in ("{", "let", ";"):
                break
            width -= len(token.text) + 1
            index += 1
        return False

    def has_comment_after(self, end: int) -> bool:
        """Whether a comment follows the token that ends at an offset."""
        return bool(self._trivia[self._index_at(end)].comments)

    def has_comment_before(self, end: int) -> bool:
        """Whether one stands between the next token and the one that ends at an offset."""
        return any(it.comments for it in self._trivia[self._at + 1 : self._index_at(end)])

    def take(self) -> Doc:
        """The next token, touching whatever stands before it."""
        token, trivia = self.next, self._trivia[self._at]
        comments: Doc = ""
        if trivia.ends_a_line:
            comments = self.space()
        elif trivia.comments:
            comments = self._inline() + " " * (token.kind not in _PUNCTUATION)
        self._at += 1
        return cat(comments, token.text) if comments else token.text

    def take_until(self, end: int) -> Doc:
        """The tokens up to an offset, touching each other."""
        parts = [self.take()]
        while self.next.start < end:
            parts.append(self.take())
        return parts[0] if len(parts) == 1 else Box(parts)

    def spaced(self) -> Doc:
        """The next token, with a space on each side."""
        return cat(self.space(), self.take(), self.space())

    def space(self) -> Doc:
        """A space that only a comment can break."""
        if self._trivia[self._at].ends_a_line:
            return nest(self.gap(SPACE))
        return f"{self._inline()} "

    def gap(self, gap: Gap) -> Doc:
        """A place to break the line."""
        trivia = self._claim()
        if trivia.ends_a_line:
            lines = set_apart(trivia.lines()) if gap.blank else with_blank(trivia.lines(), False)
            return Box(comment_lines(lines, gap))
        return cat(gap, f"{' '.join(trivia.comments)} ") if trivia.comments else gap

    def new_line(self) -> Doc:
        """A line break between two steps or arms, where the author may leave an empty line."""
        trivia = self._trivia[self._at]
        if trivia.ends_a_line:
            return Box(comment_lines(self._claim().lines()))
        return self.gap(NEWLINE._replace(blank=trivia.breaks[0] > 1))

    def close(self, gap: Gap) -> Doc:
        """A place to break, then a closing token. Comments stay with what it closes."""
        if not self._trivia[self._at].ends_a_line:
            return cat(self._inline(), gap, self.take())
        lines = [line for at, line in enumerate(self._claim().lines()) if line.comments or not at]
        *inside, last = comment_lines([*lines, Line("", False)])
        return cat(gap.before_break, nest(*inside), last, self.take())

    def items(self, nodes: Sequence[T], write: Callable[[T], Doc], gap: Gap = SPACE) -> Doc:
        """Nodes with commas between them."""
        parts = [write(nodes[0])]
        for node in nodes[1:]:
            parts += (self.take(), self.new_line() if gap is NEWLINE else self.gap(gap))
            parts.append(write(node))
        return Box(parts)

    def listed(
        self,
        nodes: Sequence[T],
        write: Callable[[T], Doc],
        inside: Gap = TIGHT,
        between: Gap = SPACE,
        *,
        trailing_comma: bool = True,
    ) -> Doc:
        """A list with its brackets, which breaks when the group around it does."""
        opening = self.take()
        if not nodes:
            has_comment_lines = self._trivia[self._at].ends_a_line
            return cat(opening, self.close(TIGHT) if has_comment_lines else self.take())
        body = nest(self.gap(inside), self.items(nodes, write, between))
        return cat(opening, body, self.close(inside._replace(before_break="," * trailing_comma)))

    def parenthesised(self, node: T, write: Callable[[T], Doc]) -> Doc:
        return group(self.listed([node], write, trailing_comma=False))

    def tuple_of(self, nodes: Sequence[T], write: Callable[[T], Doc]) -> Doc:
        if len(nodes) != 1:
            return group(self.listed(nodes, write))
        opening, body = self.take(), nest(self.gap(TIGHT), write(nodes[0]))
        return group(opening, body, self.close(Gap(",", before_break=",")))

    def _index_at(self, offset: int) -> int:
        return bisect_left(self._tokens, offset, key=attrgetter("start"))

    def _inline(self) -> str:
        return "".join([f" {comment}" for comment in self._claim().comments])

    def _claim(self) -> Trivia:
        trivia, self._trivia[self._at] = self._trivia[self._at], NO_TRIVIA
        return trivia
