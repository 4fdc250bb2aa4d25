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
RECORD: Final = "{"
"""What a record's tag starts with. Its labels follow."""
EITHER: Final = "|"
"""The tag of alternatives, which are its fields."""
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


def record_shape(labels: tuple[str, ...], fields: Vector) -> Shape:
    tag = RECORD + " ".join(labels)
    return Shape(tag, fields, ((tag, len(fields)),))


def either_shape(alternatives: list[Shape | None]) -> Shape | None:
    return Shape(EITHER, tuple(alternatives), None) if all(alternatives) else None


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
        self.has_alternatives = False
        for row in rows:
            self.add(row)

    def add(self, row: Vector) -> None:
        head = row[0]
        if head is None:
            self.untested.append(row[1:])
        elif head.tag == EITHER:
            self.has_alternatives = True
            for alternative in head.fields:
                self.add((alternative, *row[1:]))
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
        self._has_alternatives = False
        self._settled: set[tuple[frozenset[Vector], Vector]] = set()
        """Rows, each with a vector that they cover. Alternatives lead to the same rows by many
        ways, and asking each time would take exponential time."""

    def unreachable(self, arms: list[Shape | None], guarded: list[bool]) -> list[int]:
        """The positions of the arms that match nothing beyond the unguarded ones above them."""
        found: list[int] = []
        above = _Column([])
        for position, arm in enumerate(arms):
            if not self._adds_to(above, (arm,), 0):
                found.append(position)
            elif not guarded[position]:
                above.add((arm,))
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
        if self._covered(rows, depth) or self._is_settled(rows, vector):
            return False
        useful = self._adds_to(self._column(rows), vector, depth + 1)
        if not useful:
            self._settle(rows, vector)
        return useful

    def _column(self, rows: list[Vector]) -> _Column:
        return _Column(list(dict.fromkeys(rows)) if self._has_alternatives else rows)

    def _is_settled(self, rows: list[Vector], vector: Vector) -> bool:
        return self._has_alternatives and (frozenset(rows), vector) in self._settled

    def _settle(self, rows: list[Vector], vector: Vector) -> None:
        if self._has_alternatives:
            self._settled.add((frozenset(rows), vector))

    def _adds_to(self, column: _Column, vector: Vector, depth: int) -> bool:
        head, rest = vector[0], vector[1:]
        self._has_alternatives |= column.has_alternatives
        if head is not None and head.tag == EITHER:
            self._has_alternatives = True
            return any(self._adds_to(column, (it, *rest), depth + 1) for it in head.fields)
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
        if self._covered(rows, depth) or self._is_settled(rows, (None,) * width):
            return []
        column = self._column(rows)
        self._has_alternatives |= column.has_alternatives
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
        if not found:
            self._settle(rows, (None,) * width)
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
    if shape.tag.startswith(RECORD):
        pairs = list(zip(shape.tag[1:].split(), shape.fields, strict=True))
        shown = [pair for pair in pairs if pair[1] is not None] or pairs
        entries = [f"{label}: {show_case(field, spell)}" for label, field in shown]
        return f"{{ {', '.join(entries if len(shown) == len(pairs) else [*entries, '..'])} }}"
    fields = ", ".join([show_case(field, spell) for field in shape.fields])
    if shape.tag == TUPLE:
        return f"({fields},)" if len(shape.fields) == 1 else f"({fields})"
    return f"{spell(shape)}({fields})" if fields else spell(shape)
