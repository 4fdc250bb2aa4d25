"""Codes for tests."""

from typing import Final

from hird_queries.explain.entry import Entry, example

ENTRIES: Final = (
    Entry(
        "C0270",
        "Two tests have one name",
        "The tests of a module have distinct names.",
        "A report, an editor and the command that repeats a failure all know a test by its name.",
        example(
            """
            test "it adds" = if 1 + 1 == 2 then () else crash!("no")
            test "it adds" = if 2 * 2 == 4 then () else crash!("no")
            """,
            ('adds" = if 2', 'multiplies" = if 2'),
        ),
    ),
    Entry(
        "C0271",
        "`Test.calls` needs a tool",
        "`Test.calls` is called with the name of a tool's function, and that tool is not generic.",
        "Only the calls of tools are kept, and they come back as a list of one type.",
        example(
            """
            use Std.Test
            tool Pay : Int → ()
            test "nothing is paid" = Test.equal(Test.calls(λcents → pay(cents)), [])
            """,
            ("λcents → pay(cents)", "pay"),
        ),
    ),
)
