"""Types, effects and rows as values.

Terms are immutable, except that inference solves a `Var` or `RowVar` by setting its `ref`. Query
results hold no such variable: theirs are `Param`s, so they compare and hash by structure.

A term may remember the alias that it was written with, for display, and a record the order of its
fields, for schemas. `==` ignores both; `walk.as_written` is the comparison that does not.

`Type`, `Term` and `Tail` are closed unions: end a `match` on one with `assert_never`.
"""

from __future__ import annotations

from typing import Final

MAX_TYPE_SIZE: Final = 100_000


class TypeTooLargeError(Exception):
    """A type has more than `MAX_TYPE_SIZE` parts when written out."""


class _Measured:
    __slots__ = ("ground", "size")

    size: int
    ground: bool
    """Whether it holds no variable of any kind and nothing unknown, so that walks can skip it."""

    def _measure(self, parts: tuple[_Measured, ...]) -> None:
        size, ground = 1, True
        for part in parts:
            size += part.size
            if not part.ground:
                ground = False
        if size > MAX_TYPE_SIZE:
            raise TypeTooLargeError
        self.size = size
        self.ground = ground


class AliasName:
    """An alias that a term was written with. `alias_names.py` finds its arguments in the term."""

    __slots__ = ("body", "module", "name", "params")

    def __init__(self, module: str, name: str, params: tuple[str, ...], body: Type) -> None:
        self.module = module
        self.name = name
        self.params = params
        self.body = body
        """A `RowArg`, for an effect alias."""

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, AliasName)
            and (self.module, self.name, self.params) == (other.module, other.name, other.params)
            and (self.body is other.body or self.body == other.body)
        )

    def __hash__(self) -> int:
        return hash(self.name)


class Var(_Measured):
    """A flexible variable. `level` is the depth of the `let` that may generalise it."""

    __slots__ = ("generalised", "level", "ref", "serial")

    def __init__(self, level: int, serial: int) -> None:
        self.size = 1
        self.ground = False
        self.level = level
        self.serial = serial
        self.ref: Type | None = None
        self.generalised = False


class Param(_Measured):
    """A signature's named variable: quantified outside the declaration, rigid inside it."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.size = 1
        self.ground = False
        self.name = name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Param) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


class Unknown(_Measured):
    """What an error left undetermined. Its one instance is `UNKNOWN`."""

    __slots__ = ()

    def __init__(self) -> None:
        self.size = 1
        self.ground = False


class Con(_Measured):
    """A named type. `module` is empty for a predeclared one."""

    __slots__ = ("alias", "args", "module", "name")

    def __init__(
        self, module: str, name: str, args: tuple[Type, ...] = (), alias: AliasName | None = None
    ) -> None:
        self.alias = alias
        self.module = module
        self.name = name
        self.args = args
        self._measure(args)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Con)
            and self.name == other.name
            and self.module == other.module
            and self.args == other.args
        )

    def __hash__(self) -> int:
        return hash((self.name, self.args))


class Tuple(_Measured):
    __slots__ = ("alias", "elems")

    def __init__(self, elems: tuple[Type, ...], alias: AliasName | None = None) -> None:
        self.alias = alias
        self.elems = elems
        self._measure(elems)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tuple) and self.elems == other.elems

    def __hash__(self) -> int:
        return hash(self.elems)


class Record(_Measured):
    """`labels` are sorted and distinct, and `fields` are in their order."""

    __slots__ = ("alias", "fields", "labels", "order")

    def __init__(
        self,
        labels: tuple[str, ...],
        fields: tuple[Type, ...],
        order: tuple[str, ...],
        alias: AliasName | None = None,
    ) -> None:
        self.alias = alias
        self.order = order
        """The labels as they were written."""
        self.labels = labels
        self.fields = fields
        self._measure(fields)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Record)
            and self.labels == other.labels
            and self.fields == other.fields
        )

    def __hash__(self) -> int:
        return hash((self.labels, self.fields))


class Effect(_Measured):
    __slots__ = ("args", "head")

    def __init__(self, head: str, args: tuple[Type, ...] = ()) -> None:
        self.head = head
        self.args = args
        self._measure(args)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Effect) and self.head == other.head and self.args == other.args

    def __hash__(self) -> int:
        return hash((self.head, self.args))


class UnknownTail:
    """The end of a row that an error left undetermined. Its one instance is `UNKNOWN_TAIL`."""

    __slots__ = ()


class RowVar:
    __slots__ = ("level", "ref", "serial")

    def __init__(self, level: int, serial: int) -> None:
        self.level = level
        self.serial = serial
        self.ref: Row | None = None


class RowParam:
    """A signature's named row variable."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RowParam) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


class Row(_Measured):
    """A set of effects, closed if it has no tail."""

    __slots__ = ("aliases", "effects", "tail")

    def __init__(
        self,
        effects: tuple[Effect, ...],
        tail: Tail | None = None,
        aliases: tuple[AliasName, ...] = (),
    ) -> None:
        self.aliases = aliases
        self.effects = effects
        self.tail = tail
        self._measure(effects)
        if tail is not None:
            self.ground = False

    @property
    def is_pure(self) -> bool:
        return not self.effects and self.tail is None

    def generic_effects(self) -> list[Effect]:
        """Unification pairs these in order, so their order is part of a function's type."""
        return [effect for effect in self.effects if not effect.ground]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Row)
            and self.tail == other.tail
            and (self.effects == other.effects or set(self.effects) == set(other.effects))
        )

    def __hash__(self) -> int:
        return hash((frozenset(self.effects), self.tail))


class Fn(_Measured):
    __slots__ = ("alias", "params", "result", "row")

    def __init__(
        self, params: tuple[Type, ...], result: Type, row: Row, alias: AliasName | None = None
    ) -> None:
        self.alias = alias
        self.params = params
        self.result = result
        self.row = row
        self._measure((*params, result, row))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Fn)
            and self.params == other.params
            and self.result == other.result
            and self.row == other.row
            and (self.row.ground or self.row.generic_effects() == other.row.generic_effects())
        )

    def __hash__(self) -> int:
        return hash((self.params, self.result, self.row))


class RowArg(_Measured):
    """A row as the argument of a row parameter. No value has this type."""

    __slots__ = ("row",)

    def __init__(self, row: Row) -> None:
        self.row = row
        self._measure((row,))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RowArg) and self.row == other.row

    def __hash__(self) -> int:
        return hash(self.row)


Type = Var | Param | Unknown | Con | Tuple | Record | Fn | RowArg
Term = Type | Effect | Row
Tail = RowVar | RowParam | UnknownTail
"""The open end of a row."""


UNKNOWN: Final = Unknown()
UNKNOWN_TAIL: Final = UnknownTail()
UNKNOWN_ROW: Final = Row((), UNKNOWN_TAIL)
PURE: Final = Row(())

UNIT: Final = Tuple(())
INT: Final = Con("", "Int")
FLOAT: Final = Con("", "Float")
STRING: Final = Con("", "String")
BOOL: Final = Con("", "Bool")
CLOCK: Final = Con("", "Clock")


def record_of(fields: dict[str, Type]) -> Record:
    labels = tuple(sorted(fields))
    return Record(labels, tuple([fields[label] for label in labels]), tuple(fields))


def builtin(name: str, arg: Type) -> Con:
    """`List<arg>`, `Pid<arg>`, `ReplyTo<arg>`, `Option<arg>` or `Next<arg>`."""
    return Con("", name, (arg,))
