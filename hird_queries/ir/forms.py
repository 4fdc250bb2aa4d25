"""The IR's keyword forms, read through the table of forms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from hird_queries.forms import FORMS, FormSpec
from hird_queries.ir import nodes as ir
from hird_queries.syntax.tree import Keyword
from hird_queries.types.terms import Con, Effect, Param, Type
from hird_queries.types.walk import Substitution


def spec_of(form: ir.Form) -> FormSpec:
    return FORMS[_as_written(form)[0]]


def evaluated(form: ir.Form) -> Sequence[ir.Expr]:
    """The arguments that are evaluated, in order."""
    keyword, args = _as_written(form)
    named = [at for at, it in enumerate(FORMS[keyword].arguments) if it.is_constructor]
    return [arg for at, arg in enumerate(args) if at not in named]


def receiver(form: ir.Form) -> ir.Expr | None:
    """The pid that the form sends to, if it sends to one."""
    keyword, args = _as_written(form)
    index = FORMS[keyword].receiver
    return None if index is None else args[index]


def performed(form: ir.Form) -> list[Effect]:
    """The form's own effects, at the types of this use."""
    keyword, args = _as_written(form)
    spec = FORMS[keyword]
    pairs = [(it.type, arg.type) for it, arg in zip(spec.arguments, args, strict=False)]
    pairs.append((spec.result, form.type))
    variables: dict[str, Type] = {}
    while pairs:
        general, actual = pairs.pop()
        if isinstance(general, Param):
            variables[general.name] = actual
        elif isinstance(general, Con) and isinstance(actual, Con):
            pairs += zip(general.args, actual.args, strict=True)
    return [Substitution(variables).effect(effect) for effect in spec.effects]


def _as_written(form: ir.Form) -> tuple[Keyword, Sequence[ir.Expr]]:
    match form:
        case ir.Spawn():
            return "spawn", form.args
        case ir.Send():
            return "send", (form.pid, form.message)
        case ir.Request():
            timeout = () if form.timeout is None else (form.timeout,)
            return "request", (form.pid, form.message, *timeout)
        case ir.Reply():
            return "reply", (form.reply_to, form.value)
        case ir.Schedule():
            return "schedule", (form.clock, form.pid, form.message, form.delay)
        case ir.Supervise():
            return "supervise", ()
        case ir.Child():
            return "child", ()
        case ir.Stand():
            return "stand", ()
        case ir.Clock():
            return "clock", ()
        case ir.SelfRef():
            return "self", ()
        case ir.Crash():
            return "crash", (form.message,)
        case _:
            assert_never(form)
