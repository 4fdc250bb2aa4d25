"""Holding real output to the shipped schemas, more strictly than a consumer would."""

import json
from functools import cache

from jsonschema import Draft202012Validator

from hird_service.schemas import shipped_schemas


def _closed(schema):
    """An object that lists its own fields gets no others. One with `allOf` only picks a variant."""
    if schema.get("type") == "object" and "properties" in schema and "allOf" not in schema:
        return {**schema, "additionalProperties": False}
    return schema


@cache
def _validator(name):
    return Draft202012Validator(
        json.loads(shipped_schemas()[name].read_bytes(), object_hook=_closed)
    )


def valid(name, text):
    """Return the document in `text`. It must fit the schema, with no field that is not declared."""
    document = json.loads(text)
    _validator(name).validate(document)
    return document
