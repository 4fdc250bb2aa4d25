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
)
