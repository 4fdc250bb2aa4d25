"""The locals in scope at a place, read from the tree alone."""

from __future__ import annotations

from collections.abc import Iterator

from hird_queries.syntax import tree
from hird_queries.syntax.visit import children, descendants


def locals_at(declaration: tree.Decl, offset: int) -> dict[str, tree.Name | tree.BindPat]:
    """The locals in scope at an offset from the declaration's start, each with its binder."""
    found: dict[str, tree.Name | tree.BindPat] = {}
    node: tree.Node | None = declaration
    while node is not None:
        for binder in _binders(node, offset):
            found[binder.text if isinstance(binder, tree.Name) else binder.name] = binder
        node = next((child for child in children(node) if child.start <= offset <= child.end), None)
    return found


def _binders(node: tree.Node, offset: int) -> Iterator[tree.Name | tree.BindPat]:
    """What `node` itself binds at an offset inside it."""
    patterns: list[tree.Pattern] = []
    if isinstance(node, tree.FnDecl | tree.FnMember) and offset > node.signature.end:
        yield from (param.name for param in node.signature.params)
    elif isinstance(node, tree.Lambda) and offset > node.params[-1].end:
        yield from node.params
    elif isinstance(node, tree.MatchArm) and offset > node.pattern.end:
        patterns = [node.pattern]
    elif isinstance(node, tree.HandlerMember) and offset > node.state.end:
        patterns = [node.message, node.state]
    elif isinstance(node, tree.Chain):
        lets = [step for step in node.steps if isinstance(step, tree.LetStep)]
        patterns = [step.pattern for step in lets if step.end <= offset]
    for pattern in patterns:
        yield from (part for part in descendants(pattern) if isinstance(part, tree.BindPat))
