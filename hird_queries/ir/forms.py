"""The IR's keyword forms, read through the table of forms."""

from __future__ import annotations

from collections.abc import Sequence

from hird_queries.forms import FORMS
from hird_queries.ir import nodes as ir
from hird_queries.types.terms import Con, Effect, Param, Type
from hird_queries.types.walk import Substitution


def evaluated(form: ir.Form) -> Sequence[ir.Expr]:
    """The arguments that are evaluated, in order."""
    found: list[ir.Expr] = []
    partial = [at for at, it in enumerate(FORMS[form.keyword].arguments) if it.is_constructor]
    for at, arg in enumerate(form.args):
        found += arg.args if at in partial and isinstance(arg, ir.Constructor) else [arg]
    return found


def receiver(form: ir.Form) -> ir.Expr | None:
    """The pid that the form sends to, if it sends to one."""
    index = FORMS[form.keyword].receiver
    return None if index is None else form.args[index]


def performed(form: ir.Form) -> list[Effect]:
    """The form's own effects, at the types of this use."""
    spec = FORMS[form.keyword]
    pairs = [(it.type, arg.type) for it, arg in zip(spec.arguments, form.args, strict=False)]
    pairs.append((spec.result, form.type))
    variables: dict[str, Type] = {}
    while pairs:
        general, actual = pairs.pop()
        if isinstance(general, Param):
            variables[general.name] = actual
        elif isinstance(general, Con) and isinstance(actual, Con):
            pairs += zip(general.args, actual.args, strict=True)
    return [Substitution(variables).effect(effect) for effect in spec.effects]
