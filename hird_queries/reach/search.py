"""The search for the fewest calls by which a body performs an effect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, groupby
from typing import Final, Literal, NamedTuple

from hird_db import Database
from hird_queries.ids import DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.forms import performed
from hird_queries.ir.walk import children
from hird_queries.reach import flow
from hird_queries.reach.flow import Call, Scope, Value
from hird_queries.reach.references import named_by
from hird_queries.resolve.symbols import TASKS, TESTING
from hird_queries.sources import is_standard
from hird_queries.types.display import show_effect
from hird_queries.types.terms import Con, Effect, Fn

StepKind = Literal["call", "handler", "child", "tool", "form", "extern", "value", "recursion"]
_OF_PRIMITIVES: Final = {TASKS: "starts tasks", TESTING: "steers the test"}


class Hop(NamedTuple):
    """A step that is not yet placed in its file."""

    decl: DeclId
    member: str | None
    offset: int
    kind: StepKind
    target: str
    action: str

    @property
    def owner(self) -> str:
        return self.decl.name if self.member is None else f"{self.decl.name}.{self.member}"

    @property
    def text(self) -> str:
        return f"`{self.owner}` {self.action}"


class Trail(NamedTuple):
    """The steps so far, last first, so that chains share their beginnings."""

    hop: Hop
    before: Trail | None

    def hops(self) -> tuple[Hop, ...]:
        found = []
        trail: Trail | None = self
        while trail is not None:
            found.append(trail.hop)
            trail = trail.before
        return without_library(found[::-1])


def without_library(hops: list[Hop]) -> tuple[Hop, ...]:
    """A standard function's own steps become one, placed at the call: what it calls back."""
    kept: list[Hop] = []
    for inside, group in groupby(hops, lambda hop: is_standard(hop.decl.module)):
        run = list(group)
        if not inside or not kept:
            kept += run
            continue
        call, last = kept[-1], run[-1]
        target = last.target.removeprefix(f"{call.decl.module}.")
        what = "a function from outside" if last.kind == "value" else _quoted(target)
        form = "steer the test" if last.target == TESTING.head else "start tasks"
        action = f"has `{call.target}` {form if last.kind == 'form' else f'call {what}'}"
        kept.append(call._replace(kind=last.kind, target=target, action=action))
    return tuple(kept)


class Search:
    """With `own_tool`, a tool counts only for itself, and not for the effects in its row."""

    def __init__(self, db: Database, effect: Effect, own_tool: bool) -> None:
        self._db = db
        self._effect = effect
        self._own_tool = own_tool
        self._queue: list[tuple[int, int, Value | None, Trail | None]] = []
        """Bodies to scan, and finished chains, by the least length that they can come to."""
        self._arrivals = count()
        self._length = 0
        self._seen: set[object] = set()
        self._idle_arms: list[tuple[ir.HandlerArm, Scope, Trail | None]] = []
        """Arms that nothing is seen to invoke. They are followed only if no other chain ends."""
        self._loose_ends: dict[int, Trail] = {}
        """The first chain that stops short of a tool or form, by how little it explains."""

    def run(self, starts: Sequence[tuple[Value, Trail | None]]) -> tuple[Hop, ...] | None:
        """Each start is a body, with the supervisors' steps behind it."""
        for start, behind in starts:
            self._push(1 if behind is None else 1 + len(behind.hops()), start, behind)
        while self._queue or self._idle_arms:
            if not self._queue:
                idle, self._idle_arms = self._idle_arms, []
                for waiting in idle:
                    self._arm(*waiting)
                continue
            self._length, _, body, trail = heappop(self._queue)
            if body is not None:
                self._scan(body, trail)
            elif trail is not None:
                return trail.hops()
        return self._loose_ends[min(self._loose_ends)].hops() if self._loose_ends else None

    def _push(self, further: int, body: Value | None, trail: Trail | None) -> None:
        heappush(self._queue, (self._length + further, next(self._arrivals), body, trail))

    def _scan(self, body: Value, trail: Trail | None) -> None:
        for expr, scope in self._evaluated(body):
            if isinstance(expr, ir.App):
                self._call(Value(expr.func, scope), Call(expr, expr.args, scope), trail)
            elif isinstance(expr, ir.Handle) and not expr.install:
                for arm in self._contributing_arms(expr, scope):
                    if _is_invoked(expr, arm):
                        self._arm(arm, scope, trail)
                    else:
                        self._idle_arms.append((arm, scope, trail))
            elif isinstance(expr, ir.Handle) and self._among(expr.by_handlers, scope):
                for arm in expr.arms:
                    self._arm(arm, scope, trail)
            elif self._among(_performed_by_form(expr), scope):
                word = expr.keyword if isinstance(expr, ir.Form) else "install"
                hop = _hop(expr, scope, "form", word, f"uses `{word}`")
                self._push(0, None, Trail(hop, trail))

    def _arm(self, arm: ir.HandlerArm, scope: Scope, trail: Trail | None) -> None:
        handler, head = Value(arm.handler, scope), show_effect(arm.effect)
        if arm.effect.head in ("Tool", "Exn"):
            self._call(handler, Call(arm.handler, (), scope), trail, head)
        elif self._lists(handler) and not self._own_tool:
            action = f"has an arm for {head}, which never runs but has the effect in its row"
            hop = _hop(arm.handler, scope, "value", _name(arm.handler, scope), action)
            self._loose_ends.setdefault(1, Trail(hop, trail))

    def _evaluated(self, body: Value) -> Iterator[tuple[ir.Expr, Scope]]:
        """What runs when the body does, except under a `handle` that discharges the effect."""
        pending = [body]
        while pending:
            expr, scope, _ = pending.pop()
            yield expr, scope
            match expr:
                case ir.Lambda():
                    inner = []
                case ir.Block():
                    inner = flow.block_parts(expr, scope)
                case ir.Match():
                    inner = flow.match_parts(expr, scope)
                case ir.Handle() if self._among(expr.discharged, scope):
                    inner = [Value(arm.handler, scope) for arm in expr.arms]
                case _:
                    inner = [Value(part, scope) for part in children(expr)]
            pending += reversed(inner)

    def _contributing_arms(self, block: ir.Handle, scope: Scope) -> Iterator[ir.HandlerArm]:
        """A tool handler's errors surface at the tool's call, unless an extern's has none."""
        serving = {arm.effect: arm for arm in block.arms}
        for arm in sorted(block.arms, key=lambda arm: serving[arm.effect] is not arm):
            uncalled = isinstance(arm.handler, ir.ExternRef) and arm.effect not in block.discharged
            at_call = self._effect.head == "Exn" and arm.effect.head == "Tool"
            if not at_call or (uncalled and not self._among(list(serving), scope)):
                yield arm

    def _call(self, callee: Value, call: Call, trail: Trail | None, serves: str = "") -> None:
        if not self._may_perform(callee):
            return
        functions = list(flow.functions(self._db, callee))
        several = len({it and (named_by(it.expr) or it.expr) for it in functions}) > 1
        which = "which can be" if several else "which is"
        for function in functions:
            if function is not None and not self._may_perform(function):
                if self._lists(callee) and not self._own_tool:  # Its row is a smaller one.
                    name = _name(callee.expr, callee.scope)
                    action = f"calls {_quoted(name)}, whose type allows the effect"
                    hop = _hop(call.site, call.scope, "value", name, action)
                    self._loose_ends.setdefault(1, Trail(hop, trail))
                continue
            written = _name(callee.expr, callee.scope)
            name = written if function is None else _name(function.expr, callee.scope)
            direct = function is None or function.expr is callee.expr
            what = _quoted(name) if direct else f"{_quoted(written)}, {which} {_quoted(name)}"
            action = f"handles {serves} with {what}" if serves else f"calls {what}"
            hop = _hop(call.site, call.scope, "handler" if serves else "call", name, action)
            if function is None:
                hop = hop._replace(kind="value", action=f"{action}, which it is given")
                self._loose_ends.setdefault(0 if self._lists(callee) else 1, Trail(hop, trail))
            elif isinstance(function.expr, ir.Lambda | ir.FunctionRef):
                self._descend(flow.enter(self._db, function, call), hop, trail)
            elif isinstance(function.expr, ir.Primitive) and self._effect not in _OF_PRIMITIVES:
                for (
                    work
                ) in call.args:  # A primitive with a row calls the function that it is given.
                    self._call(Value(work, call.scope), Call(call.site, (), call.scope), trail)
            elif end := self._last_hop(function):
                alone = direct and not serves
                before = trail if alone else Trail(hop, trail)
                self._push(0 if alone else 1, None, Trail(end, before))

    def _descend(self, body: Value | None, hop: Hop, trail: Trail | None) -> None:
        if body is None:  # The callee has an error, so its row is all that is known.
            self._loose_ends.setdefault(0, Trail(hop, trail))
        elif (key := (body.expr, body.scope.context)) not in self._seen:
            self._seen.add(key)
            self._push(1, body, Trail(hop, trail))
        elif not self._own_tool:
            action = f"{hop.action}, whose row has the effect only through recursion"
            self._loose_ends.setdefault(
                2, Trail(hop._replace(kind="recursion", action=action), trail)
            )

    def _last_hop(self, function: Value) -> Hop | None:
        expr, scope, _ = function
        if not self._lists(function):
            return None
        if isinstance(expr, ir.ToolRef):
            own = Effect("Tool", (Con(expr.module, expr.tool),)) == self._effect
            action = f"calls the tool `{expr.tool}`" + ("" if own else ", whose row has the effect")
            counts = own or not self._own_tool
            return _hop(expr, scope, "tool", expr.tool, action) if counts else None
        if isinstance(expr, ir.Primitive):
            return _hop(expr, scope, "form", self._effect.head, _OF_PRIMITIVES[self._effect])
        if isinstance(expr, ir.ExternRef):
            return _hop(expr, scope, "extern", expr.name, f"binds the extern `{expr.name}`")
        return _hop(expr, scope, "form", "raise", "uses `raise`")

    def _may_perform(self, function: Value) -> bool:
        type_ = function.expr.type
        return isinstance(type_, Fn) and (type_.row.tail is not None or self._lists(function))

    def _lists(self, function: Value) -> bool:
        type_ = function.expr.type
        return isinstance(type_, Fn) and self._among(type_.row.effects, function.scope)

    def _among(self, effects: Sequence[Effect], scope: Scope) -> bool:
        return any(flow.is_instance(effect, scope, self._effect) for effect in effects)


def _is_invoked(block: ir.Handle, arm: ir.HandlerArm) -> bool:
    """Whether the body performs the arm's effect, and no later arm takes it."""
    last = next(other for other in reversed(block.arms) if other.effect == arm.effect)
    return arm is last and arm.effect.head in ("Tool", "Exn") and arm.effect in block.discharged


def _performed_by_form(expr: ir.Expr) -> list[Effect]:
    if isinstance(expr, ir.Form):
        return performed(expr)
    return [Effect("Install")] if isinstance(expr, ir.Handle) else []


def _hop(expr: ir.Expr, scope: Scope, kind: StepKind, target: str, action: str) -> Hop:
    return Hop(scope.decl, scope.member, expr.offset, kind, target, action)


def _name(expr: ir.Expr, seen_from: Scope) -> str:
    """What to call a callee: `λ` for a lambda, and nothing for a computed one."""
    if decl := named_by(expr):
        home = decl.module == seen_from.decl.module
        return decl.name if home else f"{decl.module}.{decl.name}"
    if isinstance(expr, ir.Local | ir.Builtin):
        return expr.name
    if isinstance(expr, ir.Field):
        return f"{_name(expr.receiver, seen_from)}.{expr.label}"
    return "λ" if isinstance(expr, ir.Lambda) else ""


def _quoted(name: str) -> str:
    return {"λ": "a lambda", "": "a function value"}.get(name, f"`{name}`")
