"""The shape of a version 1 document, which says both what is valid and what is meaningful."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Final, NamedTuple, TypeAlias

Node: TypeAlias = Mapping[str, Any]
"""A document, or an object within one."""


class Fields(NamedTuple):
    required: Mapping[str, Shape]
    optional: Mapping[str, Shape] = {}


class Array(NamedTuple):
    item: Shape
    identity: str | None = None
    """The key that tells items apart."""
    ordered: bool = True


class Table(NamedTuple):
    value: Shape


class Nullable(NamedTuple):
    value: Shape


class Variants(NamedTuple):
    by_kind: dict[str, Fields]


Shape: TypeAlias = type | Fields | Array | Table | Nullable | Variants


def _named(item: Fields, identity: str = "name") -> Array:
    return Array(item, identity, ordered=False)


STRUCTURE: Final = Variants({})
TYPE: Final = Fields({"display": str, "structure": STRUCTURE})
EFFECT: Final = Fields({"display": str, "head": str, "args": Array(TYPE)})
ROW: Final = Fields({"display": str, "effects": Array(EFFECT, ordered=False), "open": bool})
STRUCTURE.by_kind.update(
    Con=Fields({"kind": str, "name": str, "args": Array(STRUCTURE)}, {"module": str}),
    Var=Fields({"kind": str, "name": str}),
    Tuple=Fields({"kind": str, "elems": Array(STRUCTURE)}),
    Record=Fields({"kind": str, "fields": Table(STRUCTURE)}),
    Fn=Fields({"kind": str, "params": Array(STRUCTURE), "result": STRUCTURE, "effects": ROW}),
    Row=Fields({"kind": str, "effects": ROW}),
    Forall=Fields({"kind": str, "vars": Array(str), "rows": Array(str), "body": STRUCTURE}),
)

_PARAMS: Final = Array(Fields({"name": str, "type": TYPE}))
_CONSTRUCTORS: Final = _named(Fields({"name": str, "fields": Array(TYPE)}))
_BINDING: Final = Fields(
    {"block": str, "effect": str, "extern": Nullable(str), "performs": str}, {"tool_module": str}
)
_CHILD: Final = Fields(
    {"id": str, "restart": str},
    {"actor": str, "actor_module": str, "key": TYPE, "supervisor": str, "supervisor_module": str},
)
BODY_KEYS: Final[Mapping[str, Shape]] = {"bindings": Array(_BINDING), "discharges": Array(str)}
_HEAD: Final[Mapping[str, Shape]] = {"name": str, "line": int}

DECLARATIONS: Final = {
    "actor": Fields(
        {
            **_HEAD,
            "state": TYPE,
            "message": Fields({"name": str, "constructors": _CONSTRUCTORS}),
            "init": Fields({"params": _PARAMS, "effects": ROW}, BODY_KEYS),
            "handlers": _named(Fields({"message": str, "effects": ROW}, BODY_KEYS), "message"),
            "effects": ROW,
        }
    ),
    "supervisor": Fields(
        {
            **_HEAD,
            "strategy": str,
            "intensity": int,
            "period": int,
            "children": Array(_CHILD, "id"),
            "effects": ROW,
        },
        BODY_KEYS,
    ),
    "tool": Fields({**_HEAD, "params": Array(str), "input": TYPE, "output": TYPE, "effects": ROW}),
    "function": Fields({**_HEAD, "params": _PARAMS, "result": TYPE, "effects": ROW}, BODY_KEYS),
    "extern": Fields({**_HEAD, "language": str, "module": str, "function": str}),
    "type": Fields({**_HEAD, "constructors": _CONSTRUCTORS}),
}
"""In the order of a report. A module lists each kind under its plural."""

_MODULE: Final = Fields(
    {
        "schema_version": int,
        "module": str,
        **{f"{kind}s": _named(DECLARATIONS[kind]) for kind in ("actor", "supervisor", "tool")},
    },
    {
        **{f"{kind}s": _named(DECLARATIONS[kind]) for kind in ("function", "extern", "type")},
        "extern_modules": _named(Fields({"name": str, "path": str})),
    },
)
DOCUMENT: Final = Fields({"schema_version": int, "modules": Table(_MODULE)}, {"reach": Array(str)})


def leaves(shape: Shape, value: Any, origins: bool, path: str = "") -> Iterator[tuple[str, object]]:
    """Each value that tells of a valid node's meaning, with a path that no reordering alters.

    `origins` says whether the declaring module of a type counts. Bodies' blind-spot keys are left
    out, since only one side may have them.
    """
    if isinstance(shape, Variants):
        shape = shape.by_kind[value["kind"]]
        if origins and "module" in shape.optional and "module" in value:
            yield f"{path}.module", value["module"]
    if isinstance(shape, Fields):
        for key, inner in shape.required.items():
            if key != "line":
                yield from leaves(inner, value[key], origins, f"{path}.{key}")
    elif isinstance(shape, Table):
        for key in sorted(value):
            yield from leaves(shape.value, value[key], origins, f"{path}[{key}]")
    elif isinstance(shape, Array):
        if not shape.ordered:
            value = sorted(value, key=lambda item: repr([*leaves(shape.item, item, origins)]))
        for index, item in enumerate(value):
            label = index if shape.ordered or shape.identity is None else item[shape.identity]
            yield from leaves(shape.item, item, origins, f"{path}[{label}]")
    else:
        yield path, value


def qualified_names(structure: Node, home: str) -> Iterator[str]:
    """The named types in a structure, each with its module unless that is `home`."""
    inner: list[Node] = []
    match structure["kind"]:
        case "Con":
            module = structure.get("module", home)
            yield structure["name"] if module == home else f"{module}.{structure['name']}"
            inner = structure["args"]
        case "Tuple":
            inner = structure["elems"]
        case "Record":
            inner = [field for _, field in sorted(structure["fields"].items())]
        case "Fn":
            inner = [*structure["params"], structure["result"], *_arguments(structure["effects"])]
        case "Row":
            inner = _arguments(structure["effects"])
        case "Forall":
            inner = [structure["body"]]
    for part in inner:
        yield from qualified_names(part, home)


def _arguments(row: Node) -> list[Node]:
    return [argument["structure"] for effect in row["effects"] for argument in effect["args"]]
