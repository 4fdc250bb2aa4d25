"""The stable keys of queries. None holds a position, so moving text changes none."""

from typing import Final, Literal, NamedTuple

DeclKind = Literal[
    "module",
    "use",
    "fn",
    "type",
    "alias",
    "effect",
    "effect_alias",
    "tool",
    "extern",
    "extern_module",
    "actor",
    "supervisor",
    "test",
    "stray",
]
"""What a piece's first tokens announce. `stray` is none of the others, or a late `module` line."""


class DeclId(NamedTuple):
    """One piece of a file, whether or not it parses."""

    module: str
    kind: DeclKind
    name: str
    """The name after the keyword (a `use`'s first segment, what a test's string says), or empty."""
    ordinal: int = 0
    """How many earlier pieces of the file have the same kind and name."""


KINDS_WITH_BODIES: Final = ("fn", "actor", "supervisor")
"""Of a program. A test has a body too, but is no part of one."""

TEST_LIBRARY: Final = "Std.Test"
