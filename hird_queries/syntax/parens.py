"""Looking through parentheses, which the tree keeps for the formatter and for spans."""

from __future__ import annotations

from hird_queries.syntax import tree


def bare_expr(node: tree.Expr) -> tree.Expr:
    while isinstance(node, tree.Paren):
        node = node.inner
    return node


def bare_pattern(node: tree.Pattern) -> tree.Pattern:
    while isinstance(node, tree.ParenPat):
        node = node.inner
    return node


def bare_type(node: tree.TypeExpr) -> tree.TypeExpr:
    while isinstance(node, tree.TypeParen):
        node = node.inner
    return node
