"""The keyword forms: processes, time and crashes."""

from __future__ import annotations

from hird_queries.diagnostic import Diagnostic
from hird_queries.infer.context import Context
from hird_queries.infer.values import (
    hidden_constructor,
    instantiate,
    unresolved,
    value_named,
    whole_mention,
)
from hird_queries.problems import at
from hird_queries.resolve.symbols import Symbol
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_expr
from hird_queries.types.interfaces import actor_signature
from hird_queries.types.supervisors import supervised_actors
from hird_queries.types.terms import (
    CLOCK,
    INT,
    PURE,
    STRING,
    UNIT,
    UNKNOWN,
    UNKNOWN_ROW,
    Effect,
    Fn,
    Row,
    Type,
    builtin,
)
from hird_queries.types.walk import find
from hird_queries.wording import counted, listed


def infer_form(cx: Context, node: tree.Form) -> Type:
    result, row = _form(cx, node)
    cx.perform(row, node.start, node.end)
    if cx.typing is not None:
        cx.typing.rows[node] = row
    return result


def check_argument(cx: Context, node: tree.Expr, expected: Type) -> None:
    """Check an argument against its parameter, which gives a lambda its parameters' types."""
    wanted = find(expected)
    params = None if wanted is UNKNOWN else wanted.params if isinstance(wanted, Fn) else ()
    cx.unify(expected, cx.infer_argument(node, params), node.start, node.end)


def stands_in_actor(where: tree.Node, actor: str) -> Diagnostic:
    message = f"actor `{actor}` cannot stand: it would never take another message"
    return at(where, "C0054", message, "this performs Stand", "call `stand()` from `main`")


def _performs(head: str, *args: Type) -> Row:
    return Row((Effect(head, args),))


def _form(cx: Context, node: tree.Form) -> tuple[Type, Row]:
    keyword, args = node.keyword, node.args
    if keyword in ("send", "reply"):
        content = _addressee(cx, args[0], "Pid" if keyword == "send" else "ReplyTo")
        cx.expect(args[1], content)
        return UNIT, _performs("Send", content)
    if keyword == "request":
        return _request(cx, node)
    if keyword == "schedule":
        cx.expect(args[0], CLOCK)
        message = _addressee(cx, args[1], "Pid")
        cx.expect(args[2], message)
        cx.expect(args[3], INT)
        return UNIT, _performs("Schedule", message)
    if keyword == "spawn":
        return _spawn(cx, node)
    if keyword == "supervise":
        _supervisor(cx, node.names[0])
        return UNIT, _performs("Supervise")
    if keyword == "child":
        return _child(cx, node), PURE
    if keyword == "clock":
        return CLOCK, _performs("Clock")
    if keyword == "stand":
        if cx.actor is not None:
            cx.fail(stands_in_actor(node, cx.actor[0]))
        return UNIT, _performs("Stand")
    if keyword == "self":
        if cx.actor is not None:
            return builtin("Pid", cx.actor[1]), PURE
        text = "`self()` can only be written in an actor's `init` or handlers"
        help = "pass the pid to this function as a parameter"
        return cx.fail(at(node, "C0055", text, "outside an actor", help)), PURE
    cx.expect(args[0], STRING)
    return cx.unifier.fresh(), PURE


def _addressee(cx: Context, node: tree.Expr, kind: str) -> Type:
    content = cx.unifier.fresh()
    cx.expect(node, builtin(kind, content))
    return content


def _request(cx: Context, node: tree.Form) -> tuple[Type, Row]:
    message, answer = _addressee(cx, node.args[0], "Pid"), cx.unifier.fresh()
    builder = node.args[1]
    wanted = Fn((builtin("ReplyTo", answer),), message, PURE)
    cx.unify(wanted, _request_constructor(cx, builder), builder.start, builder.end)
    if len(node.args) > 2:
        cx.expect(node.args[2], INT)
    return answer, Row((Effect("Send", (message,)), Effect("Await", (answer,))))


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


def _spawn(cx: Context, node: tree.Form) -> tuple[Type, Row]:
    name = node.names[0]
    actor = cx.lookup("actor", name.text, name)
    if actor is None:
        help = f"declare it with `actor`, or import it with `use Module.{{{name.text}}}`"
        cx.fail(at(name, "C0039", f"the actor `{name.text}` is not defined", "not in scope", help))
    decl = None if actor is None or actor.kind == "broken" else actor.decl
    signature = None if decl is None else actor_signature(cx.db, decl)
    if signature is not None and len(signature.params) != len(node.args):
        needed = counted(len(signature.params), "argument")
        message = f"the `init` of `{name.text}` takes {needed}, but is given {len(node.args)}"
        cx.fail(at(node, "C0039", message, f"expected {needed} after the actor"))
        signature = None
    for index, arg in enumerate(node.args):
        check_argument(cx, arg, UNKNOWN if signature is None else signature.params[index])
    if signature is None:
        return UNKNOWN, UNKNOWN_ROW
    return builtin("Pid", signature.message), _performs("Spawn", signature.message)


def _supervisor(cx: Context, name: tree.Name) -> Symbol | None:
    supervisor = cx.lookup("supervisor", name.text, name)
    if supervisor is None:
        message = f"the supervisor `{name.text}` is not defined"
        help = f"declare it with `supervisor`, or import it with `use Module.{{{name.text}}}`"
        cx.fail(at(name, "C0052", message, "not in scope", help))
    return supervisor


def _child(cx: Context, node: tree.Form) -> Type:
    supervisor, child = _supervisor(cx, node.names[0]), node.names[1]
    if supervisor is None or supervisor.kind == "broken" or supervisor.decl is None:
        return UNKNOWN
    children = supervised_actors(cx.db, supervisor.decl)
    if child.text not in children.actors:
        if not children.complete:
            return UNKNOWN
        message = f"supervisor `{supervisor.name}` has no child `{child.text}`"
        help = f"its children are {listed(children.actors)}" if children.actors else None
        return cx.fail(at(child, "C0053", message, "no such child", help))
    actor = children.actors[child.text]
    signature = None if actor is None else actor_signature(cx.db, actor)
    return UNKNOWN if signature is None else builtin("Pid", signature.message)
