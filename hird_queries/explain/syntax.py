"""Codes for text that does not parse, or cannot be read."""

from typing import Final

from hird_queries.explain.entry import Entry, example

_NESTED: Final = "(" * 260 + "1" + ")" * 260

ENTRIES: Final = (
    Entry(
        "P0001",
        "A particular token is required",
        "The declaration cannot go on without a certain token, name or label. Most often it is"
        " the `=` before a body, a comma between two entries, or a closing bracket.",
        "Line breaks and indentation mean nothing in Hirð, so only punctuation shows where one"
        " part ends and the next begins.",
        example(
            "fn answer() → Int 42",
            ("Int 42", "Int = 42"),
        ),
    ),
    Entry(
        "P0002",
        "An expression, pattern or declaration is expected",
        "An expression, a pattern or a new declaration could start here, and what is written"
        " starts none of them. A list cannot open with `..`, and neither `use` nor `extern"
        " module` takes `pub`.",
        "Every construct has a value, and a file holds only declarations. The compiler does"
        " not guess at a missing part.",
        example(
            "fn next(n: Int) → Int = n +",
            ("n +", "n + 1"),
        ),
    ),
    Entry(
        "P0003",
        "A type is expected",
        "A type belongs here: after the `:` of a parameter or field, after the `→` of a"
        " signature, or between `<` and `>`.",
        "Callers are checked against a signature alone, so each part of it must be written out.",
        example(
            "fn double(n: ) → Int = n * 2",
            ("n: )", "n: Int)"),
        ),
    ),
    Entry(
        "P0004",
        "Nesting is too deep",
        "Brackets, keyword forms, lambdas and unary minus nest about 200 levels deep at most."
        " A flat chain of `let`, `;`, `else if` or operators may have any length.",
        "With a fixed limit, no input can exhaust the stack of the compiler or of the tools"
        " that read its output.",
        example(
            f"fn one() → Int = {_NESTED}",
            (_NESTED, "1"),
        ),
    ),
    Entry(
        "P0005",
        "Comparisons do not chain",
        "One comparison cannot directly follow another. Join two tests with `∧`, or put one in"
        " parentheses.",
        "`a < b < c` reads as a range test, but would compare a `Bool` with `c`.",
        example(
            "fn is_digit(n: Int) → Bool = 0 <= n <= 9",
            ("n <= 9", "n ∧ n <= 9"),
        ),
    ),
    Entry(
        "P0006",
        "A result type on `init` or a handler",
        "An actor's `init` and handlers have no `→ Type`. A row may still follow the"
        " parameters or patterns.",
        "The `state` member already decides both: `init` gives the state, and a handler gives"
        " `Next` of it.",
        example(
            """
            actor Tally {
              state: Int,
              message: TallyMsg = Add(Int),
              init: fn(start: Int) → Int = start,
              handle Add(n), total = Continue(total + n),
            }
            """,
            (" → Int", ""),
        ),
    ),
    Entry(
        "P0007",
        "An opaque alias",
        "`opaque` applies to a type with constructors, and never to `type alias`.",
        "An alias is replaced by its body wherever it is used, so it has nothing to hide.",
        example(
            "pub opaque type alias UserId = Int",
            ("alias UserId = Int", "UserId = UserId(Int)"),
        ),
    ),
    Entry(
        "P0008",
        "An entry after `..`",
        "A list, list pattern or record has at most one `..` entry, and it comes last.",
        "A list is built and taken apart at its front, and an update starts from one record."
        " Allowing nothing else keeps the cost of `..` plain.",
        example(
            "fn padded(rest: List<Int>) → List<Int> = [0, ..rest, 1]",
            ("..rest, 1", "1, ..rest"),
        ),
    ),
    Entry(
        "P0009",
        "A bad escape in a string",
        r"The escapes are `\"`, `\\`, `\b`, `\e`, `\f`, `\n`, `\r`, `\t`, `\xHH`, `\x{H…}`,"
        r" `\u{H…}` and an escaped line end. A code point is at most 10FFFF and is no surrogate."
        r" `\{…}` inserts a value. A raw string, in triple quotes, has no escapes.",
        "Every string is valid UTF-8, and a backslash is never silently dropped or kept.",
        example(
            'fn digits() → String = "\\d+"',
            ("\\d", "\\\\d"),
        ),
    ),
    Entry(
        "P0010",
        "The file is not UTF-8",
        "A source file is UTF-8, with or without a byte order mark. Save it again in that"
        " encoding.",
        "A guessed encoding could change the program's strings without anyone noticing.",
    ),
    Entry(
        "P0011",
        "The file is too large",
        "A source file holds at most 16 MiB. Split a larger one into modules.",
        "A log or a data dump that is named `.hird` by mistake should not use up the"
        " compiler's memory.",
    ),
    Entry(
        "P0020",
        "`..` is not a whole row",
        "`! {..}` has all of a row inferred, so it lists nothing else. An effect alias and a"
        " type's row argument list their effects.",
        "A row is exactly what its body performs. One that was partly written would promise"
        " less than it seems to.",
        example(
            """
            tool Log : String → ()
            fn greet() → () ! {Tool<Log>, ..} = log("hello")
            pub fn start() → () ! {Tool<Log>} = greet()
            """,
            ("Tool<Log>, ..", ".."),
        ),
    ),
    Entry(
        "P0025",
        "A hole in a string is not closed",
        r"In a string, `\{` opens a hole for an expression, and a `}` must close it.",
        "A hole may hold strings of its own, so a quote inside it does not end the outer string.",
        example(
            'fn greet(name: String) → String = "hello \\{name"',
            ('name"', 'name}"'),
        ),
    ),
    Entry(
        "P0026",
        "An operator after a pipe",
        "`++`, `+`, `-`, `*`, `/` and `%` bind more tightly than `|>`, so none can follow the"
        " function in a pipe. Put the pipe in parentheses.",
        "`x |> f + 1` would mean `x |> (f + 1)`, and a sum is never a function.",
        example(
            """
            fn double(n: Int) → Int = n * 2

            fn odd(n: Int) → Int = n |> double + 1
            """,
            ("n |> double", "(n |> double)"),
        ),
    ),
    Entry(
        "P0027",
        "A string with a hole where only text can stand",
        r"A string in a pattern, or in the path or the names of an extern, has no `\{…}`.",
        "A pattern is compared and never evaluated, and externs are found before anything runs.",
        example(
            'fn is_id(s: String, n: Int) → Bool = match s { "id\\{n}" → True, _ → False }',
            ('{ "id', '{ text if text == "id'),
        ),
    ),
)
