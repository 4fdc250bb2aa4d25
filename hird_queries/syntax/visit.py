"""Walking a syntax tree without knowing its node types."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from hird_queries.syntax import tree
from hird_queries.syntax.tree import Node

_FIELDS: Final[dict[type[Node], tuple[str, ...]]] = {
    kind: kind.__match_args__[2:]  # all but the span
    for kind in vars(tree).values()
    if isinstance(kind, type) and issubclass(kind, Node)
}


def children(node: Node) -> list[Node]:
    """The nodes directly inside one, field by field."""
    found: list[Node] = []
    for name in _FIELDS[type(node)]:
        value = getattr(node, name)
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, tuple):
            found += value
    return found


def descendants(node: Node) -> Iterator[Node]:
    """The node and everything inside it, each before its children."""
    work = [node]
    while work:
        item = work.pop()
        yield item
        work += reversed(children(item))
