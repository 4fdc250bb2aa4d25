"""Which functions an expression can evaluate to, in one chain of calls.

Nothing is evaluated ahead of need. A variable stands for an expression and a *path* into its value,
and only the callee of a call that matters is followed back to a lambda or a name.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Final, NamedTuple, assert_never

from attrs import define, evolve, frozen

from hird_db import Database
from hird_queries.ids import DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.ir.walk import bound_names
from hird_queries.types.reach import reachable
from hird_queries.types.terms import (
    UNKNOWN,
    Con,
    Fn,
    Param,
    Record,
    Row,
    RowArg,
    Term,
    Tuple,
    Type,
    Unknown,
    Var,
)
from hird_queries.types.walk import parts, same_shape

# Recursion makes contexts and paths without end, so both are cut. A cut loses answers and
# invents none.
_CONTEXT_DEPTH: Final = 4
_PATH_LENGTH: Final = 8


@define(eq=False)
class Scope:
    """A place in a body, as one chain of calls reaches it. Each adds a variable to `outer`."""

    decl: DeclId
    member: str | None
    types: dict[Term, tuple[Term, Scope]]
    """What the caller put for each type variable."""
    context: tuple[ir.Expr, ...] = ()
    """The latest calls on the way, which tell one visit to a body from another."""
    name: str = ""
    value: Value | None = None
    outer: Scope | None = None

    def define(self, name: str, value: Value | None) -> Scope:
        return Scope(self.decl, self.member, self.types, self.context, name, value, self)

    def find(self, name: str) -> Value | None:
        scope: Scope | None = self
        while scope is not None and scope.name != name:
            scope = scope.outer
        return None if scope is None else scope.value


class Call(NamedTuple):
    site: ir.Expr
    args: Sequence[ir.Expr]
    scope: Scope


@frozen
class Item:
    """A list's item at `index`, or with `onward` any from there on."""

    index: int
    onward: bool = False
    length: int | None = None
    """Of the list, if a pattern fixes it."""


@frozen
class Rest:
    """A list without its first items."""

    dropped: int


Selector = str | int | tuple[str, int] | Call | Item | Rest
"""Also a record's label, a tuple's index, and a constructor's field or a `Map`'s type argument."""


class Value(NamedTuple):
    expr: ir.Expr
    scope: Scope
    path: tuple[Selector, ...] = ()

    def part(self, selector: Selector) -> Value:
        return Value(self.expr, self.scope, (*self.path, selector))


def bind(scope: Scope, pattern: ir.Pattern, value: Value) -> Scope:
    match pattern:
        case ir.BindPattern():
            return scope.define(pattern.name, value)
        case ir.TuplePattern():
            for index, elem in enumerate(pattern.elems):
                scope = bind(scope, elem, value.part(index))
        case ir.ConstructorPattern():
            for index, field in enumerate(pattern.fields):
                scope = bind(scope, field, value.part((pattern.name, index)))
        case ir.ListPattern():
            count = len(pattern.elems)
            for index, elem in enumerate(pattern.elems):
                item = Item(index, length=count if pattern.rest is None else None)
                scope = bind(scope, elem, value.part(item))
            if pattern.rest is not None:
                scope = bind(scope, pattern.rest, value.part(Rest(count)))
        case ir.RecordPattern():
            for label, field in pattern.fields:
                scope = bind(scope, field, value.part(label))
        case ir.OrPattern():
            # Each name is what a match would give that had an arm for each alternative.
            subject, inner = ir.Local(0, pattern.type, "|"), scope.define("|", value)
            for name in bound_names(pattern):
                arms = tuple(
                    [ir.Arm(it, ir.Local(0, UNKNOWN, name)) for it in pattern.alternatives]
                )
                scope = scope.define(name, Value(ir.Match(0, UNKNOWN, subject, arms), inner))
        case ir.WildcardPattern() | ir.LiteralPattern():
            pass
        case _:
            assert_never(pattern)
    return scope


def block_parts(block: ir.Block, scope: Scope) -> list[Value]:
    """Each bound expression and then the body, in the scope that it sees."""
    found = []
    for binding in block.bindings:
        found.append(Value(binding.value, scope))
        scope = bind(scope, binding.pattern, found[-1])
    return [*found, Value(block.body, scope)]


def match_arms(match: ir.Match, scope: Scope) -> list[Value]:
    subject = Value(match.scrutinee, scope)
    return [Value(arm.body, bind(scope, arm.pattern, subject)) for arm in match.arms]


def match_parts(match: ir.Match, scope: Scope) -> list[Value]:
    """The scrutinee, and then each guard and body, in the scope that it sees."""
    found = [Value(match.scrutinee, scope)]
    for arm, body in zip(match.arms, match_arms(match, scope), strict=True):
        found += [body] if arm.guard is None else [Value(arm.guard, body.scope), body]
    return found


def enter(db: Database, function: Value, call: Call) -> Value | None:
    """The body that a call of a lambda or named function runs. None if it has none to show."""
    expr, context = function.expr, (*call.scope.context, call.site)[-_CONTEXT_DEPTH:]
    if isinstance(expr, ir.Lambda):
        params, body, scope = expr.params, expr.body, evolve(function.scope, context=context)
    elif isinstance(expr, ir.FunctionRef):
        decl = DeclId(expr.module, "fn", expr.name)
        node = lower(db, decl)
        if not isinstance(node, ir.Function):
            return None
        params, body = node.params, node.body
        own = Fn(tuple([param.type for param in params]), node.result, node.row)
        given = (part for param in params for part, _ in reachable(db, param.type))
        varies = not own.ground or any(isinstance(part, Fn) for part in given)
        types = {var: (term, function.scope) for var, term in _instances(own, expr.type)}
        scope = Scope(decl, None, types, context if varies else ())
    else:
        return None
    for index, param in enumerate(params):
        argument = Value(call.args[index], call.scope) if index < len(call.args) else None
        scope = scope.define(param.name, argument)
    return Value(body, scope)


def functions(db: Database, start: Value) -> Iterator[Value | None]:
    """The lambdas and names that a value can be, and None for each source out of sight."""
    pending: list[Value | None] = [start]
    seen: set[object] = set()
    while pending:
        value = pending.pop()
        if value is None or len(value.path) > _PATH_LENGTH:
            yield None
            continue
        path = tuple([step.site if isinstance(step, Call) else step for step in value.path])
        if (key := (value.expr, value.scope.context, path)) in seen:
            continue
        seen.add(key)
        if not path and isinstance(
            value.expr, ir.Lambda | ir.FunctionRef | ir.ToolRef | ir.ExternRef | ir.Builtin
        ):
            yield value
        else:
            pending += reversed(_sources(db, value))


def _sources(db: Database, value: Value) -> Sequence[Value | None]:
    """One step back along the flow of a value."""
    expr, scope, path = value
    first, rest = path[0] if path else None, path[1:]
    match expr:
        case ir.Local():
            bound = scope.find(expr.name)
            return [bound and bound._replace(path=_joined(bound.path, path))]
        case ir.Block():
            return [block_parts(expr, scope)[-1]._replace(path=path)]
        case ir.Match():
            return [arm._replace(path=path) for arm in match_arms(expr, scope)]
        case ir.Handle():
            caught = [arm.handler for arm in expr.arms if arm.effect.head == "Exn"]
            results = [Value(arm, scope, (Call(arm, (), scope), *path)) for arm in caught]
            return [Value(expr.body, scope, path), *results]
        case ir.Field():
            return [Value(expr.receiver, scope, (expr.label, *path))]
        case ir.App():
            return [Value(expr.func, scope, (Call(expr, expr.args, scope), *path))]
        case ir.Lambda() | ir.FunctionRef():
            body = enter(db, value, first) if isinstance(first, Call) else None
            return [body and body._replace(path=rest)]
        case ir.ExternRef():
            return _primitive_sources(db, expr, first, rest) if isinstance(first, Call) else [None]
        case ir.Record():
            field = dict(expr.fields).get(first) if isinstance(first, str) else None
            if field is not None:
                return [Value(field, scope, rest)]
            return [] if expr.base is None else [Value(expr.base, scope, path)]
        case ir.Tuple():
            return [Value(expr.elems[first], scope, rest) if isinstance(first, int) else None]
        case ir.List():
            return _items(expr, scope, first, rest) if isinstance(first, Item) else [None]
        case ir.Constructor():
            args = expr.args
            if isinstance(first, Call):  # It was passed as a function, and is called here.
                args, scope, first, rest = tuple(first.args), first.scope, rest[0], rest[1:]
            if isinstance(first, Call) or not isinstance(first, tuple) or first[0] != expr.name:
                return []
            return [Value(args[first[1]], scope, rest) if first[1] < len(args) else None]
        case ir.Builtin(name="debug") if isinstance(first, Call) and first.args:
            return [Value(first.args[0], first.scope, rest)]
        case ir.Form(keyword="crash" | "panic") | ir.Builtin() | ir.Literal() | ir.Operator():
            return []  # It gives no function.
        case ir.Interpolation():
            return []
        case ir.ToolRef() | ir.Form() | ir.Error():
            return [None]
        case _:
            assert_never(expr)


def _joined(before: tuple[Selector, ...], after: tuple[Selector, ...]) -> tuple[Selector, ...]:
    """An item of a list's rest is any later item, so that a loop over the list reaches them all."""
    while before and after and isinstance(before[-1], Rest) and isinstance(after[0], Item):
        index = min(before[-1].dropped + after[0].index, _PATH_LENGTH)
        before, after = before[:-1], (Item(index, onward=True), *after[1:])
    return before + after


def _items(list_: ir.List, scope: Scope, item: Item, rest: tuple[Selector, ...]) -> list[Value]:
    count = len(list_.elems)
    length = count if item.length is None else item.length
    if length < count or (length > count and list_.tail is None):
        return []
    elems = list_.elems[item.index : None if item.onward else item.index + 1]
    found = [Value(elem, scope, rest) for elem in elems]
    if list_.tail is not None and (item.onward or item.index >= count):
        later = Item(max(0, item.index - count), item.onward)
        found.append(Value(list_.tail, scope, (later, *rest)))
    return found


def _primitive_sources(
    db: Database, primitive: ir.ExternRef, call: Call, path: tuple[Selector, ...]
) -> Sequence[Value | None]:
    """A primitive makes no value of a type variable: each comes from one of its arguments."""
    node = lower(db, DeclId(primitive.module, "extern", primitive.name))
    if not isinstance(node, ir.Extern) or not call.args or not node.type.row.is_pure:
        return [None]
    wanted = tuple([Item(0, onward=True) if isinstance(it, Item) else it for it in path])
    return [
        Value(arg, call.scope, source + path[len(place) :])
        for variable, place in _places(node.type.result)
        if wanted[: len(place)] == place
        for arg, param in zip(call.args, node.type.params, strict=True)
        for other, source in _places(param)
        if other == variable
    ]


def _places(type_: Type) -> list[tuple[Type, tuple[Selector, ...]]]:
    """Each variable in the type of a primitive's argument or result, with the path to it."""
    if isinstance(type_, Param):
        return [(type_, ())]
    inner: list[tuple[Selector, Type]] = []
    if isinstance(type_, Tuple):
        inner += enumerate(type_.elems)
    elif isinstance(type_, Con):
        for index, arg in enumerate(type_.args):
            holder = "Some" if type_.name == "Option" else type_.name
            inner.append((Item(0, onward=True) if holder == "List" else (holder, index), arg))
    elif not isinstance(type_, Record | Fn | RowArg | Var | Unknown):  # No primitive opens these.
        assert_never(type_)
    return [(it, (step, *path)) for step, part in inner for it, path in _places(part)]


def is_instance(term: Term, scope: Scope, wanted: Term) -> bool:
    """Whether a type or effect of `scope` is `wanted`, given what the callers passed."""
    while term in scope.types:
        term, scope = scope.types[term]
    if term == wanted or isinstance(term, Var):
        return True
    rows = isinstance(term, Row) and isinstance(wanted, Row)
    if (
        term.ground
        or not (rows or same_shape(term, wanted))
        or len(parts(term)) != len(parts(wanted))
    ):
        return False
    pairs = zip(parts(term), parts(wanted), strict=True)
    return all(is_instance(part, scope, other) for part, other in pairs)


def _instances(general: Term, instance: Term) -> Iterator[tuple[Term, Term]]:
    """The type that stands in `instance` for each variable of `general`."""
    if isinstance(general, Param | Var):
        yield general, instance
    elif not general.ground:
        if isinstance(general, Row):  # its effects have no order, and its tail may add some
            pairs = list(product(parts(general), parts(instance)))
        elif same_shape(general, instance):
            pairs = list(zip(parts(general), parts(instance), strict=True))
        else:
            return
        # A variable's first occurrence counts, and a `dict` keeps the last.
        for pair in reversed(pairs):
            yield from _instances(*pair)
