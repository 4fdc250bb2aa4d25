"""Codes for record patterns, alternatives, parameters that are patterns, and holes in strings."""

from typing import Final

from hird_queries.explain.entry import Entry, example

ENTRIES: Final = (
    Entry(
        "C0140",
        "A record pattern leaves out a field",
        "A record pattern names every field, or ends in `..`.",
        "Without `..`, a field that is added later shows each pattern that may have to use it.",
        example(
            "fn age(person: { name: String, age: Int }) → Int = let { age: n } = person in n",
            ("age: n }", "age: n, .. }"),
        ),
    ),
    Entry(
        "C0141",
        "A field twice in one pattern",
        "A record pattern names each field once at most.",
        "The second is usually a slip for another field.",
        example(
            "fn sum(point: { x: Int, y: Int }) → Int = let { x: a, x: b } = point in a + b",
            ("x: b", "y: b"),
        ),
    ),
    Entry(
        "C0142",
        "A lambda's parameter can fail to match",
        "A pattern that is a lambda's parameter must match every value of its type.",
        "A lambda has no other arm to go on to.",
        example(
            "fn unwrap() → (Option<Int> → Int) = λSome(n) → n",
            ("λSome(n) → n", "λfound → match found { Some(n) → n, None → 0 }"),
        ),
    ),
    Entry(
        "C0143",
        "Alternatives bind different names",
        "In `a | b`, each alternative binds the same names, once each and at the same types.",
        "What follows the pattern can use those names, whichever alternative matched.",
        example(
            """
            type Shape = Circle(Int) | Square(Int)

            fn width(shape: Shape) → Int = match shape { Circle(size) | Square(side) → size }
            """,
            ("Square(side)", "Square(size)"),
        ),
    ),
    Entry(
        "C0144",
        "A value that a string cannot insert",
        r"`\{…}` takes a `String`, an `Int`, a `Float` or a `Bool`.",
        "Other values have no one obvious text, and an opaque one must not show what it holds.",
        example(
            'fn show(count: Option<Int>) → String = "found \\{count}"',
            ("{count}", "{match count { Some(n) → n, None → 0 }}"),
        ),
    ),
)
