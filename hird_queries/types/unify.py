"""Unification of types and of effect rows."""

from __future__ import annotations

from typing import assert_never

from hird_queries.types.display import in_display_order
from hird_queries.types.terms import (
    MAX_TYPE_SIZE,
    UNKNOWN,
    UNKNOWN_ROW,
    UNKNOWN_TAIL,
    Con,
    Effect,
    Fn,
    Param,
    Record,
    Row,
    RowArg,
    RowVar,
    Term,
    Tuple,
    Type,
    TypeTooLargeError,
    Unknown,
    Var,
)
from hird_queries.types.walk import SOLVED, Supply, find, open_parts


class UnifyError(Exception):
    """Two terms do not unify. The bindings made before the failure stay."""


class TypeMismatch(UnifyError):
    def __init__(self, expected: Type, found: Type) -> None:
        super().__init__()
        self.expected = expected
        self.found = found


class RowMismatch(UnifyError):
    def __init__(self, expected: Row, found: Row, offending: Effect, extra: bool) -> None:
        super().__init__()
        self.expected = expected
        self.found = found
        self.offending = offending
        self.extra = extra
        """Whether the found row has the effect, as against lacking it."""


class InfiniteType(UnifyError):
    def __init__(self, variable: Var, solution: Type) -> None:
        super().__init__()
        self.variable = variable
        self.solution = solution


class InfiniteRow(UnifyError):
    def __init__(self, variable: RowVar, solution: Row) -> None:
        super().__init__()
        self.variable = variable
        self.solution = solution


class Unifier(Supply):
    def __init__(self) -> None:
        super().__init__()
        self._budget = 0
        # While an attempt may have to be undone: each variable touched, with its old level.
        self._trail: list[tuple[Var | RowVar, int]] | None = None

    def unify(self, expected: Type, found: Type) -> None:
        self._budget = MAX_TYPE_SIZE
        self._unify(expected, found)

    def unify_rows(self, expected: Row, found: Row) -> None:
        self._budget = MAX_TYPE_SIZE
        self._unify_rows(expected, found)

    def try_effects(self, expected: Effect, found: Effect) -> bool:
        """Unify two effects, or else leave everything as it was."""
        self._budget = MAX_TYPE_SIZE
        return self._attempt(expected, found)

    def surplus(self, first: Row, second: Row) -> tuple[tuple[Effect, ...], tuple[Effect, ...]]:
        """The effects that only the one solved row has, and those that only the other has."""
        self._budget = MAX_TYPE_SIZE
        return self._surplus(first.effects, second.effects)

    def merge_tails(self, first: RowVar, second: RowVar) -> None:
        """Make two unsolved row variables one. The older lives on, since it may have a name."""
        older, younger = (first, second) if first.serial < second.serial else (second, first)
        if older is not younger:
            self._bind_tail(younger, Row((), older))

    def make_unknown(self, term: Term) -> None:
        """Unify with the unknown type or row: each unsolved variable becomes unknown."""
        if term.ground:
            return
        for part in open_parts(term):
            if isinstance(part, Var):
                self._touch(part)
                part.ref = UNKNOWN
            elif isinstance(part, RowVar):
                self._touch(part)
                part.ref = UNKNOWN_ROW

    def _unify(self, expected: Type, found: Type) -> None:
        expected, found = find(expected), find(found)
        if expected is found:
            return
        if isinstance(expected, Var):
            if isinstance(found, Var) and found.serial > expected.serial:
                self._bind(found, expected)
            else:
                self._bind(expected, found)
        elif isinstance(found, Var):
            self._bind(found, expected)
        elif isinstance(expected, Con) and isinstance(found, Con):
            if expected.name != found.name or expected.module != found.module:
                raise TypeMismatch(expected, found)
            if expected.args:
                self._unify_all(expected.args, found.args, expected, found)
        elif isinstance(expected, Fn) and isinstance(found, Fn):
            self._budget -= 1  # for the result, so that `() → () → …` is bounded too
            self._unify_all(expected.params, found.params, expected, found)
            self._unify(expected.result, found.result)
            self._unify_rows(expected.row, found.row)
        elif isinstance(expected, Tuple) and isinstance(found, Tuple):
            self._unify_all(expected.elems, found.elems, expected, found)
        elif isinstance(expected, Record) and isinstance(found, Record):
            if expected.labels != found.labels:
                raise TypeMismatch(expected, found)
            self._unify_all(expected.fields, found.fields, expected, found)
        elif isinstance(expected, RowArg) and isinstance(found, RowArg):
            self._unify_rows(expected.row, found.row)
        elif expected is UNKNOWN:
            self.make_unknown(found)
        elif found is UNKNOWN:
            self.make_unknown(expected)
        elif isinstance(expected, Param | Con | Fn | Tuple | Record | RowArg | Unknown):
            if expected != found:
                raise TypeMismatch(expected, found)
        else:
            assert_never(expected)

    def _unify_all(
        self, wanted: tuple[Type, ...], given: tuple[Type, ...], expected: Type, found: Type
    ) -> None:
        if len(wanted) != len(given):
            raise TypeMismatch(expected, found)
        self._budget -= len(wanted)
        if self._budget < 0:
            raise TypeTooLargeError
        for index, type_ in enumerate(wanted):
            self._unify(type_, given[index])

    def _bind(self, variable: Var, solution: Type) -> None:
        if isinstance(solution, Var):
            if solution.level > variable.level:
                self._touch(solution)
                solution.level = variable.level
        elif not solution.ground and not self._claim(solution, variable, variable.level):
            raise InfiniteType(variable, solution)
        if self._trail is not None:
            self._touch(variable)
        variable.ref = solution

    def _bind_tail(self, variable: RowVar, solution: Row) -> None:
        if not solution.ground and not self._claim(solution, variable, variable.level):
            raise InfiniteRow(variable, solution)
        self._touch(variable)
        variable.ref = solution

    def _claim(self, solution: Term, variable: object, level: int) -> bool:
        """Lower the solution's variables to `level`. False if `variable` is one of them."""
        for part in open_parts(solution):
            if part is variable:
                return False
            if isinstance(part, Var | RowVar) and part.level > level:
                self._touch(part)
                part.level = level
        return True

    def _touch(self, variable: Var | RowVar) -> None:
        if self._trail is not None:
            self._trail.append((variable, variable.level))

    def _attempt(self, expected: Effect, found: Effect) -> bool:
        if expected.head != found.head or len(expected.args) != len(found.args):
            return False
        outer = self._trail
        trail: list[tuple[Var | RowVar, int]] = []
        self._trail = trail
        try:
            for wanted, given in zip(expected.args, found.args, strict=True):
                self._unify(wanted, given)
        except UnifyError:
            for variable, level in reversed(trail):
                variable.ref, variable.level = None, level
            return False
        finally:
            self._trail = outer
        if outer is not None:
            outer += trail
        return True

    def _unify_rows(self, expected: Row, found: Row) -> None:
        if expected is found:
            return
        left, right = SOLVED.row(expected), SOLVED.row(found)
        if left.tail is UNKNOWN_TAIL or right.tail is UNKNOWN_TAIL:
            self.make_unknown(expected)
            self.make_unknown(found)
            return
        missing, extra = self._surplus(left.effects, right.effects)
        left_tail = left.tail if isinstance(left.tail, RowVar) else None
        right_tail = right.tail if isinstance(right.tail, RowVar) else None
        if (left_tail and left_tail.ref) or (right_tail and right_tail.ref):
            # Pairing the effects solved a tail.
            self._unify_rows(Row(missing, left_tail), Row(extra, right_tail))
            return
        same = left_tail is right_tail
        if (extra and (same or left_tail is None)) or (missing and (same or right_tail is None)):
            offending = in_display_order(extra or missing)[0]
            raise RowMismatch(left, right, offending, bool(extra))
        if same:
            return
        if left_tail is not None and right_tail is not None and bool(missing) == bool(extra):
            if missing:
                shared = self.fresh_tail()
                self._bind_tail(left_tail, Row(extra, shared))
                self._bind_tail(right_tail, Row(missing, shared))
            else:
                self.merge_tails(left_tail, right_tail)
        elif left_tail is not None and not missing:
            self._bind_tail(left_tail, Row(extra, right_tail))
        elif right_tail is not None:
            self._bind_tail(right_tail, Row(missing, left_tail))

    def _surplus(
        self, expected: tuple[Effect, ...], found: tuple[Effect, ...]
    ) -> tuple[tuple[Effect, ...], tuple[Effect, ...]]:
        """What is left of each side after cancelling equal effects and pairing the rest."""
        if not expected or not found:
            return expected, found
        shared = set(expected).intersection(found)
        missing: list[Effect] = []
        extra = list(in_display_order([effect for effect in found if effect not in shared]))
        for wanted in in_display_order([effect for effect in expected if effect not in shared]):
            for index, given in enumerate(extra):
                if self._attempt(wanted, given):
                    del extra[index]
                    break
            else:
                missing.append(wanted)
        return tuple(missing), tuple(extra)
