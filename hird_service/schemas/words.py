"""The words in which the schemas are written.

An object lists all its fields in one place and forbids no others, since fields may be added. So a
test can close each one, and catch a field that is not declared.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Final, NamedTuple, TypeAlias

Schema: TypeAlias = "dict[str, Any] | Named"
Fields: TypeAlias = Mapping[str, Schema]

ANY: Final[Schema] = {}
STRING: Final[Schema] = {"type": "string"}
BOOLEAN: Final[Schema] = {"type": "boolean"}
INTEGER: Final[Schema] = {"type": "integer"}
COUNT: Final[Schema] = {"type": "integer", "minimum": 0}
POSITIVE: Final[Schema] = {"type": "integer", "minimum": 1}
VERSION_1: Final[Schema] = {"const": 1}


class Named:
    """A schema that is written once, under `$defs`. Set `schema` later if it mentions itself."""

    def __init__(self, name: str, schema: Schema = ANY) -> None:
        self.name = name
        self.schema = schema


class Document(NamedTuple):
    title: str
    """What prints it."""
    schema: Schema


def standalone(schema: Schema) -> dict[str, Any]:
    """An object's schema as plain JSON, holding every definition that it refers to."""
    definitions: dict[str, object] = {}

    def plain(value: object) -> object:
        if isinstance(value, Named):
            if value.name not in definitions:
                definitions[value.name] = None  # It may mention itself.
                definitions[value.name] = plain(value.schema)
            return {"$ref": f"#/$defs/{value.name}"}
        if isinstance(value, dict):
            return {key: plain(member) for key, member in value.items()}
        return [plain(item) for item in value] if isinstance(value, list) else value

    body = plain(schema)
    assert isinstance(body, dict)
    return {"type": "object", **body, **({"$defs": definitions} if definitions else {})}


def fields(required: Fields, optional: Fields | None = None) -> Schema:
    properties = {**required, **(optional or {})}
    return {"type": "object", "required": list(required), "properties": properties}


def array(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def table(value: Schema) -> Schema:
    """An object whose keys are data."""
    return {"type": "object", "additionalProperties": value}


def one_of(*words: str) -> Schema:
    return {"enum": list(words)}


def matching(pattern: str) -> Schema:
    return {"type": "string", "pattern": f"^{pattern}$"}


def either(*choices: Schema) -> Schema:
    return {"anyOf": list(choices)}


def nullable(value: Schema) -> Schema:
    return either(value, {"type": "null"})


def if_it_has(key: str, then: Schema, otherwise: Schema) -> Schema:
    return {"if": {"required": [key]}, "then": then, "else": otherwise}


def tagged(tag: str, variants: Mapping[str, Schema]) -> Schema:
    """Objects that `tag` tells apart. Unlike `anyOf`, it has a validator descend into only one."""
    return {
        "type": "object",
        "required": [tag],
        "properties": {tag: one_of(*variants)},
        "allOf": [
            {"if": {"properties": {tag: {"const": name}}}, "then": variant}
            for name, variant in variants.items()
        ],
    }


def union(tag: str, variants: Mapping[str, Fields], optional: Mapping[str, Fields] = {}) -> Schema:
    """`tagged`, from each variant's required fields, and the optional ones of some."""
    return tagged(
        tag,
        {
            name: fields({tag: STRING, **required}, optional.get(name))
            for name, required in variants.items()
        },
    )


STRINGS: Final = array(STRING)
