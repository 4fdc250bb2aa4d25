"""Rewriting a row in its source, keeping the layout and comments of the entries that stay."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from hird_db import Database
from hird_queries.layout import spans_lines
from hird_queries.repairs.model import Edit
from hird_queries.repairs.row_sites import RowSite
from hird_queries.repairs.site import edit_in
from hird_queries.sources import decl_text
from hird_queries.syntax import tree
from hird_queries.syntax.lexer import WHITESPACE, scan
from hird_queries.syntax.parens import bare_variable
from hird_queries.types.aliases import type_reader
from hird_queries.types.display import in_display_order
from hird_queries.types.terms import Effect, Row, RowParam


class _Entry(NamedTuple):
    text: str
    comments: str = ""
    """Those that follow it, with the space before them."""
    space: str | None = None
    """What stands before the next entry, if that is known."""


def row_edits(
    db: Database, site: RowSite, row: Row, spell: Callable[[list[Effect]], list[str]]
) -> list[Edit]:
    """The edits that make a site's row `row`. `spell` writes the effects that no entry gives.

    An effect alias stays while the row has all of it, and its declaration is never changed.

    A row is replaced whole, so that two plans which change the same one conflict.
    """
    decl, written = site.decl, site.written
    kept = _survivors(db, site, row)
    given = {effect for part in kept.values() for effect in part.effects}
    added = spell(list(in_display_order([it for it in row.effects if it not in given])))
    has_tail = any(part.tail is not None for part in kept.values())
    new_tail = [row.tail.name] if isinstance(row.tail, RowParam) and not has_tail else []
    if written is not None:
        text = _rewritten(db, site, written, list(kept), added, new_tail)
        return [edit_in(db, decl, written.start, written.end, text)]
    text, end = f" ! {{{', '.join(added + new_tail)}}}", _end_of_header(site)
    result = None if site.signature is None else site.signature.result
    if isinstance(result, tree.TypeArrow):  # Without parentheses, the arrow would take the row.
        start = result.start
        return [edit_in(db, decl, start, start, "("), edit_in(db, decl, end, end, ")" + text)]
    return [edit_in(db, decl, end, end, text)]


def _end_of_header(site: RowSite) -> int:
    if isinstance(site.node, tree.HandlerMember):
        return site.node.state.end
    return (site.signature or site.node).end


def _rewritten(
    db: Database,
    site: RowSite,
    written: tree.RowExpr,
    kept: list[int],
    added: list[str],
    new_tail: list[str],
) -> str:
    text, nodes = decl_text(db, site.decl) or "", written.entries
    if written.inferred:
        dots = next(token for token in scan(text, written.start) if token.kind == "..")
        before, after = text[written.start : dots.start], text[dots.end : written.end]
        return before + ", ".join(added + new_tail) + after
    if not nodes:
        inside = text[written.start : written.end - 1]
        inside = inside if "/" in inside else inside.rstrip(WHITESPACE)
        return f"{inside}{', '.join(added + new_tail)}}}"
    ends = [node.start for node in nodes[1:]] + [written.end - 1]
    gaps = [text[node.end : end] for node, end in zip(nodes, ends, strict=True)]
    entries = [_entry(text[n.start : n.end], gap) for n, gap in zip(nodes, gaps, strict=True)]
    opening, closing = text[written.start : nodes[0].start], entries[-1].space or ""
    separator = entries[-2].space if len(entries) > 1 else _trailing_space(opening)
    if not entries[-1].comments or _breaks_line(separator):
        entries[-1] = entries[-1]._replace(space=None)
    place = len(kept) - (bool(kept) and bare_variable(nodes[kept[-1]]) is not None)
    result = [entries[index] for index in kept]
    result[place:place] = map(_Entry, added)
    result += map(_Entry, new_tail)
    if not result:
        return (opening if "/" in opening else opening.rstrip(WHITESPACE)) + "}"
    separator = separator if len(entries) > 1 or _breaks_line(separator) else " "
    *others, last = result
    parts = [f"{e.text},{e.comments}{separator if e.space is None else e.space}" for e in others]
    if last.comments and not _breaks_line(closing):
        closing = (separator if last.space is None else last.space) or ""
    comma = "," if _comma_in(gaps[-1]) is not None else ""
    return f"{opening}{''.join(parts)}{last.text}{comma}{last.comments}{closing}}}"


def _survivors(db: Database, site: RowSite, row: Row) -> dict[int, Row]:
    """The entries that stay, by index, each with what it adds."""
    reader = type_reader(db, site.decl.module)
    if site.signature is not None:
        reader.params(site.signature.params)
    effects = set(row.effects)
    entries = enumerate(map(reader.entry, site.written.entries if site.written else ()))
    return {
        index: part
        for index, part in entries
        if part.tail in (None, row.tail) and effects.issuperset(part.effects)
    }


def _entry(text: str, gap: str) -> _Entry:
    comma = _comma_in(gap)
    if comma is not None:
        before, after = gap[:comma], gap[comma + 1 :]
        gap = before + after if "/" in before else after
    return _Entry(text, gap.rstrip(WHITESPACE), _trailing_space(gap))


def _comma_in(gap: str) -> int | None:
    return next((token.start for token in scan(gap) if token.kind == ","), None)


def _trailing_space(text: str) -> str:
    return text[len(text.rstrip(WHITESPACE)) :]


def _breaks_line(space: str | None) -> bool:
    return space is not None and spans_lines(space)
