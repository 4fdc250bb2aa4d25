"""Raising and building diagnostics while a declaration is checked."""

from __future__ import annotations

from hird_queries.diagnostic import Diagnostic, Related
from hird_queries.syntax.tree import Node
from hird_queries.wording import counted


class Stop(Exception):
    """Abandons the unit being checked: a body, a signature, one constructor's fields."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic.code)
        self.diagnostic = diagnostic


def at(
    node: Node,
    code: str,
    message: str,
    label: str = "",
    help: str | None = None,
    related: tuple[Related, ...] = (),
) -> Diagnostic:
    return Diagnostic(code, node.start, node.end, message, label, help, related)


def also(node: Node, message: str) -> tuple[Related, ...]:
    return (Related(message, node.start, node.end),)


def wrong_count(
    node: Node, code: str, subject: str, noun: str, expected: int, given: int, help: str | None
) -> Diagnostic:
    message = f"{subject} takes {counted(expected, noun)}, but is given {given}"
    return Diagnostic(
        code,
        node.start,
        node.end,
        message,
        f"expected {counted(expected, noun)}",
        help,
        expected=(("count", expected),),
        actual=(("count", given),),
    )


def type_too_large(node: Node) -> Diagnostic:
    return at(
        node,
        "C0103",
        "a type here grows too large: written out, it has more than 100,000 parts",
        "its type keeps growing",
        "give the repeated part a name with `type`, so that it is not copied each time",
    )
