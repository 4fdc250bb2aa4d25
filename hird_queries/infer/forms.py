"""The keyword forms: processes, time and crashes."""

from __future__ import annotations

from typing import Literal

from hird_queries.diagnostic import Diagnostic
from hird_queries.forms import FORMS, MESSAGE, FormSpec
from hird_queries.ids import DeclId
from hird_queries.infer.context import Context
from hird_queries.infer.requests import refuse_unasked, request_message
from hird_queries.problems import at
from hird_queries.syntax import tree
from hird_queries.types.interfaces import actor_signature
from hird_queries.types.supervisors import Child, supervised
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
    for argument, arg in zip(() if spec.names_child else spec.arguments, node.args, strict=False):
        wanted = signature.type(argument.type)
        if argument.is_constructor:
            cx.unify(wanted, request_message(cx, arg), arg.start, arg.end)
        else:
            if argument.type == MESSAGE:
                refuse_unasked(cx, arg)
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
    child = _named_child(cx, node)
    signature = None if child is None or child.decl is None else actor_signature(cx.db, child.decl)
    for key in node.args:
        fits = signature is not None and len(signature.params) == 1
        cx.expect(key, signature.params[0] if signature is not None and fits else UNKNOWN)
    return None if signature is None else signature.message


def _named_child(cx: Context, node: tree.Form) -> Child | None:
    supervisor, name = _owner(cx, "supervisor", node.names[0]), node.names[1]
    if supervisor is None:
        return None
    children, complete = supervised(cx.db, supervisor)
    child, owner, id_ = children.get(name.text), node.names[0].text, name.text
    if child is None:
        if complete:
            message = f"supervisor `{supervisor.name}` has no child `{id_}`"
            help = f"its children are {listed(children)}" if children else None
            cx.fail(at(name, "C0053", message, "no such child", help))
        return None
    if child.kind == "supervisor":
        message = f"`{id_}` is a supervisor, which takes no messages"
        help = f"ask it for one of its own: `child({child.decl.name if child.decl else '…'}, …)`"
    elif child.kind == "family" and not node.args:
        message = f"`{id_}` is a family, so `child` needs the key of one member"
        help = f"write `child({owner}, {id_}, key)`"
    elif child.kind == "actor" and node.args:
        message = f"`{id_}` is one actor, so it takes no key"
        help = f"write `child({owner}, {id_})`, or declare it with `key` in place of `start_args`"
    else:
        return child
    cx.fail(at(node, "C0182", message, "not that kind of child", help))
    return None
