"""A digest of what a handler's code says, blind to layout and to the names of functions and locals.

It covers the functions that the handler names, however indirectly, but for those of `Std`.
"""

from __future__ import annotations

from hashlib import sha256
from typing import Final, NamedTuple, assert_never

from hird_db import Database, query
from hird_queries.gate.code import translation
from hird_queries.gate.summaries import Numbering
from hird_queries.gate.values import Body
from hird_queries.graphs import closure
from hird_queries.ids import DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.ir.walk import children, subpatterns, without_debug_lines
from hird_queries.sources import is_standard
from hird_queries.types.terms import Con

# Long enough that nobody can search for an edit with the digest that was approved.
_DIGITS: Final = 24


def digest(data: bytes) -> str:
    return f"#{sha256(data).hexdigest()[:_DIGITS]}"


@query
def code_digest(db: Database, body: Body) -> str:
    """A lambda and a named function with the same text have the same."""
    if is_standard(body.decl.module):  # A new release of the compiler is no edit of the program.
        return digest(f"{body.decl.module}.{body.decl.name}".encode())
    bodies = closure([body], lambda it: _own(db, it).functions)
    numbers = {it: number for number, it in enumerate(bodies)}
    own = [_own(db, it) for it in bodies]
    lines = [f"{it.digest} {[numbers[function] for function in it.functions]}" for it in own]
    return digest("\n".join(lines).encode())


class _Own(NamedTuple):
    digest: str
    functions: tuple[Body, ...]
    """In the order of their first mention, which is all that the digest knows of them."""


@query
def _own(db: Database, body: Body) -> _Own:
    found, writer = translation(db, body.decl), _Writer()
    node = found.lambdas[body.number] if found and body.number else lower(db, body.decl)
    if isinstance(node, ir.Function | ir.Lambda):
        writer.function(node)
    text = "\n".join(writer.words).encode(errors="surrogatepass")
    return _Own(digest(text), tuple(writer.functions.items))


class _Writer:
    """The words are part of a stored format: a change to them changes every lock."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.functions, self.captured = Numbering[Body](), Numbering[str]()
        self.locals: dict[str, list[int]] = {}
        self.bound: list[str] = []

    def bind(self, name: str) -> None:
        self.locals.setdefault(name, []).append(len(self.bound))
        self.bound.append(name)

    def unbind(self, count: int) -> None:
        while len(self.bound) > count:
            self.locals[self.bound.pop()].pop()

    def function(self, node: ir.Function | ir.Lambda) -> None:
        count = len(self.bound)
        self.words.append(f"function {len(node.params)}")
        for param in node.params:
            self.bind(param.name)
        self.expr(node.body)
        self.unbind(count)

    def pattern(self, pattern: ir.Pattern, names: Numbering[str]) -> None:
        match pattern:
            case ir.BindPattern():
                word = f"bind {names.number(pattern.name)}"
            case ir.LiteralPattern():
                word = _literal(pattern.literal)
            case ir.ConstructorPattern():
                word = f"constructor {pattern.name}"
            case ir.RecordPattern():
                word = f"record {','.join([label for label, _ in pattern.fields])}"
            case ir.ListPattern():
                word = f"list {len(pattern.elems)}"
            case ir.TuplePattern():
                word = "tuple"
            case ir.OrPattern():
                word = "either"
            case ir.WildcardPattern():
                word = "any"
            case _:
                assert_never(pattern)
        self.words.append(f"{word} /{len(subpatterns(pattern))}")
        for inner in subpatterns(pattern):
            self.pattern(inner, names)

    def matched(self, pattern: ir.Pattern) -> None:
        self.pattern(pattern, names := Numbering[str]())
        for name in names.items:
            self.bind(name)

    def expr(self, expr: ir.Expr) -> None:
        if isinstance(expr := without_debug_lines(expr), ir.Lambda):
            self.function(expr)
            return
        count = len(self.bound)
        self.words.append(f"{self.word(expr)} /{len(children(expr))}")
        if isinstance(expr, ir.Block):
            for binding in expr.bindings:
                self.expr(binding.value)
                self.matched(binding.pattern)
            self.expr(expr.body)
        elif isinstance(expr, ir.Match):
            self.expr(expr.scrutinee)
            for arm in expr.arms:
                self.matched(arm.pattern)
                if arm.guard is not None:
                    self.words.append("guard")
                    self.expr(arm.guard)
                self.expr(arm.body)
                self.unbind(count)
        else:
            for inner in children(expr):
                self.expr(inner)
        self.unbind(count)

    def word(self, expr: ir.Expr) -> str:
        match expr:
            case ir.Local():
                if found := self.locals.get(expr.name):
                    return f"local {found[-1]}"
                return f"captured {self.captured.number(expr.name)}"
            case ir.Literal():
                return _literal(expr)
            case ir.FunctionRef():
                if is_standard(expr.module):
                    return f"standard {expr.module}.{expr.name}"
                return f"named {self.functions.number(Body(DeclId(expr.module, 'fn', expr.name)))}"
            case ir.ToolRef():
                return f"tool {expr.module}.{expr.tool}"
            case ir.ExternRef():
                return f"extern {expr.target_module}:{expr.target_function!a}"
            case ir.Builtin():
                return expr.name
            case ir.Constructor():
                return f"constructor {expr.name}"
            case ir.Operator():
                return f"operator {expr.symbol}"
            case ir.Field():
                return f"field {expr.label}"
            case ir.Record():
                return f"record {','.join([label for label, _ in expr.fields])}"
            case ir.List():
                return f"list {len(expr.elems)}"
            case ir.Handle():
                heads = [
                    f"{arm.effect.head}:{it.name if isinstance(it, Con) else ''}"
                    for arm in expr.arms
                    for it in arm.effect.args[:1]
                ]
                return f"{'install' if expr.install else 'handle'} {','.join(heads)}"
            case ir.Form():
                asked = expr.args[1] if expr.keyword == "request" else None
                named = asked if isinstance(asked, ir.Constructor) else expr.owner
                return f"{expr.keyword} {named.name if named else ''} {expr.child_id}"
            case ir.App():
                return "call"
            case ir.Block():
                return "block"
            case ir.Match():
                return "match"
            case ir.Tuple():
                return "tuple"
            case ir.Interpolation():
                return "text"
            case ir.Lambda() | ir.Error():
                raise AssertionError("a lambda is written as a function, and `lower` has no errors")
            case _:
                assert_never(expr)


def _literal(literal: ir.Literal) -> str:
    return f"{literal.kind} {literal.value!a}"
