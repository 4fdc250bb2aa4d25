"""Inferred types as plain data: a table of distinct parts, each after those that it holds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from hird_queries.types import terms
from hird_service.workspace.cache.plain import Plain, UnstorableError

_FIELDS: Final[dict[type, tuple[str, ...]]] = {
    terms.Param: ("name",),
    terms.RowParam: ("name",),
    terms.Con: ("module", "name", "args", "alias"),
    terms.Tuple: ("elems", "alias"),
    terms.Record: ("labels", "fields", "order", "alias"),
    terms.Effect: ("head", "args"),
    terms.Row: ("effects", "tail", "aliases"),
    terms.Fn: ("params", "result", "row", "alias"),
    terms.RowArg: ("row",),
    terms.AliasName: ("module", "name", "params", "body"),
    terms.Unknown: (),
    terms.UnknownTail: (),
}
_MAKERS: Final[dict[str, Callable[..., Any]]] = {
    **{kind.__name__: kind for kind in _FIELDS},
    "Unknown": lambda: terms.UNKNOWN,
    "UnknownTail": lambda: terms.UNKNOWN_TAIL,
    "tuple": lambda *parts: parts,
}


def flatten_type(root: terms.Type) -> Plain:
    """Equal for two types only if they are alike to the order of their effects."""
    table: dict[tuple[str | int | None, ...], int] = {}
    seen: dict[int, int] = {}

    def add(part: object) -> str | int | None:
        if part is None or isinstance(part, str):
            return part
        if id(part) not in seen:
            kind = type(part)
            if isinstance(part, tuple):
                inner = list(part)
            elif kind in _FIELDS:
                inner = [getattr(part, field) for field in _FIELDS[kind]]
            else:
                raise UnstorableError(kind.__name__)
            row = (kind.__name__, *[add(each) for each in inner])
            seen[id(part)] = table.setdefault(row, len(table))
        return seen[id(part)]

    add(root)
    return [list(row) for row in table]


def restore_type(table: Plain) -> terms.Type:
    made: list[Any] = []
    for kind, *parts in table:
        made.append(_MAKERS[kind](*[made[p] if isinstance(p, int) else p for p in parts]))
    root: terms.Type = made[-1]
    return root
