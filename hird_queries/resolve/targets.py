"""What a written name can mean, and the places where one is written."""

from __future__ import annotations

from typing import Literal, NamedTuple

from hird_queries.ids import DeclId
from hird_queries.resolve.symbols import Namespace

Space = Namespace | Literal["local", "type_variable", "row_variable", "child", "module"]
"""A `qualifier` is the `Q` of `use M as Q`. Without `as`, the qualifier is the `module` itself."""

OccurrenceKind = Literal[
    "definition",
    "parameter",
    "qualifier",
    "call",
    "reference",
    "handler",
    "pattern",
    "type",
    "effect",
    "spawn",
    "supervise",
    "child",
    "import",
]
"""How a name is used. A `parameter` is the definition of a function's or a lambda's."""


class Target(NamedTuple):
    """The thing that a name means. Unless it is local, edits to its declaration leave it equal."""

    space: Space
    name: str
    decl: DeclId | None = None
    """What declares it: None for a module or a predeclared name."""
    binder: int | None = None
    """Where `decl` binds a local or a variable of a type or row, from its first token."""


class Occurrence(NamedTuple):
    start: int
    end: int
    target: Target
    kind: OccurrenceKind
    qualified: bool = False

    @property
    def defines(self) -> bool:
        return self.kind in ("definition", "parameter")

    def moved(self, distance: int) -> Occurrence:
        start, end, target, kind, qualified = self
        return Occurrence(start + distance, end + distance, target, kind, qualified)


class Location(NamedTuple):
    module: str
    start: int
    end: int
