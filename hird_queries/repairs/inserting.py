"""Where new lines and list items go, so that they sit like their neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import Final

from hird_db import Database
from hird_queries.ids import DeclId
from hird_queries.repairs.model import Edit
from hird_queries.repairs.style import file_style
from hird_queries.sources import SourceFile, source_of
from hird_queries.syntax import lexer, tree
from hird_queries.syntax.lines import margin_before

_INDENT: Final = "  "


def insertion(db: Database, module: str, offset: int, text: str) -> Edit:
    """Insert text written with LF and Unicode operators, in the file's own spelling."""
    return Edit(module, offset, offset, file_style(db, module).spell(text))


def append_items(
    db: Database, decl: DeclId, items: Sequence[tree.Node], end: int, added: Sequence[str]
) -> list[Edit]:
    """Extend a list in braces that closes at `end`. Offsets count from the declaration."""
    module, source = decl.module, source_of(db, decl.module)
    base = source.offset_of(decl)
    close = base + end - 1
    close_margin = margin_before(source.text, close)
    if not items:
        if close_margin is None:
            space = "" if source.text[close - 1] == " " else " "
            return [insertion(db, module, close, f"{space}{', '.join(added)} ")]
        lines = "".join([f"{close_margin}{_INDENT}{item},\n" for item in added])
        return [insertion(db, module, close - len(close_margin), lines)]
    last_end, margin = base + items[-1].end, margin_before(source.text, base + items[-1].start)
    if margin is None or close_margin is None:
        separator = ", " if margin is None else f",\n{margin}"
        return [insertion(db, module, last_end, "".join([separator + item for item in added]))]
    # Whole lines above the brace leave a comment beside the item that it is about.
    lines = ",\n".join([margin + item for item in added])
    at = close - len(close_margin)
    after = takewhile(lambda token: token.start < close, lexer.scan(source.text, last_end))
    if any(token.kind == "," for token in after):
        return [insertion(db, module, at, f"{lines},\n")]
    return [insertion(db, module, last_end, ","), insertion(db, module, at, f"{lines}\n")]


def lines_below(db: Database, decl: DeclId, added: Sequence[str]) -> Edit:
    """Add lines under a declaration, past the comments on its last line."""
    module, source = decl.module, source_of(db, decl.module)
    lines, end = source.lines, source.end_of(decl)
    margin = margin_before(source.text, source.offset_of(decl)) or ""
    text = "\n".join([margin + line for line in added])
    for token in lexer.scan(source.text, end):
        if lines.line_of(token.start) > lines.line_of(end):
            break
        if token.kind != "comment":
            return insertion(db, module, end, f"\n{text}\n")
        end = token.end
    line = lines.line_of(end)
    if line == lines.line_count:
        return insertion(db, module, len(source.text), f"\n{text}")
    return insertion(db, module, lines.line_start(line + 1), f"{text}\n")


def declaration_above(db: Database, decl: DeclId, text: str) -> Edit:
    """Add a declaration and a blank line above another, and above its doc comment."""
    source = source_of(db, decl.module)
    margin = margin_before(source.text, source.offset_of(decl)) or ""
    return insertion(db, decl.module, start_with_doc(source, decl), f"{margin}{text}\n\n")


def start_with_doc(source: SourceFile, decl: DeclId) -> int:
    """Where a declaration's lines begin, with its doc comment, unless it shares the first."""
    start = source.offset_of(decl)
    if margin_before(source.text, start) is None:
        return start
    doc = source.doc_of(decl)
    doc_lines = 0 if doc is None else doc.count("\n") + 1
    return source.lines.line_start(source.lines.line_of(start) - doc_lines)
