"""The levels that a change of text demands, whatever its plan claims, and the crashes it adds.

It reads tokens, so that a row cannot grow unseen inside a declaration that does not parse.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from hird_queries.ids import DeclId
from hird_queries.repairs.model import Safety
from hird_queries.repairs.patching import Patch
from hird_queries.syntax.cut import Pieces, recut
from hird_queries.syntax.lexer import Tokens, lex

_DEPTH: Final = {"(": 1, "{": 1, "[": 1, ")": -1, "}": -1, "]": -1}
_DEPTH_IN_TYPES: Final = _DEPTH | {"<": 1, ">": -1}


def demanded_levels(module: str, old: Pieces, text: str) -> set[Safety]:
    """`widens-effects` if a row has an entry that it lacked, and `placeholder` for a new crash."""
    new, replaced, fresh = recut(module, old, text)
    earlier = {old.ids[index]: old.text_at(index) for index in replaced}
    levels: set[Safety] = set()
    for index in fresh:
        decl, written = new.ids[index], new.text_at(index)
        if written != earlier.get(decl):
            before, after = lex(earlier.get(decl, "")), lex(written)
            if not set(_row_entries(decl, after)) <= set(_row_entries(decl, before)):
                levels.add("widens-effects")
            if len(_crashes(after)) > len(_crashes(before)):
                levels.add("placeholder")
    return levels


def demanded_beyond(module: str, old: Pieces, patch: Patch, trusted: Patch | None) -> set[Safety]:
    """What `patch` demands besides its `trusted` part, whose levels the compiler already knows."""
    base = old if trusted is None else recut(module, old, trusted.apply(old.text)).pieces
    return demanded_levels(module, base, patch.apply(old.text))


def crashes_after(patch: Patch, text: str, placeholders: list[int]) -> list[int]:
    """Move the placeholders through a patch and add its own, but no crash that it only copies."""
    known = set(placeholders)
    found = [moved for offset in placeholders if (moved := patch.moved(offset)) is not None]
    for edit, start in zip(patch.edits, patch.new_starts, strict=True):
        replaced = _crash_calls(text[edit.start : edit.end])
        copied = {call for offset, call in replaced if edit.start + offset not in known}
        found += [start + offset for offset, call in _crash_calls(edit.text) if call not in copied]
    return sorted(found)


def _crash_calls(text: str) -> list[tuple[int, tuple[str, ...]]]:
    """The offset of each `crash!` and `panic!`, and its tokens as far as the message."""
    tokens = lex(text)
    return [(tokens.starts[at], tuple(tokens.texts[at : at + 4])) for at in _crashes(tokens)]


def _crashes(tokens: Tokens) -> list[int]:
    pairs = enumerate(pairwise(tokens.kinds))
    return [at for at, pair in pairs if pair in (("crash", "!"), ("panic", "!"))]


def _row_entries(decl: DeclId, tokens: Tokens) -> Iterator[tuple[object, ...]]:
    """Each entry with its row's place, so that moving an effect to another row counts."""
    kinds, texts = tokens.kinds, tokens.texts
    seen: Counter[tuple[str, int]] = Counter()
    member, depth = "", 0
    for at, kind in enumerate(kinds):
        depth += _DEPTH.get(kind, 0)
        if decl.kind == "actor" and depth == 1:
            if kind == "handle" and kinds[at + 1] == "upper":
                qualified = kinds[at + 2] == "."
                member = texts[at + (3 if qualified else 1)]
            elif texts[at] in ("state", "message", "init", "migrate") and kinds[at + 1] == ":":
                member = texts[at]
        opens_row = kind == "!" or (kind == "=" and decl.kind == "effect_alias")
        if opens_row and kinds[at + 1] == "{":
            place = (member if depth else "", depth)
            seen[place] += 1
            for entry in _entries(tokens, at + 2):
                yield place, seen[place], entry


def _entries(tokens: Tokens, first: int) -> Iterator[tuple[str, ...]]:
    start, depth = first, 0
    for at in range(first, len(tokens.kinds)):
        kind = tokens.kinds[at]
        if kind == "end" or (depth <= 0 and kind in (",", "}")):
            if at > start:
                yield tuple(tokens.texts[start:at])
            if kind != ",":
                return
            start = at + 1
        depth += _DEPTH_IN_TYPES.get(kind, 0)
