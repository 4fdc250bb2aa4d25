"""Which values a list of patterns misses, and which patterns add nothing (Maranget's test)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from hird_queries.types.definitions import Family

MAX_CASES: Final = 7
MAX_STEPS: Final = 3_000_000
MAX_DEPTH: Final = 80_000
NIL: Final = "[]"
CONS: Final = "[..]"
TUPLE: Final = "()"
LIST_FAMILY: Final[Family] = ((NIL, 0), (CONS, 2))


class TooComplexError(Exception):
    """Deciding coverage would take more than `MAX_STEPS`, or go deeper than `MAX_DEPTH`."""


class Shape:
    """A constructor or literal pattern. `None` in its place is a wildcard."""

    __slots__ = ("family", "fields", "tag")

    def __init__(self, tag: str, fields: tuple[Shape | None, ...], family: Family | None) -> None:
        self.tag = tag
        self.fields = fields
        self.family = family
        """All constructors of the type, or None if there is no end to them."""


Vector = tuple[Shape | None, ...]


def tuple_shape(fields: Vector) -> Shape:
    return Shape(TUPLE, fields, ((TUPLE, len(fields)),))


def list_shape(elems: list[Shape | None], rest: Shape | None) -> Shape | None:
    for elem in reversed(elems):
        rest = Shape(CONS, (elem, rest), LIST_FAMILY)
    return rest


class _Column:
    """The rows of a matrix, grouped by what they ask of the first column."""

    def __init__(self, rows: list[Vector]) -> None:
        self.family: Family | None = None
        self.tested: dict[str, list[Vector]] = {}
        self.untested: list[Vector] = []
        for row in rows:
            self.add(row)

    def add(self, row: Vector) -> None:
        head = row[0]
        if head is None:
            self.untested.append(row[1:])
        else:
            self.family = head.family
            self.tested.setdefault(head.tag, []).append(head.fields + row[1:])

    def absent(self) -> list[tuple[str, int]]:
        return [ctor for ctor in self.family or () if ctor[0] not in self.tested]

    def specialised(self, tag: str, arity: int) -> list[Vector]:
        blanks = (None,) * arity
        return self.tested.get(tag, []) + [blanks + row for row in self.untested]


class Coverage:
    def __init__(self) -> None:
        self._steps = 0

    def unreachable(self, arms: list[Shape | None]) -> list[int]:
        """The positions of the arms that match nothing beyond those above them."""
        found: list[int] = []
        above = _Column([])
        for position, arm in enumerate(arms):
            if self._adds_to(above, (arm,), 0):
                above.add((arm,))
            else:
                found.append(position)
        return found

    def missing(self, arms: list[Shape | None], family: Family | None) -> list[str]:
        """Up to `MAX_CASES` unmatched cases, sorted. `family` matters only if there is no arm."""
        return [show_case(case) for case in self.missing_shapes(arms, family)]

    def missing_shapes(self, arms: list[Shape | None], family: Family | None) -> list[Shape | None]:
        """The cases of `missing`, as patterns."""
        if arms:
            cases = [case[0] for case in self._missing([(arm,) for arm in arms], 1, MAX_CASES, 0)]
        elif family is None:
            cases = [None]
        else:
            cases = [Shape(tag, (None,) * arity, family) for tag, arity in family[:MAX_CASES]]
        return sorted(cases, key=show_case)

    def _covered(self, rows: list[Vector], depth: int) -> bool:
        """Whether a row matches anything. Asking first keeps wide matrices from branching."""
        self._steps += len(rows) + 1
        if self._steps > MAX_STEPS or depth > MAX_DEPTH:
            raise TooComplexError
        return any(not any(row) for row in rows)

    def _useful(self, rows: list[Vector], vector: Vector, depth: int) -> bool:
        if not rows:
            return True
        return not self._covered(rows, depth) and self._adds_to(_Column(rows), vector, depth + 1)

    def _adds_to(self, column: _Column, vector: Vector, depth: int) -> bool:
        head, rest = vector[0], vector[1:]
        if head is not None:
            rows = column.specialised(head.tag, len(head.fields))
            return self._useful(rows, head.fields + rest, depth)
        if column.family is None or column.absent():
            return self._useful(column.untested, rest, depth)
        return any(
            self._useful(column.specialised(tag, arity), (None,) * arity + rest, depth)
            for tag, arity in column.family
        )

    def _missing(self, rows: list[Vector], width: int, limit: int, depth: int) -> list[Vector]:
        if not rows:
            return [(None,) * width]
        if self._covered(rows, depth):
            return []
        column = _Column(rows)
        family, absent = column.family, column.absent()
        if family is None or absent:
            heads = [Shape(tag, (None,) * arity, family) for tag, arity in absent[:limit]]
            firsts: Vector = tuple(heads) or (None,)
            rests = self._missing(column.untested, width - 1, limit, depth + 1)
            return [(first, *rest) for first in firsts for rest in rests][:limit]
        found: list[Vector] = []
        for tag, arity in family:
            inner = column.specialised(tag, arity)
            for case in self._missing(inner, width - 1 + arity, limit - len(found), depth + 1):
                found.append((Shape(tag, case[:arity], family), *case[arity:]))
            if len(found) == limit:
                break
        return found


def show_case(shape: Shape | None, spell: Callable[[Shape], str] = lambda ctor: ctor.tag) -> str:
    """A case as a pattern. `spell` names its constructors."""
    if shape is None:
        return "_"
    if shape.tag in (NIL, CONS):
        elems: list[str] = []
        rest: Shape | None = shape
        while rest is not None and rest.tag == CONS:
            elems.append(show_case(rest.fields[0], spell))
            rest = rest.fields[1]
        return f"[{', '.join(elems if rest is not None else [*elems, '.._'])}]"
    fields = ", ".join([show_case(field, spell) for field in shape.fields])
    if shape.tag == TUPLE:
        return f"({fields},)" if len(shape.fields) == 1 else f"({fields})"
    return f"{spell(shape)}({fields})" if fields else spell(shape)
