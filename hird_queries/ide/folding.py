"""The stretches of a module that an editor can collapse."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Final, Literal, NamedTuple

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.layout import spans_lines
from hird_queries.sources import SourceFile, decl_text, source_file
from hird_queries.syntax import tree
from hird_queries.syntax.lexer import Token, scan, text_start
from hird_queries.syntax.lines import margin_before
from hird_queries.syntax.mending import recovered_tree
from hird_queries.syntax.visit import descendants

_OPENERS: Final = {")": "(", "]": "[", "}": "{"}
_FOLDED_NODES: Final = (tree.MatchArm, tree.HandlerMember, tree.FnMember, tree.TypeMember)


class Fold(NamedTuple):
    start: int
    end: int
    kind: Literal["code", "comment", "imports"]


def folds(db: Database, module: str) -> list[Fold]:
    """In source order. Each spans lines, and is the widest of those that start on its line."""
    source = source_file(db, module)
    if source is None:
        return []
    found = list(_import_runs(source))
    gap = text_start(source.text)
    for decl in source.pieces.ids:
        base = source.offset_of(decl)
        found += _comment_runs(source.text, _tokens_between(source.text, gap, base))
        found += [Fold(base + start, base + end, kind) for start, end, kind in _folds_in(db, decl)]
        gap = source.end_of(decl)
    found += _comment_runs(source.text, list(scan(source.text, gap)))
    by_line: dict[int, Fold] = {}
    for fold in sorted(found, key=lambda fold: -fold.end):
        line = source.lines.line_of(fold.start)
        if line < source.lines.line_of(fold.end):
            by_line.setdefault(line, fold)
    return sorted(by_line.values())


@query
def _folds_in(db: Database, decl: DeclId) -> tuple[Fold, ...]:
    """Relative to the declaration, which is itself one."""
    text, node = decl_text(db, decl) or "", recovered_tree(db, decl)
    if node is None or not spans_lines(text):
        return ()
    tokens = list(scan(text))
    spans = [(0, len(text)), *_bracketed(tokens)]
    spans += [(token.start, token.end) for token in tokens if token.text.startswith('"""')]
    spans += [(it.start, it.end) for it in descendants(node) if isinstance(it, _FOLDED_NODES)]
    return (*[Fold(start, end, "code") for start, end in spans], *_comment_runs(text, tokens))


def _bracketed(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """From each bracket to the last token inside it, so that the closing line stays in sight."""
    opened: dict[str, list[int]] = {opener: [] for opener in _OPENERS.values()}
    for index, token in enumerate(tokens):
        if token.kind in opened:
            opened[token.kind].append(token.start)
        elif token.kind in _OPENERS and (starts := opened[_OPENERS[token.kind]]):
            yield starts.pop(), tokens[index - 1].end


def _import_runs(source: SourceFile) -> Iterator[Fold]:
    for kind, run in groupby(source.pieces.ids, lambda decl: decl.kind):
        if kind == "use":
            uses = list(run)
            yield Fold(source.offset_of(uses[0]), source.end_of(uses[-1]), "imports")


def _tokens_between(text: str, start: int, end: int) -> list[Token]:
    return list(takewhile(lambda token: token.start < end, scan(text, start)))


def _comment_runs(text: str, tokens: list[Token]) -> list[Fold]:
    """Comments on consecutive lines fold together, but for one that follows code."""
    runs: list[Fold] = []
    after_whole_line = False
    for token in tokens:
        if token.kind != "comment":
            after_whole_line = False
        elif after_whole_line and _line_ends(text[runs[-1].end : token.start]) <= 1:
            runs[-1] = runs[-1]._replace(end=token.end)
        else:
            runs.append(Fold(token.start, token.end, "comment"))
            after_whole_line = margin_before(text, token.start) is not None
    return runs


def _line_ends(space: str) -> int:
    return space.count("\n") + space.count("\r") - space.count("\r\n")
