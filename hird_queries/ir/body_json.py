"""Expressions and patterns as plain data."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, assert_never

from hird_queries.forms import FORMS
from hird_queries.ir import nodes as ir
from hird_queries.syntax.tree import Keyword
from hird_queries.types.display import Printer
from hird_queries.types.terms import PURE, Effect, Fn, Row, Term, Type

Json = dict[str, Any]


class BodyEncoder:
    """Encodes one declaration. Terms wait in their nodes until `finish` has seen all variables."""

    def __init__(self, module: str) -> None:
        self.imported_tools: set[tuple[str, str, str]] = set()
        self._module = module
        self._terms: list[Term] = []
        self._slots: list[tuple[Json, str]] = []

    def name_first(self, signature: Fn) -> None:
        self._terms.append(signature)

    def node(self, **fields: Any) -> Json:
        for key, value in fields.items():
            if isinstance(value, Term):
                self._terms.append(value)
                self._slots.append((fields, key))
        return fields

    def finish(self, root: Json, *, rename_types: bool) -> Json:
        distinct = {id(term): term for term in self._terms}
        printer = Printer(distinct.values(), rename_types=rename_types, rename_rows=True)
        shown = {identity: _show(printer, term) for identity, term in distinct.items()}
        for node, key in self._slots:
            node[key] = shown[id(node[key])]
        return root

    def parameters(self, params: Iterable[ir.Parameter]) -> list[Json]:
        return [self.node(name=param.name, type=param.type) for param in params]

    def expr(self, expr: ir.Expr) -> Json:
        node, encode, type_ = self.node, self.expr, expr.type
        match expr:
            case ir.Local() | ir.Builtin():
                return node(kind="Var", name=expr.name, type=type_)
            case ir.Literal():
                return node(kind="Literal", value={expr.kind: expr.text}, type=type_)
            case ir.FunctionRef() | ir.ExternRef() | ir.ToolRef():
                return node(kind="Var", name=self._global_name(expr), type=type_)
            case ir.App():
                func = encode(expr.func)
                return node(kind="App", func=func, args=self._all(expr.args), result_type=type_)
            case ir.Operator():
                signature = Fn(tuple([arg.type for arg in expr.args]), type_, PURE)
                func = node(kind="Var", name=expr.symbol, type=signature)
                return node(kind="App", func=func, args=self._all(expr.args), result_type=type_)
            case ir.Block():
                return self._block(expr)
            case ir.Constructor():
                return node(
                    kind="Constructor",
                    name=expr.name,
                    type_name=expr.type_name,
                    args=self._all(expr.args),
                    result_type=type_,
                )
            case ir.Lambda():
                assert isinstance(type_, Fn)
                return node(
                    kind="Lambda",
                    params=self.parameters(expr.params),
                    body=encode(expr.body),
                    body_type=type_.result,
                    effect_row=type_.row,
                )
            case ir.Match():
                scrutinee = encode(expr.scrutinee)
                arms = [self._arm(arm) for arm in expr.arms]
                return self._match(scrutinee, expr.scrutinee.type, arms, type_)
            case ir.Handle():
                return node(
                    kind="Install" if expr.install else "Handle",
                    arms=[node(effect=a.effect, handler=encode(a.handler)) for a in expr.arms],
                    body=encode(expr.body),
                    effect_row=expr.row,
                    result_type=type_,
                )
            case ir.Tuple():
                return node(kind="Tuple", elems=self._all(expr.elems), type=type_)
            case ir.List():
                elems = self._all(expr.elems)
                tail = {} if expr.tail is None else {"tail": encode(expr.tail)}
                return node(kind="List", elems=elems, **tail, type=type_)
            case ir.Record():
                fields = [{"label": label, "value": encode(value)} for label, value in expr.fields]
                base = {} if expr.base is None else {"base": encode(expr.base)}
                return node(kind="Record", fields=fields, **base, type=type_)
            case ir.Field():
                receiver = encode(expr.receiver)
                return node(kind="Field", receiver=receiver, field=expr.label, type=type_)
            case ir.Interpolation():
                return node(kind="Interpolation", parts=self._all(expr.parts), type=type_)
            case ir.Error():
                raise AssertionError("`lower` gives no error nodes")
            case ir.Form():
                return self._form(expr)
            case _:
                assert_never(expr)

    def pattern(self, pattern: ir.Pattern) -> Json:
        node, type_ = self.node, pattern.type
        match pattern:
            case ir.BindPattern():
                return node(kind="Bind", name=pattern.name, type=type_)
            case ir.ConstructorPattern():
                return node(
                    kind="Constructor",
                    name=pattern.name,
                    type_name=pattern.type_name,
                    fields=[self.pattern(field) for field in pattern.fields],
                    type=type_,
                )
            case ir.TuplePattern():
                return node(
                    kind="Tuple", elems=[self.pattern(e) for e in pattern.elems], type=type_
                )
            case ir.ListPattern():
                elems = [self.pattern(elem) for elem in pattern.elems]
                rest = {} if pattern.rest is None else {"rest": self.pattern(pattern.rest)}
                return node(kind="List", elems=elems, **rest, type=type_)
            case ir.RecordPattern():
                fields = [{"label": it, "pattern": self.pattern(p)} for it, p in pattern.fields]
                return node(kind="Record", fields=fields, type=type_)
            case ir.OrPattern():
                alternatives = [self.pattern(it) for it in pattern.alternatives]
                return node(kind="Or", alternatives=alternatives, type=type_)
            case ir.LiteralPattern():
                return self.expr(pattern.literal)
            case ir.WildcardPattern():
                return node(kind="Wildcard", type=type_)
            case _:
                assert_never(pattern)

    def _arm(self, arm: ir.Arm) -> Json:
        pattern = self.pattern(arm.pattern)
        guard = {} if arm.guard is None else {"guard": self.expr(arm.guard)}
        return {"pattern": pattern, **guard, "body": self.expr(arm.body)}

    def _all(self, exprs: Iterable[ir.Expr]) -> list[Json]:
        return [self.expr(expr) for expr in exprs]

    def _global_name(self, ref: ir.FunctionRef | ir.ExternRef | ir.ToolRef) -> str:
        if ref.module == self._module:
            return ref.name
        name = f"{ref.module}.{ref.name}"
        if isinstance(ref, ir.ToolRef):
            self.imported_tools.add((name, ref.module, ref.tool))
        return name

    def _match(self, scrutinee: Json, matched: Type, arms: list[Json], result: Type) -> Json:
        return self.node(
            kind="Match", scrutinee=scrutinee, scrutinee_type=matched, arms=arms, result_type=result
        )

    def _block(self, block: ir.Block) -> Json:
        root: Json = {}
        awaiting_body = root
        for binding in block.bindings:
            pattern, value, bound = binding.pattern, self.expr(binding.value), binding.value.type
            if isinstance(pattern, ir.BindPattern | ir.WildcardPattern):
                name = pattern.name if isinstance(pattern, ir.BindPattern) else "_"
                link = inner = self.node(kind="Let", name=name, type=bound, value=value)
            else:
                inner = {"pattern": self.pattern(pattern)}
                link = self._match(value, bound, [inner], block.type)
            awaiting_body["body"], awaiting_body = link, inner
        awaiting_body["body"] = self.expr(block.body)
        first: Json = root["body"]
        return first

    def _form(self, form: ir.Form) -> Json:
        kind, *labels = _layout_of(form.keyword)
        args = self._all(form.args)
        fields: Json = {} if form.owner is None else {form.owner.kind: form.owner.name}
        if form.child_id:
            fields["child_id"] = form.child_id
        if FORMS[form.keyword].passes_to_init:
            fields["args"] = args
        elif args:
            fields |= zip_longest(labels, args)
        return self.node(kind=kind, **fields, result_type=form.type)


def _layout_of(keyword: Keyword) -> tuple[str, ...]:
    """A form's `kind`, then the field that holds each argument."""
    match keyword:
        case "send":
            return "Send", "pid", "message"
        case "request":
            return "Request", "pid", "message_fn", "timeout"
        case "reply":
            return "Reply", "reply_to", "value"
        case "schedule":
            return "Schedule", "clock", "pid", "message", "delay"
        case "crash" | "panic":
            return "Crash", "message"
        case "self":
            return ("SelfRef",)
        case "child":
            return "Child", "key"
        case "spawn" | "supervise" | "stand" | "clock":
            return (keyword.capitalize(),)
        case _:
            assert_never(keyword)


def _show(printer: Printer, term: Term) -> str:
    if isinstance(term, Row):
        return printer.row(term)
    if isinstance(term, Effect):
        return printer.effect(term)
    return printer.type(term)
