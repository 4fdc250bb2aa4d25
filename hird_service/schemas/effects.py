"""The effect graph, and the report that compares two of them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final, get_args

from hird_queries.effects.diff import shape
from hird_queries.effects.diff.findings import Severity
from hird_service.schemas.compiler import STEP
from hird_service.schemas.words import (
    BOOLEAN,
    INTEGER,
    STRING,
    STRINGS,
    VERSION_1,
    Fields,
    Named,
    Schema,
    array,
    fields,
    nullable,
    one_of,
    table,
    tagged,
    union,
)

_SCALARS: Final[dict[type, Schema]] = {str: STRING, int: INTEGER, bool: BOOLEAN}
_SHARED: Final[list[tuple[shape.Shape, Named]]] = [
    (shape.STRUCTURE, Named("structure")),
    (shape.TYPE, Named("type")),
    (shape.ROW, Named("row")),
]


def _effect_graph() -> Schema:
    """Translated from the shape that a baseline is held to, so that the two cannot disagree."""
    for shared, named in _SHARED:
        named.schema = _spelled_out(shared)
    return _spelled_out(shape.DOCUMENT)


def _translated(part: shape.Shape) -> Schema:
    return next((named for shared, named in _SHARED if shared is part), None) or _spelled_out(part)


def _each_translated(parts: Mapping[str, shape.Shape]) -> dict[str, Schema]:
    return {key: _translated(it) for key, it in parts.items()}


def _spelled_out(part: shape.Shape) -> Schema:
    if isinstance(part, shape.Fields):
        required, optional = map(_each_translated, part)
        if "schema_version" in required:
            required["schema_version"] = VERSION_1
        return fields(required, optional)
    if isinstance(part, shape.Variants):
        return tagged("kind", {kind: _translated(it) for kind, it in part.by_kind.items()})
    if isinstance(part, shape.Array):
        return array(_translated(part.item))
    if isinstance(part, shape.Table):
        return table(_translated(part.value))
    if isinstance(part, shape.Nullable):
        return nullable(_translated(part.value))
    return _SCALARS[part]


EFFECT_GRAPH: Final = _effect_graph()


def graph_node(kind: str, **more: Schema) -> Schema:
    """One declaration's entry, with `more` required fields."""
    required, optional = map(_each_translated, shape.DECLARATIONS[kind])
    return fields({**required, **more}, optional)


_LISTS: Final[Fields] = {"added": STRINGS, "removed": STRINGS}
_SIDES: Final[Fields] = {"before": STRING, "after": STRING}
_DETAIL: Final = union(
    "change",
    {
        "added": {},
        "removed": {},
        "row": {"site": STRING, **_LISTS, "opened": nullable(BOOLEAN)},
        "type": {"site": STRING, **_SIDES},
        "supervision": {"field": STRING, **_SIDES},
        "constructors": {**_LISTS, "changed": STRINGS},
        "children": {**_LISTS, "changed": STRINGS},
        "bindings": {"site": STRING, **_LISTS},
        "discharges": {"site": STRING, **_LISTS},
        "fact": {"before": nullable(STRING), "after": nullable(STRING), "chain": array(STEP)},
    },
)
_CHANGE: Final = fields(
    {
        "module": STRING,
        "kind": one_of("module", *shape.DECLARATIONS, "reach"),
        "name": STRING,
        "severity": one_of(*get_args(Severity)),
        "detail": _DETAIL,
    }
)
DIFF_FIELDS: Final[Fields] = {"widens": BOOLEAN, "changes": array(_CHANGE)}
EFFECT_DIFF: Final = fields({"schema_version": VERSION_1, **DIFF_FIELDS})
