"""The order in which the fields of records were written, which schemas keep.

A model writes fields in the schema's order, so `reasoning` must come before `answer` if the type
has it so. Shapes are equal whenever types are, and cannot say. So a map goes beside them, from the
sorted labels of each record to the written ones.
"""

from collections.abc import Sequence

from hird_codegen.erlang import layout, names
from hird_db import Database
from hird_queries.types.reach import reachable
from hird_queries.types.terms import Record, Type

NO_ORDERS = "#{}"


def field_orders(db: Database, types: Sequence[Type], inherited: Sequence[str]) -> str:
    """`inherited` holds the maps of the types' variables. Of two orders, the first counts."""
    orders: dict[tuple[str, ...], tuple[str, ...]] = {}
    for type_ in types:
        for part, _ in reachable(db, type_):
            if isinstance(part, Record):
                orders.setdefault(part.labels, part.order)
    own = [(_atoms(labels), _atoms(order)) for labels, order in orders.items() if labels != order]
    merged, *others = [*([layout.map_of(own)] if own else []), *inherited] or [NO_ORDERS]
    for other in others:
        merged = layout.call("maps:merge", other, merged)
    return merged


def _atoms(labels: Sequence[str]) -> str:
    return layout.list_of(map(names.atom, labels))
