"""`explain_actor_protocol` and `emit_actor_effect_graph`."""

from __future__ import annotations

from typing import Final

from hird_db import Database
from hird_queries.context.actor_graph import actor_graph
from hird_queries.effects.graph import SCHEMA_VERSION, placed_node
from hird_queries.ids import DeclId
from hird_service.link.jsonrpc import Json
from hird_service.mcp.call import Call
from hird_service.mcp.subjects import ACTOR_NAME, FILE_ERRORS, actor_named, blocked
from hird_service.mcp.tool import Tool
from hird_service.schemas.effects import graph_node
from hird_service.schemas.words import STRING, VERSION_1, array, fields

_ERRORS: Final = (
    "Errors: not_found (`data.available_actors` lists the program's), parse_error and check_error"
    f" (the actor has errors; `data.diagnostics`), {FILE_ERRORS}."
)


def _sound_actor(db: Database, call: Call) -> tuple[DeclId, Json]:
    decl = actor_named(db, call, call.arguments["actor_name"])
    node = placed_node(db, decl)
    if node is None:
        raise blocked(db, call, decl)
    return decl, node


def _protocol(db: Database, call: Call) -> Json:
    decl, node = _sound_actor(db, call)
    return {"module": decl.module, "file": call.path_of(decl.module), "actor": node}


def _graph(db: Database, call: Call) -> Json:
    root, _ = _sound_actor(db, call)
    return {
        "schema_version": SCHEMA_VERSION,
        "module": root.module,
        "root": root.name,
        **actor_graph(db, root),
    }


EXPLAIN_ACTOR_PROTOCOL: Final = Tool(
    name="explain_actor_protocol",
    title="Explain an actor's protocol",
    description=(
        "Say how to talk to an actor, and what each message may cause. Returns the defining"
        " `module` and `file`, and `actor`: its `name`, `line`, `state` type, `message` type with"
        " its `constructors`, `init` (`params` and `effects`), `handlers` (each a `message` and"
        " its `effects`) and `effects`, the sum of all that it can do. Each type and row has a"
        f" `display` to read, beside its structure. {_ERRORS} Use emit_actor_effect_graph for its"
        " tools, contacts and supervisors, and get_context_for_symbol for its source."
    ),
    arguments=(ACTOR_NAME,),
    output=fields({"module": STRING, "file": STRING, "actor": graph_node("actor")}),
    run=lambda call: call.answer(_protocol),
)

EMIT_ACTOR_EFFECT_GRAPH: Final = Tool(
    name="emit_actor_effect_graph",
    title="Graph an actor's surroundings",
    description=(
        "Give all that an actor reaches and who restarts it: the tools that it calls, the actors"
        " that it messages or spawns, its supervisors and their other children, and so on from"
        " each of those. Returns `schema_version`, the root's `module`, `root`, and the lists"
        " `actors` (as explain_actor_protocol gives them), `tools` (`input`, `output`, `effects`)"
        " and `supervisors` (`strategy`, `children` in start order with their `restart`, and a"
        " budget of `intensity` restarts in `period` seconds). After a crash, one_for_one restarts"
        " that child, rest_for_one also those after it, and one_for_all every child. Each entry"
        f" names its `module`. Other declarations with errors are left out. {_ERRORS} Use"
        " explain_actor_protocol for one actor alone."
    ),
    arguments=(ACTOR_NAME,),
    output=fields(
        {
            "schema_version": VERSION_1,
            "module": STRING,
            "root": STRING,
            **{
                f"{kind}s": array(graph_node(kind, module=STRING))
                for kind in ("actor", "supervisor", "tool")
            },
        }
    ),
    run=lambda call: call.answer(_graph),
)
