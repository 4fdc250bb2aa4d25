"""The typed IR of one module. Types and rows are their display text."""

from __future__ import annotations

from typing import Final

from hird_service.schemas.words import (
    POSITIVE,
    STRING,
    STRINGS,
    Fields,
    Named,
    array,
    either,
    fields,
    nullable,
    union,
)

_EXPR: Final = Named("expression")
_PATTERN: Final = Named("pattern")
_EXPRS: Final = array(_EXPR)
_PATTERNS: Final = array(_PATTERN)
_PARAMS: Final = array(fields({"name": STRING, "type": STRING}))
_LITERAL: Final[Fields] = {
    "value": either(*(fields({it: STRING}) for it in ("Int", "Float", "Str")))
}
_BLOCK: Final[Fields] = {
    "arms": array(fields({"effect": STRING, "handler": _EXPR})),
    "body": _EXPR,
    "effect_row": STRING,
}

_WITH_TYPE: Final[dict[str, Fields]] = {
    "Var": {"name": STRING},
    "Literal": _LITERAL,
    "Interpolation": {"parts": _EXPRS},
    "Let": {"name": STRING, "value": _EXPR, "body": _EXPR},
    "Tuple": {"elems": _EXPRS},
    "List": {"elems": _EXPRS},
    "Record": {"fields": array(fields({"label": STRING, "value": _EXPR}))},
    "Field": {"receiver": _EXPR, "field": STRING},
}
_WITH_RESULT_TYPE: Final[dict[str, Fields]] = {
    "App": {"func": _EXPR, "args": _EXPRS},
    "Constructor": {"name": STRING, "type_name": STRING, "args": _EXPRS},
    "Match": {
        "scrutinee": _EXPR,
        "scrutinee_type": STRING,
        "arms": array(fields({"pattern": _PATTERN, "body": _EXPR}, {"guard": _EXPR})),
    },
    "Handle": _BLOCK,
    "Install": _BLOCK,
    "Spawn": {"actor": STRING, "args": _EXPRS},
    "Send": {"pid": _EXPR, "message": _EXPR},
    "Request": {"pid": _EXPR, "message_fn": _EXPR, "timeout": nullable(_EXPR)},
    "Reply": {"reply_to": _EXPR, "value": _EXPR},
    "Schedule": {"clock": _EXPR, "pid": _EXPR, "message": _EXPR, "delay": _EXPR},
    "Supervise": {"supervisor": STRING},
    "Child": {"supervisor": STRING, "child_id": STRING},
    "Crash": {"message": _EXPR},
    "Stand": {},
    "Clock": {},
    "SelfRef": {},
}
_EXPR.schema = union(
    "kind",
    {
        **{kind: {**own, "type": STRING} for kind, own in _WITH_TYPE.items()},
        **{kind: {**own, "result_type": STRING} for kind, own in _WITH_RESULT_TYPE.items()},
        "Lambda": {"params": _PARAMS, "body": _EXPR, "body_type": STRING, "effect_row": STRING},
    },
    {"List": {"tail": _EXPR}, "Record": {"base": _EXPR}, "Child": {"key": _EXPR}},
)
_PATTERN.schema = union(
    "kind",
    {
        "Wildcard": {"type": STRING},
        "Bind": {"name": STRING, "type": STRING},
        "Literal": {**_LITERAL, "type": STRING},
        "Constructor": {"name": STRING, "type_name": STRING, "fields": _PATTERNS, "type": STRING},
        "Tuple": {"elems": _PATTERNS, "type": STRING},
        "List": {"elems": _PATTERNS, "type": STRING},
        "Record": {"fields": array(fields({"label": STRING, "pattern": _PATTERN})), "type": STRING},
        "Or": {"alternatives": _PATTERNS, "type": STRING},
    },
    {"List": {"rest": _PATTERN}},
)

_ADT: Final[Fields] = {
    "name": STRING,
    "params": STRINGS,
    "constructors": array(fields({"name": STRING, "fields": STRINGS})),
}
_BODY: Final[Fields] = {"effect_row": STRING, "body": _EXPR}
_CHILD: Final = fields(
    {"id": STRING, "restart": STRING},
    {"actor": STRING, "start_args": _EXPR, "key": STRING, "supervisor": STRING},
)
_DECLARATIONS: Final[dict[str, Fields]] = {
    "Fn": {"name": STRING, "params": _PARAMS, "return_type": STRING, **_BODY},
    "Type": _ADT,
    "Tool": {
        "name": STRING,
        "params": STRINGS,
        "input": STRING,
        "output": STRING,
        "effect_row": STRING,
    },
    "Extern": {"name": STRING, "type": STRING, "module": STRING, "function": STRING},
    "Actor": {
        "name": STRING,
        "state": STRING,
        "message": fields(_ADT),
        "init": fields({"params": _PARAMS, **_BODY}),
        "handlers": array(fields({"message": _PATTERN, "state": _PATTERN, **_BODY})),
        "effect_row": STRING,
    },
    "Supervisor": {
        "name": STRING,
        "strategy": STRING,
        "intensity": POSITIVE,
        "period": POSITIVE,
        "children": array(_CHILD),
        "effect_row": STRING,
    },
}
DECLARATION: Final = union(
    "kind",
    _DECLARATIONS,
    {"Actor": {"migrate": fields({"params": _PARAMS, "body": _BODY["body"]})}},
)
MODULE: Final = fields(
    {"name": STRING, "declarations": array(DECLARATION)},
    {
        "imported_tools": array(fields(dict.fromkeys(("name", "module", "tool", "ty"), STRING))),
        "extern_modules": array(fields({"name": STRING, "path": STRING})),
    },
)
