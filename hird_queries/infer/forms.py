"""The keyword forms: processes, time and crashes."""

from __future__ import annotations

from typing import Literal

from hird_queries.diagnostic import Diagnostic
from hird_queries.forms import FORMS, MESSAGE, FormSpec
from hird_queries.ids import DeclId
from hird_queries.infer.context import Context
from hird_queries.infer.values import (
    hidden_constructor,
    instantiate,
    unresolved,
    value_named,
    whole_mention,
)
from hird_queries.problems import at
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_expr
from hird_queries.types.interfaces import actor_signature
from hird_queries.types.supervisors import supervised_actors
from hird_queries.types.terms import (
    PURE,
    UNKNOWN,
    UNKNOWN_ROW,
    Row,
    Type,
    builtin,
)
from hird_queries.types.walk import Instantiation, Rewriter, Substitution
from hird_queries.wording import counted, listed


def infer_form(cx: Context, node: tree.Form) -> Type:
    result, row = _form(cx, node, FORMS[node.keyword])
    cx.perform(row, node.start, node.end)
    if cx.typing is not None:
        cx.typing.rows[node] = row
    return result


def stands_in_actor(where: tree.Node, actor: str) -> Diagnostic:
    message = f"actor `{actor}` cannot stand: it would never take another message"
    return at(where, "C0054", message, "this performs Stand", "call `stand()` from `main`")


def _form(cx: Context, node: tree.Form, spec: FormSpec) -> tuple[Type, Row]:
    signature: Rewriter
    if spec.result == builtin("Pid", MESSAGE):
        message = _message_type(cx, node, spec)
        if message is None:
            return UNKNOWN, UNKNOWN_ROW if spec.effects else PURE
        signature = Substitution({MESSAGE.name: message})
    else:
        signature = Instantiation(cx.unifier)
        if spec.owner is not None:
            _owner(cx, spec.owner, node.names[0])
    if spec.place == "outside_actor" and cx.actor is not None:
        cx.fail(stands_in_actor(node, cx.actor[0]))
    for argument, arg in zip(spec.arguments, node.args, strict=False):
        wanted = signature.type(argument.type)
        if argument.is_constructor:
            cx.unify(wanted, _request_constructor(cx, arg), arg.start, arg.end)
        else:
            cx.expect(arg, wanted)
    return signature.type(spec.result), signature.row(spec.row)


def _message_type(cx: Context, node: tree.Form, spec: FormSpec) -> Type | None:
    """Of the actor whose pid the form gives; None after an error."""
    if spec.passes_to_init:
        return _spawned(cx, node)
    if spec.names_child:
        return _child(cx, node)
    assert spec.place == "in_actor"
    if cx.actor is not None:
        return cx.actor[1]
    text = f"`{spec.written}()` can only be written in an actor's `init` or handlers"
    help = "pass the pid to this function as a parameter"
    cx.fail(at(node, "C0055", text, "outside an actor", help))
    return None


def _request_constructor(cx: Context, argument: tree.Expr) -> Type:
    node = bare_expr(argument)
    mention = whole_mention(cx, node)
    if mention is not None:
        symbol = mention.symbol
        if symbol is not None and symbol.kind in ("constructor", "broken"):
            value = value_named(cx, symbol)
            return UNKNOWN if value is None else instantiate(cx, mention, value)
        if symbol is None and (
            mention.qualifier is not None or hidden_constructor(cx, node, "C0022", mention.name)
        ):
            return cx.fail(unresolved(cx, mention, False))
    message = "the second argument of `request` must be the name of a message constructor"
    if mention is not None and mention.symbol is None:
        message += f", and `{mention.name}` is not defined"
    help = "name a constructor whose one field is a `ReplyTo`, without arguments"
    cx.fail(at(argument, "C0042", message, "not a constructor in scope", help))
    cx.infer(argument)
    return UNKNOWN


def _owner(cx: Context, kind: Literal["actor", "supervisor"], name: tree.Name) -> DeclId | None:
    """The declaration that a form names, unless it is missing or broken."""
    symbol = cx.names.mentions[name].symbol
    if symbol is None:
        message = f"the {kind} `{name.text}` is not defined"
        help = f"declare it with `{kind}`, or import it with `use Module.{{{name.text}}}`"
        cx.fail(at(name, "C0039" if kind == "actor" else "C0052", message, "not in scope", help))
    return None if symbol is None or symbol.kind == "broken" else symbol.decl


def _spawned(cx: Context, node: tree.Form) -> Type | None:
    name = node.names[0]
    decl = _owner(cx, "actor", name)
    signature = None if decl is None else actor_signature(cx.db, decl)
    if signature is not None and len(signature.params) != len(node.args):
        needed = counted(len(signature.params), "argument")
        message = f"the `init` of `{name.text}` takes {needed}, but is given {len(node.args)}"
        cx.fail(at(node, "C0039", message, f"expected {needed} after the actor"))
        signature = None
    for index, arg in enumerate(node.args):
        cx.expect(arg, UNKNOWN if signature is None else signature.params[index])
    return None if signature is None else signature.message


def _child(cx: Context, node: tree.Form) -> Type | None:
    supervisor, child = _owner(cx, "supervisor", node.names[0]), node.names[1]
    if supervisor is None:
        return None
    children = supervised_actors(cx.db, supervisor)
    if child.text not in children.actors and children.complete:
        message = f"supervisor `{supervisor.name}` has no child `{child.text}`"
        help = f"its children are {listed(children.actors)}" if children.actors else None
        cx.fail(at(child, "C0053", message, "no such child", help))
    actor = children.actors.get(child.text)
    signature = None if actor is None else actor_signature(cx.db, actor)
    return None if signature is None else signature.message
