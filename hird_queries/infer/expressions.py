"""Hindley–Milner inference of expressions, with the effects they perform."""

from __future__ import annotations

from typing import Final, assert_never

from mypy_extensions import mypyc_attr

from hird_queries.infer import messages
from hird_queries.infer.context import Context, Performed
from hird_queries.infer.forms import check_argument, infer_form
from hird_queries.infer.handlers import Block
from hird_queries.infer.interpolation import infer_interpolation
from hird_queries.infer.limits import MAX_PARAMETERS, too_many_parameters
from hird_queries.infer.patterns import Patterns, literal_type, unguarded
from hird_queries.infer.values import infer_mention
from hird_queries.problems import Stop, at, type_too_large, wrong_count
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_expr, bare_pattern
from hird_queries.syntax.sugar import is_piped
from hird_queries.types import terms
from hird_queries.types.coverage import Shape
from hird_queries.types.lowercase import lowercase_uses
from hird_queries.types.terms import (
    BOOL,
    FLOAT,
    INT,
    STRING,
    UNIT,
    UNKNOWN,
    UNKNOWN_ROW,
    Fn,
    Record,
    Row,
    RowVar,
    Type,
    TypeTooLargeError,
    Var,
)
from hird_queries.types.walk import (
    SOLVED,
    Instantiation,
    LocalInstantiation,
    find,
    holds_variable,
    open_parts,
)

_ARITHMETIC: Final = frozenset("+-*/")
_ORDERINGS: Final = frozenset(["<", "<=", ">", ">="])
_FIXED_OPERANDS: Final[dict[str, Type]] = {"%": INT, "++": STRING, "∧": BOOL, "∨": BOOL}


@mypyc_attr(allow_interpreted_subclasses=True)
class Inferencer(Context):
    def infer(self, node: tree.Expr) -> Type:
        type_: Type
        if isinstance(node, tree.Var):
            type_ = self._name(node, False)
        elif isinstance(node, tree.IntLit):
            type_ = INT
        elif isinstance(node, tree.Postfix):
            type_ = self._postfix(node)
        elif isinstance(node, tree.Operators):
            type_ = self._operators(node)
        elif isinstance(node, tree.Chain):
            type_ = self._chain(node)
        elif isinstance(node, tree.Match):
            type_ = self._match(node)
        elif isinstance(node, tree.StringLit | tree.FloatLit):
            type_ = literal_type(self, node)
        elif isinstance(node, tree.ListExpr):
            type_ = self._list(node)
        elif isinstance(node, tree.RecordExpr):
            type_ = self._record(node)
        elif isinstance(node, tree.Form):
            type_ = infer_form(self, node)
        elif isinstance(node, tree.Paren):
            type_ = self.infer(node.inner)
        elif isinstance(node, tree.TupleExpr):
            type_ = terms.Tuple(tuple([self.infer(e) for e in node.elems])) if node.elems else UNIT
        elif isinstance(node, tree.Lambda):
            type_ = self._lambda(node, ())
        elif isinstance(node, tree.Negate):
            type_ = self._negate(node)
        elif isinstance(node, tree.Pipeline):
            type_ = self._pipeline(node)
        elif isinstance(node, tree.Piped):
            type_ = self.piped[-1]
        elif isinstance(node, tree.Interpolation):
            type_ = infer_interpolation(self, node)
        else:
            assert_never(node)
        if self.typing is not None:
            self.typing.types[node] = type_
        return type_

    def infer_argument(self, node: tree.Expr, params: tuple[Type, ...] | None) -> Type:
        if isinstance(node, tree.Paren):
            type_ = self.infer_argument(node.inner, params)
        elif isinstance(node, tree.Lambda):
            type_ = self._lambda(node, params)
        else:
            return self.infer(node)
        if self.typing is not None:
            self.typing.types[node] = type_
        return type_

    def _negate(self, node: tree.Negate) -> Type:
        operand = find(self.infer(node.operand))
        if operand is UNKNOWN or operand == FLOAT:
            return operand
        self.unify(INT, operand, node.operand.start, node.operand.end)
        return INT

    def _pipeline(self, node: tree.Pipeline) -> Type:
        type_ = self.infer(node.first)
        for stage in node.stages:
            self.piped.append(type_)
            type_ = self.infer(stage)
            self.piped.pop()
        return type_

    def _name(self, node: tree.Var, qualifies: bool) -> Type:
        local = self.names.locals.get(node)
        if local is None:
            return infer_mention(self, self.names.mentions[node], qualifies)
        type_, quantified = self.local_types[local], self.quantified.get(local)
        return LocalInstantiation(self.unifier, quantified).type(type_) if quantified else type_

    def _postfix(self, node: tree.Postfix) -> Type:
        base, suffixes = node.base, node.suffixes
        mention = self.names.mentions.get(suffixes[0])
        if mention is not None:
            type_, suffixes = infer_mention(self, mention), suffixes[1:]
        elif isinstance(base, tree.Var):
            type_ = self._name(base, isinstance(suffixes[0], tree.Name))
            if self.typing is not None:
                self.typing.types[base] = type_
        elif isinstance(call := suffixes[0], tree.Call) and is_piped(call):
            type_ = self.infer_argument(base, (self.piped[-1],))  # A lambda learns its parameter.
        else:
            type_ = self.infer(base)
        for suffix in suffixes:
            if isinstance(suffix, tree.Call):
                type_ = self._call(type_, node.start, suffix)
            else:
                type_ = self._field(type_, tree.Node(node.start, suffix.end), suffix.text)
            if self.typing is not None:
                self.typing.types[suffix] = type_
        return type_

    def _call(self, callee: Type, start: int, call: tree.Call) -> Type:
        callee, args = find(callee), call.args
        if isinstance(callee, Fn) and len(callee.params) != len(args):
            callee = self._wrong_arity(callee, tree.Node(start, call.end), len(args))
        if callee is UNKNOWN:
            callee = Fn((UNKNOWN,) * len(args), UNKNOWN, UNKNOWN_ROW)
        if isinstance(callee, Fn):
            lambdas: list[int] = []
            for index, arg in enumerate(args):
                if isinstance(bare_expr(arg), tree.Lambda):
                    lambdas.append(index)
                else:
                    self.unify(callee.params[index], self.infer(arg), arg.start, arg.end)
            for index in lambdas:
                check_argument(self, args[index], callee.params[index])
        else:
            params = tuple([self.infer(arg) for arg in args])
            wanted = Fn(params, self.unifier.fresh(), Row((), self.unifier.fresh_tail()))
            try:
                self.unify(wanted, callee, start, call.end)
            except Stop as stop:
                problem = messages.with_call_help(stop.diagnostic, find(callee), is_piped(call))
                raise Stop(problem) from None
            callee = wanted
        self.perform(callee.row, start, call.end)
        if self.typing is not None:
            self.typing.rows[call] = callee.row
        return callee.result

    def _wrong_arity(self, callee: Fn, where: tree.Node, given: int) -> Type:
        text = messages.brief(messages.printer(self.row_names, callee).type(callee))
        help = f"its type is `{text}`"
        if len(callee.params) == 1 and not given and find(callee.params[0]) == UNIT:
            help = "its one parameter is unit, so pass that: `f(())`"
        elif len(callee.params) > given > 0:
            help += "; there is no partial application, so use a lambda for that"
        needed = len(callee.params)
        return self.fail(
            wrong_count(where, "C0006", "this function", "argument", needed, given, help)
        )

    def _field(self, receiver: Type, where: tree.Node, label: str) -> Type:
        receiver = find(receiver)
        if receiver is UNKNOWN:
            return UNKNOWN
        if not isinstance(receiver, Record):
            return self.fail(messages.not_a_record(where, receiver, self.row_names))
        if label not in receiver.labels:
            return self.fail(messages.no_field(where, receiver, label, self.row_names))
        return receiver.fields[receiver.labels.index(label)]

    def _operators(self, node: tree.Operators) -> Type:
        operands = node.operands
        left, left_end = self.infer(operands[0]), operands[0].end
        for index, operator in enumerate(node.operators):
            operand, symbol = operands[index + 1], operator.text
            right = self.infer(operand)
            if symbol in ("==", "!="):
                self.unify(left, right, operand.start, operand.end)
                left = BOOL
            else:
                wanted = _operand_type(symbol, find(left), find(right))
                if left is not wanted or right is not wanted:
                    self._operand(symbol, wanted, left, node.start, left_end)
                    self._operand(symbol, wanted, right, operand.start, operand.end)
                left = BOOL if symbol in _ORDERINGS else wanted
            left_end = operand.end
            if self.typing is not None:
                self.typing.types[operator] = left
        return left

    def _operand(self, symbol: str, wanted: Type, found: Type, start: int, end: int) -> None:
        try:
            self.unify(wanted, found, start, end)
        except Stop as stop:
            raise Stop(messages.with_operator_help(stop.diagnostic, symbol, find(found))) from None

    def _list(self, node: tree.ListExpr) -> Type:
        elem = self.unifier.fresh()
        for item in node.elems:
            self.expect(item, elem)
        type_ = terms.builtin("List", find(elem))
        if node.tail is not None:
            self.expect(node.tail, type_)
        return type_

    def _record(self, node: tree.RecordExpr) -> Type:
        fields = {entry.label.text: self.infer(entry.value) for entry in node.entries}
        if node.base is None:
            return terms.record_of(fields)
        if not fields:
            message = "a record update needs at least one field"
            help = "use the record itself, or change a field: `{ field: value, ..base }`"
            self.fail(at(node, "C0060", message, "changes nothing", help))
        base = find(self.infer(node.base))
        if base is not UNKNOWN and not isinstance(base, Record):
            base = self.fail(messages.not_a_record(node.base, base, self.row_names))
        for label, entry in {entry.label.text: entry for entry in node.entries}.items():
            self.unify(self._field(base, entry, label), fields[label], entry.start, entry.end)
        return base

    def _lambda(self, node: tree.Lambda, seeds: tuple[Type, ...] | None) -> Type:
        count = len(node.params)
        if count > MAX_PARAMETERS:
            self.diagnostics.append(too_many_parameters(node.params[MAX_PARAMETERS]))
        if seeds is None:
            seeds = (UNKNOWN,) * count
        elif len(seeds) != count:
            seeds = tuple([self.unifier.fresh() for _ in node.params])
        outer = self.performed
        self.performed = Performed()
        for index, param in enumerate(node.params):
            if isinstance(param, tree.Name):
                self.bind(param, seeds[index])
            else:
                Patterns(self).check_irrefutable("C0142", param, seeds[index])
        self.lambdas += 1
        result = self.infer(node.body)
        self.lambdas -= 1
        row, self.performed = self.performed.row(), outer
        return Fn(seeds, result, row)

    def _match(self, node: tree.Match) -> Type:
        scrutinee = self.infer(node.scrutinee)
        patterns = Patterns(self)
        shapes: list[Shape | None] = []
        result: Type | None = None
        for arm in node.arms:
            shapes.append(patterns.check(arm.pattern, scrutinee))
            if arm.guard is not None:
                self.expect(arm.guard, BOOL)
            if result is None:
                result = self.infer(arm.body)
            else:
                self.expect(arm.body, result)
        if self.typing is None:
            patterns.report_unreachable(node, shapes, scrutinee)
            patterns.report_missing("C0015", node, unguarded(node, shapes), scrutinee)
        return self.unifier.fresh() if result is None else result

    def _chain(self, node: tree.Chain) -> Type:
        """Go down the chain, then back up through the steps that wait for the rest's type."""
        steps = node.steps
        waiting: dict[int, Type | Block] = {}
        for index, step in enumerate(steps):
            if isinstance(step, tree.LetStep):
                self._let(step)
            elif isinstance(step, tree.IfStep):
                self.expect(step.condition, BOOL)
                waiting[index] = self.infer(step.value)
            elif isinstance(step, tree.SeqStep):
                self._discard(step.value)
            elif isinstance(step, tree.HandleStep):
                waiting[index] = Block(self, step)
            else:
                assert_never(step)
        type_, rest_start = self.infer(node.last), node.last.start
        for index in range(len(steps) - 1, -1, -1):
            if index in waiting:
                pending = waiting[index]
                if isinstance(pending, Block):
                    pending.close(type_, node.end)
                else:
                    self.unify(pending, type_, rest_start, node.end)
                    type_ = pending
            rest_start = steps[index].start
            if self.typing is not None:
                self.typing.types[steps[index]] = type_
        return type_

    def _discard(self, node: tree.Expr) -> None:
        type_ = find(self.infer(node))
        if isinstance(type_, Var):
            self.unifier.unify(UNIT, type_)
        elif type_ is not UNKNOWN and type_ != UNIT:
            self.diagnostics.append(messages.discarded(node, type_, self.row_names))

    def _let(self, step: tree.LetStep) -> None:
        pattern, unifier = bare_pattern(step.pattern), self.unifier
        if not isinstance(pattern, tree.BindPat):
            Patterns(self).check_irrefutable("C0057", step.pattern, self._bound_value(step))
            return
        unifier.level += 1
        type_ = self._bound_value(step)
        unifier.level -= 1
        self.bind(pattern, type_, () if type_.ground else self._generalise(type_))

    def _generalise(self, type_: Type) -> tuple[Var | RowVar, ...]:
        """The variables that each use of a `let`'s name may choose afresh.

        An error is tagged with one type for all uses, so no variable of that type may vary. A type
        variable is marked, which refuses the `raise`. A row variable stays the same for all uses:
        the enclosing function's row may yet solve it.
        """
        level = self.unifier.level
        quantified: dict[Var | RowVar, None] = {}
        for part in open_parts(type_):
            if isinstance(part, Var | RowVar) and part.level > level:
                quantified[part] = None
                if isinstance(part, Var):
                    part.generalised = True
        if self.open_errors and any(isinstance(part, RowVar) for part in quantified):
            self.open_errors = [error for error in self.open_errors if holds_variable(error)]
            for error in self.open_errors:
                for part in open_parts(error):
                    if isinstance(part, RowVar) and part in quantified:
                        part.level = level
                        del quantified[part]
        return tuple(quantified)

    def _bound_value(self, step: tree.LetStep) -> Type:
        value = step.value
        try:
            type_ = self.infer(value)
            if step.annotation is not None:
                reader = self.reader()
                written = Instantiation(self.unifier).type(reader.type(step.annotation))
                self.diagnostics += lowercase_uses(self.db, self.module, reader.variables)
                self.unify(written, type_, value.start, value.end)
                type_ = written
            return SOLVED.type(type_)
        except TypeTooLargeError:
            raise Stop(type_too_large(value)) from None


def _operand_type(symbol: str, left: Type, right: Type) -> Type:
    """The type that both operands must have."""
    if left is INT and right is INT and symbol in _ARITHMETIC:
        return INT
    fixed = _FIXED_OPERANDS.get(symbol)
    if (left is UNKNOWN or right is UNKNOWN) and (fixed is None or fixed is INT):
        return UNKNOWN
    if fixed is not None:
        return fixed
    known = right if isinstance(left, Var) else left
    if known == FLOAT:
        return FLOAT
    return STRING if known == STRING and symbol in _ORDERINGS else INT
