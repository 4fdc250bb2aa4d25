"""The layout of types, rows and patterns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from hird_queries.format.cursor import Cursor
from hird_queries.layout import SPACE, Doc, cat, group, nest
from hird_queries.syntax import tree
from hird_queries.syntax.sugar import is_shorthand


def type_doc(source: Cursor, node: tree.TypeExpr) -> Doc:
    def inner(part: tree.TypeExpr) -> Doc:
        return type_doc(source, part)

    match node:
        case tree.TypeName(args=(only,)):
            name = source.take_until(node.name.end)
            return cat(name, source.take(), inner(only), source.take())
        case tree.TypeName():
            name = source.take_until(node.name.end)
            return cat(name, types_in_brackets(source, node.args)) if node.args else name
        case tree.TypeParen():
            return source.parenthesised(node.inner, inner)
        case tree.TypeTuple():
            return source.tuple_of(node.elems, inner)
        case tree.TypeRecord():
            return group(source.listed(node.fields, lambda it: typed_name(source, it), SPACE))
        case tree.TypeArrow():
            return _arrow_doc(source, node)
        case tree.RowExpr(inferred=True):
            return source.take_until(node.end)
        case tree.RowExpr():
            return types_in_brackets(source, node.entries)
        case _:
            assert_never(node)


def _arrow_doc(source: Cursor, node: tree.TypeArrow) -> Doc:
    first = type_doc(source, node.params[0])
    rows = list(reversed(node.rows))
    rest: list[Doc] = []
    for target in (*node.params[1:], node.result):
        rest += (source.gap(SPACE), source.take(), source.space(), type_doc(source, target))
        if rows and rows[-1].start == source.next.start:
            rest += (source.space(), row_doc(source, rows.pop()))
    return group(first, nest(*rest))


def types_in_brackets(source: Cursor, nodes: Sequence[tree.TypeExpr]) -> Doc:
    return group(source.listed(nodes, lambda node: type_doc(source, node)))


def typed_name(source: Cursor, node: tree.TypedName) -> Doc:
    return cat(source.take(), source.take(), source.space(), type_doc(source, node.type))


def row_doc(source: Cursor, row: tree.RowExpr) -> Doc:
    return cat(source.take(), source.space(), type_doc(source, row))


def trailing_row(source: Cursor, row: tree.RowExpr | None) -> Doc:
    """A header's row. On a line of its own it stands deeper than the body below."""
    return group(nest(nest(source.gap(SPACE), row_doc(source, row)))) if row else ""


def signature_doc(source: Cursor, node: tree.Signature) -> Doc:
    # One group, so that the parameters break before the result does.
    parts = [source.listed(node.params, lambda param: typed_name(source, param))]
    if node.result:
        parts += (source.spaced(), type_doc(source, node.result))
    return cat(group(*parts), trailing_row(source, node.row))


def pattern_doc(source: Cursor, node: tree.Pattern) -> Doc:
    def inner(part: tree.Pattern) -> Doc:
        return cat(source.take() if source.next.kind == ".." else "", pattern_doc(source, part))

    match node:
        case tree.CtorPat() if node.end > node.name.end:
            return cat(source.take_until(node.name.end), group(source.listed(node.fields, inner)))
        case tree.ParenPat():
            return source.parenthesised(node.inner, inner)
        case tree.TuplePat():
            return source.tuple_of(node.elems, inner)
        case tree.ListPat():
            return group(
                source.listed((*node.elems, node.rest) if node.rest else node.elems, inner)
            )
        case tree.RecordPat():
            fields: list[tree.FieldPat | tree.Name] = [*node.fields, *filter(None, [node.rest])]
            return group(source.listed(fields, lambda it: _field_doc(source, it), SPACE))
        case tree.OrPat():
            parts = [inner(node.alternatives[0])]
            for other in node.alternatives[1:]:
                parts += (source.gap(SPACE), source.take(), source.space(), inner(other))
            return group(*parts)
        case tree.CtorPat() | tree.WildcardPat() | tree.BindPat() | tree.LiteralPat():
            return source.take_until(node.end)
        case _:
            assert_never(node)


def _field_doc(source: Cursor, node: tree.FieldPat | tree.Name) -> Doc:
    if isinstance(node, tree.Name) or is_shorthand(node):
        return source.take()
    return cat(source.take(), source.take(), source.space(), pattern_doc(source, node.pattern))
