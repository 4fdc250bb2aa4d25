"""A program as boxes and arrows: who supervises whom, who messages whom, who reaches a tool."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Final, Literal, NamedTuple

from hird_db import Database, query
from hird_queries.effects.bindings import may_hold_block
from hird_queries.forms import MESSAGE_HEADS
from hird_queries.ids import KINDS_WITH_BODIES, DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.ir.walk import descendants
from hird_queries.reach.references import Link, bodies, declarer, links, reached, tools_among
from hird_queries.resolve.import_graph import modules_in_use
from hird_queries.resolve.symbols import TASKS
from hird_queries.sources import is_standard, module_decls
from hird_queries.types.display import show

BoxKind = Literal["main", "supervisor", "actor", "tool", "extern"]
ArrowKind = Literal["child", "message", "tool"]

_BOX_KINDS: Final[dict[str, BoxKind]] = {
    "fn": "main",
    "supervisor": "supervisor",
    "actor": "actor",
    "tool": "tool",
}


class Box(NamedTuple):
    id: str
    """Letters and digits only, whatever the program's names are."""
    kind: BoxKind
    lines: tuple[str, ...]


class Arrow(NamedTuple):
    source: str
    target: str
    kind: ArrowKind
    label: str


class Organisation(NamedTuple):
    boxes: tuple[Box, ...]
    arrows: tuple[Arrow, ...]


@query
def organisation(db: Database) -> Organisation:
    """Boxes come by kind, module and source order, then the standard tools that are called.

    Broken declarations are left out.
    """
    decls = [decl for name in sorted(modules_in_use(db)) for decl in module_decls(db, name) or ()]
    nodes = {
        decl: node
        for kind in _BOX_KINDS
        for decl in decls
        if decl.kind == kind and (kind != "fn" or decl.name == "main") and (node := lower(db, decl))
    }
    leaving = {decl: list(_arrows_from(db, decl, node)) for decl, node in nodes.items()}
    targets = {target for found in leaving.values() for target, _, _ in found if target}
    standard_tools = sorted(target for target in targets if is_standard(target.module))
    nodes |= {tool: node for tool in standard_tools if (node := lower(db, tool))}
    ids = {decl: f"{_BOX_KINDS[decl.kind]}{index}" for index, decl in enumerate(nodes)}
    namesakes = Counter((decl.kind, decl.name) for decl in nodes)
    bound = {tool for module in modules_in_use(db) for tool in _bound_in_module(db, module)}
    boxes, arrows = [], []
    for decl, node in nodes.items():
        kind: BoxKind = "extern" if decl in bound else _BOX_KINDS[decl.kind]
        lines = [f"{decl.module}.{decl.name}" if namesakes[decl.kind, decl.name] > 1 else decl.name]
        if isinstance(node, ir.Supervisor):
            lines += [node.strategy, f"intensity {node.intensity}, period {node.period}"]
        elif kind == "extern":
            lines.append("extern")
        elif isinstance(node, ir.Actor | ir.Function) and TASKS in node.row.effects:
            lines.append("with tasks")
        boxes.append(Box(ids[decl], kind, tuple(lines)))
        for target, arrow, label in leaving.get(decl, ()):
            if target in ids:
                arrows.append(Arrow(ids[decl], ids[target], arrow, label))
    return Organisation(tuple(boxes), tuple(arrows))


def _arrows_from(
    db: Database, decl: DeclId, node: ir.Decl
) -> Iterator[tuple[DeclId | None, ArrowKind, str]]:
    if isinstance(node, ir.Supervisor):
        for number, spec in enumerate(node.children, 1):
            restart = "" if spec.restart == "permanent" else f" ({spec.restart})"
            each = "" if spec.key is None else f" for each {show(spec.key)}"
            yield spec.decl, "child", f"{number}: {spec.id}{each}{restart}"
    if not isinstance(node, ir.Actor | ir.Function):
        return
    # A row leaves out the tools that a `handle` serves, so the calls are followed as well.
    code = reached(db, [decl], _in_same_process)
    started = {link.target for part in code for link in links(db, part) if link.form == "supervise"}
    for supervisor in sorted(started):
        yield supervisor, "child", "Supervise"
    effects = [*node.row.effects]
    effects += [it for part in code for block in _blocks(db, part) for it in block.by_handlers]
    contacts = {
        (actor, effect.head)
        for effect in effects
        if effect.head in MESSAGE_HEADS and (actor := declarer(db, effect.args[0], "actor"))
    }
    for actor, head in sorted(contacts):
        yield actor, "message", head
    called = {part for part in code if part.kind == "tool"}
    for tool in sorted(called.union(tools_among(db, effects))):
        yield tool, "tool", ""


@query
def _bound_in_module(db: Database, module: str) -> frozenset[DeclId]:
    decls = [decl for decl in module_decls(db, module) or () if decl.kind in KINDS_WITH_BODIES]
    return frozenset([tool for decl in decls for tool in _bound_to_externs(db, decl)])


@query
def _bound_to_externs(db: Database, decl: DeclId) -> frozenset[DeclId]:
    """The tools that a declaration's `handle` and `install` blocks serve with an extern."""
    arms = [arm for block in _blocks(db, decl) for arm in block.arms]
    bound = [arm.effect for arm in arms if isinstance(arm.handler, ir.ExternRef)]
    return frozenset(tools_among(db, bound))


def _blocks(db: Database, decl: DeclId) -> list[ir.Handle]:
    own = bodies(lower(db, decl)) if may_hold_block(db, decl) else []
    return [it for _, body in own for it in descendants(body) if isinstance(it, ir.Handle)]


def _in_same_process(link: Link) -> bool:
    return link.kind in ("call", "reference", "handler") and link.form != "install"
