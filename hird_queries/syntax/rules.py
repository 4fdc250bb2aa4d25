"""The grammar as parsimonious loads it, and the questions that the generator asks of it.

Only the generator and the tests import this: the compiler itself runs without parsimonious.
"""

from __future__ import annotations

import ast
import inspect
from functools import cache
from importlib.resources import files
from typing import Any, Final, TypeAlias, get_args

from parsimonious.expressions import Literal, Lookahead, OneOf, Quantifier, Sequence
from parsimonious.grammar import TokenGrammar

from hird_queries.syntax import actions, tree

Rule: TypeAlias = Any
"""A parsimonious expression. Those that the grammar defines have a `name`; their parts do not."""

LEVELS: Final = frozenset(
    {"type_args", "type_parens", "type_record", "row", "sub_patterns", "pattern_parens"}
    | {"list_pattern", "let_step", "if_step", "handle_step", "install_step", "inner_chain"}
    | {"call", "parens", "list", "record", "match", "lambda", "negate", "message_form", "crash"}
    | {"request", "schedule", "spawn", "child", "interpolation", "record_pattern"}
    | {"piped_message", "piped_request", "piped_schedule"}
)
"""The rules that count toward the nesting limit."""

_SUMMARIES: Final = {
    "expr": "expression",
    "operand": "expression",
    "type_app": "type expression",
    "stage": "expression",
    "type_arg": "type expression",
    "pattern": "pattern",
    "single_pattern": "pattern",
    "parameter": "name",
    "entry": "label",
    "field_pattern": "label",
    "declaration": "declaration",
    "exported": "declaration",
    "name": "name",
    "label": "label",
    "field_label": "label",
}
"""The rules that a syntax error names, instead of listing the tokens that start them."""


def load_grammar() -> Any:
    return TokenGrammar(files(__package__).joinpath("grammar.peg").read_text(encoding="utf-8"))


def is_token(rule: Rule) -> bool:
    """Is it one token, of one kind or several, with one way to build its value?"""
    if isinstance(rule, OneOf):
        return all(is_token(member) for member in rule.members) and (
            rule.name in actions.ACTIONS or not any(value_type(m) for m in rule.members)
        )
    return isinstance(rule, Literal)


def is_ladder(rule: Rule) -> bool:
    """Is it `a = b c*`, which is just its `b` when no `c` follows?"""
    if not (rule.name and isinstance(rule, Sequence) and len(rule.members) == 2):
        return False
    base, rest = rule.members
    return bool(base.name and not rest.name and is_repeat(rest) and is_nullable(rest))


def is_repeat(rule: Rule) -> bool:
    return isinstance(rule, Quantifier) and rule.max > 1


def is_nullable(rule: Rule) -> bool:
    return isinstance(rule, Quantifier) and rule.min == 0


def _leading(rule: Rule) -> list[Rule]:
    """The parts of a compound rule that can see its first token."""
    if not isinstance(rule, Sequence):
        return list(rule.members)
    parts = []
    for member in rule.members:
        if not isinstance(member, Lookahead):
            parts.append(member)
            if not is_nullable(member):
                break
    return parts


def first(rule: Rule) -> frozenset[str]:
    """The kinds of token that can start it."""
    if isinstance(rule, Literal):
        return frozenset({rule.literal})
    return frozenset().union(*map(first, _leading(rule)))


def expected(rule: Rule) -> tuple[str, ...]:
    """Like `first`, in the words of a syntax error."""
    if rule.name in _SUMMARIES:
        return (_SUMMARIES[rule.name],)
    if isinstance(rule, Literal):
        return (rule.literal,)
    return tuple(dict.fromkeys(word for part in _leading(rule) for word in expected(part)))


def value_type(rule: Rule) -> str | None:
    """The annotation for its value, or None if it has no value."""
    action = actions.ACTIONS.get(rule.name)
    if action is not None:
        name = action.__name__ if inspect.isclass(action) else _result_types()[action.__name__]
        name = name.removeprefix("tree.")
        own = f"tree.{name}" if hasattr(tree, name) else f"actions.{name}"
        return _union([own, value_type(rule.members[0])]) if is_ladder(rule) else own
    if isinstance(rule, Literal | Lookahead):
        return None
    types = [value_type(member) for member in rule.members]
    valued = [found for found in types if found]
    if not valued:
        return None
    if isinstance(rule, OneOf):
        return _union(types)
    (only,) = valued  # A sequence of several values needs an action.
    if isinstance(rule, Quantifier):
        return f"tuple[{only}, ...]" if is_repeat(rule) else f"{only} | None"
    return only


@cache
def _result_types() -> dict[str, str]:
    """Read from the source, because a compiled function keeps no annotations."""
    source = files("hird_queries.syntax").joinpath("actions.py").read_text(encoding="utf-8")
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return {node.name: ast.unparse(node.returns) for node in functions if node.returns}


def _union(types: list[str | None]) -> str:
    names = list(dict.fromkeys(found or "None" for found in types))
    classes = {kind for name in names for kind in _classes(name.removeprefix("tree."))}
    # A union that spells out a few literals is kept: patterns accept no other expression.
    if len(names) > 1 and not classes <= {tree.IntLit, tree.FloatLit, tree.StringLit}:
        for union in ("NamedDecl", "Decl", "Step", "TypeExpr", "Pattern", "Expr"):
            if classes <= set(_classes(union)):
                return f"tree.{union}"
    return " | ".join(names)


def _classes(name: str) -> tuple[type, ...]:
    """The members of the tree's union of that name, or else the one class."""
    found = getattr(tree, name, object)
    return get_args(found) or (found,)
