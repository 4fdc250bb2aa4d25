"""The effect graph as text for people."""

from __future__ import annotations

from hird_db import Database, query
from hird_queries.effects.graph import module_graph
from hird_queries.effects.shapes import Json
from hird_queries.resolve.import_graph import modules_in_use
from hird_queries.sources import file_name


def graph_text(db: Database) -> str:
    modules = sorted(modules_in_use(db), key=lambda module: file_name(db, module))
    return "\n".join([_module_text(db, module) for module in modules])


@query
def _module_text(db: Database, module: str) -> str:
    graph, file = module_graph(db, module), file_name(db, module)
    paragraphs = [f"module {module}\n"]
    for section, describe in (
        ("actors", _actor),
        ("supervisors", _supervisor),
        ("tools", _tool),
        ("functions", _function),
    ):
        for node in graph[section]:
            head, *details = [*describe(node), *_installs(node)]
            paragraphs.append("\n  ".join([f"{head}  ({file}:{node['line']})", *details]) + "\n")
    return "\n".join(paragraphs)


def _installs(node: Json) -> list[str]:
    """What installed handlers do, since a row may say no more than `Install`."""
    members = [node, node["init"], *node["handlers"]] if "init" in node else [node]
    return [
        f"install {arm['effect']} ! {arm['performs']}"
        for member in members
        for arm in member.get("bindings", ())
        if arm["block"] == "install" and arm["extern"] is None and arm["performs"] != "{}"
    ]


def _actor(node: Json) -> list[str]:
    message, init = node["message"], node["init"]
    return [
        f"actor {node['name']}",
        f"state {node['state']['display']}",
        f"message {message['name']} =",
        *[f"  {_constructor(ctor)}" for ctor in message["constructors"]],
        f"init({_params(init)}) ! {_row(init)}",
        *[f"handle {handler['message']} ! {_row(handler)}" for handler in node["handlers"]],
        f"effects {_row(node)}",
    ]


def _supervisor(node: Json) -> list[str]:
    return [
        f"supervisor {node['name']}",
        f"strategy {node['strategy']} (intensity {node['intensity']}, period {node['period']})",
        *map(_child, node["children"]),
        f"effects {_row(node)}",
    ]


def _child(child: Json) -> str:
    what = child.get("actor") or f"supervisor {child['supervisor']}"
    each = f" for each {child['key']['display']}" if "key" in child else ""
    return f"child {child['id']}: {what}{each} ({child['restart']})"


def _tool(node: Json) -> list[str]:
    params = f"<{', '.join(node['params'])}>" if node["params"] else ""
    arrow = f"{node['input']['display']} → {node['output']['display']}"
    return [f"tool {node['name']}{params} : {arrow}{_trailing_row(node)}"]


def _function(node: Json) -> list[str]:
    return [
        f"fn {node['name']}({_params(node)}) → {node['result']['display']}{_trailing_row(node)}"
    ]


def _constructor(ctor: Json) -> str:
    fields = ", ".join([field["display"] for field in ctor["fields"]])
    return f"{ctor['name']}({fields})" if fields else str(ctor["name"])


def _params(node: Json) -> str:
    return ", ".join([f"{param['name']}: {param['type']['display']}" for param in node["params"]])


def _row(node: Json) -> str:
    return str(node["effects"]["display"])


def _trailing_row(node: Json) -> str:
    return "" if _row(node) == "{}" else f" ! {_row(node)}"
