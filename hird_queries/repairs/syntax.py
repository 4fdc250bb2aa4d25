"""Repairs of punctuation in a declaration that does not parse.

There is no tree to read, so each repairer picks a place from the tokens and parses the patched
text. The declaration may hold further slips: a patch need only carry the parser past its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Final

from hird_db import Database
from hird_queries.layout import spans_lines
from hird_queries.repairs.casing import with_valid_names
from hird_queries.repairs.model import Edit, Plan
from hird_queries.repairs.site import Site
from hird_queries.sources import decl_text
from hird_queries.syntax import _parser, tree
from hird_queries.syntax.lexer import NAME_KINDS, lex
from hird_queries.syntax.parse import parse_text
from hird_queries.syntax.stops import ParseStop

_OPENERS: Final = ("(", "[", "{")
_CLOSERS: Final = (")", "]", "}")
_MAX_COMMA_TRIALS: Final = 4
"""The error lies in the second entry's head, so the gap is among the last few line breaks."""


class _Slip:
    """A syntax error among its declaration's tokens. Methods take and give token indexes."""

    def __init__(self, site: Site, text: str) -> None:
        self.site = site
        self.text = with_valid_names(text)
        self.tokens = lex(self.text)
        self.kinds, self.starts, self.ends = self.tokens.kinds, self.tokens.starts, self.tokens.ends
        self.at = self.starts.index(site.start)

    def gap_before(self, at: int) -> str:
        return self.text[self.ends[at - 1] : self.starts[at]]

    def starts_line(self, at: int) -> bool:
        return spans_lines(self.gap_before(at))

    def opens_record(self, at: int) -> bool:
        kinds = self.kinds
        return (
            kinds[at] == "{"
            and (
                kinds[at + 1] in ("}", "..")
                or kinds[at + 2 : at + 3] == [":"]
                or (kinds[at + 1 : at + 3] == ["lower", ","] and kinds[at - 1] != "!")
                # As a body, `{ x }` is more likely a block from another language.
                or (
                    kinds[at + 1 : at + 3] == ["lower", "}"]
                    and kinds[at - 1] in ("lower", "dotted")
                )
            )
        )

    def find(self, start: int, wanted: tuple[str, ...]) -> int:
        """The first wanted token outside nested brackets, or else the closing bracket or `end`."""
        depth = 0
        for at in range(start, len(self.kinds)):
            kind = self.kinds[at]
            if depth == 0 and (kind in wanted or kind in _CLOSERS):
                return at
            depth += (kind in _OPENERS) - (kind in _CLOSERS)
        return len(self.kinds) - 1

    def parses_past(self, at: int, edits: list[Edit]) -> bool:
        """Whether the parser accepts the token at `at`, once the ordered edits are made."""
        text, goal = self.text, self.starts[at]
        for edit in reversed(edits):
            start, end = edit.start - self.site.origin, edit.end - self.site.origin
            text = text[:start] + edit.text + text[end:]
            if end <= self.starts[at]:
                goal += len(edit.text) - (end - start)
        node = parse_text(text, self.site.decl.kind)
        return not isinstance(node, tree.BrokenDecl) or node.error.start > goal


def _slip_of(db: Database, site: Site) -> _Slip | None:
    """None if no punctuation can help: the error is at either end, or is a lexical one."""
    if site.start in (0, site.end):
        return None
    if lex(site.text(site.start, site.end)).kinds[0] == "error":
        return None
    return _Slip(site, decl_text(db, site.decl) or "")


def insert_missing_comma(db: Database, site: Site) -> Plan | None:
    slip = _slip_of(db, site)
    if slip is None:
        return None
    for second in islice(_line_starts_in_braces(slip), _MAX_COMMA_TRIALS):
        edits = [slip.site.insert(slip.ends[second - 1], ",")]
        head_end = slip.find(second, ("→", ":", ",", ".."))
        is_entry = head_end >= slip.at and slip.kinds[head_end] not in _CLOSERS
        if is_entry and slip.parses_past(head_end, edits):
            return Plan("insert-missing-comma", "safe", "Add the missing comma.", edits)
    return None


def _line_starts_in_braces(slip: _Slip) -> Iterator[int]:
    """Back from the error, the tokens that start a line in its list of arms, fields or members."""
    found: list[int] = []
    depth = 0
    for at in range(slip.at, 1, -1):
        if depth == 0 and slip.starts_line(at):
            found.append(at)
        previous = slip.kinds[at - 1]
        depth += (previous in _CLOSERS) - (previous in _OPENERS)
        if depth < 0:
            is_row_or_import = slip.kinds[at - 2] in ("!", ".")
            if previous == "{" and not is_row_or_import:
                yield from found
            return


def insert_missing_equals(db: Database, site: Site) -> Plan | None:
    slip = _slip_of(db, site)
    if slip is None or not _in_signature(slip):
        return None
    at, kinds = slip.at, slip.kinds
    if kinds[at] == "{" and not slip.opens_record(at):
        return None  # A block, or a row without its `!`.
    if kinds[slip.find(at, ("=", "let", "handle", ":", ","))] == "=":
        return None  # The `=` is there, so this is more of the signature: `fn one() Int = 1`.
    edits = [slip.site.insert(slip.ends[at - 1], " =" if slip.gap_before(at) else " = ")]
    if not slip.parses_past(at, edits):
        return None
    return Plan("insert-missing-equals", "safe", "Add `=` before the body.", edits)


def _in_signature(slip: _Slip) -> bool:
    """Whether a function, `init` or handler has begun before the error, with no `=` since."""
    kinds = slip.kinds
    if slip.site.decl.kind not in ("fn", "actor", "test"):
        return False
    for at in range(slip.at - 1, -1, -1):
        if kinds[at] == "=":
            break
        is_label = kinds[at + 1] == ":"
        if kinds[at] in ("fn", "handle") and not is_label and kinds[at + 1] != "{":
            return True
    return False


def parenthesize_record_argument(db: Database, site: Site) -> Plan | None:
    slip = _slip_of(db, site)
    if slip is None:
        return None
    kinds = slip.kinds
    # In `match f { n: 1 } {`, the record is read as arms, so the error lies inside it.
    nearby = range(slip.at, max(slip.at - 3, 0), -1)
    opening = next((at for at in nearby if slip.opens_record(at)), None)
    if opening is None or not _follows_callee(slip, opening):
        return None
    closing = slip.find(opening + 1, ())
    if kinds[closing] != "}" or (opening != slip.at and kinds[closing + 1] != "{"):
        return None
    callee_end, on_own_line = slip.ends[opening - 1], slip.starts_line(opening)
    keeps_gap = on_own_line or slip.gap_before(opening).strip()
    edits = [
        slip.site.replace(callee_end, callee_end if keeps_gap else slip.starts[opening], "("),
        slip.site.insert(slip.ends[closing], ")"),
    ]
    # These may instead lack an `in` or a `then`, which shows only after the record.
    is_doubtful = on_own_line or kinds[closing + 1] == "else"
    if not slip.parses_past(closing + 1 if is_doubtful else opening + 1, edits):
        return None
    summary = "Put parentheses around the record argument."
    return Plan("parenthesize-record-argument", "safe", summary, edits)


def _follows_callee(slip: _Slip, at: int) -> bool:
    previous = slip.kinds[at - 1]
    if previous == ")":
        return not slip.starts_line(at)
    return previous in NAME_KINDS or previous == "dotted"


def remove_handler_return_type(db: Database, site: Site) -> Plan | None:
    slip = _slip_of(db, site)
    if slip is None:
        return None
    try:
        written = _parser.parse_type(slip.tokens, slip.at + 1, 0)
    except ParseStop:
        return None
    after = slip.tokens.at
    following = slip.kinds[after]
    body_follows = following not in (",", "}", "handle", "end") and (
        slip.starts_line(after) or slip.kinds[after - 1] == ">"
    )
    if following not in ("=", "!") and not body_follows:
        return None  # The arrow stands for `=`, and what looks like a type is the body.
    edits = [slip.site.remove(slip.site.start, written.end)]
    return Plan("remove-handler-return-type", "safe", "Delete the result type.", edits)


def remove_alias_opaque(db: Database, site: Site) -> Plan | None:
    edits = [site.remove(site.start, site.end)]
    return Plan("remove-alias-opaque", "interface", "Delete `opaque` from the alias.", edits)
