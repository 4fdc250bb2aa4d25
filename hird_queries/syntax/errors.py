"""The one diagnostic of a declaration that does not parse."""

from __future__ import annotations

import unicodedata
from typing import Final

from hird_queries.diagnostic import Diagnostic
from hird_queries.syntax.hints import chained_comparison_hint, hint
from hird_queries.syntax.lexer import RESERVED, STRING_KINDS, Tokens, unclosed_hole
from hird_queries.syntax.stops import MAX_DEPTH, Forbidden, ParseStop, Unexpected
from hird_queries.syntax.strings import BadEscape, decodes

_SPREAD_IS_LAST: Final = (
    "P0008",
    "`..` comes once, in last place, but another entry follows it",
    "this follows the `..` entry",
    "Put the `..` entry last, as in `[first, ..rest]` or `{ x: 1, ..base }`.",
)
_INFERRED_WHOLE: Final = (
    "P0020",
    "`..` stands for a whole row, so the row can have nothing else",
    "a row is inferred or written, not both",
    "Write `! {..}` to have all of it inferred, or list every effect.",
)
_FORBIDDEN: Final = {
    "after_dots": _INFERRED_WHOLE,
    "later_dots": _INFERRED_WHOLE,
    "compare_op": (
        "P0005",
        "comparisons do not chain: parentheses are needed",
        "a second comparison",
        "For a range, write `a < b ∧ b < c`. To compare a result, write `(a < b) == c`.",
    ),
    "member_result": (
        "P0006",
        "`init` and handlers take no result type: the actor's `state` fixes the result",
        "no result type here",
        "Remove the `→` and the type after it.",
    ),
    "opaque_alias": (
        "P0007",
        "an alias cannot be opaque",
        "an alias is only another name for its type",
        "Remove `opaque`, or wrap the type in a constructor: `pub opaque type Id = Id(Int)`.",
    ),
    "public_binding": (
        "P0002",
        "`extern module` cannot be `pub`",
        "this serves only its own file",
        "Remove `pub`. To export a function of that module, write `pub extern fn`.",
    ),
    "leading_spread": (
        "P0002",
        "`..` cannot come first in a list: an element is expected before it",
        "nothing comes before this",
        "`[..xs]` would be just `xs`. Write that, or put elements first: `[x, ..xs]`.",
    ),
    "tighter_op": (
        "P0026",
        "a pipe is followed by an operator that binds more tightly than `|>`",
        "this would apply to the function, and not to its result",
        "Put the pipe in parentheses: `(xs |> List.length) + 1`.",
    ),
    "later_element": _SPREAD_IS_LAST,
    "later_entry": _SPREAD_IS_LAST,
    "later_pattern": _SPREAD_IS_LAST,
}
"""The code, message, label and help for each rule that the grammar forbids somewhere."""

_DESCRIPTIONS: Final = {
    "expression": "an expression",
    "type expression": "a type",
    "pattern": "a pattern",
    "declaration": "a declaration",
    "name": "a name",
    "label": "a field name",
    "upper": "a constructor name",
    "int": "an integer",
    "float": "a float",
    "string": "a string",
    "string_middle": "`}`",
    "string_end": "`}`",
    "end": "a new declaration",
}
_P0002_STARTS: Final = frozenset({"expression", "pattern", "declaration", "end"})
_CHARACTER_NAMES: Final = {"\ufeff": "byte order mark"}
_MAX_QUOTED: Final = 40


def syntax_error(text: str, tokens: Tokens, stop: ParseStop) -> Diagnostic:
    at = stop.at
    help: str | None
    if isinstance(stop, Unexpected):
        if problem := _open_hole(text, tokens, at) or _misplaced_hole(tokens, stop):
            return problem
        code = _code(tokens, stop)
        label = f"expected {_either(stop.expected)}"
        message = f"{label}, {_found(tokens, at)}"
        help = hint(tokens, at, stop.expected)
    elif isinstance(stop, Forbidden):
        code, message, label, help = _FORBIDDEN[stop.rule]
        if stop.rule == "public_binding":
            at += 1  # `pub extern` could still have gone on with `fn`.
        elif stop.rule == "later_dots" and tokens.kinds[at - 1] == "{":
            message, label = "an effect alias must list its effects", "nothing to infer them from"
            help = "List them, as in `effect alias Support = {Tool<Chat>, Exn<Busy>}`."
        elif stop.rule == "compare_op":
            help = chained_comparison_hint(tokens, at) or help
    else:
        code, label = "P0004", "the limit is passed here"
        message = f"this is nested too deeply: the limit is {MAX_DEPTH} levels"
        help = "Name the inner parts with `let`, or move them into functions of their own."
    return Diagnostic(code, tokens.starts[at], tokens.ends[at], message, label, help)


def _open_hole(text: str, tokens: Tokens, at: int) -> Diagnostic | None:
    """A hole without its `}` takes in what follows, so the parser stops far from the cause."""
    opener = unclosed_hole(text, tokens)
    if opener is None or opener >= at:
        return None
    end = tokens.ends[opener]
    line = text[end:].partition("\n")[0]
    on_that_line = tokens.kinds[at] not in ("error", "end") and tokens.starts[at] < end + len(line)
    if on_that_line and "}" in line:
        return None  # That `}` may be meant for it, and the fault be inside.
    help = 'Close it with `}`, as in `"paid \\{total}"`. For a backslash itself, write `\\\\`.'
    return Diagnostic("P0025", end - 2, end, "this `\\{` is never closed", "opened here", help)


def _misplaced_hole(tokens: Tokens, stop: Unexpected) -> Diagnostic | None:
    if tokens.kinds[stop.at] != "string_start":
        return None
    if "pattern" in stop.expected:
        place, help = "a pattern", 'Bind a name and compare it in a guard: `s if s == "a\\{b}"`.'
    elif "string" in stop.expected and tokens.kinds[0] == "test":
        place, help = "a test's name", "Write it out: tests are listed before anything runs."
    elif "string" in stop.expected:
        place, help = "an extern's name or path", "Write it out: it is needed before anything runs."
    else:
        return None
    start, end = tokens.starts[stop.at], tokens.ends[stop.at]
    message = f"a string in {place} cannot insert a value with `\\{{…}}`"
    return Diagnostic("P0027", start, end, message, "only plain text can stand here", help)


def escape_error(tokens: Tokens, escape: BadEscape) -> Diagnostic:
    """Place a bad escape. The parser decodes every string that it passes, so it is the first."""
    at = next(
        at
        for at, kind in enumerate(tokens.kinds)
        if kind in STRING_KINDS and not decodes(tokens.texts[at])
    )
    start, end = tokens.starts[at], tokens.ends[at]
    return Diagnostic("P0009", start, end, escape.message, "in this string", escape.help)


def _code(tokens: Tokens, stop: Unexpected) -> str:
    if "type expression" in stop.expected:
        return "P0003"
    after_pub_opaque = stop.at == 2 and tokens.kinds[:2] == ["pub", "opaque"]
    return "P0002" if after_pub_opaque or _P0002_STARTS.intersection(stop.expected) else "P0001"


def _either(expected: tuple[str, ...]) -> str:
    *others, last = dict.fromkeys([_DESCRIPTIONS.get(word, f"`{word}`") for word in expected])
    return f"{', '.join(others)} or {last}" if others else last


def _found(tokens: Tokens, at: int) -> str:
    kind, text = tokens.kinds[at], tokens.texts[at]
    if kind == "end":
        return "but the declaration ends here"
    if kind == "error":
        return f"but found {_lexical_error(text)}"
    if kind in STRING_KINDS:
        return "but found the `}` that ends the `\\{`" if text[0] == "}" else "but found a string"
    if text in RESERVED:
        return f"but found the reserved word `{text}`"
    return f"but found {_quoted(text)}"


def _lexical_error(text: str) -> str:
    if text.startswith(('"', "}")):
        return "an unterminated string"
    if text.startswith("/*"):
        return "an unterminated block comment"
    if len(text) > 1:
        return f"the name {_quoted(text)}, which breaks the case rule"
    unnamed = "control character" if unicodedata.category(text) == "Cc" else "unnamed character"
    name = _CHARACTER_NAMES.get(text) or unicodedata.name(text, unnamed).lower()
    return f"a stray character: {name} (U+{ord(text):04X})"


def _quoted(text: str) -> str:
    return f"`{text}`" if len(text) <= _MAX_QUOTED else f"`{text[:_MAX_QUOTED]}…`"
