"""Where the crashes that repairs have inserted stand, after each further patch."""

from __future__ import annotations

from hird_queries.repairs.demands import crashes
from hird_queries.repairs.patching import Patch
from hird_queries.syntax.lexer import lex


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
    """The offset of each crash, and its tokens as far as the message."""
    tokens = lex(text)
    return [(tokens.starts[at], tuple(tokens.texts[at : at + 4])) for at in crashes(tokens)]
