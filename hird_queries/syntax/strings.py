"""The value of a string literal."""

from __future__ import annotations

import re
from typing import Final

_ESCAPE: Final = re.compile(
    r"\\(?:x(?P<byte>[0-9A-Fa-f]{2})|[xu]\{(?P<point>[0-9A-Fa-f]+)\}"
    r"|(?P<malformed>[xu](?:\{\w{0,8}\}?|\w{0,4}))|(?P<single>\r\n|[\s\S]))"
)
_SINGLE: Final = dict(zip('"\\befnrt\n\r', '"\\\b\x1b\f\n\r\t\n\n', strict=True)) | {"\r\n": "\n"}
_LITERAL_BACKSLASH: Final = 'For a backslash itself write `\\\\`, or use a raw string: `"""…"""`.'


class BadEscape(Exception):
    """A string holds an escape that denotes no character."""

    def __init__(self, message: str, help: str) -> None:
        super().__init__(message)
        self.message = message
        self.help = help


def string_value(literal: str) -> str:
    """Return the text of a string or of a part between holes, or raise `BadEscape`."""
    if literal.startswith('"""'):
        return _raw_value(literal[3:-3])
    body = string_body(literal)
    return _ESCAPE.sub(_unescape, body) if "\\" in body else body


def string_body(literal: str) -> str:
    """Without what is on either side: a quote, the `\\{` of a hole or its `}`."""
    return literal[1:-2] if literal.endswith("{") else literal[1:-1]


def decodes(literal: str) -> bool:
    try:
        string_value(literal)
    except BadEscape:
        return False
    return True


def _raw_value(body: str) -> str:
    lines = body.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if len(lines) == 1:
        return body
    opening = lines.pop(0)
    if not lines[-1].strip(" \t\f"):
        indentation = lines.pop()
        lines = [line.removeprefix(indentation) for line in lines]
    return "\n".join([opening, *lines] if opening else lines)


def _unescape(escape: re.Match[str]) -> str:
    if escape["single"] in _SINGLE:
        return _SINGLE[escape["single"]]
    if escape["single"]:
        raise BadEscape(
            f"unknown escape `{escape[0]}` in this string",
            f'The escapes are `\\" \\\\ \\b \\e \\f \\n \\r \\t \\xHH \\u{{H…}}`, and `\\{{…}}` '
            "inserts a value. "
            f"{_LITERAL_BACKSLASH}",
        )
    if escape["malformed"]:
        raise BadEscape(
            f"malformed escape `{escape[0]}` in this string",
            "Write two hexadecimal digits, as in `\\x41`, or any number of them in braces, as in "
            f"`\\u{{F0}}`. {_LITERAL_BACKSLASH}",
        )
    point = int(escape["byte"] or escape["point"], 16)
    if point > 0x10FFFF:
        raise BadEscape(
            f"the escape `{escape[0]}` is above 10FFFF, the last code point",
            "Write the code point of a Unicode character, in hexadecimal.",
        )
    if 0xD800 <= point <= 0xDFFF:
        raise BadEscape(
            f"the escape `{escape[0]}` is a surrogate (D800 to DFFF), not a character",
            "Write the whole code point in one escape, as in `\\u{1F600}`.",
        )
    return chr(point)
