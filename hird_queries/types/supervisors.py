"""Reading a supervisor's fields, which are written as expressions but mean only themselves."""

from __future__ import annotations

from collections import OrderedDict
from typing import Final, NamedTuple

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.problems import also, at
from hird_queries.resolve.lookup import lookup
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.wording import listed

MAX_COUNT: Final = 4_294_967_295
FIELDS: Final = ("strategy", "intensity", "period", "children")
CHILD_FIELDS: Final = ("id", "actor", "start_args", "restart")
STRATEGIES: Final = ("one_for_one", "one_for_all", "rest_for_one")
RESTARTS: Final = ("permanent", "transient", "temporary")


class ChildSpec(NamedTuple):
    """A field that is missing or malformed is None."""

    id: tree.Var | None
    actor: tree.Var | None
    start_args: tree.Expr | None
    restart: str | None


class SupervisorSpec(NamedTuple):
    strategy: str | None
    intensity: int | None
    period: int | None
    children: tuple[ChildSpec, ...]
    complete: bool
    """Whether every child, and its id, could be read."""


class SupervisedActors(NamedTuple):
    actors: OrderedDict[str, DeclId | None]
    """By child id, in source order. None for an actor that is missing or broken."""
    complete: bool


@firewall(ranks.INTERFACE)
def supervised_actors(db: Database, decl: DeclId) -> SupervisedActors:
    """All that `child` needs of a supervisor: its policy and `start_args` leave this equal."""
    node = parse(db, decl)
    if not isinstance(node, tree.SupervisorDecl):
        return SupervisedActors(OrderedDict(), False)
    spec = read_supervisor(node, [])
    actors: OrderedDict[str, DeclId | None] = OrderedDict()
    for child in spec.children:
        if child.id is not None:
            actors.setdefault(child.id.name, child_actor(db, decl.module, child))
    return SupervisedActors(actors, spec.complete)


def child_actor(db: Database, module: str, child: ChildSpec) -> DeclId | None:
    symbol = None if child.actor is None else lookup(db, module, "actor", child.actor.name)
    return None if symbol is None or symbol.kind == "broken" else symbol.decl


def read_supervisor(node: tree.SupervisorDecl, diagnostics: list[Diagnostic]) -> SupervisorSpec:
    reader = _Reader(node.name.text, diagnostics)
    fields = reader.fields(node.entries, FIELDS, node.name, in_child=False)
    children = reader.children(fields.get("children"))
    return SupervisorSpec(
        reader.choice(fields, "strategy", STRATEGIES),
        reader.count(fields, "intensity"),
        reader.count(fields, "period"),
        children,
        reader.complete,
    )


class _Reader:
    def __init__(self, name: str, diagnostics: list[Diagnostic]) -> None:
        self.subject = f"supervisor `{name}`"
        self.diagnostics = diagnostics
        self.complete = True

    def fields(
        self,
        entries: tuple[tree.Entry, ...],
        allowed: tuple[str, ...],
        whole: tree.Node,
        in_child: bool,
    ) -> dict[str, tree.Expr]:
        subject = f"a child of {self.subject}" if in_child else self.subject
        help = f"the fields are {listed(allowed)}, once each"
        found: dict[str, tree.Entry] = {}
        for entry in entries:
            label, where = entry.label.text, entry if in_child else entry.label
            if label not in allowed:
                message = f"{subject} cannot have a field `{label}`"
                self.diagnostics.append(at(where, "C0046", message, "unknown field", help))
            elif label in found:
                first = also(found[label] if in_child else found[label].label, "first given here")
                message = f"{subject} has a second `{label}`"
                self.diagnostics.append(at(where, "C0046", message, "repeated", help, first))
            else:
                found[label] = entry
        for label in allowed:
            if label not in found:
                message = f"{subject} has no `{label}`"
                self.diagnostics.append(at(whole, "C0046", message, "a field is missing", help))
        return {label: entry.value for label, entry in found.items()}

    def choice(
        self, fields: dict[str, tree.Expr], label: str, allowed: tuple[str, ...]
    ) -> str | None:
        value = fields.get(label)
        if isinstance(value, tree.Var) and value.name in allowed:
            return value.name
        self.malformed(value, label, listed(allowed, "or"))
        return None

    def count(self, fields: dict[str, tree.Expr], label: str) -> int | None:
        value = fields.get(label)
        digits = value.text.lstrip("0") if isinstance(value, tree.IntLit) else ""
        if 0 < len(digits) <= len(str(MAX_COUNT)) and int(digits) <= MAX_COUNT:
            return int(digits)
        self.malformed(value, label, f"a whole number from 1 to {MAX_COUNT}")
        return None

    def children(self, value: tree.Expr | None) -> tuple[ChildSpec, ...]:
        if not isinstance(value, tree.ListExpr) or value.tail is not None:
            self.complete = False
            self.malformed(value, "children", "a list of child records, without a `..` tail")
            return ()
        ids: dict[str, tree.Var] = {}
        children: list[ChildSpec] = []
        for item in value.elems:
            if isinstance(item, tree.RecordExpr):
                children.append(self.child(item, ids))
            else:
                self.complete = False
                self.malformed(item, "children", f"records of {listed(CHILD_FIELDS)}")
        return tuple(children)

    def child(self, node: tree.RecordExpr, ids: dict[str, tree.Var]) -> ChildSpec:
        fields = self.fields(node.entries, CHILD_FIELDS, node, in_child=True)
        id_, actor = fields.get("id"), fields.get("actor")
        if not isinstance(id_, tree.Var) or id_.name[0].isupper():
            self.complete = False
            self.malformed(id_, "id", "a name that does not start with a capital")
            id_ = None
        elif ids.setdefault(id_.name, id_) is not id_:
            message = f"{self.subject} has two children with the `id` `{id_.name}`"
            first = also(ids[id_.name], "first used here")
            self.diagnostics.append(at(id_, "C0046", message, "repeated", "rename one", first))
        if not isinstance(actor, tree.Var):
            self.malformed(actor, "actor", "the bare name of an actor")
            actor = None
        restart = self.choice(fields, "restart", RESTARTS)
        return ChildSpec(id_, actor, fields.get("start_args"), restart)

    def malformed(self, value: tree.Expr | None, label: str, allowed: str) -> None:
        if value is not None:
            message = f"in {self.subject}, `{label}` must be {allowed}"
            help = "this field is read as written: no parentheses, variables or computation"
            self.diagnostics.append(at(value, "C0046", message, "not allowed here", help))
