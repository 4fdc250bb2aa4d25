"""Checking a supervisor's children against their actors."""

from __future__ import annotations

from functools import partial

from hird_queries.infer import messages
from hird_queries.infer.bodies import run_unit
from hird_queries.infer.context import Context
from hird_queries.infer.values import give_late_warnings
from hird_queries.problems import at
from hird_queries.syntax import tree
from hird_queries.types.interfaces import actor_signature
from hird_queries.types.supervisors import ChildSpec, child_actor, read_supervisor
from hird_queries.types.terms import UNKNOWN_TAIL, Type
from hird_queries.wording import counted


def check_supervisor(cx: Context, node: tree.SupervisorDecl) -> None:
    for child in read_supervisor(node, cx.diagnostics).children:
        subject = "a child" if child.id is None else f"child `{child.id.name}`"
        subject += f" of supervisor `{node.name.text}`"
        parameter = _init_parameter(cx, child, subject)
        if child.start_args is not None:
            check = partial(_check_start_args, cx, child.start_args, parameter, subject)
            run_unit(cx, child.start_args, check)
    run_unit(cx, node.name, partial(give_late_warnings, cx))


def _init_parameter(cx: Context, child: ChildSpec, subject: str) -> Type | None:
    """The type that a child's `start_args` must have, if its actor is fit to be supervised."""
    if child.actor is None:
        return None
    name = child.actor.name
    if cx.names.mentions[child.actor].symbol is None:
        message = f"{subject} names the actor `{name}`, which is not defined"
        help = f"declare it with `actor`, or import it with `use Module.{{{name}}}`"
        cx.diagnostics.append(at(child.actor, "C0047", message, "not in scope", help))
    decl = child_actor(cx.db, cx.module, child)
    signature = None if decl is None else actor_signature(cx.db, decl)
    if signature is None or child.start_args is None:
        return None
    if len(signature.params) == 1:
        return signature.params[0]
    has = counted(len(signature.params), "parameter")
    message = f"a supervised actor's `init` takes exactly one parameter, but `{name}` has {has}"
    help = "gather its parameters in a record, or take `()` if it needs none"
    cx.diagnostics.append(at(child.start_args, "C0048", message, "passed as one argument", help))
    return None


def _check_start_args(cx: Context, value: tree.Expr, parameter: Type | None, subject: str) -> None:
    found = cx.infer(value, parameter)
    if parameter is None:
        cx.unifier.make_unknown(found)
        return
    cx.fit(parameter, found, value)
    row = cx.performed.row()
    if cx.typing is not None:
        cx.typing.start_rows.append(row)
    if row.tail is UNKNOWN_TAIL:
        return
    if row.tail is not None or any(effect.head != "Clock" for effect in row.effects):
        text = messages.printer({}, row).row(row)
        message = f"the `start_args` of {subject} may only read the clock, but performs `{text}`"
        help = "do that work in the actor's `init`"
        cx.diagnostics.append(at(value, "C0049", message, "has effects", help))
