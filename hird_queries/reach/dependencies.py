"""What depends on what in a whole program, broken or not: the answer of `hird graph`."""

from __future__ import annotations

from typing import Final, NamedTuple

from hird_db import Database, query
from hird_queries.check import has_errors, module_diagnostics
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import actor_rows
from hird_queries.infer.functions import declared_type
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.reach.references import PlacedLink, ReferenceKind, references
from hird_queries.resolve.exports import module_exists
from hird_queries.resolve.import_graph import modules_in_use
from hird_queries.resolve.imports import imports_of
from hird_queries.sources import (
    file_name,
    is_standard,
    module_decls,
    source_of,
)
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.display import Printer
from hird_queries.types.interfaces import tool_signature
from hird_queries.types.terms import UNKNOWN_ROW, Fn, Row

NODE_KINDS: Final = {
    "fn": "function",
    "extern": "extern",
    "tool": "tool",
    "actor": "actor",
    "supervisor": "supervisor",
}


class Dependency(NamedTuple):
    """A `use` line, with the file that it leads to. `_asdict()` is its JSON form."""

    module: str
    file: str | None
    """None if there is no such module."""
    qualifier: str | None
    members: tuple[str, ...]


class Module(NamedTuple):
    name: str
    file: str
    ok: bool
    imports: tuple[Dependency, ...]


class Node(NamedTuple):
    id: str
    kind: str
    module: str
    name: str
    file: str
    line: int
    """Of the name."""
    public: bool
    effects: str


class Edge(NamedTuple):
    source: str
    target: str
    kind: ReferenceKind
    sites: tuple[tuple[int, int], ...]
    """Lines and columns in the file of `source`, in order."""


class Dependencies(NamedTuple):
    """Each part is sorted. Files are named without a directory."""

    modules: list[Module]
    nodes: list[Node]
    edges: list[Edge]


class _Unplaced(NamedTuple):
    name_offset: int
    public: bool
    effects: str
    sound: bool
    mentions: tuple[PlacedLink, ...]


def dependencies(db: Database) -> Dependencies:
    graphs = [_module_graph(db, module) for module in sorted(modules_in_use(db))]
    return Dependencies(
        [module for graph in graphs for module in graph.modules],
        sorted([node for graph in graphs for node in graph.nodes]),
        sorted([edge for graph in graphs for edge in graph.edges]),
    )


def node_id(decl: DeclId) -> str:
    return f"{NODE_KINDS[decl.kind]}:{decl.module}.{decl.name}"


@query
def _module_graph(db: Database, module: str) -> Dependencies:
    source, file = source_of(db, module), file_name(db, module)
    chosen: dict[str, tuple[DeclId, _Unplaced]] = {}
    for decl in module_decls(db, module) or ():
        if decl.kind in NODE_KINDS and (found := _unplaced(db, decl)):
            earlier = chosen.get(id_ := node_id(decl))
            if earlier is None or (found.sound and not earlier[1].sound):  # An id names one node.
                chosen[id_] = decl, found
    nodes: list[Node] = []
    edges: list[Edge] = []
    for id_, (decl, found) in chosen.items():
        start, kind = source.offset_of(decl), NODE_KINDS[decl.kind]
        line = source.lines.line_of(start + found.name_offset)
        nodes.append(Node(id_, kind, module, decl.name, file, line, found.public, found.effects))
        sites: dict[tuple[str, ReferenceKind], list[tuple[int, int]]] = {}
        for target, use, offset, _, _ in found.mentions:
            if is_standard(target.module) and not is_standard(module):
                continue  # it has no node
            site = source.lines.position(start + offset)
            sites.setdefault((node_id(target), use), []).append(site)
        edges += [Edge(id_, *key, tuple(sorted(places))) for key, places in sites.items()]
    ok = all(placed.diagnostic.severity != "error" for placed in module_diagnostics(db, module))
    return Dependencies([Module(module, file, ok, _imports(db, module))], nodes, edges)


def _imports(db: Database, module: str) -> tuple[Dependency, ...]:
    return tuple(
        Dependency(
            path, file_name(db, path) if module_exists(db, path) else None, qualifier, members
        )
        for path, qualifier, members in imports_of(db, module)
    )


@query
def _unplaced(db: Database, decl: DeclId) -> _Unplaced | None:
    """A declaration's part of the graph, or None if it has no name. Moving it keeps this."""
    node = parse(db, decl)
    if not isinstance(node, tree.NamedDecl | tree.BrokenDecl) or node.name is None:
        return None
    sound = not has_errors(db, decl)
    mentions = references(db, decl) if sound else ()
    return _Unplaced(node.name.start, node.public, _effects(db, decl), sound, mentions)


def _effects(db: Database, decl: DeclId) -> str:
    """Row variables are named as in the effect graph. A row that an error hides is `?`."""
    term = _effectful(db, decl)
    return Printer([term], rename_rows=True).row(term.row if isinstance(term, Fn) else term)


def _effectful(db: Database, decl: DeclId) -> Fn | Row:
    if decl.kind == "tool":
        return tool.function if (tool := tool_signature(db, decl)) else UNKNOWN_ROW
    if decl.kind == "actor":
        return actor_rows(db, decl).summary
    if decl.kind == "supervisor":
        return node.row if isinstance(node := lower(db, decl), ir.Supervisor) else UNKNOWN_ROW
    return (declared_type(db, decl)) or UNKNOWN_ROW
