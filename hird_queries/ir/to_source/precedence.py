"""Where an expression needs parentheses."""

from __future__ import annotations

from typing import Final, NamedTuple, assert_never

from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_expr

_SEQUENCE, _DISJUNCTION, _COMPARISON, _UNARY, _POSTFIX = 1, 2, 4, 9, 10
_LEVELS: Final = {
    symbol: level
    for level, symbols in enumerate(
        ["∨", "∧", "== != < <= > >=", "|>", "++", "+ -", "* / %"], _DISJUNCTION
    )
    for symbol in symbols.split()
}


class Place(NamedTuple):
    level: int
    """The loosest syntax allowed here."""
    last: bool
    """Whether nothing follows that a `let`, `λ`, `if` or `handle` would take in."""


DELIMITED: Final = Place(_SEQUENCE, last=True)
BEFORE_SEMICOLON: Final = Place(_DISJUNCTION, last=False)
BEFORE_SUFFIX: Final = Place(_POSTFIX, last=False)
BEFORE_PIPE: Final = Place(_LEVELS["|>"], last=False)


def operand_places(node: tree.Operators | tree.Negate, last: bool) -> list[tuple[tree.Expr, Place]]:
    if isinstance(node, tree.Negate):
        return [(node.operand, Place(_UNARY, last))]
    level = _LEVELS[node.operators[0].text]
    first, *middle, final = node.operands
    return [
        (first, Place(level + (level == _COMPARISON), last=False)),  # comparisons do not chain
        *[(operand, Place(level + 1, last=False)) for operand in middle],
        (final, Place(level + 1, last)),
    ]


def needs_parentheses(node: tree.Expr, place: Place) -> bool:
    match node:
        case tree.Paren():
            return needs_parentheses(bare_expr(node), place)
        case tree.Chain(steps=(tree.SeqStep(), *_)):
            return place.level > _SEQUENCE
        case tree.Chain() | tree.Lambda():
            return not place.last
        case tree.Operators():
            return _LEVELS[node.operators[0].text] < place.level
        case tree.Pipeline():
            return _LEVELS["|>"] < place.level
        case tree.Interpolation() | tree.Piped():
            return False
        case tree.Negate():
            return place.level > _UNARY
        case tree.Var() | tree.IntLit() | tree.FloatLit() | tree.StringLit() | tree.Postfix():
            return False
        case tree.TupleExpr() | tree.ListExpr() | tree.RecordExpr() | tree.Match() | tree.Form():
            return False
        case _:
            assert_never(node)
