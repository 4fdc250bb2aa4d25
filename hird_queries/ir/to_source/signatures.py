"""Writing out a function's inferred signature, where that changes nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.infer.functions import check_annotated, inferred_type, new_context
from hird_queries.infer.groups import Group, group_of
from hird_queries.infer.typing_record import Typing
from hird_queries.ir.body_json import Json
from hird_queries.ir.lower import lower_function
from hird_queries.ir.lower_body import BodyLowering
from hird_queries.ir.to_json import declaration_json, function_json
from hird_queries.ir.to_source.spelling import Speller
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.display import row_variable_names, type_variable_names
from hird_queries.types.terms import Fn, Param, RowParam, Tail, Type
from hird_queries.types.walk import Rewriter


def inferred_signature(speller: Speller, decl: DeclId, node: tree.FnDecl) -> str | None:
    """None if the signature is to stay as it is written."""
    if node.signature.result is None and _can_annotate(speller.db, group_of(speller.db, decl)):
        return speller.attempt(lambda: _spelled(speller, decl, node))
    return None


def _spelled(speller: Speller, decl: DeclId, node: tree.FnDecl) -> str:
    names = [param.name.text for param in node.signature.params]
    type_ = _Renaming(names).type(inferred_type(speller.db, decl))
    assert isinstance(type_, Fn)
    pairs = zip(names, type_.params, strict=True)
    params = ", ".join([f"{name}: {speller.write(param)}" for name, param in pairs])
    row = speller.trailing_row(type_.row)
    return f"({params}) → {(speller.operand if row else speller.write)(type_.result)}{row}"


@query
def _can_annotate(db: Database, group: Group) -> bool:
    """All of a group or none: one member's calls may be what fixes another's type."""
    return all(_can_spell(db, decl) for decl in group) and all(
        _checks_alike(db, decl) for decl in group
    )


def _can_spell(db: Database, decl: DeclId) -> bool:
    speller, node = Speller(db, decl.module), parse(db, decl)
    assert isinstance(node, tree.FnDecl)
    return speller.attempt(lambda: _spelled(speller, decl, node)) is not None


def _checks_alike(db: Database, decl: DeclId) -> bool:
    """Whether the body has the same IR under its inferred signature.

    It may not: recursive calls become polymorphic, and hints are solved from the start.
    """
    node, type_, typing = parse(db, decl), inferred_type(db, decl), Typing()
    assert isinstance(node, tree.FnDecl) and isinstance(type_, Fn)
    cx = new_context(db, decl, node, typing)
    check_annotated(cx, node, type_)
    if cx.has_error():
        return False
    annotated = lower_function(BodyLowering(db, typing, node), node)
    return _same(function_json(decl.module, annotated, inferred=True), declaration_json(db, decl))


def _same(first: Json, second: Json | None) -> bool:
    """`==` without recursion, for long chains."""
    work: list[tuple[object, object]] = [(first, second)]
    while work:
        one, other = work.pop()
        if isinstance(one, dict) and isinstance(other, dict):
            work += zip(one.values(), other.values(), strict=True)
        elif isinstance(one, list) and isinstance(other, list):
            work += zip(one, other, strict=True)
        elif one != other:
            return False
    return True


class _Renaming(Rewriter):
    """Names variables from `a` and `r`. In an effect, a parameter's name would mean its type."""

    def __init__(self, parameter_names: Sequence[str]) -> None:
        free = (name for name in type_variable_names() if name not in parameter_names)
        rows = row_variable_names()
        self._types: dict[Type, Type] = defaultdict(lambda: Param(next(free)))
        self._tails: dict[Tail, Tail] = defaultdict(lambda: RowParam(next(rows)))

    def leaf(self, type_: Type) -> Type:
        return self._types[type_]

    def tail(self, tail: Tail) -> Tail:
        return self._tails[tail]
