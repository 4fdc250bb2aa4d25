"""One declaration's entry in the graph, without its name and line."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from hird_db import Database, query
from hird_queries.check import has_errors
from hird_queries.effects.bindings import block_keys, may_hold_block
from hird_queries.effects.namesakes import has_namesake
from hird_queries.effects.shapes import Json, Shapes
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import actor_rows
from hird_queries.infer.functions import function_type
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.resolve.extern_modules import extern_target
from hird_queries.syntax import tree
from hird_queries.syntax.parens import constructors_at_top
from hird_queries.syntax.parse import parse
from hird_queries.types.definitions import declared_adt
from hird_queries.types.interfaces import (
    actor_signature,
    function_signature,
    tool_signature,
)
from hird_queries.types.terms import UNKNOWN, Fn
from hird_queries.types.walk import holds_unknown


@query
def graph_entry(db: Database, decl: DeclId) -> Json | None:
    """The keys that follow `name` and `line`. Moving the declaration does not reach them.

    None for a kind that has no entry, and for a declaration that is broken or, as far as its
    entry goes, names something broken.
    """
    describe = _DESCRIBERS.get(decl.kind)
    return None if describe is None or has_errors(db, decl) else describe(db, decl)


def _function(db: Database, decl: DeclId) -> Json | None:
    signature = function_signature(db, decl)
    if signature is None:
        return None
    inferred = signature.type.result is UNKNOWN
    type_ = function_type(db, decl)
    if not isinstance(type_, Fn) or holds_unknown(type_):
        return None
    blocks = block_keys(db, decl.module, ())
    if may_hold_block(db, decl):
        lowered = lower(db, decl)
        if not isinstance(lowered, ir.Function):
            return None
        # The body has variables of its own, which the lowered signature shares.
        inside = (*[param.type for param in lowered.params], lowered.result, lowered.row)
        blocks = block_keys(db, decl.module, [lowered.body], inside, inferred)
    shapes = Shapes(decl.module, [type_], inferred)
    return {
        "params": shapes.params(signature.param_names, type_.params),
        "result": shapes.type(type_.result),
        "effects": shapes.row(type_.row),
        **blocks,
    }


def _tool(db: Database, decl: DeclId) -> Json | None:
    tool = tool_signature(db, decl)
    if tool is None or holds_unknown(tool.function):
        return None
    shapes = Shapes(decl.module, [tool.input, tool.output, tool.row])
    return {
        "params": list(tool.params),
        "input": shapes.type(tool.input),
        "output": shapes.type(tool.output),
        "effects": shapes.row(tool.row),
    }


def _actor(db: Database, decl: DeclId) -> Json | None:
    node, signature, message = parse(db, decl), actor_signature(db, decl), declared_adt(db, decl)
    if not isinstance(node, tree.ActorDecl) or signature is None or message is None:
        return None
    members = [member for member in node.members if isinstance(member, tree.HandlerMember)]
    rows = actor_rows(db, decl)
    handled = [
        (head.name.text, row)
        for member, row in zip(members, rows.handlers, strict=True)
        for head in constructors_at_top(member.message)
    ]
    fields = [field for ctor in message.constructors for field in ctor.fields]
    terms = [signature.state, *fields, *signature.params, rows.init, *rows.handlers]
    if any(map(holds_unknown, [*terms, rows.summary])):
        return None
    blocks = [block_keys(db, decl.module, ())] * (1 + len(handled))
    if may_hold_block(db, decl, len(members)):
        lowered = lower(db, decl)
        if not isinstance(lowered, ir.Actor):
            return None
        bodies = [lowered.init.body, *[handler.body for handler in lowered.handlers]]
        blocks = [block_keys(db, decl.module, [body]) for body in bodies]
    shapes = Shapes(decl.module, terms)
    return {
        "state": shapes.type(signature.state),
        "message": {"name": message.name, "constructors": shapes.constructors(message)},
        "init": {
            "params": shapes.params(signature.param_names, signature.params),
            "effects": shapes.row(rows.init),
            **blocks[0],
        },
        "handlers": [
            {"message": name, "effects": shapes.row(row), **keys}
            for (name, row), keys in zip(handled, blocks[1:], strict=True)
        ],
        "effects": shapes.row(rows.summary),
    }


def _supervisor(db: Database, decl: DeclId) -> Json | None:
    lowered = lower(db, decl)  # Its row is written nowhere, and depends on its `start_args`.
    if not isinstance(lowered, ir.Supervisor) or holds_unknown(lowered.row):
        return None
    return {
        "strategy": lowered.strategy,
        "intensity": lowered.intensity,
        "period": lowered.period,
        "children": [_child(db, decl.module, child) for child in lowered.children],
        "effects": Shapes(decl.module).row(lowered.row),
        **block_keys(db, decl.module, [it.start_args for it in lowered.children if it.start_args]),
    }


def _child(db: Database, module: str, child: ir.ChildSpec) -> Json:
    home, kind, name, _ = child.decl
    entry: Json = {"id": child.id, kind: name, "restart": child.restart}
    if child.key is not None:
        entry["key"] = Shapes(module).type(child.key)
    if home != module and has_namesake(db, home, kind, name):
        entry[f"{kind}_module"] = home
    return entry


def _extern(db: Database, decl: DeclId) -> Json | None:
    target = extern_target(db, decl)
    if target is None:
        return None
    language, module, function = target
    return {"language": language, "module": module, "function": function}


def _type(db: Database, decl: DeclId) -> Json | None:
    adt = declared_adt(db, decl)
    if adt is None:
        return None
    fields = [field for ctor in adt.constructors for field in ctor.fields]
    if any(map(holds_unknown, fields)):
        return None
    return {"constructors": Shapes(decl.module, fields).constructors(adt)}


_DESCRIBERS: Final[dict[str, Callable[[Database, DeclId], Json | None]]] = {
    "fn": _function,
    "tool": _tool,
    "actor": _actor,
    "supervisor": _supervisor,
    "extern": _extern,
    "type": _type,
}
