"""The layout of each kind of declaration."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, assert_never

from hird_queries.format.cursor import Cursor
from hird_queries.format.expressions import Expressions
from hird_queries.format.signatures import (
    pattern_doc,
    row_doc,
    signature_doc,
    trailing_row,
    type_doc,
    types_in_brackets,
)
from hird_queries.layout import NEWLINE, SPACE, Doc, cat, group, nest
from hird_queries.syntax import tree

_BLANK_LINE: Final = NEWLINE._replace(blank=True)
_FIRST_CONSTRUCTOR: Final = SPACE._replace(after_break="| ")


def declaration_doc(source: Cursor, decl: tree.Decl) -> Doc:
    if isinstance(decl, tree.UseDecl):
        return _use(source, decl)
    if isinstance(decl, tree.NamedDecl):
        return cat(_words(source, decl.name.end), _after_name(source, decl))
    if isinstance(decl, tree.ModuleLine):
        return cat(source.take(), source.space(), source.take_until(decl.end))
    if isinstance(decl, tree.ExternModuleDecl | tree.BrokenDecl):
        return _words(source, decl.end)
    assert_never(decl)


def _words(source: Cursor, end: int) -> Doc:
    parts = [source.take()]
    while source.next.start < end:
        parts += (source.space(), source.take())
    return cat(*parts)


def _names(source: Cursor, names: Sequence[tree.Name] | None) -> Doc:
    return group(source.listed(names, lambda _: source.take())) if names else ""


def _use(source: Cursor, decl: tree.UseDecl) -> Doc:
    path = cat(source.take(), source.space(), source.take_until(decl.path[-1].end))
    if decl.alias:
        return cat(path, source.spaced(), source.take())
    return cat(path, source.take(), _names(source, decl.members)) if decl.members else path


def _after_name(source: Cursor, decl: tree.NamedDecl) -> Doc:
    match decl:
        case tree.TestDecl():
            return _body(source, decl.body)
        case tree.FnDecl():
            return cat(signature_doc(source, decl.signature), _body(source, decl.body))
        case tree.ExternDecl():
            signature = signature_doc(source, decl.signature)
            if decl.module is None:
                return signature
            equals = cat(source.space(), source.take())
            binding = nest(source.gap(SPACE), source.take(), source.spaced(), source.take())
            return cat(signature, equals, group(binding))
        case tree.TypeDecl():
            return cat(_names(source, decl.params), _constructors(source, decl.ctors))
        case tree.AliasDecl():
            return cat(_names(source, decl.params), source.spaced(), type_doc(source, decl.body))
        case tree.EffectDecl():
            return _names(source, decl.params)
        case tree.ToolDecl():
            head = cat(_names(source, decl.params), source.spaced(), type_doc(source, decl.input))
            result = nest(
                source.gap(SPACE), source.take(), source.space(), type_doc(source, decl.output)
            )
            return cat(head, group(result), trailing_row(source, decl.row))
        case tree.ActorDecl():
            space = source.space()
            members = source.listed(
                decl.members, lambda member: _member(source, member), NEWLINE, _BLANK_LINE
            )
            row = cat(source.space(), row_doc(source, decl.row)) if decl.row else ""
            return cat(space, members, row)
        case tree.SupervisorDecl():
            space, entry = source.space(), Expressions(source).doc
            return cat(space, source.listed(decl.entries, entry, NEWLINE, NEWLINE))
        case _:
            assert_never(decl)


def _body(source: Cursor, body: tree.Expr) -> Doc:
    return cat(source.space(), source.take(), Expressions(source).below(body))


def _constructors(source: Cursor, ctors: Sequence[tree.Ctor]) -> Doc:
    def constructor(ctor: tree.Ctor) -> Doc:
        name = source.take()
        return (
            cat(name, types_in_brackets(source, ctor.fields)) if ctor.end > ctor.name.end else name
        )

    equals = cat(source.space(), source.take())
    parts = [source.gap(_FIRST_CONSTRUCTOR if len(ctors) > 1 else SPACE), constructor(ctors[0])]
    for ctor in ctors[1:]:
        parts += (source.gap(SPACE), source.take(), source.space(), constructor(ctor))
    return cat(equals, group(nest(*parts)))


def _member(source: Cursor, member: tree.Member) -> Doc:
    if isinstance(member, tree.HandlerMember):
        message = cat(source.take(), source.space(), pattern_doc(source, member.message))
        state = cat(source.take(), source.space(), pattern_doc(source, member.state))
        return cat(message, state, trailing_row(source, member.row), _body(source, member.body))
    label = cat(source.take(), source.take(), source.space())
    if isinstance(member, tree.FnMember):
        header = cat(source.take(), signature_doc(source, member.signature))
        return cat(label, header, _body(source, member.body))
    if isinstance(member, tree.TypeMember):
        written = type_doc(source, member.type)
        return cat(label, written, _constructors(source, member.ctors) if member.ctors else "")
    assert_never(member)
