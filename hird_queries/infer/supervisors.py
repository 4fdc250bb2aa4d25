"""Checking a supervisor's children against their actors, and its place in its tree."""

from __future__ import annotations

from functools import partial

from hird_queries.ids import DeclId
from hird_queries.infer import messages
from hird_queries.infer.bodies import run_unit
from hird_queries.infer.context import Context
from hird_queries.infer.values import give_late_warnings
from hird_queries.problems import at
from hird_queries.syntax import tree
from hird_queries.types.aliases import type_reader
from hird_queries.types.display import show
from hird_queries.types.interfaces import actor_signature
from hird_queries.types.reach import reachable
from hird_queries.types.supervisors import (
    ChildSpec,
    child_declaration,
    read_supervisor,
    supervision_tree,
)
from hird_queries.types.terms import UNKNOWN_TAIL, Con, Fn, Type
from hird_queries.wording import counted

_NO_KEYS = ("Float", "Pid", "ReplyTo", "Clock")


def check_supervisor(cx: Context, node: tree.SupervisorDecl) -> None:
    nested: dict[DeclId, tree.Var] = {}
    for child in read_supervisor(node, cx.diagnostics).children:
        subject = "a child" if child.id is None else f"child `{child.id.name}`"
        subject += f" of supervisor `{node.name.text}`"
        decl = _declaration(cx, child, subject)
        if child.kind == "supervisor" and child.name is not None and decl is not None:
            _check_nesting(cx, node.name.text, child.name, decl, nested)
        elif child.start_args is not None:
            parameter = _init_parameter(cx, decl, child.start_args)
            check = partial(_check_start_args, cx, child.start_args, parameter, subject)
            run_unit(cx, child.start_args, check)
        elif child.key is not None:
            parameter = _init_parameter(cx, decl, child.key)
            run_unit(cx, child.key, partial(_check_key, cx, child.key, parameter))
    run_unit(cx, node.name, partial(give_late_warnings, cx))


def _declaration(cx: Context, child: ChildSpec, subject: str) -> DeclId | None:
    if child.name is not None and cx.names.mentions[child.name].symbol is None:
        name, space = child.name.name, child.space
        message = f"{subject} names the {space} `{name}`, which is not defined"
        help = f"declare it with `{space}`, or import it with `use Module.{{{name}}}`"
        code = "C0047" if space == "actor" else "C0052"
        cx.diagnostics.append(at(child.name, code, message, "not in scope", help))
    return child_declaration(cx.db, cx.module, child)


def _check_nesting(
    cx: Context, own: str, name: tree.Var, inner: DeclId, nested: dict[DeclId, tree.Var]
) -> None:
    """`nested` has the supervisors under the earlier children, each with the child it is under."""
    below = [decl for decl in supervision_tree(cx.db, inner) if decl.kind == "supervisor"]
    twice = [decl for decl in below if nested.setdefault(decl, name) is not name]
    if DeclId(cx.module, "supervisor", own) in below:
        through = "" if inner.name == own else f", through `{name.name}`"
        message = f"supervisor `{own}` is nested in itself{through}"
    elif twice:
        message = f"supervisor `{twice[0].name}` is under `{own}` twice, but can run only once"
    else:
        return
    help = "supervisors form a tree: give each one parent at most"
    cx.diagnostics.append(at(name, "C0180", message, "not a tree", help))


def _init_parameter(cx: Context, actor: DeclId | None, given: tree.Node) -> Type | None:
    """The type of a child's `start_args` or key, if its actor is fit to be supervised."""
    signature = None if actor is None else actor_signature(cx.db, actor)
    if actor is None or signature is None:
        return None
    if len(signature.params) == 1:
        return signature.params[0]
    has = counted(len(signature.params), "parameter")
    message = (
        f"a supervised actor's `init` takes exactly one parameter, but `{actor.name}` has {has}"
    )
    help = "gather its parameters in a record, or take `()` if it needs none"
    cx.diagnostics.append(at(given, "C0048", message, "passed as one argument", help))
    return None


def _check_key(cx: Context, written: tree.TypeExpr, parameter: Type | None) -> None:
    key = type_reader(cx.db, cx.module, ()).type(written)
    if parameter is not None:
        cx.unify(parameter, key, written.start, written.end)
    for part, _ in reachable(cx.db, key):
        if isinstance(part, Fn) or (isinstance(part, Con) and part.name in _NO_KEYS):
            message = f"a family's key is compared and stored, so it cannot hold `{show(part)}`"
            help = "use an id, such as a `String` or an `Int`"
            cx.fail(at(written, "C0181", message, "not a key", help))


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
