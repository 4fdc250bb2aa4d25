"""Codes for names, modules and imports."""

from typing import Final

from hird_queries.explain.entry import Entry, example

_TOKENS: Final = """
pub opaque type Token = Token(Int)
pub fn issue(n: Int) → Token = Token(n)
pub fn number(token: Token) → Int = match token { Token(n) → n }
"""

ENTRIES: Final = (
    Entry(
        "C0003",
        "Unknown value",
        "A name in an expression must be a local, a function or constructor of this module, an"
        " import, or predeclared. The names of types, supervisors and modules are not values.",
        "A misspelt or unimported name is found before the program runs.",
        example(
            "fn area(width: Int) → Int = width * widht",
            ("widht", "width"),
        ),
    ),
    Entry(
        "C0004",
        "Unknown type",
        "A type's name must be built in, declared in this module or imported, and so must its"
        " qualifier. A lower-case name is a type variable, which takes no arguments.",
        "A misspelt type would otherwise be a new type that no value has.",
        example(
            'fn greeting() → Text = "hello"',
            ("Text", "String"),
        ),
    ),
    Entry(
        "C0007",
        "Unknown constructor in a pattern",
        "A capitalised name in a pattern must be a constructor in scope. Importing a type does"
        " not import its constructors.",
        "A misspelt constructor must not turn into a variable that matches everything.",
        example(
            "fn or_zero(found: Option<Int>) → Int = match found { Just(n) → n, None → 0 }",
            ("Just", "Some"),
        ),
    ),
    Entry(
        "C0011",
        "A name hides another",
        "A parameter or pattern variable reuses the name of an outer local, or of a top-level"
        " or imported value. From here on the name means the new one.",
        "Values never change, so a second binding that looks like an assignment is often a"
        " mistake.",
        example(
            "fn with_fee(price: Int) → Int = let price = price + 5 in price",
            ("let price", "let total"),
            ("in price", "in total"),
        ),
    ),
    Entry(
        "C0017",
        "A value is defined twice",
        "Functions, externs, constructors and tool functions share one namespace in a module,"
        " imported ones included. There is no overloading.",
        "Each use of a name refers to one definition, whatever the order of the file.",
        example(
            """
            fn limit() → Int = 10
            fn limit() → Int = 20
            """,
            ("limit() → Int = 20", "upper_limit() → Int = 20"),
        ),
    ),
    Entry(
        "C0018",
        "A type is defined twice",
        "Types, aliases, tools and message types share one namespace in a module, imported"
        " ones included.",
        "A signature must mean the same thing to all who read it.",
        example(
            """
            type Status = Open | Closed
            type Status = Up | Down
            """,
            ("Status = Up", "Health = Up"),
        ),
    ),
    Entry(
        "C0019",
        "The module's name does not match its file",
        "The `module` line is optional. If present, it gives the file's stem with each piece"
        " capitalised and `_` and `-` left out: `order_book.hird` is `OrderBook`.",
        "Imports find a module by its file name, so a different name here would mislead.",
        example(
            "module Sample",
            ("Sample", "Example"),
        ),
    ),
    Entry(
        "C0020",
        "Import cycle",
        "A module cannot import itself, directly or through others. Move what the modules"
        " share into one that imports neither.",
        "Without cycles, each module can be understood and built from those beneath it.",
        example(
            """
            use Prices
            pub fn base() → Int = 10
            fn total() → Int = Prices.fee()
            """,
            ("use Example\n", ""),
            ("Example.base()", "10"),
            prices="""
            use Example
            pub fn fee() → Int = Example.base()
            """,
        ),
    ),
    Entry(
        "C0021",
        "Matching on an opaque type",
        "Only the module that declares an opaque type can use its constructors in a pattern."
        " Other modules call the functions that it exports.",
        "That module can change the representation without breaking any other.",
        example(
            """
            use Tokens.{Token, number}
            fn id(held: Token) → Int = match held { Token(n) → n }
            """,
            ("match held { Token(n) → n }", "number(held)"),
            tokens=_TOKENS,
        ),
    ),
    Entry(
        "C0022",
        "Constructing an opaque type",
        "Only the module that declares an opaque type can build a value with its constructors."
        " Other modules call the functions that it exports.",
        "Holding such a value proves that its module issued it, so it can stand for a"
        " permission or a checked input.",
        example(
            """
            use Tokens.{Token, issue}
            fn first() → Token = Token(1)
            """,
            ("Token(1)", "issue(1)"),
            tokens=_TOKENS,
        ),
    ),
    Entry(
        "C0023",
        "Nothing to import",
        "A `use` names a module of the program or a standard one, and each member that it"
        " lists is `pub` there. A tool's function comes with the tool and is not listed.",
        "What a module leaves private, it can change freely.",
        example(
            """
            use Prices.{fee}
            fn total() → Int = fee()
            """,
            ("fn fee", "pub fn fee"),
            prices="fn fee() → Int = 5",
        ),
    ),
    Entry(
        "C0024",
        "The module has no such member",
        "In `Module.name`, the module must export that name as the kind of thing needed here:"
        " a value, a constructor, a type or an effect.",
        "A qualifier reaches exactly what an import could, and nothing private.",
        example(
            """
            use Prices
            fn total() → Int = Prices.fee()
            """,
            ("fn fee", "pub fn fee"),
            prices="fn fee() → Int = 5",
        ),
    ),
    Entry(
        "C0063",
        "A built-in type's name is taken",
        "No type, alias, tool or message type can be called `Int`, `Float`, `String`, `List`,"
        " `Pid`, `ReplyTo` or `Clock`.",
        "Literals and process forms produce these types, so their names mean the same in every"
        " module.",
        example(
            "type List = Empty | Item(Int)",
            ("List", "Basket"),
        ),
    ),
    Entry(
        "C0104",
        "Two names are one in Erlang",
        "Names become snake case in Erlang. Two that must stay apart there cannot differ only"
        " in what that removes, as `HTTPError` and `HttpError` do.",
        "The compiled program could not tell the two apart.",
        example(
            "type Failure = HTTPError | HttpError",
            ("HttpError", "Timeout"),
        ),
    ),
    Entry(
        "C0150",
        "An unused import",
        "A module uses each qualifier and member that it imports. A type counts as used if one of"
        " its constructors is. A plain `use` of a module that brings an `extern module` or `main`"
        " is exempt, since it may be what keeps that code in the program.",
        "The imports tell a reader what the module depends on.",
        example(
            """
            use Std.Int
            use Std.List
            pub fn count(items: List<a>) → Int = List.length(items)
            """,
            ("use Std.Int\n", ""),
        ),
    ),
    Entry(
        "C0151",
        "An unused local",
        "A name that a pattern binds, in a `let`, a `match` or an actor's handler, is read or"
        " starts with `_`. Parameters are exempt.",
        "A value that is named and then forgotten is often a slip.",
        example(
            "pub fn gross(net: Int) → Int = let tax = net / 5 in net",
            ("in net", "in net + tax"),
        ),
    ),
    Entry(
        "C0152",
        "An unused private declaration",
        "A declaration without `pub` is named by another, and not only by itself or by those that"
        " it is recursive with. A constructor stands for its type, a message for its actor, and a"
        " tool's function for the tool. `main` and names that start with `_` are exempt.",
        "No other module can reach it, so it never runs, yet it is still read and reviewed.",
        example(
            """
            fn fee() → Int = 5
            pub fn total(price: Int) → Int = price
            """,
            ("= price", "= price + fee()"),
        ),
    ),
)
