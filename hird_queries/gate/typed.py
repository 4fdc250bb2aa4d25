"""What types alone tell of reach."""

from __future__ import annotations

from typing import assert_never

from hird_db import Database, query
from hird_queries.gate import values
from hird_queries.ids import DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.reach.references import declarer, tools_among
from hird_queries.resolve.symbols import TASKS
from hird_queries.types.definitions import adt
from hird_queries.types.reach import reachable
from hird_queries.types.terms import Con, Fn, Param, Record, RowArg, Tuple, Type, Unknown, Var


def bears_on_reach(db: Database, type_: Type) -> bool:
    """Whether a value of the type can hold a function, an address or a message."""
    match type_:
        case Con():
            if type_.name in ("Pid", "ReplyTo") and not type_.module:
                return True
            if type_.module and _has_such_fields(db, type_.module, type_.name):
                return True
            return any(bears_on_reach(db, arg) for arg in type_.args)
        case Tuple(elems=parts) | Record(fields=parts):
            return any(bears_on_reach(db, part) for part in parts)
        case Fn() | RowArg() | Var() | Param() | Unknown():
            return True
        case _:
            assert_never(type_)


@query
def _has_such_fields(db: Database, module: str, name: str) -> bool:
    if adt(db, module, name) is None:
        return True
    return any(
        isinstance(part, Fn)
        or (isinstance(part, Con) and part.name in ("Pid", "ReplyTo"))
        or declarer(db, part, "actor")
        for part, _ in reachable(db, Con(module, name))
    )


@query
def primitive_of(db: Database, decl: DeclId) -> values.Primitive:
    node = lower(db, decl)
    if not isinstance(node, ir.Extern):
        return values.Primitive(calls=True, invents=True)
    given = {part for param in node.type.params for part, _ in reachable(db, param)}
    made = [part for part, _ in reachable(db, node.type.result) if isinstance(part, Param)]
    effects = node.type.row.effects
    return values.Primitive(
        calls=not node.type.row.is_pure or any(isinstance(it, Fn | RowArg) for it in given),
        in_task=TASKS in effects,
        tools=tuple(tools_among(db, effects)),
        invents=not given.issuperset(made),
    )
