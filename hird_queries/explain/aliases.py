"""Codes for inferred rows, effect aliases and row parameters."""

from typing import Final

from hird_queries.explain.entry import Entry, example

ENTRIES: Final = (
    Entry(
        "C0130",
        "This row must be written",
        "`! {..}` is for private functions, and for the members and summary of a private actor."
        " `main` and anything `pub` list their effects, or name them with an effect alias.",
        "What a program or a module may do is stated in its source, so that an edit of a body"
        " cannot widen it unseen.",
        example(
            """
            tool Log : String → ()
            pub fn greet() → () ! {..} = log("hello")
            """,
            ("{..}", "{Tool<Log>}"),
        ),
    ),
    Entry(
        "C0131",
        "No body to infer a row from",
        "`! {..}` cannot be the row of a function type, a tool or an extern. A row after"
        " `→ A → B` belongs to the type `A → B`, unless that is in parentheses.",
        "Only a body says which effects there are.",
        example(
            "pub fn run(step: Int → Int ! {..}) → Int = step(1)",
            ("! {..}) → Int", "! {r}) → Int ! {r}"),
        ),
    ),
    Entry(
        "C0132",
        "A row and a type are mixed up",
        "A parameter that its declaration puts in a row stands for a row. It takes a row in"
        " braces, an effect alias or a row variable, and cannot also be used as a type. Any"
        " other parameter takes a type.",
        "A type's row argument says what the functions in its values perform.",
        example(
            """
            pub type Job<r> = Job(Int → Int ! {r})
            pub fn idle() → Job<Int> = Job(λn → n)
            """,
            ("Job<Int>", "Job<{}>"),
        ),
    ),
    Entry(
        "C0133",
        "An inferred row has no end",
        "A function that calls itself at an ever larger type, and performs an effect of that"
        " type, would have infinitely many effects. Make the recursive call at the same type.",
        "Every row stays a finite set of effects that can be listed and reviewed.",
        example(
            """
            fn tell(pid: Pid<a>, x: a) → () ! {..} = send(pid, x); tell(crash!("no pid"), [x])
            """,
            ('crash!("no pid"), [x]', "pid, x"),
        ),
    ),
    Entry(
        "C0134",
        "An effect alias's name is taken",
        "An effect alias starts with a capital, and shares its name with no other alias and no"
        " effect in its module, whether built in, declared or imported.",
        "A name in a row means one thing.",
        example(
            """
            pub effect Audit
            pub effect alias Audit = {Clock}
            """,
            ("alias Audit", "alias Timed"),
        ),
    ),
    Entry(
        "C0135",
        "An arm names an effect alias",
        "An arm of `handle` or `install` serves one effect. An alias names a row, so write an"
        " arm for each of its effects.",
        "Each effect needs a handler of its own type.",
        example(
            """
            tool Log : String → ()
            pub effect alias Logs = {Tool<Log>}
            pub fn quiet() → () = handle { Logs → λ_ → () } in log("hello")
            """,
            ("{ Logs →", "{ Tool<Log> →"),
        ),
    ),
)
