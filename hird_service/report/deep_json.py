"""Indented JSON for documents that nest thousands of levels deep.

`json.dumps` hands each piece up through every enclosing level, and indents each level further.
Both are quadratic in the depth.
"""

from __future__ import annotations

from collections.abc import Iterable
from json import dumps
from json.encoder import encode_basestring
from typing import Final

_MAX_INDENTED_LEVELS: Final = 40


def indented_json(document: object) -> str:
    """Like `json.dumps(document, indent=2, ensure_ascii=False)`, but the indentation is bounded."""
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
    return "".join([f"{'  ' * min(depth, _MAX_INDENTED_LEVELS)}{text}\n" for depth, text in lines])
