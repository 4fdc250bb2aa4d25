"""What several documents share: the envelope, a failure and a diagnostic."""

from __future__ import annotations

from typing import Final, get_args

from hird_queries.repairs.model import Safety
from hird_service.base.errors import ErrorCode
from hird_service.schemas.words import (
    BOOLEAN,
    COUNT,
    POSITIVE,
    STRING,
    STRINGS,
    VERSION_1,
    Fields,
    Named,
    Schema,
    array,
    either,
    fields,
    if_it_has,
    matching,
    nullable,
    one_of,
)

ENVELOPE: Final[Fields] = {"schema_version": VERSION_1, "version": STRING, "ok": BOOLEAN}
ERROR: Final = Named("error", fields({"code": one_of(*get_args(ErrorCode)), "message": STRING}))
FAILED: Final[Fields] = {**ENVELOPE, "ok": {"const": False}, "error": ERROR}
FAILURE: Final = Named("failure", fields(FAILED))

CODE: Final = matching("[A-Z][0-9]{4}")
SEVERITY: Final = one_of("error", "warning", "note")
SAFETY: Final = Named("safety", one_of(*get_args(Safety)))
REPAIR: Final[Fields] = {"id": STRING, "safety": SAFETY, "summary": STRING}
POSITION: Final[Fields] = {"line": POSITIVE, "column": POSITIVE}
BYTES: Final[Fields] = {"start_byte": COUNT, "end_byte": COUNT}

RANGE: Final[Fields] = {**POSITION, "end_line": POSITIVE, "end_column": POSITIVE}
FACT: Final = Named(
    "fact",
    either(
        fields({"type": STRING}),
        fields({"count": COUNT}),
        fields({"row": STRING, "effects": STRINGS}),
        fields({"cases": STRINGS}),
        fields({"names": STRINGS}),
        fields({"name": STRING}),
    ),
)
_DIAGNOSTIC: Final = fields(
    {
        "code": CODE,
        "severity": SEVERITY,
        "message": STRING,
        "file": STRING,
        **RANGE,
        **BYTES,
        "help": nullable(STRING),
        "related": array(fields({"message": STRING, **RANGE})),
    },
    {"expected": FACT, "actual": FACT, "repair": fields(REPAIR)},
)
DIAGNOSTICS: Final = array(Named("diagnostic", _DIAGNOSTIC))


def answer(required: Fields, optional: Fields | None = None) -> Schema:
    """A command's answer in its envelope, or the failure that it prints instead."""
    return if_it_has("error", FAILURE, fields({**ENVELOPE, **required}, optional))
