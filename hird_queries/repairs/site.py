"""Where a diagnostic stands in its declaration: the nodes there, and tidy edits around them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from attrs import frozen

from hird_db import Database, query
from hird_queries.diagnostic import Diagnostic, Placed
from hird_queries.ids import DeclId
from hird_queries.repairs.model import Edit
from hird_queries.sources import SourceFile, source_of
from hird_queries.syntax import tree
from hird_queries.syntax.lexer import scan
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import children, descendants

_BLANKS: Final = " \t\f"


@frozen
class Site:
    """A diagnostic in its declaration. Like a tree's, all offsets count from the declaration."""

    decl: DeclId
    source: SourceFile
    origin: int
    start: int
    end: int
    diagnostic: Diagnostic

    @property
    def module(self) -> str:
        return self.decl.module

    def replace(self, start: int, end: int, text: str) -> Edit:
        return Edit(self.module, self.origin + start, self.origin + end, text)

    def insert(self, at: int, text: str) -> Edit:
        return self.replace(at, at, text)

    def prefix(self, at: int, words: str) -> Edit:
        """Insert text that starts with a word, keeping it apart from a word before it."""
        return self.insert(at, f" {words}" if self.text(at - 1, at).isalnum() else words)

    def remove(self, start: int, end: int, joining: bool = False) -> Edit:
        """Delete a span, as `deletion` widens it."""
        span = deletion(self.source, self.origin + start, self.origin + end, joining)
        return Edit(self.module, *span, "")

    def remove_item(self, start: int, end: int) -> Edit:
        """Delete an item of a list with its comma, or else with the one before it on its line."""
        tokens = scan(self.source.text, self.origin + end)
        following = next(token for token in tokens if token.kind != "comment")
        if following.kind == ",":
            return self.remove(start, following.end - self.origin, joining=True)
        before = self.text(0, start).rstrip(" \t")
        return self.remove(len(before) - 1 if before.endswith(",") else start, end)

    def text(self, start: int, end: int) -> str:
        return self.source.text[self.origin + start : self.origin + end]

    def nodes(self, db: Database) -> Iterator[tuple[tree.Node, tree.Node]]:
        """Each node with exactly the diagnostic's span, and its parent."""
        pairs = _nodes_by_start(db, self.decl).get(self.start, ())
        return ((node, parent) for node, parent in pairs if node.end == self.end)

    def parent_of(self, db: Database, node: tree.Node) -> tree.Node:
        return next(up for it, up in _nodes_by_start(db, self.decl)[node.start] if it is node)


def deletion(source: SourceFile, start: int, end: int, joining: bool = False) -> tuple[int, int]:
    """A span with the blanks on one side, or with its lines if it is alone on them.

    With `joining`, what follows it on its line moves up to where it began.
    """
    text, lines = source.text, source.lines
    left, right = start, end
    line_start = lines.line_start(lines.line_of(start))
    while left > line_start and text[left - 1] in _BLANKS:
        left -= 1
    while right < len(text) and text[right] in _BLANKS:
        right += 1
    ends_line = right == len(text) or text[right] in "\r\n"
    if left == line_start and ends_line:
        start, end = left, lines.line_start(lines.line_of(end) + 1)
    elif left == line_start or (joining and not ends_line):
        end = right
    elif ends_line or right > end:
        start = left
    return start, end


def site_of(db: Database, placed: Placed) -> Site | None:
    """None for a problem with the file as a whole."""
    if placed.decl is None:
        return None
    source, found = source_of(db, placed.module), placed.diagnostic
    origin = source.offset_of(placed.decl)
    return Site(placed.decl, source, origin, found.start - origin, found.end - origin, found)


def edit_in(db: Database, decl: DeclId, start: int, end: int, text: str) -> Edit:
    """`Site.replace`, in any declaration."""
    origin = source_of(db, decl.module).offset_of(decl)
    return Edit(decl.module, origin + start, origin + end, text)


def nodes_from(db: Database, decl: DeclId, start: int) -> list[tree.Node]:
    """The nodes inside a declaration that begin at an offset, outermost first."""
    return [node for node, _ in _nodes_by_start(db, decl).get(start, ())]


@query
def _nodes_by_start(db: Database, decl: DeclId) -> dict[int, list[tuple[tree.Node, tree.Node]]]:
    """Each with its parent. One walk of a declaration serves all its diagnostics."""
    root = parse(db, decl)
    found: dict[int, list[tuple[tree.Node, tree.Node]]] = {}
    for parent in descendants(root) if root else ():
        for node in children(parent):
            found.setdefault(node.start, []).append((node, parent))
    return found
