"""Hirð expressions as Erlang expressions.

Every function value takes the handler set last, whatever its row, because code that is generic in
a row cannot know which kind it holds. So one with a smaller row needs no conversion. Nor does one
of no parameters, which as a value takes a unit.
"""

from collections.abc import Sequence
from typing import Final, assert_never

from hird_codegen.erlang import conditions, effects, layout, literals, names, operators, patterns
from hird_codegen.erlang.frame import HANDLERS, render
from hird_codegen.erlang.offers import with_description
from hird_codegen.erlang.ordering import Weight
from hird_codegen.erlang.type_arguments import taking_types, type_arguments
from hird_codegen.erlang.writer import MOST_ARGUMENTS, MOST_CAPTURES, MOST_STATEMENTS, Writer
from hird_queries.ids import TEST_LIBRARY
from hird_queries.ir import nodes as ir
from hird_queries.ir.walk import children
from hird_queries.types.predeclared import is_typed_primitive
from hird_queries.types.terms import UNIT

Named = ir.FunctionRef | ir.ToolRef | ir.Builtin | ir.Primitive | ir.Constructor
"""A function that is called by its name, and so needs a fun around it to be a value."""

_FAIL_TESTS: Final = ("equal", "that", "fail", "script", "model", "web")


class ExpressionWriter(Writer):
    def expression(self, expr: ir.Expr) -> str:
        match expr:
            case ir.Local():
                local = self.frame.use(expr.name)
                if not expr.type_arguments:
                    return local
                types = type_arguments(self, expr.type_arguments)
                return layout.call(self.variable(local, "Fun"), types)
            case ir.Literal():
                return literals.literal(expr)
            case ir.Operator():
                return operators.operator(self, expr)
            case ir.App():
                return self._application(with_description(self.db, expr))
            case ir.Constructor() if len(expr.args) == expr.arity:
                tag = names.tag(expr.name)
                return self._tuple(expr.args, tag) if expr.args else tag
            case ir.FunctionRef() | ir.ToolRef() | ir.Builtin() | ir.Primitive() | ir.Constructor():
                return self._as_value(expr)
            case ir.Field():
                [receiver] = self.operands([expr.receiver])
                return layout.call("erlang:map_get", names.atom(expr.label), receiver)
            case ir.Tuple():
                return self._tuple(expr.elems) if expr.elems else "ok"
            case ir.List():
                return self._list(expr)
            case ir.Record():
                return self._record(expr)
            case ir.Block():
                return self._block(expr)
            case ir.Match():
                is_plain = all(map(conditions.is_plain, expr.arms))
                return self._match(expr if is_plain else conditions.with_plain_arms(expr))
            case ir.Interpolation():
                return operators.interpolation(self, expr)
            case ir.Lambda() | ir.Handle() if self._is_crowded(expr):
                return self.split_off(expr)
            case ir.Lambda():
                return self._lambda(expr)
            case ir.Handle():
                return effects.handler_block(self, expr)
            case ir.ExternRef():
                return effects.extern(self.db, expr)
            case ir.Error():
                raise AssertionError("`lower` gives no error nodes")
            case ir.Form():
                return effects.process_form(self, expr)
            case _:
                assert_never(expr)

    def _is_crowded(self, expr: ir.Lambda | ir.Handle) -> bool:
        """Whether a fun written here might capture too much, or the function is too long."""
        visible = len(self.frame.scope)
        if isinstance(expr, ir.Lambda):
            return visible > 0 and visible + len(expr.params) > MOST_CAPTURES
        return visible > MOST_CAPTURES or self.frame.statements_written > MOST_STATEMENTS

    def _application(self, expr: ir.App) -> str:
        func = expr.func
        if isinstance(func, ir.FunctionRef | ir.ToolRef | ir.Builtin | ir.Primitive):
            args = self.operands(expr.args)
            return self._call(func, args, self.frame.use(HANDLERS) if _takes_handlers(func) else "")
        if len(expr.args) > MOST_ARGUMENTS:
            callee, *args = self.operands([func, ir.Tuple(expr.offset, UNIT, expr.args)])
        else:
            callee, *args = self.operands([func, *expr.args])
        return layout.call(
            self.variable(callee, "Fun"), *(args or ["ok"]), self.frame.use(HANDLERS)
        )

    def _call(self, func: Named, args: Sequence[str], handlers: str) -> str:
        match func:
            case ir.FunctionRef():
                name = func.name
                if _takes_place(func):
                    name, args = f"{name}_at", [layout.tuple_of("some", self.at(func)), *args]
                callee = names.callee(func.module, name, self.home)
                types = [type_arguments(self, func.type_arguments)] if func.type_arguments else []
                return layout.call(callee, *types, *args, *([] if func.pure else [handlers]))
            case ir.Primitive():
                callee = f"{names.atom(func.target_module)}:{names.atom(func.target_function)}"
                if is_typed_primitive(func.module, func.name):
                    ordered = func.name.startswith("typed_ordered_")
                    orders = [self.orders([func.type])] if ordered else []
                    args = [self.shape(func.type), *orders, *args]
                return layout.call(callee, *args, *([handlers] if _takes_handlers(func) else []))
            case ir.ToolRef():
                return effects.tool_call(self, func, args[0], handlers)
            case ir.Constructor():
                return layout.tuple_of(names.tag(func.name), *args)
            case ir.Builtin():
                if func.name == "raise":
                    return effects.raising(self, func, args[0])
                if func.name == "not":
                    return operators.negation(args[0])
                if func.name == "debug":
                    shape = self.shape(effects.signature(func).result)
                    return layout.call("hird_debug:show", args[0], shape, self.at(func))
                assert_never(func.name)
            case _:
                assert_never(func)

    def _as_value(self, func: Named) -> str:
        arity = len(effects.signature(func).params)
        if isinstance(func, ir.FunctionRef) and arity and not func.pure and not func.type_arguments:
            return f"fun {names.callee(func.module, func.name, self.home)}/{arity + 1}"
        params = [self.frame.fresh("Arg").name for _ in range(arity)]
        handlers = self.frame.fresh("Handlers").name if _takes_handlers(func) else "_"
        return _function_value(params or ["_"], handlers, self._call(func, params, handlers))

    def _lambda(self, expr: ir.Lambda) -> str:
        frame = self.frame
        scope = frame.open_scope()
        params = [frame.bind(param.name) for param in expr.params]
        handlers = frame.bind(HANDLERS)
        body = self.body(expr.body)
        frame.close_scope(scope)
        return _function_value([str(param) for param in params], str(handlers), body)

    def _tuple(self, elems: Sequence[ir.Expr], *tag: str) -> str:
        if self.is_wide(elems):
            return layout.call("erlang:list_to_tuple", layout.list_of(tag, self.list_of(elems)))
        return layout.tuple_of(*tag, *self.operands(elems))

    def _list(self, expr: ir.List) -> str:
        if expr.tail is None:
            return self.list_of(expr.elems)
        if self.is_wide(expr.elems):
            front = ir.List(expr.offset, expr.type, expr.elems, None)
            return layout.call("lists:append", *self.operands([front, expr.tail]))
        *elems, tail = self.operands(children(expr))
        return layout.list_of(elems, tail)

    def _record(self, expr: ir.Record) -> str:
        base = "" if expr.base is None else self.variable(self.expression(expr.base), "Record")
        labels = [names.atom(label) for label, _ in expr.fields]
        values = [value for _, value in expr.fields]
        if self.is_wide(values):
            pairs = layout.call("lists:zip", layout.list_of(labels), self.list_of(values))
            record = layout.call("maps:from_list", pairs)
            return layout.call("maps:merge", base, record) if base else record
        fields: dict[str, str] = {}
        for label, value in zip(labels, self.operands(values), strict=True):
            if label in fields:
                self.frame.emit(["_"], fields[label])
            fields[label] = value
        return layout.map_of(fields.items(), base, ":=" if base else "=>")

    def _block(self, expr: ir.Block) -> str:
        frame = self.frame
        scope = frame.open_scope()
        for index, binding in enumerate(expr.bindings):
            if frame.statements_written > MOST_STATEMENTS:
                rest = ir.Block(binding.value.offset, expr.type, expr.bindings[index:], expr.body)
                value = self.split_off(rest)
                break
            self._bind(conditions.plain_binding(binding))
        else:
            value = self.expression(expr.body)
        frame.close_scope(scope)
        return value

    def _bind(self, binding: ir.Binding) -> None:
        if binding.type_parameters:
            value = taking_types(self, binding.type_parameters, binding.value)
        else:
            value = self.expression(binding.value)
        is_step = (
            isinstance(binding.pattern, ir.WildcardPattern)
            and binding.value.type == UNIT
            and self.weights.of(binding.value) is Weight.ORDERED
        )
        pattern = [] if is_step else patterns.template(binding.pattern, self.frame, [])
        self.frame.emit(pattern, value)

    def _match(self, expr: ir.Match) -> str:
        frame = self.frame
        [scrutinee] = self.operands([expr.scrutinee])
        if not expr.arms:
            return layout.call("erlang:error", layout.tuple_of("case_clause", scrutinee))
        if "\n" in scrutinee:
            scrutinee = frame.store("Value", scrutinee)
        arms = []
        before, after = frame.ordinals, dict(frame.ordinals)
        for arm in patterns.reachable_arms(expr.arms):
            frame.ordinals = dict(before)
            scope = frame.open_scope()
            tests: list[str] = []
            pattern = patterns.template(arm.pattern, frame, tests)
            if arm.guard is not None:
                depth, frame.operator_depth = frame.operator_depth, 0  # A guard cannot be split.
                tests.append(self.expression(arm.guard))
                frame.operator_depth = depth
            body = self.body(arm.body)
            frame.close_scope(scope)
            arms.append((render(pattern) + patterns.guard(tests), body))
            for stem, ordinal in frame.ordinals.items() - before.items():
                after[stem] = max(ordinal, after.get(stem, 0))
        frame.ordinals = after
        return layout.case(scrutinee, arms)


def _takes_place(func: ir.FunctionRef) -> bool:
    """Whether it can fail a test, and so has a twin that is told the line of the call."""
    return func.module == TEST_LIBRARY and func.name in _FAIL_TESTS


def _takes_handlers(func: Named) -> bool:
    if isinstance(func, ir.Primitive):
        return not effects.signature(func).row.is_pure
    return isinstance(func, ir.ToolRef) or (isinstance(func, ir.FunctionRef) and not func.pure)


def _function_value(params: Sequence[str], handlers: str, body: str) -> str:
    if len(params) > MOST_ARGUMENTS:
        params = [layout.tuple_of(*params)]
    return layout.fun([*params, handlers], body)
