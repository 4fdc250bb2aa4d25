"""Types and rows as the graph's Type, Row and Structure objects."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, assert_never

from hird_queries.types.display import Printer
from hird_queries.types.signatures import AdtInfo
from hird_queries.types.terms import (
    Con,
    Fn,
    Param,
    Record,
    Row,
    RowArg,
    Term,
    Tuple,
    Type,
    Unknown,
    Var,
)

Json = dict[str, Any]


class Shapes:
    """Describes one declaration of `module`, naming variables by their order in `terms`."""

    def __init__(self, module: str, terms: Iterable[Term] = (), inferred: bool = False) -> None:
        self._module = module
        self._inferred = inferred
        self._printer = Printer(terms, rename_types=inferred, rename_rows=True)

    def type(self, type_: Type) -> Json:
        return {"display": self._printer.type(type_), "structure": self._structure(type_)}

    def row(self, row: Row) -> Json:
        if row.is_pure:
            return {"display": "{}", "effects": [], "open": False}
        effects = [
            {"display": text, "head": effect.head, "args": [self.type(a) for a in effect.args]}
            for text, effect in self._printer.effects(row)
        ]
        return {"display": self._printer.row(row), "effects": effects, "open": row.tail is not None}

    def params(self, names: Sequence[str], types: Sequence[Type]) -> list[Json]:
        return [{"name": n, "type": self.type(t)} for n, t in zip(names, types, strict=True)]

    def constructors(self, adt: AdtInfo) -> list[Json]:
        return [
            {"name": ctor.name, "fields": [self.type(field) for field in ctor.fields]}
            for ctor in adt.constructors
        ]

    def _structure(self, type_: Type) -> Json:
        if isinstance(type_, Con):
            named = {"kind": "Con", "name": type_.name, "args": self._all(type_.args)}
            if type_.module and type_.module != self._module:
                named["module"] = type_.module
            return named
        if isinstance(type_, Tuple):
            return {"kind": "Tuple", "elems": self._all(type_.elems)}
        if isinstance(type_, Record):
            fields = dict(zip(type_.labels, self._all(type_.fields), strict=True))
            return {"kind": "Record", "fields": fields}
        if isinstance(type_, Fn):
            return {
                "kind": "Fn",
                "params": self._all(type_.params),
                "result": self._structure(type_.result),
                "effects": self.row(type_.row),
            }
        if isinstance(type_, RowArg):
            return {"kind": "Row", "effects": self.row(type_.row)}
        if isinstance(type_, Param) and not self._inferred:
            return {"kind": "Con", "name": type_.name, "args": []}
        if isinstance(type_, (Param, Var, Unknown)):
            return {"kind": "Var", "name": self._printer.type(type_)}
        assert_never(type_)

    def _all(self, types: Sequence[Type]) -> list[Json]:
        return [self._structure(type_) for type_ in types]
