"""Help for a syntax error: the likely slip or habit from another language, and what Hirð does."""

from __future__ import annotations

import re
import unicodedata
from typing import Final

from hird_queries.syntax.lexer import NAME_KINDS, RESERVED, Tokens

_FUNCTION: Final = "Declare a function with `fn`: `fn double(n: Int) → Int = n * 2`."
_IMPORT: Final = "Import with `use`: `use Orders`, or `use Orders.{total, Order}`."
_DATA: Final = (
    "Declare data with `type`: `type Shape = Dot | Circle(Int)`, or "
    "`type alias Point = { x: Int, y: Int }`."
)
_LOCAL: Final = "Bind a value with `let name = value in …`. Values never change."
_LOOP: Final = "There are no loops: use recursion, or a function such as `map` or `fold`."
_ELSE_IF: Final = "Write `else if`."
_NO_BLOCKS: Final = (
    "There are no `{ … }` blocks: `{` opens a record. Chain steps with `let … in` and `;`, and "
    "group them with parentheses."
)
_FOREIGN_WORDS: Final = {
    "return": "There is no `return`: a function's value is its last expression.",
    **dict.fromkeys(("def", "func", "function", "fun"), _FUNCTION),
    **dict.fromkeys(("import", "from", "require", "include"), _IMPORT),
    **dict.fromkeys(("struct", "enum", "class", "interface"), _DATA),
    **dict.fromkeys(("var", "const", "val", "mut"), _LOCAL),
    **dict.fromkeys(("for", "while", "loop"), _LOOP),
    **dict.fromkeys(("elif", "elsif"), _ELSE_IF),
    **dict.fromkeys(("case", "switch"), "Branch with `match value { pattern → result, … }`."),
    "export": "Export a declaration by starting it with `pub`.",
    "lambda": "Write a lambda as `λx → x + 1`, or `\\x -> x + 1`.",
}
_STRAY_CHARACTERS: Final = {
    "#": "Comments start with `//`, or stand between `/*` and `*/`.",
    **dict.fromkeys("'`", 'Strings take double quotes: `"text"`. There is no character type.'),
    **dict.fromkeys("“”‘’„«»", 'Use straight double quotes: `"text"`.'),
    "&": "Write `&&` or `∧` for “and”.",
    "?": "There is no `?` operator: use `if … then … else …`, or `match`.",
}
_CLOSERS: Final = (")", "]", "}", ">")
_ATOMS: Final = NAME_KINDS | {"int", "float", "string"}
_ATOM_ENDS: Final = _ATOMS | {"dotted", ")", "]", "}"}
_LOOK_BACK: Final = 12


def hint(tokens: Tokens, at: int, expected: tuple[str, ...]) -> str | None:
    """Return advice for the unexpected token at `at`, if there is any to give."""
    if tokens.kinds[at] == "error":
        return _lexical_hint(tokens.texts[at])
    return (
        _declaration_hint(tokens, at, expected)
        or _foreign_word_hint(tokens, at)
        or _habit_hint(tokens, at, expected)
        or _omission_hint(tokens, at, expected)
    )


def _lexical_hint(text: str) -> str | None:
    if text.startswith('"""'):
        return 'Close the raw string with `"""`.'
    if text.startswith('"'):
        return 'Close the string with `"` on the same line. For several lines, use `"""…"""`.'
    if text.startswith("/*"):
        return "Close the comment with `*/`. Comments nest, so each `/*` needs its own."
    if len(text) > 1:
        words = re.findall(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+", text)
        lower, upper = "_".join(words).lower(), "".join(map(str.capitalize, words))
        return f"Write `{lower}` for a value, or `{upper}` for a type or constructor."
    if unicodedata.category(text)[0] in "ZC":
        return "This character is invisible. Delete it, or type an ordinary space in its place."
    if text.isalpha():
        return "Names hold only ASCII letters, digits and `_`."
    return _STRAY_CHARACTERS.get(text)


def _declaration_hint(tokens: Tokens, at: int, expected: tuple[str, ...]) -> str | None:
    if "declaration" not in expected and "end" not in expected:
        return None
    kind = tokens.kinds[at]
    if kind == "module":
        return "A file has one `module` line at most. It comes first, and takes no `pub`."
    if kind == "use":
        return "Imports are not re-exported: remove `pub`."
    if kind == "opaque":
        return "`opaque` appears only in `pub opaque type`."
    if kind == "let":
        return "`let` belongs in a function. For a constant, write `fn answer() → Int = 42`."
    if kind == ";":
        return "Declarations need no `;`: remove it."
    if kind in _CLOSERS[:3]:
        return f"This `{kind}` closes nothing."
    return None


def _foreign_word_hint(tokens: Tokens, at: int) -> str | None:
    """A foreign keyword parses as a name that is applied, so the error comes a little later."""
    kinds, texts = tokens.kinds, tokens.texts
    for index in range(at, max(at - _LOOK_BACK, -1), -1):
        advice = _FOREIGN_WORDS.get(texts[index])
        if not advice or (index and kinds[index - 1] in (".", "fn")):
            continue
        # Most of these are good names too, which seldom have an atom straight after them.
        if texts[index] == "return" or kinds[index + 1] in _ATOMS:
            return advice
    return None


def _habit_hint(tokens: Tokens, at: int, expected: tuple[str, ...]) -> str | None:
    kinds = tokens.kinds
    kind, previous = kinds[at], kinds[at - 1] if at else ""
    wants_expression = "expression" in expected
    if kind == "⇒":
        return "Arms, lambdas and types all take the thin arrow: `→` or `->`."
    if kind == "::":
        return "Reach into a module with a dot, `Orders.total`, and build a list as `[x, ..rest]`."
    if kind == "!" and wants_expression:
        return "There is no `!` operator: write `x == False`, or swap the branches of the `if`."
    if kind == "fn" and wants_expression:
        return _FOREIGN_WORDS["lambda"]
    if kind == "{" and "then" in expected:
        return "Write `if condition then a else b`, without braces."
    if kind == "{" and "=" in expected:
        if "type" in kinds[:3]:
            return _DATA
        return "A body is `=` and one expression, not a `{ … }` block: `fn one() → Int = 1`."
    if kind == "{" and previous == "=" and "type" in kinds[:3]:
        return "To name a record type, write `type alias Point = { x: Int, y: Int }`."
    if kind == "{" and previous in NAME_KINDS and "type" not in kinds[:3]:
        return "A record argument needs parentheses: `f({ n: 1 })`."
    if kind == "λ" and previous in _ATOM_ENDS:
        return "A lambda argument needs parentheses: `f(λx → x)`."
    if expected == (":",) and at > 1 and kinds[at - 2] == "{" and "=" in kinds[:at]:
        return f"A record's entries are written `label: value`. {_NO_BLOCKS}"
    if kind == ":" and "=" in expected and previous == ")":
        return "The result type follows an arrow: `fn one() → Int = 1`."
    if kind == "if" and "→" in expected:
        return "Arms have no guards: put the `if` in the arm's body."
    if kind == "|" and "→" in expected:
        return "There are no or-patterns: write one arm for each."
    if previous == "λ" or (kind in (",", ":") and expected == ("name", "→")):
        return "A lambda's parameters are bare names: `λx y → x + y`."
    if kind in RESERVED and ("name" in expected or "pattern" in expected):
        return f"`{kind}` is reserved. If it is meant as a name, choose another, such as `{kind}_`."
    if previous == ";" and wants_expression:
        return "`;` stands between two expressions: remove it after the last one."
    return None


def _omission_hint(tokens: Tokens, at: int, expected: tuple[str, ...]) -> str | None:
    kind = tokens.kinds[at]
    closer = next((word for word in expected if word in _CLOSERS), None)
    if closer and (kind == "end" or kind in _CLOSERS):
        return f"A bracket is still open: close it with `{closer}`."
    if closer and "," in expected:
        if kind in ("→", ":"):
            return "A comma is probably missing at the end of the entry before this one."
        return "Separate entries with commas."
    if "in" in expected:
        return "`let`, `handle` and `install` go on with `in`: `let x = 1 in x + 1`."
    if "else" in expected:
        return "Every `if` has an `else`. Write `else ()` if there is nothing to do."
    if "then" in expected:
        return "Compare with `==`." if kind == "=" else "Write `if condition then a else b`."
    if expected == (",",) and kind in ("=", "!") and "actor" in tokens.kinds[:2]:
        return "A handler takes the message, then the state: `handle Ping, state = …`."
    if expected == (":",) and kind in (",", ")"):
        return "Every parameter has a type, and every field a value: `n: Int`, `{ n: 1 }`."
    if kind == "=" and "end" in expected:
        return f"{_LOCAL} Compare with `==`."
    return None
