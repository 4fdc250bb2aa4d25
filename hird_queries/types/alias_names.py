"""Giving a term the alias that it was written with, and reading that back for display.

A term keeps only the alias's definition. The arguments are found again by matching the definition
against the term, so rewriting a term costs no more, and a name is shown only while it is true.
"""

from __future__ import annotations

from typing import NamedTuple, assert_never

from hird_queries.types.terms import (
    AliasName,
    Con,
    Fn,
    Param,
    Record,
    Row,
    RowArg,
    RowParam,
    Term,
    Tuple,
    Type,
    TypeTooLargeError,
    Unknown,
    Var,
)
from hird_queries.types.walk import Substitution, alias_of, parts


def expanded(alias: AliasName, args: tuple[Type, ...]) -> Type:
    """What an alias stands for with these arguments, under the alias's name."""
    body = Substitution(dict(zip(alias.params, args, strict=True))).type(alias.body)
    if isinstance(alias.body, Param) or isinstance(body, Var | Param | Unknown):
        return body
    if isinstance(body, Con):
        return Con(body.module, body.name, body.args, alias)
    if isinstance(body, Tuple):
        return Tuple(body.elems, alias)
    if isinstance(body, Record):
        return Record(body.labels, body.fields, body.order, alias)
    if isinstance(body, Fn):
        return Fn(body.params, body.result, body.row, alias)
    if isinstance(body, RowArg):
        passed = [it for arg in args if isinstance(arg, RowArg) for it in arg.row.aliases]
        return RowArg(Row(body.row.effects, body.row.tail, (alias, *passed)))
    assert_never(body)


def abbreviated(type_: Type) -> Con | None:
    """A solved type's alias with its arguments, in the form of a named type."""
    alias = alias_of(type_)
    found = None if alias is None else _applied(alias, type_)
    return found.name if found is not None and found.meaning == type_ else None


def abbreviated_row(row: Row) -> tuple[list[Con], Row]:
    """Those of a solved row's aliases that it holds whole, and what they leave of it."""
    names: list[Con] = []
    effects, rest = set(row.effects), row
    # One with a row parameter takes all that the others leave, so it goes first.
    for alias in sorted(row.aliases, key=lambda it: (it.body.ground, -it.body.size)):
        others = tuple([it for it in rest.aliases if it != alias])
        # One alias may be there twice, as in `{Fails<Busy>, Fails<Gone>}`.
        while found := _applied(alias, RowArg(Row(rest.effects, rest.tail, others))):
            assert isinstance(found.meaning, RowArg)
            covered, tail = set(found.meaning.row.effects), found.meaning.row.tail
            left = tuple([effect for effect in rest.effects if effect not in covered])
            if not covered <= effects or (len(left) == len(rest.effects) and tail is None):
                break
            names.append(found.name)
            rest = Row(left, rest.tail if tail is None else None, others)
    return names, rest


class _Applied(NamedTuple):
    name: Con
    meaning: Type


def _applied(alias: AliasName, type_: Type) -> _Applied | None:
    """None if the type does not tell all the arguments."""
    bound: dict[str, Type] = {}
    _match(alias.body, type_, bound)
    if len(bound) < len(alias.params):
        return None
    try:
        name = Con(alias.module, alias.name, tuple([bound[param] for param in alias.params]))
        return _Applied(name, Substitution(bound).type(alias.body))
    except TypeTooLargeError:
        return None


def _match(pattern: Term, term: Term, bound: dict[str, Type]) -> None:
    """Bind each parameter of `pattern` to what stands in its place. The caller checks the fit."""
    if pattern.ground:
        return
    if isinstance(pattern, Param) and isinstance(term, Type):
        bound.setdefault(pattern.name, term)
    elif isinstance(pattern, Row) and isinstance(term, Row):
        _match_row(pattern, term, bound)
    elif type(pattern) is type(term):
        for part, given in zip(parts(pattern), parts(term), strict=False):
            _match(part, given, bound)


def _match_row(pattern: Row, row: Row, bound: dict[str, Type]) -> None:
    fixed = set(pattern.effects)
    rest = [effect for effect in row.effects if not (effect.ground and effect in fixed)]
    for wanted in pattern.generic_effects():
        for effect in rest:
            trial = dict(bound)
            _match(wanted, effect, trial)
            if Substitution(trial).effect(wanted) == effect:
                bound.update(trial)
                rest.remove(effect)
                break
    if isinstance(pattern.tail, RowParam):
        bound.setdefault(pattern.tail.name, RowArg(Row(tuple(rest), row.tail, row.aliases)))
