"""Letting a function with a smaller row stand where a larger one is expected.

Two types can differ only in the rows of the functions in them, and in that a function of no
parameters is as good as one of a unit. Everything else is unified. No constraint is kept for later,
so types that are equal solve their variables exactly as unification does.
"""

from __future__ import annotations

from hird_db import Database
from hird_queries.types.display import in_display_order
from hird_queries.types.terms import (
    MAX_TYPE_SIZE,
    UNIT,
    UNKNOWN_TAIL,
    Con,
    Effect,
    Fn,
    Row,
    RowVar,
    Tail,
    Term,
    Type,
    TypeTooLargeError,
    Var,
)
from hird_queries.types.unify import RowMismatch, Unifier, UnifyError
from hird_queries.types.variance import COVARIANT, INVARIANT, variances
from hird_queries.types.walk import SOLVED, final_tail, find, parts, same_shape, with_parts


class Fitter:
    """Its methods raise `UnifyError`, and the bindings made before that stay."""

    def __init__(self, db: Database, unifier: Unifier) -> None:
        self.db = db
        self.unifier = unifier
        self.named: set[Tail] = set()
        """The row variables of the signature. They are closed only as a last resort."""
        self.rigid = False
        """Whether the body must leave those unsolved, as it must under a result type."""
        self._merging = False
        self._sparing = False
        self._budget = 0

    def fit(self, expected: Type, found: Type, sparing: bool) -> None:
        """With `sparing`, fail rather than narrow a row variable of the signature."""
        self._merging, self._sparing, self._budget = False, sparing, MAX_TYPE_SIZE
        self._types(expected, found, COVARIANT)

    def merge(self, first: Type, second: Type, variance: int) -> Type:
        """The smallest type that both fit; or, if contravariant, the largest that fits both."""
        self._merging, self._sparing, self._budget = True, False, MAX_TYPE_SIZE
        return self._types(first, second, variance)

    def merge_rows(self, first: Row, second: Row, variance: int) -> Row:
        """Likewise: the union of two rows, or what they have in common."""
        self._merging, self._sparing = True, False
        return self._rows(first, second, variance)

    def _types(self, first: Type, second: Type, variance: int) -> Type:
        first, second = find(first), find(second)
        if first is second:
            return first
        if isinstance(first, Fn) and isinstance(second, Fn) and variance != INVARIANT:
            first, second = self._with_unit(first, second), self._with_unit(second, first)
        if variance == INVARIANT or _is_flat(first) or not same_shape(first, second):
            self.unifier.unify(first, second)
            return first
        own, others = parts(first), parts(second)
        self._budget -= len(own)
        if self._budget < 0:
            raise TypeTooLargeError
        merged: list[Term] = []
        changed = False
        for index, sign in enumerate(variances(self.db, first)):
            part, other = own[index], others[index]
            if part is other:
                merged.append(part)
            elif isinstance(part, Row) and isinstance(other, Row):
                merged.append(self._rows(part, other, variance * sign))
                changed = changed or merged[-1] is not part
            elif not isinstance(part, (Row, Effect)) and not isinstance(other, (Row, Effect)):
                merged.append(self._types(part, other, variance * sign))
                changed = changed or merged[-1] is not find(part)
        return with_parts(first, merged) if changed and self._merging else first

    def _with_unit(self, function: Fn, other: Fn) -> Fn:
        """A function of no parameters as one of a unit, if that is what the other is."""
        if function.params or len(other.params) != 1:
            return function
        param = find(other.params[0])
        if isinstance(param, Var) or param == UNIT:
            return Fn((UNIT,), function.result, function.row)
        return function

    def _rows(self, first: Row, second: Row, variance: int) -> Row:
        if first is second:
            return first
        left, right = SOLVED.row(first), SOLVED.row(second)
        if variance == INVARIANT or left.tail is UNKNOWN_TAIL or right.tail is UNKNOWN_TAIL:
            self.unifier.unify_rows(first, second)
            return first
        if left.effects and right.effects and not (left.ground and right.ground):
            self.unifier.surplus(left, right)  # which may solve a tail too
            left, right = SOLVED.row(left), SOLVED.row(right)
        if self._merging:
            merged = self._union(left, right) if variance > 0 else self._common(left, right)
            return first if merged == left else merged
        self._contain(left, right, variance == COVARIANT)
        return first

    def _contain(self, expected: Row, found: Row, covariant: bool) -> None:
        """Make one row hold the other: `expected` is the larger one if covariant."""
        larger, smaller = (expected, found) if covariant else (found, expected)
        spare, extra = self.unifier.surplus(larger, smaller)
        outer, inner = larger.tail, smaller.tail
        if extra and (outer is None or outer is inner):
            raise RowMismatch(expected, found, in_display_order(extra)[0], covariant)
        if outer is inner or (inner is None and not extra and outer in self.named):
            return
        if self._sparing and (
            (self._is_fixed(outer) and (extra or self._is_fixed(inner)))
            or (outer is None and inner in self.named and (self.rigid or not spare))
        ):
            raise UnifyError
        if outer is not None and not self._is_flexible(inner):
            spare = ()
        self.unifier.unify_rows(Row(spare, outer), Row(extra, inner))

    def _union(self, first: Row, second: Row) -> Row:
        only_first, only_second = self.unifier.surplus(first, second)
        # A tail that is yet to be chosen takes the other's effects in, so `handle` can see them.
        for tail, lacking in ((first.tail, only_second), (second.tail, only_first)):
            if lacking and self._is_flexible(tail) and first.tail is not second.tail:
                self.unifier.unify_rows(Row((), tail), Row(lacking, self.unifier.fresh_tail()))
        one, other = final_tail(first.tail), final_tail(second.tail)
        if isinstance(one, RowVar) and isinstance(other, RowVar):
            self.unifier.merge_tails(one, other)
        return SOLVED.row(Row(first.effects + only_second, other if one is None else one))

    def _common(self, first: Row, second: Row) -> Row:
        if first.tail is second.tail or not (
            self._is_flexible(first.tail) or self._is_flexible(second.tail)
        ):
            shared = tuple([effect for effect in first.effects if effect in second.effects])
            return Row(shared, first.tail if first.tail is second.tail else None)
        flexible = self._is_flexible(first.tail)
        self._contain(first, second, flexible)
        return second if flexible else first

    def _is_fixed(self, tail: Tail | None) -> bool:
        return self.rigid and tail in self.named

    def _is_flexible(self, tail: Tail | None) -> bool:
        return tail is not None and not self._is_fixed(tail)


def _is_flat(type_: Type) -> bool:
    """Whether it plainly has no function in it, so that no variance need be looked up."""
    if not isinstance(type_, Con):
        return type_.size == 1
    for arg in type_.args:
        solved = find(arg)
        if solved.size > 1:
            return False
    return True
