"""The places in a body that need a type at run time, or pass one to code that may.

Types are erased but for these needs. A generic tool's call is recorded at its types (`record`), an
error is tagged with its type (`tag`), a typed primitive takes a value apart (`encode`) or makes one
(`decode`), a generic tool's handler comes with its type (`serve`), and `debug` goes by its value's
type (`show`). That last makes do with any, and so never restricts one.
Inference only notes these uses. `type_needs` follows them through generic functions.
"""

from __future__ import annotations

from itertools import count
from typing import Final, Literal, NamedTuple

from hird_db import Database, firewall, query
from hird_queries import ranks
from hird_queries.graphs import closure
from hird_queries.ids import DeclId
from hird_queries.resolve.resolver import resolve_bodies
from hird_queries.sources import decl_text, module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import descendants
from hird_queries.types.aliases import type_reader
from hird_queries.types.definitions import declaration_of_type
from hird_queries.types.interfaces import tool_signature, value_of
from hird_queries.types.predeclared import DEBUG, is_typed_primitive
from hird_queries.types.reach import error_types, reachable, wire_fault
from hird_queries.types.terms import BOOL, FLOAT, INT, STRING, UNIT, UNKNOWN, Fn, Param, Type, Var
from hird_queries.types.walk import find, holds_variable, open_parts

Need = Literal["record", "tag", "encode", "decode", "serve", "show"]
EXACT_NEEDS: Final[tuple[Need, ...]] = ("record", "tag", "encode", "decode")
"""Those that not every type can meet."""
Doubts = frozenset[DeclId | None]
"""The callees that a body gives a type which may not suit them. None stands for its own needs."""

_SUITS_ANY_NEED: Final = (INT, STRING, FLOAT, BOOL, UNIT)
_FEW_FUNCTIONS: Final = 32


class Demand(NamedTuple):
    need: Need
    type: Type
    role: str = ""
    """Of a tool's type: `input`, `output` or `error`."""


class Use:
    """A mention of a generic tool, function or local, of `raise` or `debug`; or an arm."""

    __slots__ = ("arguments", "callee", "demands", "general", "name", "where")

    def __init__(self, where: tree.Node, name: str) -> None:
        self.where = where
        self.name = name
        self.demands: list[Demand] = []
        self.callee: DeclId | None = None
        self.general: Type = UNIT
        """The callee's own type."""
        self.arguments: dict[Type, Type] = {}
        """What it puts for each variable of the function or local. One left out is passed on."""


class Supplier(NamedTuple):
    """A `let` of a function, or a generic tool's handler: code that each use gives its types."""

    value: tree.Expr
    variables: list[Var]
    level: int
    """A variable that inference brings down to this level belongs to the code around it."""

    def own_variables(self) -> list[Var]:
        return [it for it in self.variables if it.ref is None and it.level > self.level]


class TypeUses:
    def __init__(self) -> None:
        self.by_node: dict[tree.Node, Use] = {}
        """A lambda that is inferred again replaces its uses here."""
        self.in_order: list[Use] = []
        self.suppliers: dict[tree.Node, Supplier] = {}
        """By the name that the `let` binds, or by the arm."""
        self.maybe_needed: set[Type] = set()
        """The variables of generic locals that may be needed."""

    def add(self, node: tree.Node, where: tree.Node, name: str) -> Use:
        use = self.by_node[node] = Use(where, name)
        self.in_order.append(use)
        return use

    def doubts(self, db: Database, in_group: bool) -> Doubts:
        """What takes a closer look, once all types are known. For most bodies, nothing does."""
        found: set[DeclId | None] = set()
        for use in self.by_node.values():
            for need, type_, _ in use.demands:
                if need in EXACT_NEEDS and (
                    holds_variable(type_) or (need != "tag" and wire_fault(db, type_))
                ):
                    found.add(None)
            # A member of a group may pass on a variable that only another member has.
            if use.callee is not None and (
                in_group or not all(_suits_any_need(it) for it in use.arguments.values())
            ):
                found.add(use.callee)
        return frozenset(found)


def _suits_any_need(type_: Type) -> bool:
    type_ = find(type_)
    return isinstance(type_, Param) or (type_.size == 1 and type_ in _SUITS_ANY_NEED)


def may_need_types(db: Database, decl: DeclId, type_: Type, showing: bool) -> bool:
    """False if a function of this type surely needs none of its variables. It infers no body.

    `showing` says whether `debug` counts.
    """
    if not any(isinstance(part, Param) for part in open_parts(type_)):
        return False
    functions = [part for part, _ in reachable(db, type_) if isinstance(part, Fn)]
    errors = [error for function in functions for error in error_types(function.row)]
    return not all(error.ground for error in errors) or _leads_to_a_need(db, decl, showing)


class _Named(NamedTuple):
    needs: bool
    """Whether it names a generic tool or a typed primitive, or has an arm for a generic effect."""
    shows: bool
    """Whether it names `debug`."""
    functions: tuple[DeclId, ...]
    """Those that are generic, or are inferred and so may be."""


@firewall(ranks.INFERRED_CALLS)
def _named_by(db: Database, decl: DeclId) -> _Named:
    """Most edits of the body leave this equal, and so do not reach the function's callers."""
    node = parse(db, decl)
    if not isinstance(node, tree.FnDecl):
        return _Named(False, False, ())
    needs = False
    functions: set[DeclId] = set()
    symbols = set(resolve_bodies(db, decl.module, node).symbols().values())
    for symbol in symbols:
        value = value_of(db, symbol)
        if value is not None and symbol.decl is not None:
            needs = needs or value.generic_tool
            if symbol.kind == "extern" and is_typed_primitive(symbol.decl.module, symbol.decl.name):
                needs = True
            if symbol.decl.kind == "fn" and _may_be_generic(value.type):
                functions.add(symbol.decl)
    text = decl_text(db, decl) or ""
    if not needs and ("handle" in text or "install" in text):
        arms = [it for it in descendants(node) if isinstance(it, tree.HandlerArm)]
        needs = any(_is_generic(db, decl.module, arm) for arm in arms)
    return _Named(needs, DEBUG.symbol in symbols, tuple(sorted(functions)))


def _may_be_generic(signature: Type) -> bool:
    return any(part is UNKNOWN or isinstance(part, Param) for part in open_parts(signature))


def _is_generic(db: Database, module: str, arm: tree.HandlerArm) -> bool:
    effect = type_reader(db, module, None, {}).effect(arm.head)
    if effect is None or effect.head != "Tool":
        return effect is not None and effect.head == "Exn" and not effect.ground
    tool = declaration_of_type(db, effect.args[0])
    signature = None if tool is None else tool_signature(db, tool)
    return signature is not None and bool(signature.params)


@query
def _leads_to_a_need(db: Database, decl: DeclId, showing: bool) -> bool:
    """A short search spares the rest of the module. One search of that serves all long chains."""
    steps = count()
    near = closure([decl], lambda it: siblings(db, it) if next(steps) < _FEW_FUNCTIONS else [])
    if len(near) > _FEW_FUNCTIONS:
        return decl in _leading_to_needs(db, decl.module, showing)
    return any(_needs_by_itself(db, it, showing) for it in near)


@query
def _leading_to_needs(db: Database, module: str, showing: bool) -> frozenset[DeclId]:
    functions = [decl for decl in module_decls(db, module) or () if decl.kind == "fn"]
    callers: dict[DeclId, list[DeclId]] = {}
    for decl in functions:
        for callee in siblings(db, decl):
            callers.setdefault(callee, []).append(decl)
    roots = [decl for decl in functions if _needs_by_itself(db, decl, showing)]
    return frozenset(closure(roots, lambda decl: callers.get(decl, ())))


def siblings(db: Database, decl: DeclId) -> list[DeclId]:
    """The functions of its own module that a function may pass a type to."""
    return [it for it in _named_by(db, decl).functions if it.module == decl.module]


def _needs_by_itself(db: Database, decl: DeclId, showing: bool) -> bool:
    """Or through another module, which cannot lead back, since imports have no cycles."""
    needs, shows, functions = _named_by(db, decl)
    foreign = [it for it in functions if it.module != decl.module]
    return needs or (shows and showing) or any(_leads_to_a_need(db, it, showing) for it in foreign)
