"""What a Python tool needs of Hirð. It uses the standard library alone."""

from __future__ import annotations

from typing import Any

from hird_tools._mismatch import mismatch

__all__ = ["Ctor", "ToolError", "mismatch"]


class Ctor:
    """A value of a Hirð ADT: `Ctor("RateLimited", 30)` is `RateLimited(30)`."""

    __slots__ = ("fields", "name")
    __match_args__ = ("name", "fields")

    def __init__(self, name: str, *fields: Any) -> None:
        self.name = name
        self.fields = fields

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ctor):
            return NotImplemented
        return self.name == other.name and self.fields == other.fields

    def __hash__(self) -> int:
        return hash((self.name, self.fields))

    def __repr__(self) -> str:
        return f"Ctor({', '.join(map(repr, (self.name, *self.fields)))})"


class ToolError(Exception):
    """Raises `value` as the tool's declared `Exn`, which is recorded and can be caught."""

    def __init__(self, value: Any) -> None:
        super().__init__(value)
        self.value = value
