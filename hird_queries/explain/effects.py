"""Codes for effect rows, `handle` and `install`."""

from typing import Final

from hird_queries.explain.entry import Entry, example

ENTRIES: Final = (
    Entry(
        "C0025",
        "A function has the wrong effects",
        "A function fits where a row is expected only if that row allows all its effects. A"
        " smaller row fits, except in a function that is itself taken in as a parameter. A row"
        " variable, as in `! {r}`, lets a parameter take any effects.",
        "An effect cannot be hidden by passing around the function that performs it.",
        example(
            """
            tool Log : String → ()
            fn run(step: String → ()) → () = step("go")
            fn start() → () ! {Tool<Log>} = run(log)
            """,
            ("String → ()) → ()", "String → () ! {r}) → () ! {r}"),
        ),
    ),
    Entry(
        "C0026",
        "Infinite row",
        "A row variable cannot stand for a row that contains that same variable. This is a"
        " safeguard, which ordinary programs do not reach.",
        "Every row stays a finite set of effects that can be listed and reviewed.",
    ),
    Entry(
        "C0027",
        "Unknown effect",
        "Each entry of a row, and each head of a `handle` or `install` arm, is a built-in,"
        " declared or imported effect. A tool is written `Tool<Name>`, and an error"
        " `Exn<Type>`. A row variable takes no arguments and cannot be handled.",
        "A misspelt effect would promise something that nothing checks.",
        example(
            """
            tool Log : String → ()
            fn greet() → () ! {Log} = log("hello")
            """,
            ("{Log}", "{Tool<Log>}"),
        ),
    ),
    Entry(
        "C0028",
        "Wrong number of effect arguments",
        "An effect takes as many type arguments as it declares. `Tool`, `Exn`, `Spawn`,"
        " `Send`, `Await` and `Schedule` take one; `Install`, `Supervise`, `Stand` and `Clock`"
        " take none.",
        "The argument says which tool, error or message is meant.",
        example(
            """
            tool Log : String → ()
            fn greet() → () ! {Tool} = log("hello")
            """,
            ("{Tool}", "{Tool<Log>}"),
        ),
    ),
    Entry(
        "C0029",
        "Two row variables in one row",
        "A row has at most one variable. Use the same one for all the functions whose effects"
        " it passes on.",
        "With two, there would be no single answer to which effects belong to which.",
        example(
            "fn both(f: Int → Int ! {r}, g: Int → Int ! {s}) → Int ! {r, s} = f(1) + g(2)",
            ("{s}", "{r}"),
            ("{r, s}", "{r}"),
        ),
    ),
    Entry(
        "C0030",
        "The body does not match its row",
        "A function, `init` or handler performs exactly the effects in its row, no more and no"
        " fewer. No row means `! {}`. Change the row, or deal with the effect in a `handle`"
        " block.",
        "A signature tells callers and reviewers everything that the code can do, and claims"
        " nothing that it does not need.",
        example(
            """
            tool Log : String → ()
            fn greet() → () = log("hello")
            """,
            ("() = log", "() ! {Tool<Log>} = log"),
        ),
    ),
    Entry(
        "C0031",
        "A handler is not a function",
        "The right side of a `handle` or `install` arm is a function. To give a fixed answer,"
        " write a lambda.",
        "The handler is called in place of the tool, with the tool's input.",
        example(
            """
            tool Roll : Int → Int
            fn play() → Int = handle { Tool<Roll> → 4 } in roll(6)
            """,
            ("→ 4", "→ λsides → 4"),
        ),
    ),
    Entry(
        "C0033",
        "Not a tool",
        "In an arm for `Tool<X>`, `X` is declared with `tool`.",
        "Only a tool has calls to answer, so any other arm would never run.",
        example(
            """
            type Roll = Roll(Int)
            fn play() → Int = handle { Tool<Roll> → λsides → 4 } in 1
            """,
            ("type Roll = Roll(Int)", "tool Roll : Int → Int"),
        ),
    ),
    Entry(
        "C0034",
        "A handler has the wrong type",
        "A tool's handler takes the tool's input and returns its output. The handler of"
        " `Exn<E>` takes an `E` and returns the type of the block's body.",
        "Code that calls a tool relies on its signature, whichever handler answers.",
        example(
            """
            tool Roll : Int → Int
            fn play() → Int = handle { Tool<Roll> → λsides → "four" } in roll(6)
            """,
            ('"four"', "4"),
        ),
    ),
    Entry(
        "C0051",
        "An installed handler has effects",
        "A handler in `install` is an extern, or has a closed row that holds only its tool's"
        " errors, the tools of an enclosing `install` or of `Std`, `Send`, `Await`"
        " and `Tasks`.",
        "It runs inside whichever process calls the tool, so it can do only what works in any.",
        example(
            """
            tool Log : String → ()
            tool Roll : Int → Int
            fn noisy(sides: Int) → Int ! {Tool<Log>} = log("rolled"); sides
            fn start() → () ! {Install} =
              install { Tool<Roll> → noisy } in ()
            """,
            ("  install {", "  install { Tool<Log> → λtext → () } in\n  install {"),
        ),
    ),
    Entry(
        "C0056",
        "A built-in effect is declared again",
        "Built-in effects such as `Tool` and `Exn` need no declaration. This one is ignored.",
        "The declaration suggests a new effect, but the name keeps its built-in meaning.",
        example(
            """
            effect Tool<t>
            tool Log : String → ()
            """,
            ("effect Tool<t>\n", ""),
        ),
    ),
    Entry(
        "C0061",
        "A row variable is not left open",
        "In a function with a result type, each row variable of the signature stays free: the"
        " body cannot fix its effects, or make it equal to another. Usually the function's own"
        " row lacks the variable.",
        "The caller chooses those effects, so the body must work for any choice.",
        example(
            "fn apply(step: Int → Int ! {r}) → Int = step(1)",
            ("Int = step", "Int ! {r} = step"),
        ),
    ),
    Entry(
        "C0068",
        "A handler raises an error that its tool does not declare",
        "Each `Exn` in the row of a tool's handler is also in the tool's row.",
        "The error surfaces where the tool is called, and that code knows only the tool's"
        " signature.",
        example(
            """
            type Jam = Jam
            tool Roll : Int → Int
            fn stuck(sides: Int) → Int ! {Exn<Jam>} = raise(Jam)
            fn play() → Int = handle { Tool<Roll> → stuck } in 1
            """,
            (": Int → Int", ": Int → Int ! {Exn<Jam>}"),
        ),
    ),
    Entry(
        "C0100",
        "An error's type is not fixed",
        "Where an error is raised or caught, its type is settled, but for the type variables of"
        " the function's signature. A function in it has no variable in its row.",
        "An arm catches errors by their exact type, so that type must be known at both ends.",
        example(
            'fn quiet() → Int = handle { Exn<e> → λ_ → 0 } in raise("no")',
            ("<e>", "<String>"),
        ),
    ),
    Entry(
        "C0101",
        "This effect cannot be handled",
        "Of the built-in effects, an arm can name `Tool<…>`, and in `handle` also `Exn<…>`."
        " Any other stays in the row.",
        "The effect would still happen, and the arm would only erase it from the signature.",
        example(
            "fn timer() → Clock = handle { Clock → λx → x } in clock()",
            ("= handle { Clock → λx → x } in", "! {Clock} ="),
        ),
    ),
    Entry(
        "C0108",
        "An arm captures a callback's effect",
        "A `handle` arm serves all that happens while its body runs. If the body calls a function"
        " whose row is open, that row lists the arm's effect too.",
        "Otherwise the rows say that the callback's tool calls or errors go to the caller, whose"
        " own handler never sees them.",
        example(
            """
            tool Get : Int → Int
            fn both(job: () → Int ! {r}) → Int ! {r} =
              handle { Tool<Get> → λ_ → 1 } in get(0) + job(())
            """,
            ("handle {", "(handle {"),
            ("get(0) +", "get(0)) +"),
        ),
    ),
    Entry(
        "C0109",
        "An arm removes another module's private label",
        "A row knows a declared effect by its name alone. An arm for a label does not share its"
        " name with a private label of a module that is imported, directly or not.",
        "That module keeps its label private so that no other can remove it from a row.",
        example(
            """
            use Till
            effect Spends
            fn shop() → () ! {Tool<Till.Pay>} = handle { Spends → λ_ → () } in Till.pay(1)
            """,
            ("use Till\neffect Spends", "use Till\nuse Till.{Spends}"),
            ("effect Spends", "pub effect Spends"),
            till="effect Spends\npub tool Pay : Int → () ! {Spends}",
        ),
    ),
    Entry(
        "C0110",
        "An installed handler can outlive the `install` that it needs",
        "An installed handler may call the tools of an enclosing `install`. No lambda stands"
        " between the two blocks if a function can leave the outer one, in its result, in an"
        " error or in a message.",
        "A lambda does not remember handlers. Called after the outer block has ended, it would"
        " install a handler that crashes.",
        example(
            """
            tool Rate : Int → Int
            tool Quote : Int → Int
            fn setup() ! {Install} =
              install { Tool<Rate> → λn → n } in λ_ →
              install { Tool<Quote> → rate } in ()
            """,
            ("setup() ! {Install} =", "setup() = λ_ →"),
            ("in λ_ →", "in"),
        ),
    ),
)
