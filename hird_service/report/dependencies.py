"""The dependency graph as JSON values and as text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from hird_queries.reach.dependencies import Dependencies, Dependency, Edge
from hird_service.report.envelope import Json
from hird_service.report.printable import as_lines

ShownPath = Callable[[str], str]
"""From a file's name to its path as the user knows it."""


def _imports_json(imports: Iterable[Dependency], shown: ShownPath) -> list[Json]:
    return [
        {**it._asdict(), "file": it.file and shown(it.file), "members": list(it.members)}
        for it in imports
    ]


def dependencies_json(graph: Dependencies, shown: ShownPath) -> Json:
    paths = {module.file: shown(module.file) for module in graph.modules}
    return {
        "modules": [
            {**it._asdict(), "file": paths[it.file], "imports": _imports_json(it.imports, shown)}
            for it in graph.modules
        ],
        "nodes": [{**node._asdict(), "file": paths[node.file]} for node in graph.nodes],
        "edges": [
            {
                "from": edge.source,
                "to": edge.target,
                "kind": edge.kind,
                "sites": [{"line": line, "column": column} for line, column in edge.sites],
            }
            for edge in graph.edges
        ],
    }


def dependencies_text(graph: Dependencies, shown: ShownPath) -> str:
    return as_lines(_lines(graph, shown))


def _lines(graph: Dependencies, shown: ShownPath) -> Iterator[str]:
    for module in graph.modules:
        yield f"module {module.name}  {shown(module.file)}{'' if module.ok else '  (has errors)'}"
        for use in module.imports:
            yield f"  use {_as_written(use)}{'' if use.file else '  (no such module)'}"
    leaving: dict[str, list[Edge]] = {}
    for edge in graph.edges:
        leaving.setdefault(edge.source, []).append(edge)
    if graph.nodes:
        yield ""
    for node in graph.nodes:
        public = "  pub" if node.public else ""
        yield f"{node.id} ! {node.effects}  {shown(node.file)}:{node.line}{public}"
        for edge in leaving.get(node.id, ()):
            sites = ", ".join(f"{line}:{column}" for line, column in edge.sites)
            yield f"  {edge.kind:9} {edge.target}  at {sites}"


def _as_written(use: Dependency) -> str:
    if use.qualifier is None:
        return f"{use.module}.{{{', '.join(use.members)}}}"
    aliased = use.qualifier != use.module.rpartition(".")[2]
    return f"{use.module} as {use.qualifier}" if aliased else use.module
