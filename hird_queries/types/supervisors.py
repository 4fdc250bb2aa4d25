"""Reading a supervisor's fields, which are written as expressions but mean only themselves."""

from __future__ import annotations

from collections import OrderedDict
from functools import partial
from typing import Final, Literal, NamedTuple

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.diagnostic import Diagnostic
from hird_queries.graphs import closure
from hird_queries.ids import DeclId
from hird_queries.problems import also, at
from hird_queries.resolve.lookup import lookup
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.wording import listed

MAX_COUNT: Final = 4_294_967_295
FIELDS: Final = ("strategy", "intensity", "period", "children")
ChildKind = Literal["actor", "family", "supervisor"]
CHILD_FIELDS: Final[dict[ChildKind, tuple[str, ...]]] = {
    "actor": ("id", "actor", "start_args", "restart"),
    "family": ("id", "actor", "key", "restart"),
    "supervisor": ("id", "supervisor", "restart"),
}
STRATEGIES: Final = ("one_for_one", "one_for_all", "rest_for_one")
RESTARTS: Final = ("permanent", "transient", "temporary")


class ChildSpec(NamedTuple):
    """A field that is missing or malformed is None."""

    kind: ChildKind
    id: tree.Var | None
    name: tree.Var | None
    """Of its actor or supervisor."""
    start_args: tree.Expr | None
    key: tree.TypeExpr | None
    restart: str | None

    @property
    def space(self) -> Literal["actor", "supervisor"]:
        return "supervisor" if self.kind == "supervisor" else "actor"


class SupervisorSpec(NamedTuple):
    strategy: str | None
    intensity: int | None
    period: int | None
    children: tuple[ChildSpec, ...]
    complete: bool
    """Whether every child, and its id, could be read."""


class Child(NamedTuple):
    kind: ChildKind
    decl: DeclId | None
    """Its actor or supervisor. None if that is missing or broken."""


class Supervised(NamedTuple):
    children: OrderedDict[str, Child]
    """By id, in source order."""
    complete: bool


@firewall(ranks.INTERFACE)
def supervised(db: Database, decl: DeclId) -> Supervised:
    """All that `child` needs of a supervisor: its policy and `start_args` leave this equal."""
    node = parse(db, decl)
    if not isinstance(node, tree.SupervisorDecl):
        return Supervised(OrderedDict(), False)
    spec = read_supervisor(node, [])
    children: OrderedDict[str, Child] = OrderedDict()
    for child in spec.children:
        if child.id is not None:
            found = Child(child.kind, child_declaration(db, decl.module, child))
            children.setdefault(child.id.name, found)
    return Supervised(children, spec.complete)


def children_of(db: Database, decl: DeclId) -> list[DeclId]:
    """The actors and supervisors directly under a supervisor. Anything else has none."""
    children = supervised(db, decl).children.values() if decl.kind == "supervisor" else ()
    return [child.decl for child in children if child.decl is not None]


def supervision_tree(db: Database, root: DeclId) -> list[DeclId]:
    """A supervisor and all that is under it."""
    return closure([root], partial(children_of, db))


def child_declaration(db: Database, module: str, child: ChildSpec) -> DeclId | None:
    symbol = None if child.name is None else lookup(db, module, child.space, child.name.name)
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
        if allowed == CHILD_FIELDS["actor"]:
            help += "; a family has `key` in place of `start_args`"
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
                self.malformed(item, "children", f"records of {listed(CHILD_FIELDS['actor'])}")
        return tuple(children)

    def child(self, node: tree.RecordExpr, ids: dict[str, tree.Var]) -> ChildSpec:
        kind = child_kind(node)
        fields = self.fields(node.entries, CHILD_FIELDS[kind], node, in_child=True)
        label = "supervisor" if kind == "supervisor" else "actor"
        id_, name, key = fields.get("id"), fields.get(label), fields.get("key")
        if not isinstance(id_, tree.Var) or id_.name[0].isupper():
            self.complete = False
            self.malformed(id_, "id", "a name that does not start with a capital")
            id_ = None
        elif ids.setdefault(id_.name, id_) is not id_:
            message = f"{self.subject} has two children with the `id` `{id_.name}`"
            first = also(ids[id_.name], "first used here")
            self.diagnostics.append(at(id_, "C0046", message, "repeated", "rename one", first))
        if not isinstance(name, tree.Var):
            self.malformed(
                name, label, f"the bare name of {'an' if label == 'actor' else 'a'} {label}"
            )
            name = None
        key_type = None if key is None else _as_type(key)
        if key_type is None:
            self.malformed(key, "key", "a type's name, or a tuple or record of them")
        restart = self.choice(fields, "restart", RESTARTS)
        return ChildSpec(kind, id_, name, fields.get("start_args"), key_type, restart)

    def malformed(self, value: tree.Expr | None, label: str, allowed: str) -> None:
        if value is not None:
            message = f"in {self.subject}, `{label}` must be {allowed}"
            help = "this field is read as written: no parentheses, variables or computation"
            self.diagnostics.append(at(value, "C0046", message, "not allowed here", help))


def child_kind(node: tree.RecordExpr) -> ChildKind:
    labels = [entry.label.text for entry in node.entries]
    if "supervisor" in labels and "actor" not in labels:
        return "supervisor"
    return "family" if "key" in labels and "start_args" not in labels else "actor"


def _as_type(node: tree.Expr) -> tree.TypeExpr | None:
    """The type that is spelled like this expression."""
    start, end = node.start, node.end
    if isinstance(node, tree.Var):
        return tree.TypeName(start, end, None, tree.Name(start, end, node.name), ())
    if isinstance(node, tree.Postfix) and isinstance(base := node.base, tree.Var):
        label = node.suffixes[0]
        if len(node.suffixes) == 1 and isinstance(label, tree.Name):
            return tree.TypeName(start, end, tree.Name(start, base.end, base.name), label, ())
    elif isinstance(node, tree.TupleExpr):
        elems = tuple([type_ for elem in node.elems if (type_ := _as_type(elem))])
        return tree.TypeTuple(start, end, elems) if len(elems) == len(node.elems) else None
    elif isinstance(node, tree.RecordExpr) and node.base is None:
        typed = [(entry, type_) for entry in node.entries if (type_ := _as_type(entry.value))]
        fields = tuple([tree.TypedName(it.start, it.end, it.label, type_) for it, type_ in typed])
        return tree.TypeRecord(start, end, fields) if len(fields) == len(node.entries) else None
    return None
