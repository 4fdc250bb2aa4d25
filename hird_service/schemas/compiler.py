"""The answers of the commands that look at a program, and the daemon's status."""

from __future__ import annotations

from typing import Final, get_args

from hird_queries.reach.dependencies import NODE_KINDS
from hird_queries.reach.references import ReferenceKind
from hird_queries.reach.search import StepKind
from hird_service.schemas.common import DIAGNOSTICS, FAILURE, POSITION, answer
from hird_service.schemas.words import (
    BOOLEAN,
    COUNT,
    INTEGER,
    POSITIVE,
    STRING,
    STRINGS,
    VERSION_1,
    Fields,
    Schema,
    array,
    fields,
    if_it_has,
    matching,
    nullable,
    one_of,
    table,
)

_MILLISECONDS: Final[Schema] = {"type": "number"}
CHECK_FIELDS: Final[Fields] = {
    "timings": fields(dict.fromkeys(("parse_ms", "check_ms", "total_ms"), _MILLISECONDS)),
    "diagnostics": DIAGNOSTICS,
}
CHECK: Final = answer(
    CHECK_FIELDS, {"against": fields({"log": STRING, "ok": BOOLEAN, "message": STRING})}
)

_NODE_ID: Final = matching(f"({'|'.join(NODE_KINDS.values())}):.+")
_IMPORT: Final = fields(
    {"module": STRING, "file": nullable(STRING), "qualifier": nullable(STRING), "members": STRINGS}
)
_MODULE: Final = fields({"name": STRING, "file": STRING, "ok": BOOLEAN, "imports": array(_IMPORT)})
_NODE: Final = fields(
    {
        "id": _NODE_ID,
        "kind": one_of(*NODE_KINDS.values()),
        "module": STRING,
        "name": STRING,
        "file": STRING,
        "line": POSITIVE,
        "public": BOOLEAN,
        "effects": STRING,
    }
)
_EDGE: Final = fields(
    {
        "from": _NODE_ID,
        "to": _NODE_ID,
        "kind": one_of(*get_args(ReferenceKind)),
        "sites": array(fields(POSITION)),
    }
)
GRAPH: Final = answer(
    {
        "diagnostics": DIAGNOSTICS,
        "modules": array(_MODULE),
        "nodes": array(_NODE),
        "edges": array(_EDGE),
    }
)

_ORIGIN: Final = one_of("program", "extern", "runtime", "boot")
_FILE: Final = fields(
    {"name": STRING, "module": nullable(STRING), "origin": _ORIGIN, "bytes": COUNT}
)
_TARGET: Final = fields(
    {
        "target": one_of("erlang", "beam"),
        "available": BOOLEAN,
        "bytes": COUNT,
        "files": array(_FILE),
    }
)
SIZE: Final = answer({"diagnostics": DIAGNOSTICS, "total_bytes": COUNT, "targets": array(_TARGET)})

STEP: Final = fields(
    {
        "file": STRING,
        **POSITION,
        "module": STRING,
        "name": STRING,
        "kind": one_of(*get_args(StepKind)),
        "target": STRING,
        "text": STRING,
    }
)
WHY_FIELDS: Final[Fields] = {
    "module": STRING,
    "name": STRING,
    "effect": STRING,
    "chain": array(STEP),
}
WHY: Final = answer(WHY_FIELDS)

TIMINGS: Final = fields(
    {
        "schema_version": VERSION_1,
        "phases": array(fields({"name": STRING, "wall_us": INTEGER})),
        "counters": table(COUNT),
    }
)

_STATUS: Final = fields(
    {
        "running": BOOLEAN,
        "pid": nullable(POSITIVE),
        "version": STRING,
        "rss_bytes": COUNT,
        "clients": COUNT,
        "programs": STRINGS,
        "queries": table(fields({"memos": COUNT, "executed": COUNT, "reused": COUNT})),
    }
)
DAEMON_STATUS: Final = if_it_has("error", FAILURE, _STATUS)
