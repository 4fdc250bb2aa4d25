"""Hirð's operators."""

from collections.abc import Sequence
from typing import Final

from hird_codegen.erlang import layout
from hird_codegen.erlang.ordering import divides_safely
from hird_codegen.erlang.writer import MOST_OPERANDS, Writer
from hird_queries.ir import nodes as ir
from hird_queries.types.terms import BOOL, FLOAT, INT, PURE, STRING, Fn, Type

_SPELLINGS: Final = {
    "∨": "orelse",
    "∧": "andalso",
    "!=": "/=",
    "<=": "=<",
    "/": "div",
    "%": "rem",
}
# Both sides have one type, so these differ from `==` and `/=` only in telling `-0.0` from `0.0`.
_EXACT: Final = {"==": "=:=", "!=": "=/="}
_TO_TEXT: Final[dict[Type, tuple[str, str]]] = {
    INT: ("erlang", "integer_to_binary"),
    FLOAT: ("hird_number", "float_text"),
}
"""What `Int.to_string` and `Float.to_string` call."""
_COMPARISON: Final = 3
_LEVELS: Final = {
    "∨": 1,
    "∧": 2,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _COMPARISON),
    **dict.fromkeys("+-", 4),
    **dict.fromkeys("*/%", 5),
}


def operator(writer: Writer, expr: ir.Operator) -> str:
    frame = writer.frame
    if frame.operator_depth >= MOST_OPERANDS:
        return writer.split_off(expr)
    frame.operator_depth += 1
    value = _operation(writer, expr)
    frame.operator_depth -= 1
    return value


def _operation(writer: Writer, expr: ir.Operator) -> str:
    symbol = expr.symbol
    if symbol == "++":
        return _concatenation(writer, _chain(expr))
    if symbol in ("∧", "∨"):
        return _short_circuit(writer, expr)
    values = writer.operands(expr.args)
    if len(values) == 1:
        return f"-{_tight(values[0])}"
    if _is_checked_division(expr):
        check = (
            "divide_floats" if expr.type == FLOAT else "divide" if symbol == "/" else "remainder"
        )
        return layout.call(f"hird_error:{check}", *values, writer.at(expr))
    level = _LEVELS[symbol]
    left = _at_least(level + (level == _COMPARISON), expr.args[0], values[0])
    right = _at_least(level + 1, expr.args[1], values[1])
    spelling = symbol if expr.type == FLOAT else _SPELLINGS.get(symbol, symbol)
    if expr.args[0].type in (INT, STRING, BOOL):
        spelling = _EXACT.get(symbol, spelling)
    return layout.infix(left, spelling, right)


def interpolation(writer: Writer, expr: ir.Interpolation) -> str:
    return _concatenation(writer, [_as_text(part) for part in expr.parts])


def _as_text(part: ir.Expr) -> ir.Expr:
    at = part.offset
    if part.type == BOOL:
        arms = [
            ir.Arm(
                ir.ConstructorPattern(BOOL, "", "Bool", name, ()),
                ir.Literal(at, STRING, "Str", f'"{name}"', name),
            )
            for name in ("True", "False")
        ]
        return ir.Match(at, STRING, part, tuple(arms))
    if part.type == STRING:
        return part
    type_ = Fn((part.type,), STRING, PURE)
    convert = ir.Primitive(at, type_, "", "to_string", "erlang", *_TO_TEXT[part.type])
    return ir.App(at, STRING, convert, (part,))


def negation(value: str) -> str:
    return f"not {_tight(value)}"


def _short_circuit(writer: Writer, expr: ir.Operator) -> str:
    """A whole chain at once: Erlang groups it to the right, which means the same."""
    first, *others = _chain(expr)
    level = _LEVELS[expr.symbol]
    text = _at_least(level, first, writer.operands([first])[0])
    rights = [_lazy(writer, level, other) for other in others[:MOST_OPERANDS]]
    if len(others) > MOST_OPERANDS:
        rest = others[MOST_OPERANDS]
        for operand in others[MOST_OPERANDS + 1 :]:
            rest = ir.Operator(rest.offset, expr.type, expr.symbol, (rest, operand))
        rights.append(writer.split_off(rest))
    for right in rights:
        text = layout.infix(text, _SPELLINGS[expr.symbol], right)
    return text


def _lazy(writer: Writer, level: int, expr: ir.Expr) -> str:
    steps = writer.steps(expr)
    if len(steps) == 1:
        return _at_least(level, expr, steps[0])
    return f"begin\n{layout.indent(layout.sequence(steps))}\nend"


def _concatenation(writer: Writer, parts: Sequence[ir.Expr]) -> str:
    if writer.is_wide(parts):
        return layout.call("erlang:iolist_to_binary", writer.list_of(parts))
    segments = [
        value[2:-2] if isinstance(part, ir.Literal) else f"{_tight(value)}/binary"
        for part, value in zip(parts, writer.operands(parts), strict=True)
    ]
    return layout.bracket("<<", [segment for segment in segments if segment], ">>")


def _chain(expr: ir.Operator) -> list[ir.Expr]:
    """The operands of a run of one associative operator, from left to right."""
    operands: list[ir.Expr] = []
    pending: list[ir.Expr] = [expr]
    while pending:
        node = pending.pop()
        if isinstance(node, ir.Operator) and node.symbol == expr.symbol:
            pending += reversed(node.args)
        else:
            operands.append(node)
    return operands


def _is_checked_division(expr: ir.Operator) -> bool:
    return expr.symbol in ("/", "%") and not divides_safely(expr)


def _at_least(level: int, expr: ir.Expr, value: str) -> str:
    """Parenthesise the Erlang for `expr` if it binds more loosely than `level`."""
    while isinstance(expr, ir.Block | ir.Handle):
        expr = expr.body
    if not isinstance(expr, ir.Operator) or len(expr.args) == 1 or _is_checked_division(expr):
        return value
    is_loose = _LEVELS.get(expr.symbol, level) < level and not value.isidentifier()
    return f"({value})" if is_loose else value


def _tight(value: str) -> str:
    return value if value.isidentifier() or value.replace(".", "").isdigit() else f"({value})"
