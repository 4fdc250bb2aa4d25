"""The part of the effect graph around one actor: its tools, its contacts and its supervisors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from hird_db import Database, query
from hird_queries.effects.entries import graph_entry
from hird_queries.effects.graph import placed_node
from hird_queries.effects.shapes import Json
from hird_queries.forms import FORM_HEADS
from hird_queries.graphs import closure
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import actor_rows
from hird_queries.reach.references import declarer, tools_among
from hird_queries.resolve.import_graph import module_ranks, modules_seeing
from hird_queries.sources import module_decls, source_of
from hird_queries.types.supervisors import children_of

_CONTACTS: Final = [head for head, arity in FORM_HEADS.items() if arity]


def actor_graph(db: Database, root: DeclId) -> dict[str, list[Json]]:
    """`actors`, `supervisors` and `tools`, each in program and source order.

    A declaration with an error has no node, and leads to no others.
    """
    reached = closure([root], lambda decl: _neighbours(db, decl) if graph_entry(db, decl) else ())
    included = [decl for decl in reached if graph_entry(db, decl)]
    graph: dict[str, list[Json]] = {"actors": [], "supervisors": [], "tools": []}
    for decl in sorted(included, key=lambda decl: _place(db, decl)):
        graph[f"{decl.kind}s"].append({**(placed_node(db, decl) or {}), "module": decl.module})
    return graph


def _neighbours(db: Database, decl: DeclId) -> Iterator[DeclId]:
    yield from children_of(db, decl)
    if decl.kind == "actor":
        effects = actor_rows(db, decl).summary.effects
        yield from tools_among(db, effects)
        for effect in effects:
            if effect.head in _CONTACTS and (actor := declarer(db, effect.args[0], "actor")):
                yield actor
    if decl.kind != "tool":
        for module in modules_seeing(db, decl.module):
            yield from _supervisors_in(db, module).get(decl, ())


@query
def _supervisors_in(db: Database, module: str) -> dict[DeclId, list[DeclId]]:
    """A module's supervisors, by child."""
    index: dict[DeclId, list[DeclId]] = {}
    for decl in module_decls(db, module) or ():
        for child in children_of(db, decl):
            index.setdefault(child, []).append(decl)
    return index


def _place(db: Database, decl: DeclId) -> tuple[int, str, int]:
    """Standard modules come after the program's own."""
    ranks, source = module_ranks(db), source_of(db, decl.module)
    return ranks.get(decl.module, len(ranks)), decl.module, source.offset_of(decl)
