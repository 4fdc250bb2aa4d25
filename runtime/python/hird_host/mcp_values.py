"""Between a tool's types and a server's JSON: labels and properties, absence, and secrets."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import chain, count, repeat
from typing import Any

from mcp.types import CallToolResult, TextContent

from hird_host.arguments import ToJson
from hird_host.backend import Crash
from hird_host.shapes import Adt, Shape
from hird_host.terms import Term
from hird_host.walk import Branch, walk
from hird_servers.naming import match_labels
from hird_servers.schemas import JSON, Array, Form, Nullable, Object, Tuple


def arguments(shape: Shape, form: Form, args: Term) -> dict[str, Any]:
    """A call's arguments, under the names that the server's schema has for them."""
    value = _Outgoing().convert(shape, form, ToJson().convert(shape, args))
    if value is None or isinstance(value, dict):
        return value or {}
    raise Crash(f"an MCP tool takes a record, `()` or a JSON object, not this {shape.display()}")


def result(shape: Shape, form: Form, reply: CallToolResult, hide: Callable[[str], str]) -> Any:
    """What a successful reply holds for a result type, keyed by labels and with no secret."""
    if shape.kind == "unit":
        return None
    wanted = shape.parts[0] if shape.kind == "option" else shape
    value = reply.structured_content
    if value is None:
        value = _from_text(shape, wanted, joined_text(reply))
    elif _is_wrapped(shape, wanted, value):
        value, form = value["result"], _property(form, "result")
    if wanted.kind == "string" and not isinstance(value, str) and (text := joined_text(reply)):
        value = None if value is None and shape.kind == "option" else text
    return _Incoming(hide).convert(shape, form, value)


def joined_text(reply: CallToolResult) -> str:
    return "\n".join(part.text for part in reply.content if isinstance(part, TextContent))


def _is_wrapped(shape: Shape, wanted: Shape, value: object) -> bool:
    if shape.kind == "record" or not isinstance(value, dict) or "result" not in value:
        return False
    return len(value) == 1 or wanted.kind not in ("json", "record", "string")


def _from_text(shape: Shape, wanted: Shape, text: str) -> object:
    """Servers from before `structuredContent` send their JSON as text."""
    if not text and shape.kind == "option":
        return None
    try:
        return text if wanted.kind == "string" else json.loads(text)
    except (ValueError, RecursionError):
        return text


def _property(form: Form, name: str) -> Form:
    known = form.properties.get(name) if isinstance(form, Object) else None
    return known.form if known else JSON


def _is_option(shape: Shape) -> bool:
    return isinstance(shape, Adt) and shape.is_option


def _is_none(shape: Shape, value: object) -> bool:
    return _is_option(shape) and value == (None if shape.kind == "option" else "None")


class _Rekeying(ABC):
    """Copies plain JSON, following its type and the server's schema for it side by side."""

    def convert(self, shape: Shape, form: Form, value: Any) -> Any:
        return walk(self._step, shape, (form, value))

    @abstractmethod
    def record(self, shape: Shape, form: Form, value: dict[str, Any]) -> Branch: ...

    def other(self, shape: Shape, value: Any) -> Any:
        return value

    def _step(self, shape: Shape, pair: tuple[Form, Any]) -> Any:
        form, value = pair
        form = form.inner if isinstance(form, Nullable) else form
        shape = shape.parts[0] if shape.kind == "option" else shape
        if shape.kind == "record" and isinstance(value, dict):
            return self.record(shape, form, value)
        if shape.kind == "list" and isinstance(value, list):
            return _items(repeat(shape.parts[0]), form, value, list)
        if shape.kind == "tuple" and isinstance(value, list) and len(value) == len(shape.parts):
            return _items(shape.parts, form, value, list)
        if isinstance(shape, Adt) and shape.kind == "adt" and isinstance(value, dict):
            name, args = value.get("ctor"), value.get("args")
            known = shape.constructors.get(name) if isinstance(name, str) else None
            if known and isinstance(args, list) and len(args) == len(known.fields):
                return _items(known.fields, JSON, args, lambda done: {"ctor": name, "args": done})
        return self.other(shape, value)


def _items(
    shapes: Iterable[Shape], form: Form, values: list[Any], build: Callable[[list[Any]], Any]
) -> Branch:
    forms = chain(
        form.items if isinstance(form, Tuple) else (),
        repeat(form.item if isinstance(form, Array) else JSON),
    )
    return Branch(zip(count(), shapes, zip(forms, values)), build)


class _Outgoing(_Rekeying):
    def record(self, shape: Shape, form: Form, value: dict[str, Any]) -> Branch:
        listed = frozenset(form.properties if isinstance(form, Object) else ())
        names = match_labels(shape.labels, listed)
        parts = [
            (name := names.get(label, label), field, (_property(form, name), value[label]))
            for label, field in zip(shape.labels, shape.parts)
            if not _is_none(field, value[label])
        ]
        return Branch(parts, lambda done: {part[0]: each for part, each in zip(parts, done)})


class _Incoming(_Rekeying):
    def __init__(self, hide: Callable[[str], str]) -> None:
        self._hide = hide

    def record(self, shape: Shape, form: Form, value: dict[str, Any]) -> Branch:
        listed = form.properties if isinstance(form, Object) else ()
        names = match_labels(shape.labels, frozenset(chain(value, listed)))
        parts = []
        for label, field in zip(shape.labels, shape.parts):
            name = names.get(label, label)
            if name in value or _is_option(field):
                parts.append((label, field, (_property(form, name), value.get(name))))
        return Branch(parts, lambda done: {part[0]: each for part, each in zip(parts, done)})

    def other(self, shape: Shape, value: Any) -> Any:
        """A value of the wrong type is searched too, since a crash report will quote it."""
        return walk(self._without_secrets, shape, value)

    def _without_secrets(self, shape: Shape, value: Any) -> Any:
        if isinstance(value, list):
            return Branch(zip(count(), repeat(shape), value), list)
        if isinstance(value, dict):
            keys = list(map(self._hide, value))
            members = zip(keys, repeat(shape), value.values())
            return Branch(members, lambda done: dict(zip(keys, done)))
        return self._hide(value) if isinstance(value, str) else value
