"""Indented JSON for documents that nest thousands of levels deep.

`json.dumps` hands each piece up through every enclosing level. And the indentation of such a
document can be a gigabyte, so lines keep their depth as a number until the user's process prints.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from json import dumps
from json.encoder import encode_basestring
from typing import Final

from hird_service.base.follow_up import FollowUp

_BATCH_CHARACTERS: Final = 1 << 20


class PrintLines(FollowUp):
    lines: list[tuple[int, str]]


def indented_lines(document: object) -> list[tuple[int, str]]:
    """The depth and text of each line of `json.dumps(document, indent=2, ensure_ascii=False)`."""
    lines: list[tuple[int, str]] = []
    work: list[tuple[int, str, object, str]] = [(0, "", document, "")]
    while work:
        depth, before, value, after = work.pop()
        if value is ...:
            lines.append((depth, before + after))
        elif isinstance(value, dict | list) and value:
            members: Iterable[tuple[str, object]]
            if isinstance(value, dict):
                opening, closing = "{}"
                members = [(f"{encode_basestring(key)}: ", it) for key, it in value.items()]
            else:
                opening, closing = "[]"
                members = [("", it) for it in value]
            lines.append((depth, before + opening))
            work.append((depth, closing, ..., after))
            for index, (key, member) in enumerate(reversed(list(members))):
                work.append((depth + 1, key, member, "," if index else ""))
        else:
            text = encode_basestring(value) if isinstance(value, str) else dumps(value)
            lines.append((depth, before + text + after))
    return lines


def print_json(document: object) -> PrintLines:
    return {"action": f"{__name__}:print_lines", "lines": indented_lines(document)}


def print_lines(work: PrintLines, out: Callable[[str], None], _err: Callable[[str], None]) -> int:
    batch: list[str] = []
    size = 0
    for depth, text in work["lines"]:
        batch.append(f"{'  ' * depth}{text}\n")
        size += len(batch[-1])
        if size > _BATCH_CHARACTERS:
            out("".join(batch))
            batch, size = [], 0
    out("".join(batch))
    return 0
