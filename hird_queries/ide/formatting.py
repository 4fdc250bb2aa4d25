"""Formatting as small edits, so that an editor's cursors, marks and folds stay where they are."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from hird_db import Database
from hird_queries.format import format_source
from hird_queries.repairs.model import Edit
from hird_queries.sources import source_file
from hird_queries.syntax.lexer import Token, scan_file, text_start

_OPTIONAL: Final = frozenset({",", "|", "comment"})
"""The kinds of token that formatting may add, drop or move."""


def formatting_edits(db: Database, module: str) -> list[Edit]:
    """The edits that turn a module's text into what `hird fmt` makes of it."""
    source = source_file(db, module)
    if source is None:
        return []
    old, new = source.text, format_source(source.text)
    if old == new:
        return []
    edits: list[Edit] = []
    old_done = new_done = min(text_start(old), text_start(new))
    for before, after in _kept_tokens(old, new):
        between = new[new_done : after.start]
        if old[old_done : before.start] != between:
            edits.append(Edit(module, old_done, before.start, between))
        old_done, new_done = before.end, after.end
    return edits


def _kept_tokens(old: str, new: str) -> Iterator[tuple[Token, Token]]:
    """Pairs of equal tokens in order, then the two ends. A poor pairing only widens the edits."""
    olds, news = scan_file(old), scan_file(new)
    before, after = next(olds, None), next(news, None)
    while before and after:
        if before.text == after.text:
            yield before, after
        if before.kind != after.kind and before.kind in _OPTIONAL:
            before = next(olds, None)
        elif before.kind != after.kind and after.kind in _OPTIONAL:
            after = next(news, None)
        else:
            before, after = next(olds, None), next(news, None)
    yield Token("end", "", len(old), len(old)), Token("end", "", len(new), len(new))
