"""Diagnostics as plain data.

A record is stored field by field, whatever its fields are. Every attrs class, named tuple and
enum that `hird_queries.diagnostic` defines or imports can be stored, and no other.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any

Plain = Any
"""What `marshal` can hold."""


class UnstorableError(Exception):
    """A result holds a value that has no plain form, so it is not cached."""


def flatten(value: Any) -> Plain:
    """A scalar stays as it is. Anything else is a list: the name of its class, then its parts."""
    kind = type(value)
    if value is None or kind in (str, int, bool):
        return value
    if kind is not tuple and _records().get(kind.__name__) is not kind:
        raise UnstorableError(kind.__name__)
    if isinstance(value, Enum):
        parts = [value.value]
    elif isinstance(value, tuple):
        parts = list(value)
    else:
        parts = [getattr(value, field.name) for field in value.__attrs_attrs__ if field.init]
    return [kind.__name__, *map(flatten, parts)]


def restore(plain: Plain) -> Any:
    if not isinstance(plain, list):
        return plain
    parts = [restore(part) for part in plain[1:]]
    if plain[0] == "tuple":
        return tuple(parts)
    kind = _records()[plain[0]]
    if fields := getattr(kind, "__attrs_attrs__", None):
        names = [field.alias for field in fields if field.init]
        return kind(**dict(zip(names, parts, strict=True)))
    return kind(*parts)


@cache
def _records() -> dict[str, Callable[..., Any]]:
    from hird_queries import diagnostic

    return {
        kind.__name__: kind
        for kind in vars(diagnostic).values()
        if isinstance(kind, type)
        and (hasattr(kind, "__attrs_attrs__") or issubclass(kind, tuple | Enum))
    }
