"""Codes for the rules of a manifest. Their examples would not be Hirð."""

from typing import Final

from hird_queries.explain.entry import Entry

ENTRIES: Final = (
    Entry(
        "C0200",
        "Two rules have one name",
        "Each `[[rule]]` of `hird.toml` has a `name` of its own.",
        "A breach is reported under that name.",
    ),
    Entry(
        "C0201",
        "A rule names nothing",
        "A rule's `tool` and `after` each name a tool, and its `through` a function or an extern,"
        " with the module's whole path: `Billing.Refund`, `Std.Sys.Print`.",
        "A rule about a tool that has been renamed would hold for ever, and guard nothing.",
    ),
    Entry(
        "C0202",
        "A forbidden tool is reached",
        "No process can call the `tool` of a rule that has neither `through` nor `after`, whatever"
        " would serve the call.",
        "A lock can be updated in passing. A rule holds until somebody edits the manifest.",
    ),
    Entry(
        "C0203",
        "A call can miss its handler",
        "The handlers that serve each call of a rule's `tool` include its `through`. An actor uses"
        " the `install` blocks that are open when it makes the call, so start it and send to it"
        " inside the block of that handler, and keep that block open to the end of `main`. A"
        " `handle` around the call itself needs no such care.",
        "An approval protects only the calls that pass it.",
    ),
    Entry(
        "C0204",
        "A call can follow an influence",
        "No process calls a rule's `tool` once a call of its `after` could have influenced it: by"
        " the process's own order, an actor's state, a message, a reply or a task's result. Make"
        " the call first, or in an actor that hears nothing from those that make the other.",
        "Text from outside can steer a model, and so whatever the process does next.",
    ),
)
