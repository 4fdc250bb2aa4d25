"""Writing the signature of a stub from the types of its uses."""

from __future__ import annotations

from collections.abc import Sequence

from hird_db import Database
from hird_queries.resolve.symbols import PREDECLARED_HEADS
from hird_queries.resolve.visible import top_level_names, written_as
from hird_queries.types.display import TypeWriter, row_variable_names, type_variable_names
from hird_queries.types.predeclared import type_module
from hird_queries.types.terms import (
    UNKNOWN,
    UNKNOWN_TAIL,
    Con,
    Effect,
    Fn,
    Row,
    RowArg,
    Tail,
    Type,
    Var,
)


def stub_signature(db: Database, module: str, uses: Sequence[Fn]) -> str:
    """`(arg1: A, …) → R`, fit for all uses that have as many arguments as the first."""
    arity = len(uses[0].params)
    columns = zip(*[(*u.params, u.result) for u in uses if len(u.params) == arity], strict=True)
    writer = _Writer(db, module)
    *params, result = [_agreed(column) for column in columns]
    written = [f"arg{index}: {writer.write(param)}" for index, param in enumerate(params, 1)]
    return f"({', '.join(written)}) → {writer.operand(result)}"


def _agreed(types: Sequence[Type]) -> Type:
    """The one type that the uses ask for, or unknown if they differ."""
    asked = {type_ for type_ in types if not isinstance(type_, Var) and type_ is not UNKNOWN}
    if len(asked) == 1:
        return asked.pop()
    return types[0] if len(types) == 1 else UNKNOWN


class _Writer(TypeWriter):
    """Writes a variable for whatever is undetermined, or cannot be named in the module."""

    def __init__(self, db: Database, module: str) -> None:
        self._db = db
        self._module = module
        self._variables: dict[Type, str] = {}
        self._tails: dict[Tail | None, str] = {}
        self._type_names = (name for name in type_variable_names() if name[0] != "r")
        self._row_names = row_variable_names()

    def write(self, type_: Type) -> str:
        return self.variable(type_) if self._is_hidden(type_) else super().write(type_)

    def operand(self, type_: Type) -> str:
        return self.variable(type_) if self._is_hidden(type_) else super().operand(type_)

    def name_of(self, type_: Con) -> str:
        """Empty if the module has no name for it."""
        if type_.module:
            return written_as(self._db, self._module, "type", type_.module, type_.name) or ""
        decl = top_level_names(self._db, self._module, "type")[type_.name].decl
        hidden = decl is not None and type_module(self._db, decl, type_.name)
        return "" if hidden else type_.name

    def variable(self, type_: Type) -> str:
        if type_ is UNKNOWN or type_ not in self._variables:
            self._variables[type_] = next(self._type_names)
        return self._variables[type_]

    def tail(self, row: Row) -> str:
        if row.tail not in self._tails:
            self._tails[row.tail] = next(self._row_names)
        return self._tails[row.tail]

    def _is_hidden(self, type_: Type) -> bool:
        if isinstance(type_, Con):
            rows = [arg.row for arg in type_.args if isinstance(arg, RowArg)]
            return not (self.name_of(type_) and all(map(self._can_write, rows)))
        return isinstance(type_, Fn) and not (type_.params and self._can_write(type_.row))

    def _can_write(self, row: Row) -> bool:
        heads = top_level_names(self._db, self._module, "effect")
        named = all(
            effect.head in heads and heads[effect.head].kind != "alias" and self._is_exact(effect)
            for effect in row.effects
        )
        return named and row.tail is not UNKNOWN_TAIL

    def _is_exact(self, effect: Effect) -> bool:
        """A built-in effect needs its argument by name; a variable will not do."""
        return effect.head not in PREDECLARED_HEADS or all(
            isinstance(arg, Con) and arg.ground and self.name_of(arg) for arg in effect.args
        )
