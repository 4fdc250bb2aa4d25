"""The type that each use of an undefined function implies for it."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import infer_bodies
from hird_queries.infer.expressions import Inferencer
from hird_queries.infer.functions import inferred_type
from hird_queries.infer.typing_record import Typing
from hird_queries.names import is_upper
from hird_queries.resolve.resolver import resolve_bodies
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import descendants
from hird_queries.types.terms import Fn, Row, Type, TypeTooLargeError, Var, record_of
from hird_queries.types.unify import Unifier, UnifyError
from hird_queries.types.walk import SOLVED, find


class Use(NamedTuple):
    decl: DeclId
    node: tree.Var
    type: Type


@query
def undefined_uses(db: Database, decl: DeclId) -> tuple[Use, ...]:
    """Each mention of a lower-case name that is not defined, those behind an error too."""
    node = parse(db, decl)
    if node is None:
        return ()
    cx = _Assuming(db, decl.module, node)
    infer_bodies(cx, decl, node)
    cx.settle_records()
    try:
        return tuple([Use(decl, var, SOLVED.type(type_)) for var, type_ in cx.assumed.items()])
    except TypeTooLargeError:
        return ()


class _Assuming(Inferencer):
    """Gives an undefined name a variable to solve, where checking gives it the unknown type."""

    def __init__(self, db: Database, module: str, root: tree.Decl) -> None:
        super().__init__(
            db, module, resolve_bodies(db, module, root), Unifier(), inferred_type, Typing()
        )
        self.assumed: dict[tree.Var, Type] = {}
        self._handlers = {n.handler for n in descendants(root) if isinstance(n, tree.HandlerArm)}
        self._fields_read: dict[Var, dict[str, Type]] = {}

    def infer(self, node: tree.Expr, hint: Type | None = None) -> Type:
        type_ = super().infer(node, hint)
        if node in self._handlers and node in self.assumed:
            params = hint.params if isinstance(hint, Fn) else (self._variable(),)
            row = Row((), self.unifier.fresh_tail())
            handler = Fn(params, self._variable(), row)
            self.unify(handler, type_, node.start, node.end)
        return type_

    def settle_records(self) -> None:
        """A value that is known only by the fields read from it has just those."""
        merged: dict[Type, dict[str, Type]] = {}
        for variable, fields in self._fields_read.items():
            merged.setdefault(find(variable), {}).update(fields)
        for type_, fields in merged.items():
            with suppress(UnifyError, TypeTooLargeError):
                self.unifier.unify(type_, record_of(fields))

    def _name(self, node: tree.Var, qualifies: bool) -> Type:
        mention = self.names.mentions.get(node)
        if mention is None or mention.symbol is not None or is_upper(node.name):
            return super()._name(node, qualifies)
        return self.assumed.setdefault(node, self._variable())

    def _field(self, receiver: Type, where: tree.Node, label: str) -> Type:
        variable = find(receiver)
        if not isinstance(variable, Var):
            return super()._field(receiver, where, label)
        return self._fields_read.setdefault(variable, {}).setdefault(label, self._variable())

    def _variable(self) -> Var:
        """One that no `let` generalises, so that later uses of the value still tell its type."""
        variable = self.unifier.fresh()
        variable.level = 0
        return variable
