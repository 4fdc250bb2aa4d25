"""Looking through parentheses, which the tree keeps for the formatter and for spans."""

from __future__ import annotations

from hird_queries.names import is_variable
from hird_queries.syntax import tree


def bare_expr(node: tree.Expr) -> tree.Expr:
    while isinstance(node, tree.Paren):
        node = node.inner
    return node


def bare_pattern(node: tree.Pattern) -> tree.Pattern:
    while isinstance(node, tree.ParenPat):
        node = node.inner
    return node


def alternatives_of(node: tree.Pattern) -> list[tree.Pattern]:
    """Those at the top of a pattern, without parentheses; or else the pattern itself."""
    node = bare_pattern(node)
    if not isinstance(node, tree.OrPat):
        return [node]
    return [found for inner in node.alternatives for found in alternatives_of(inner)]


def constructors_at_top(node: tree.Pattern) -> list[tree.CtorPat]:
    """Of a handler's first pattern, these are the messages that it takes."""
    return [found for found in alternatives_of(node) if isinstance(found, tree.CtorPat)]


def handler_name(node: tree.HandlerMember) -> str:
    """Its messages, as in `Pause | Resume`, or `_` if it names none."""
    return " | ".join([head.name.text for head in constructors_at_top(node.message)]) or "_"


def bare_type(node: tree.TypeExpr) -> tree.TypeExpr:
    while isinstance(node, tree.TypeParen):
        node = node.inner
    return node


def bare_variable(node: tree.TypeExpr) -> str | None:
    """The name of the type or row variable that a type consists of."""
    node = bare_type(node)
    if isinstance(node, tree.TypeName) and node.qualifier is None and not node.args:
        return node.name.text if is_variable(node.name.text) else None
    return None
