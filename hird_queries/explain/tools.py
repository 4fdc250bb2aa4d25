"""Codes for tool signatures and externs."""

from typing import Final

from hird_queries.explain.entry import Entry, example

ENTRIES: Final = (
    Entry(
        "C0014",
        "An extern has no result type",
        "An `extern fn` states its result type, even if that is `()`.",
        "Its body is in another language, so there is nothing to infer the type from.",
        example(
            """
            extern module "scale.erl"
            extern fn erl_weigh(id: Int) = "scale":"weigh"
            """,
            ("Int) =", "Int) → Int ="),
        ),
    ),
    Entry(
        "C0032",
        "A tool's data cannot be recorded",
        "A tool's input, output and errors hold no function, `Pid`, `ReplyTo`, `Clock` or"
        " opaque type, at any depth. Nor does a type that generic code passes to a tool.",
        "Every call is written to the audit log and read back in a replay. These values would"
        " not survive that, or could be forged by it.",
        example(
            "tool Notify : { text: String, target: Pid<String> } → ()",
            ("Pid<String>", "String"),
        ),
    ),
    Entry(
        "C0062",
        "A generic tool's type is not fixed",
        "Each use of a generic tool settles its input, output and error types, but for the"
        " type variables of the function's signature, which each caller must then settle. An"
        " annotation on a `let` is usually enough.",
        "A call is encoded for the audit log, and its answer decoded, by its types.",
        example(
            """
            tool Fetch<a> : String → a
            fn warm() → () ! {Tool<Fetch>} = let _ = fetch("count") in ()
            """,
            ("let _ =", "let _: Int ="),
        ),
    ),
    Entry(
        "C0240",
        "A type that is not data is encoded or decoded",
        "`Json.encode`, `Json.decode` and the functions that call them take only data. That rules"
        " out functions, `Pid`, `ReplyTo`, `Clock`, the opaque types of other modules except"
        " `Map`, and whatever holds one of these.",
        "Text could otherwise reveal a secret, or forge a capability.",
        example(
            """
            use Std.Json
            fn double(n: Int) → Int = n * 2
            fn report() → String = Json.encode({ result: double })
            """,
            ("result: double", "result: double(2)"),
        ),
    ),
    Entry(
        "C0241",
        "The type to decode is not fixed",
        "`Json.decode` reads whatever type is expected of it, so something must say which. A type"
        " variable of the enclosing function will do.",
        "The type decides which texts are accepted.",
        example(
            """
            use Std.Json
            fn vet(text: String) → () ! {Exn<Json.DecodeError>} = let _ = Json.decode(text) in ()
            """,
            ("let _ =", "let _: Int ="),
        ),
    ),
    Entry(
        "C0064",
        "An extern's binding is missing or malformed",
        'An `extern fn` ends in `= "module":"function"`. The function is not empty and has no'
        " backslash. For an Erlang module it is a lower-case letter, then letters, digits and"
        " `_`.",
        "The binding is all that tells the runtime which code to call.",
        example(
            """
            extern module "scale.erl"
            extern fn erl_weigh(id: Int) → Int
            """,
            ("→ Int", '→ Int = "scale":"weigh"'),
        ),
    ),
    Entry(
        "C0065",
        "A bad or undeclared extern module",
        "An `extern module` gives a relative, `/`-separated path that ends in `name.erl`,"
        " `name.py` or `name.mcp.json`. The name starts with a lower-case letter, not with"
        " `hird_`, and is declared once in the file. A binding uses only modules that its own"
        " file declares.",
        "Each file lists the foreign code that it brings in, and none can replace a part of"
        " the runtime.",
        example(
            """
            extern fn erl_weigh(id: Int) → Int = "scale":"weigh"
            """,
            ("extern fn", 'extern module "scale.erl"\nextern fn'),
        ),
    ),
    Entry(
        "C0066",
        "An extern is used directly",
        "An extern's name appears only as the whole handler of a tool arm. Declare a tool,"
        " call that, and let the extern handle it.",
        "All foreign code is then reached through tools, so it shows in rows and in the audit log.",
        example(
            """
            extern module "scale.erl"
            extern fn erl_weigh(id: Int) → Int = "scale":"weigh"
            tool Weigh : Int → Int
            fn weight() → Int = erl_weigh(7)
            """,
            ("erl_weigh(7)", "handle { Tool<Weigh> → erl_weigh } in weigh(7)"),
        ),
    ),
    Entry(
        "C0067",
        "An extern's row is not allowed",
        "An extern's row is empty or holds one `Exn<E>`, and has no variable.",
        "Foreign code can return or fail. It cannot perform Hirð's other effects, and its"
        " error is decoded as a single type.",
        example(
            """
            extern module "scale.erl"
            extern fn erl_weigh(id: Int) → Int ! {Clock} = "scale":"weigh"
            """,
            (" ! {Clock}", ""),
        ),
    ),
    Entry(
        "C0250",
        "What is offered to a model has no name",
        "`Llm.offer` is called directly, with the name of a top-level function or of a tool's"
        " function. For a lambda or any other value, use `Llm.offer_as`.",
        "The model is shown the function's name and doc comment, which only a declaration has.",
        example(
            """
            use Std.Llm
            fn doubling() = Llm.offer(λn → n * 2)
            """,
            ("offer(", 'offer_as("double", "Twice the number.", '),
        ),
    ),
    Entry(
        "C0251",
        "An offered function has several parameters",
        "A function that is offered to a model has one parameter, or none. Put several values in"
        " a record.",
        "A model sends its arguments as one JSON object, as a tool's caller does.",
        example(
            """
            use Std.Llm
            fn add(a: Int, b: Int) → Int = a + b
            fn adding() = Llm.offer(add)
            """,
            ("a: Int, b: Int) → Int = a + b", "args: { a: Int, b: Int }) → Int = args.a + args.b"),
        ),
    ),
)
