"""Expressions and patterns as source, with only the parentheses that they need."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from hird_queries.infer.typing_record import Typing
from hird_queries.ir.to_source.spelling import Need, Speller
from hird_queries.layout import (
    NEWLINE,
    SPACE,
    Box,
    Doc,
    bracketed,
    cat,
    group,
    hang,
    nest,
    tuple_of,
)
from hird_queries.names import is_upper
from hird_queries.resolve.lookup import lookup
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_expr

_SEQUENCE, _DISJUNCTION, _COMPARISON, _UNARY, _POSTFIX = 1, 2, 4, 8, 9
_LEVELS: Final = {
    symbol: level
    for level, symbols in enumerate(
        ["∨", "∧", "== != < <= > >=", "++", "+ -", "* / %"], _DISJUNCTION
    )
    for symbol in symbols.split()
}


class BodyPrinter:
    def __init__(self, speller: Speller, typing: Typing) -> None:
        self._speller = speller
        self._typing = typing

    def after(self, head: Doc, node: tree.Expr) -> Doc:
        """An expression after its `=`, `→` or label. One in brackets opens on the same line."""
        node = bare_expr(node)
        if isinstance(node, tree.Match | tree.RecordExpr | tree.ListExpr | tree.Lambda):
            return cat(head, " ", self.expr(node))
        return hang(head, self.expr(node))

    def expr(self, node: tree.Expr, level: int = _SEQUENCE, last: bool = True) -> Doc:
        """`level` is the loosest syntax allowed here.

        `last` says that nothing follows which a `let`, `λ`, `if` or `handle` would take in.
        """
        node = bare_expr(node)
        if _needs_parentheses(node, level, last):
            return cat("(", nest(self.expr(node)), ")")
        match node:
            case tree.Var():
                if node in self._typing.binders:
                    return node.name
                return self._speller.name(None, node.name, "value")
            case tree.IntLit() | tree.FloatLit() | tree.StringLit():
                return node.text
            case tree.Postfix():
                return self._postfix(node)
            case tree.Operators():
                return self._operators(node, last)
            case tree.Chain():
                return self._chain(node)
            case tree.Negate():
                return cat("-", self.expr(node.operand, _UNARY, last))
            case tree.Lambda():
                return self.after(f"λ{' '.join([p.text for p in node.params])} →", node.body)
            case tree.Match():
                arms = [self.after(cat(self.pattern(a.pattern), " →"), a.body) for a in node.arms]
                block = bracketed(" {", arms, "}", NEWLINE if len(arms) > 1 else SPACE)
                return cat("match ", nest(self.expr(node.scrutinee)), block)
            case tree.TupleExpr():
                return tuple_of(self._all(node.elems))
            case tree.ListExpr():
                return bracketed("[", self._all(node.elems) + self._spread(node.tail), "]")
            case tree.RecordExpr():
                entries = [self.after(f"{e.label.text}:", e.value) for e in node.entries]
                return bracketed("{", entries + self._spread(node.base), "}", SPACE)
        assert isinstance(node, tree.Form)
        return self._form(node)

    def pattern(self, node: tree.Pattern) -> Doc:
        match node:
            case tree.ParenPat():
                return self.pattern(node.inner)
            case tree.BindPat():
                return node.name
            case tree.LiteralPat():
                return "-" * node.negative + node.literal.text
            case tree.CtorPat():
                name = self._speller.name(node.qualifier, node.name.text, "value")
                fields = [self.pattern(field) for field in node.fields]
                return bracketed(f"{name}(", fields, ")") if fields else name
            case tree.TuplePat():
                return tuple_of([self.pattern(elem) for elem in node.elems])
            case tree.ListPat():
                rest = [] if node.rest is None else [cat("..", self.pattern(node.rest))]
                return bracketed("[", [*[self.pattern(elem) for elem in node.elems], *rest], "]")
        return "_"

    def _all(self, nodes: Iterable[tree.Expr]) -> list[Doc]:
        return [self.expr(node) for node in nodes]

    def _spread(self, node: tree.Expr | None) -> list[Doc]:
        return [] if node is None else [cat("..", self.expr(node))]

    def _form(self, node: tree.Form) -> Doc:
        keyword = node.keyword
        if node.names:
            owner = Need("actor" if keyword == "spawn" else "supervisor", node.names[0].text)
            self._speller.needs.append(owner)
        opening = f"{keyword}!(" if keyword in ("crash", "panic") else f"{keyword}("
        args = [*[name.text for name in node.names], *self._all(node.args)]
        return bracketed(opening, args, ")", trailing_comma=False)

    def _postfix(self, node: tree.Postfix) -> Doc:
        base, first = bare_expr(node.base), node.suffixes[0]
        parts: list[Doc]
        if isinstance(base, tree.Var) and first in self._typing.symbols:
            self._speller.needs.append(Need("qualifier", base.name))
            parts = [base.name]
        elif isinstance(base, tree.Var) and self._would_be_misread(base.name, first):
            # The qualifier that forces the parentheses stays, so that printing again agrees.
            self._speller.needs.append(Need("qualifier", base.name))
            parts = ["(", self.expr(base), ")"]
        else:
            parts = [self.expr(base, _POSTFIX, last=False)]
        for suffix in node.suffixes:
            if isinstance(suffix, tree.Name):
                parts.append(f".{suffix.text}")
            elif len(suffix.args) == 1 and isinstance(bare_expr(suffix.args[0]), tree.RecordExpr):
                parts += ["(", self.expr(suffix.args[0]), ")"]
            else:
                parts.append(bracketed("(", self._all(suffix.args), ")"))
        return Box(parts)

    def _would_be_misread(self, name: str, suffix: tree.Call | tree.Name) -> bool:
        """Whether a bare `name.label` would be a qualified name, or `name()` the clock form."""
        if isinstance(suffix, tree.Call):
            return name == "clock" and not suffix.args
        speller = self._speller
        return is_upper(name) or lookup(speller.db, speller.module, "qualifier", name) is not None

    def _operators(self, node: tree.Operators, last: bool) -> Doc:
        level = _level(node)
        links = [node]
        while level != _COMPARISON and _level(left := bare_expr(links[-1].operands[0])) == level:
            assert isinstance(left, tree.Operators)
            links.append(left)
        first = self.expr(links[-1].operands[0], level + 1, last=False)
        rest: list[Doc] = []
        for link in reversed(links):
            for operator, operand in zip(link.operators, link.operands[1:], strict=True):
                ends = last and operand is node.operands[-1]
                rest += [SPACE, f"{operator.text} ", self.expr(operand, level + 1, ends)]
        return group(first, Box(rest, 2))

    def _chain(self, node: tree.Chain) -> Doc:
        steps: list[tree.Step] = []
        end: tree.Expr = node
        while isinstance(end, tree.Chain):
            steps += end.steps
            end = bare_expr(end.last)
        heads = [self._step(step) for step in steps]
        # Built backwards, since what follows an `else` is indented under it.
        backwards: list[Doc] = [self.expr(end)]
        for index in range(len(steps) - 1, -1, -1):
            if not isinstance(steps[index], tree.IfStep):
                backwards += [NEWLINE, heads[index]]
                continue
            if index + 1 < len(steps) and isinstance(steps[index + 1], tree.IfStep):
                backwards += [" ", heads[index]]
            else:
                backwards = [group(nest(SPACE, *reversed(backwards))), heads[index]]
            if index == 0 or not isinstance(steps[index - 1], tree.IfStep):
                backwards = [group(*reversed(backwards))]
        return Box(backwards[::-1])

    def _step(self, step: tree.Step) -> Doc:
        if isinstance(step, tree.SeqStep):
            return cat(self.expr(step.value, _DISJUNCTION, last=False), ";")
        if isinstance(step, tree.IfStep):
            head = cat("if ", nest(self.expr(step.condition)), " then")
            return cat(hang(head, self.expr(step.value)), SPACE, "else")
        if isinstance(step, tree.LetStep):
            written = step.annotation
            annotation = "" if written is None else cat(": ", self._speller.annotation(written))
            head = cat("let ", self.pattern(step.pattern), annotation, " =")
            return cat(self.after(head, step.value), " in")
        assert isinstance(step, tree.HandleStep)
        effect = self._speller.written_effect
        arms = [self.after(cat(effect(arm.head), " →"), arm.handler) for arm in step.arms]
        return bracketed("install {" if step.install else "handle {", arms, "} in", SPACE)


def _level(node: tree.Expr) -> int:
    if isinstance(node, tree.Operators):
        return _LEVELS[node.operators[0].text]
    return _UNARY if isinstance(node, tree.Negate) else _POSTFIX


def _needs_parentheses(node: tree.Expr, level: int, last: bool) -> bool:
    if isinstance(node, tree.Chain) and isinstance(node.steps[0], tree.SeqStep):
        return level > _SEQUENCE
    if isinstance(node, tree.Chain | tree.Lambda):
        return not last
    return _level(node) < level
