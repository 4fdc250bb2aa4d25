"""Resolving every name in a declaration's tree. It needs no types, so errors hide nothing."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from hird_db import Database
from hird_queries.ide.meanings import imported_targets, qualifier_target, top_level_target
from hird_queries.ide.targets import Occurrence, OccurrenceKind, Space, Target
from hird_queries.ids import DeclId
from hird_queries.names import is_variable
from hird_queries.resolve.exports import module_exists
from hird_queries.resolve.imports import path_of
from hird_queries.resolve.outline import definitions_in
from hird_queries.resolve.symbols import Namespace
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_type
from hird_queries.syntax.visit import children
from hird_queries.types.annotations import bare_variable
from hird_queries.types.supervisors import read_supervisor


class Resolved(NamedTuple):
    found: tuple[Occurrence, ...]
    """In source order."""
    shadowing: list[tuple[Target, Target]]
    """Each local that hides another, with the one that it hides."""


def resolve(db: Database, decl: DeclId, node: tree.Decl) -> Resolved:
    resolver = _Resolver(db, decl)
    resolver.declaration(node)
    written = [found for found in resolver.found if found.start < found.end]  # not made up
    return Resolved(tuple(sorted(written, key=attrgetter("start"))), resolver.shadowing)


class _Resolver:
    def __init__(self, db: Database, decl: DeclId) -> None:
        self._db = db
        self._decl = decl
        self.found: list[Occurrence] = []
        self.shadowing: list[tuple[Target, Target]] = []
        self._locals: dict[str, Target] = {}
        self._hidden: list[tuple[str, Target | None]] = []
        self._variables: dict[tuple[Space, str], Target] = {}
        self._capabilities: dict[str, Target] = {}

    def declaration(self, node: tree.Decl) -> None:
        for binding, name in definitions_in(self._decl, node):
            self._add(name, Target(binding.namespace, name.text, self._decl), "definition")
        if isinstance(node, tree.TypeDecl | tree.AliasDecl | tree.EffectDecl | tree.ToolDecl):
            for param in node.params:
                self._variable(param, "type_variable")
        if isinstance(node, tree.ModuleLine):
            self._add(node.name, Target("module", self._decl.module), "definition")
        elif isinstance(node, tree.UseDecl):
            self._use(node)
        elif isinstance(node, tree.SupervisorDecl):
            self._supervisor(node)
        elif isinstance(node, tree.ActorDecl):
            for member in node.members:
                self._member(member)
            self._visit_all([node.row])
        else:
            self._visit_all(children(node))

    def _use(self, node: tree.UseDecl) -> None:
        module = path_of(node)
        if module_exists(self._db, module):
            path = tree.Node(node.path[0].start, node.path[-1].end)
            self._add(path, Target("module", module), "import")
        if node.alias is not None:
            self._add(node.alias, Target("qualifier", node.alias.text, self._decl), "definition")
        for member in node.members or ():
            for target in imported_targets(self._db, module, member.text):
                self._add(member, target, "import")

    def _supervisor(self, node: tree.SupervisorDecl) -> None:
        for child in read_supervisor(node, []).children:
            if child.id is not None:
                self._add(child.id, Target("child", child.id.name, self._decl), "definition")
            if child.actor is not None:
                self._top_level(None, _name_of(child.actor), "actor", "child")
            self._visit_all([child.start_args])

    def _member(self, member: tree.FnMember | tree.TypeMember | tree.HandlerMember) -> None:
        if isinstance(member, tree.TypeMember) and member.name.text == "message":
            self._visit_all(member.ctors or ())
        else:
            self._visit_all(children(member))
        self._unbind(0)

    def _visit_all(self, nodes: Iterable[tree.Node | None]) -> None:
        for node in nodes:
            if node is not None:
                self._visit(node)

    def _visit(self, node: tree.Node, kind: OccurrenceKind = "reference") -> None:
        if isinstance(node, tree.Var):
            if local := self._locals.get(node.name):
                self._add(node, local, kind)
            else:
                self._top_level(None, _name_of(node), "value", kind)
        elif isinstance(node, tree.Postfix):
            self._postfix(node, kind)
        elif isinstance(node, tree.Paren):
            self._visit(node.inner, kind)
        elif isinstance(node, tree.TypeName):
            self._type_name(node)
        elif isinstance(node, tree.BindPat):
            self._bind(_name_of(node), "definition")
        elif isinstance(node, tree.CtorPat):
            self._top_level(node.qualifier, node.name, "value", "pattern")
            self._visit_all(node.fields)
        elif isinstance(node, tree.Chain | tree.MatchArm | tree.Lambda):
            self._scope(node)
        elif isinstance(node, tree.LetStep):
            self._variables = {}  # Each annotation in a body has variables of its own.
            self._visit_all([node.annotation, node.value, node.pattern])
        elif isinstance(node, tree.HandlerArm):
            self._variables = {}
            self._effect(node.head)
            self._visit(node.handler, "handler")
        elif isinstance(node, tree.RowExpr):
            for entry in node.entries:
                self._effect(entry)
        elif isinstance(node, tree.Signature):
            self._signature(node)
        elif isinstance(node, tree.Form):
            self._form(node)
        else:
            self._visit_all(children(node))

    def _scope(self, node: tree.Chain | tree.MatchArm | tree.Lambda) -> None:
        depth = len(self._hidden)
        for param in node.params if isinstance(node, tree.Lambda) else ():
            self._bind(param, "parameter")
        self._visit_all(children(node))
        self._unbind(depth)

    def _signature(self, node: tree.Signature) -> None:
        for param in node.params:
            self._visit(param.type)
            self._capabilities[param.name.text] = self._bind(param.name, "parameter")
        self._visit_all([node.result, node.row])
        self._capabilities = {}

    def _postfix(self, node: tree.Postfix, kind: OccurrenceKind) -> None:
        base, first = node.base, node.suffixes[0]
        if (
            isinstance(base, tree.Var)
            and isinstance(first, tree.Name)
            and qualifier_target(self._db, self._decl.module, base.name)
        ):
            kind = _use_before(node.suffixes[1]) if len(node.suffixes) > 1 else kind
            self._top_level(_name_of(base), first, "value", kind)
        else:
            self._visit(base, _use_before(first))
        self._visit_all(node.suffixes)

    def _form(self, node: tree.Form) -> None:
        if node.names and node.keyword == "spawn":
            self._top_level(None, node.names[0], "actor", "spawn")
        elif node.names:
            supervisor = self._top_level(None, node.names[0], "supervisor", "supervise")
            if supervisor is not None:
                for name in node.names[1:]:
                    self._add(name, Target("child", name.text, supervisor.decl), "child")
        self._visit_all(node.args)

    def _type_name(self, node: tree.TypeName) -> None:
        if node.qualifier is None and is_variable(node.name.text):
            self._variable(node.name, "type_variable")
        else:
            self._top_level(node.qualifier, node.name, "type", "type")
        self._visit_all(node.args)

    def _effect(self, entry: tree.TypeExpr) -> None:
        node = bare_type(entry)
        if not isinstance(node, tree.TypeName):
            self._visit(node)
        elif bare_variable(node):
            self._variable(node.name, "row_variable")
        else:
            self._top_level(node.qualifier, node.name, "effect", "effect")
            for arg in node.args:
                if capability := self._capabilities.get(bare_variable(arg) or ""):
                    self._add(bare_type(arg), capability, "type")
                else:
                    self._visit(arg)

    def _variable(self, name: tree.Name, space: Space) -> None:
        fresh = Target(space, name.text, self._decl, name.start)
        target = self._variables.setdefault((space, name.text), fresh)
        self._add(name, target, "definition" if target is fresh else "type")

    def _bind(self, name: tree.Name, kind: OccurrenceKind) -> Target:
        target = Target("local", name.text, self._decl, name.start)
        if hidden := self._locals.get(name.text):
            self.shadowing.append((target, hidden))
        self._hidden.append((name.text, hidden))
        self._locals[name.text] = target
        self._add(name, target, kind)
        return target

    def _unbind(self, depth: int) -> None:
        while len(self._hidden) > depth:
            name, hidden = self._hidden.pop()
            if hidden is None:
                del self._locals[name]
            else:
                self._locals[name] = hidden

    def _top_level(
        self, qualifier: tree.Name | None, name: tree.Name, space: Namespace, kind: OccurrenceKind
    ) -> Target | None:
        db, module = self._db, self._decl.module
        if qualifier is not None and (owner := qualifier_target(db, module, qualifier.text)):
            self._add(qualifier, owner, "qualifier")
        written = None if qualifier is None else qualifier.text
        target = top_level_target(db, module, space, name.text, written)
        if target is not None:
            self.found.append(Occurrence(name.start, name.end, target, kind, bool(qualifier)))
        return target

    def _add(self, where: tree.Node, target: Target, kind: OccurrenceKind) -> None:
        self.found.append(Occurrence(where.start, where.end, target, kind))


def _name_of(node: tree.Var | tree.BindPat) -> tree.Name:
    return tree.Name(node.start, node.end, node.name)


def _use_before(suffix: tree.Call | tree.Name) -> OccurrenceKind:
    return "call" if isinstance(suffix, tree.Call) else "reference"
