"""What stands between two tokens: comments, and the line breaks around them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, NamedTuple

from hird_queries.layout import NEWLINE, Doc, Gap
from hird_queries.syntax.lexer import WHITESPACE, Token, scan


class Trivia(NamedTuple):
    comments: tuple[str, ...]
    breaks: tuple[int, ...]
    """How many line ends stand before each comment, and last before the token."""

    @property
    def ends_a_line(self) -> bool:
        """Whether a line end follows one of the comments. Such a break is always kept."""
        return any(self.breaks[1:])

    def joined(self, later: Trivia) -> Trivia:
        """The trivia that is left when the token between the two is taken away."""
        if not self.comments:
            return later
        if not later.comments:
            return self
        between = max(self.breaks[-1], later.breaks[0])
        breaks = (*self.breaks[:-1], between, *later.breaks[1:])
        return Trivia(self.comments + later.comments, breaks)

    def lines(self) -> list[Line]:
        """The comments by line: from the previous token's line to the next token's."""
        rows: list[tuple[list[str], bool]] = [([], False)]
        for comment, breaks in zip((*self.comments, None), self.breaks, strict=True):
            if breaks:
                rows.append(([], breaks > 1))
            if comment:
                rows[-1][0].append(comment)
        return [Line(" ".join(comments), after_blank) for comments, after_blank in rows]


class Line(NamedTuple):
    comments: str
    after_blank: bool


NO_TRIVIA: Final = Trivia((), (0,))


def tokens_with_trivia(text: str) -> Iterator[tuple[Trivia, Token]]:
    """Yield each token with what precedes it, and last an `end` token."""
    comments: list[str] = []
    breaks: list[int] = []
    offset = 0
    for token in (*scan(text), Token("end", "", len(text), len(text))):
        space = text[offset : token.start]
        breaks.append(space.count("\n") + space.count("\r") - space.count("\r\n"))
        offset = token.end
        if token.kind == "comment":
            comments.append(token.text.rstrip(WHITESPACE))
        else:
            yield Trivia(tuple(comments), tuple(breaks)), token
            comments, breaks = [], []


def comment_lines(lines: list[Line], last: Gap = NEWLINE) -> list[Doc]:
    """Two or more lines between tokens, each comment on its own. `last` opens the final line."""
    parts: list[Doc] = []
    remark = f" {lines[0].comments}" if lines[0].comments else ""
    for line in lines[1:-1]:
        parts += (NEWLINE._replace(remark=remark, blank=line.after_blank), line.comments)
        remark = ""
    final = lines[-1]
    parts.append(last._replace(forced=True, remark=remark, blank=final.after_blank))
    return [*parts, f"{final.comments} "] if final.comments else parts


def with_blank(lines: list[Line], blank: bool) -> list[Line]:
    """The same lines, with or without an empty one after the previous token's."""
    return [lines[0], lines[1]._replace(after_blank=blank), *lines[2:]]


def set_apart(lines: list[Line]) -> list[Line]:
    """The same lines with an empty one among them, where it parts no comment from what follows."""
    return lines if any(line.after_blank for line in lines) else with_blank(lines, True)
