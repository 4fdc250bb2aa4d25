"""The references of a declaration that has no IR, read from its tree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, NamedTuple

from hird_db import Database
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import body_typing
from hird_queries.infer.typing_record import Typing
from hird_queries.reach.references import ReferenceKind, declarer
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import children
from hird_queries.types.supervisors import child_actor, read_supervisor
from hird_queries.types.terms import Con
from hird_queries.types.walk import SOLVED

_CALLABLE: Final = ("fn", "extern", "tool")
_SENDS: Final = {"send": 0, "request": 0, "schedule": 1}
"""The forms that send, and which argument is the receiver."""


class WrittenReference(NamedTuple):
    target: DeclId
    kind: ReferenceKind
    offset: int


def written_references(db: Database, decl: DeclId) -> Iterator[WrittenReference]:
    """What `references` gives, in no order, even if the declaration names something broken."""
    node, typing = parse(db, decl), body_typing(db, decl)
    pending: list[tuple[tree.Node, ReferenceKind]] = []
    if isinstance(node, tree.SupervisorDecl):
        for child in read_supervisor(node, []).children:
            if child.actor and (actor := child_actor(db, decl.module, child)):
                yield WrittenReference(actor, "child", child.actor.start)
            if child.start_args:
                pending.append((child.start_args, "reference"))
    elif node is not None:
        pending.append((node, "reference"))
    while pending:
        item, use = pending.pop()
        if isinstance(item, tree.Var):
            yield from _named(typing, item, use, item.start)
        elif isinstance(item, tree.Paren):
            pending.append((item.inner, use))
        elif isinstance(item, tree.HandlerArm):
            pending.append((item.handler, "handler"))
        elif isinstance(item, tree.Postfix):
            qualified = item.suffixes[0] in typing.symbols
            rest = item.suffixes[1:] if qualified else item.suffixes
            if rest:
                use = "reference" if isinstance(rest[0], tree.Name) else "call"
            if qualified:
                yield from _named(typing, item.suffixes[0], use, item.start)
            else:
                pending.append((item.base, use))
            pending += [(suffix, "reference") for suffix in rest]
        else:
            if isinstance(item, tree.Form):
                yield from _form(db, typing, item)
            pending += [(part, "reference") for part in children(item)]


def _named(
    typing: Typing, name: tree.Node, use: ReferenceKind, at: int
) -> Iterator[WrittenReference]:
    symbol = typing.symbols.get(name)
    if symbol and symbol.decl and symbol.decl.kind in _CALLABLE:
        yield WrittenReference(symbol.decl, use, at)


def _form(db: Database, typing: Typing, form: tree.Form) -> Iterator[WrittenReference]:
    if form.names:
        symbol = typing.symbols.get(form.names[0])
        if symbol and symbol.decl:
            kind: ReferenceKind = "spawn" if form.keyword == "spawn" else "supervise"
            yield WrittenReference(symbol.decl, kind, form.start)
    elif form.keyword in _SENDS:
        found = typing.types.get(form.args[_SENDS[form.keyword]])
        pid = None if found is None else SOLVED.type(found)
        if isinstance(pid, Con) and pid.args and (actor := declarer(db, pid.args[0], "actor")):
            yield WrittenReference(actor, "send", form.start)
