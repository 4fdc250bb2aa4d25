"""The layout of expressions. It recurses once per level of nesting, and loops along chains."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import Final, assert_never

from hird_queries.format.cursor import Cursor
from hird_queries.format.signatures import pattern_doc, type_doc
from hird_queries.forms import FORMS
from hird_queries.layout import (
    NEWLINE,
    SPACE,
    TIGHT,
    Box,
    Doc,
    cat,
    flattened,
    group,
    nest,
    spans_lines,
)
from hird_queries.syntax import tree
from hird_queries.syntax.sugar import is_shorthand, written_arguments

_MAX_WIDTH_BEFORE_BLOCK: Final = 40


class Expressions:
    def __init__(self, source: Cursor) -> None:
        self._source = source

    def doc(self, node: tree.Expr | tree.Entry | tree.Name) -> Doc:
        source = self._source
        match node:
            case tree.Postfix():
                return self._postfix(node)
            case tree.Chain():
                return self._chain(node)
            case tree.Operators():
                return self._operators(node.operands)
            case tree.Form():
                return self._form(node)
            case tree.Match():
                return self._match(node)
            case tree.Lambda():
                return self._lambda(node)
            case tree.Negate():
                return cat(source.take(), self.doc(node.operand))
            case tree.Paren():
                return source.parenthesised(node.inner, self._compact)
            case tree.TupleExpr():
                return source.tuple_of(node.elems, self.doc)
            case tree.ListExpr():
                elems = (*node.elems, node.tail) if node.tail else node.elems
                return group(source.listed(elems, self._element))
            case tree.RecordExpr():
                entries = (*node.entries, node.base) if node.base else node.entries
                return group(source.listed(entries, self._element, SPACE))
            case tree.Pipeline():
                return self._operators((node.first, *node.stages))
            case tree.Interpolation():
                return self._interpolation(node)
            case tree.Piped():
                return ""
            case tree.Entry() if is_shorthand(node):
                return source.take()
            case tree.Entry():
                return cat(source.take(), source.take(), self._beside(node.value))
            case tree.Var() | tree.Name() | tree.IntLit() | tree.FloatLit() | tree.StringLit():
                return source.take()
            case _:
                assert_never(node)

    def below(self, node: tree.Expr) -> Doc:
        """After a space if all of it fits there, or else indented on the next line."""
        return group(nest(self._source.gap(SPACE), self.doc(node)))

    def _beside(self, node: tree.Expr) -> Doc:
        """Like `below`, but what has brackets to break at starts on this line."""
        source = self._source
        if _breaks_inside(node) and not source.at_comment:
            return cat(source.space(), self.doc(node))
        return self.below(node)

    def _compact(self, node: tree.Expr) -> Doc:
        """Within parentheses or among operators, a `match` or `let` may stay on one line."""
        if isinstance(node, tree.Match):
            return self._match(node, compact=True)
        if isinstance(node, tree.Chain):
            return group(self._chain(node, compact=True))
        return self.doc(node)

    def _element(self, node: tree.Expr | tree.Entry) -> Doc:
        source = self._source
        return cat(source.take(), self.doc(node)) if source.next.kind == ".." else self.doc(node)

    def _operators(self, operands: Sequence[tree.Expr]) -> Doc:
        source = self._source
        first = self._compact(operands[0])
        rest: list[Doc] = []
        for operand in operands[1:]:
            rest += (source.gap(SPACE), source.take(), source.space(), self._compact(operand))
        return group(first, nest(*rest))

    def _interpolation(self, node: tree.Interpolation) -> Doc:
        """A string is never broken, unless a comment in it must end a line."""
        source = self._source
        has_comment = source.has_comment_before(node.end)
        opening, rest = source.take(), Box([self._compact(part) for part in node.parts[1:]])
        return cat(opening, rest if has_comment else flattened(rest))

    def _postfix(self, node: tree.Postfix) -> Doc:
        source = self._source
        parts = [self.doc(node.base)]
        juxtaposed = False
        for suffix in node.suffixes:
            if isinstance(suffix, tree.Name):
                parts += (source.take(), source.take())
            elif suffix.start == suffix.end:
                pass  # the call that `x |> f` leaves unwritten
            elif source.next.kind == "(":
                # `f x(y)` would read as a call of `x`.
                parts.append(source.space() if juxtaposed else "")
                parts.append(self._arguments(written_arguments(suffix)))
                juxtaposed = False
            else:
                parts += (source.space(), self.doc(suffix.args[-1]))
                juxtaposed = True
        return Box(parts)

    def _form(self, node: tree.Form) -> Doc:
        source = self._source
        word = cat(source.take(), source.take() if source.next.kind == "!" else "")
        if source.next.kind != "(":  # `reason |> crash!`
            return word
        arguments = (*node.names, *written_arguments(node))
        is_open_ended = FORMS[node.keyword].passes_to_init
        return cat(word, self._arguments(arguments, trailing_comma=is_open_ended))

    def _arguments(
        self, nodes: Sequence[tree.Expr | tree.Name], *, trailing_comma: bool = True
    ) -> Doc:
        """One to a line if they break, unless the last is a block that can open beside the rest."""
        source = self._source
        if not (
            nodes
            and _is_block(last := nodes[-1])
            and source.is_short(last.start, _MAX_WIDTH_BEFORE_BLOCK)
            and not source.has_comment_after(last.end)
        ):
            return group(source.listed(nodes, self.doc, trailing_comma=trailing_comma))
        parts = [source.take()]
        for node in nodes[:-1]:
            parts += (self.doc(node), source.take(), " ")
        block = self._lambda(last, TIGHT) if isinstance(last, tree.Lambda) else self.doc(last)
        return cat(*parts, block, source.take())

    def _lambda(self, node: tree.Lambda, ending: Doc = "") -> Doc:
        source = self._source
        head = [source.take()]
        for param in node.params:
            head.append(
                source.take() if isinstance(param, tree.Name) else pattern_doc(source, param)
            )
            head.append(source.space())
        head.append(source.take())
        if _is_block(node.body):
            return cat(*head, self._beside(node.body))
        return cat(*head, group(nest(source.gap(SPACE), self.doc(node.body)), ending))

    def _match(self, node: tree.Match, *, compact: bool = False) -> Doc:
        source = self._source
        head = cat(source.take(), source.space(), self.doc(node.scrutinee), source.space())
        gap = SPACE if compact or len(node.arms) < 2 else NEWLINE
        return cat(head, group(source.listed(node.arms, self._match_arm, gap, gap)))

    def _match_arm(self, arm: tree.MatchArm) -> Doc:
        source = self._source
        pattern = pattern_doc(source, arm.pattern)
        if arm.guard is not None:
            guard = (source.gap(SPACE), source.take(), source.space(), self._compact(arm.guard))
            pattern = cat(pattern, group(nest(nest(*guard))))
        return cat(pattern, source.space(), source.take(), self.below(arm.body))

    def _handler_arm(self, arm: tree.HandlerArm) -> Doc:
        source = self._source
        head = cat(type_doc(source, arm.head), source.space(), source.take())
        if isinstance(arm.handler, tree.Lambda):
            return cat(head, source.space(), self.doc(arm.handler))
        return cat(head, self.below(arm.handler))

    def _chain(self, node: tree.Chain, *, compact: bool = False) -> Doc:
        """A step to a line, but a final `handle` or run of `if`s may share the last one."""
        source = self._source
        # A block is some lines, then a run of `if … else`, whose last branch is the next block.
        blocks: list[tuple[list[Doc], list[Doc]]] = []
        lines: list[Doc] = []
        branches: list[Doc] = []
        else_gaps: list[Doc] = []
        for step, following in zip_longest(node.steps, node.steps[1:]):
            if isinstance(step, tree.IfStep):
                branches.append(self._branch(step))
                if isinstance(following, tree.IfStep):
                    branches.append(source.space())
                else:
                    else_gaps.append(source.gap(SPACE))
                    blocks.append((lines, branches))
                    lines, branches = [], []
            elif following or not isinstance(step, tree.HandleStep):
                lines += (self._step(step), source.gap(SPACE) if compact else source.new_line())
            else:
                lines.append(cat(self._step(step), source.gap(SPACE)))
        doc = self.doc(node.last)
        if isinstance(node.steps[-1], tree.HandleStep):
            doc = group(lines.pop(), doc)
        doc = cat(*lines, doc)
        for lines, branches in reversed(blocks):
            doc = cat(*lines, group(*branches, group(nest(else_gaps.pop(), doc))))
        return doc

    def _branch(self, step: tree.IfStep) -> Doc:
        source = self._source
        test = cat(source.take(), source.space(), self.doc(step.condition), source.space())
        return cat(test, source.take(), self.below(step.value), source.gap(SPACE), source.take())

    def _step(self, step: tree.SeqStep | tree.HandleStep | tree.LetStep) -> Doc:
        source = self._source
        if isinstance(step, tree.SeqStep):
            return cat(self.doc(step.value), source.take())
        parts = [source.take(), source.space()]
        if isinstance(step, tree.HandleStep):
            arms = group(source.listed(step.arms, self._handler_arm, SPACE))
            return cat(*parts, arms, source.space(), source.take())
        parts.append(pattern_doc(source, step.pattern))
        if step.annotation:
            parts += (source.take(), source.space(), type_doc(source, step.annotation))
        parts += (source.space(), source.take())
        value = step.value
        if (
            _breaks_inside(value)
            and not source.at_comment
            and not source.has_comment_after(value.end)
        ):
            return cat(*parts, source.space(), self.doc(value), source.space(), source.take())
        return cat(*parts, group(nest(source.gap(SPACE), self.doc(value)), source.close(SPACE)))


def _is_block(node: tree.Expr | tree.Name) -> bool:
    """Whether it reads well with its first line at the end of another."""
    match node:
        case tree.RecordExpr(entries=parts) | tree.ListExpr(elems=parts):
            return bool(parts)
        case tree.StringLit():
            return spans_lines(node.text)
        case tree.Match() | tree.Lambda():
            return True
        case tree.Var() | tree.Name() | tree.IntLit() | tree.FloatLit() | tree.Paren():
            return False
        case tree.TupleExpr() | tree.Negate() | tree.Operators() | tree.Postfix() | tree.Form():
            return False
        case tree.Chain() | tree.Pipeline() | tree.Piped() | tree.Interpolation():
            return False
        case _:
            assert_never(node)


def _breaks_inside(node: tree.Expr) -> bool:
    match node:
        case tree.Postfix(suffixes=(*_, tree.Call(args=parts))) | tree.Form(args=parts):
            return bool(parts)
        case tree.Lambda():
            return _is_block(node.body)
    return isinstance(node, tree.TupleExpr) or _is_block(node)
