"""The message of a `request`: a constructor with all its fields but the `ReplyTo`."""

from __future__ import annotations

from hird_queries.diagnostic import Diagnostic
from hird_queries.infer.context import Context
from hird_queries.infer.values import hidden_constructor, instantiate, unresolved, value_named
from hird_queries.problems import at
from hird_queries.resolve.resolver import Mention
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_expr
from hird_queries.types.reach import holds_reply_to
from hird_queries.types.signatures import is_reply_to
from hird_queries.types.terms import PURE, UNKNOWN, Fn, Type, Var
from hird_queries.wording import counted


def request_message(cx: Context, argument: tree.Expr) -> Type:
    """The type of the argument, as a function from the `ReplyTo` to the message."""
    node = bare_expr(argument)
    mention, call = _applied(cx, node)
    symbol = None if mention is None else mention.symbol
    if mention is None or symbol is None or symbol.kind not in ("constructor", "broken"):
        cx.fail(_no_constructor(cx, argument, mention))
        cx.infer(argument)
        return UNKNOWN
    value, given = value_named(cx, symbol), () if call is None else call.args
    type_ = UNKNOWN if value is None else instantiate(cx, mention, value)
    if isinstance(type_, Fn) and (problem := _misfit(cx, node, mention.name, type_, len(given))):
        type_ = cx.fail(problem)
    fields = type_.params if isinstance(type_, Fn) else (UNKNOWN,) * len(given)
    for arg, field in zip(given, fields, strict=False):
        cx.expect(arg, field)
    if isinstance(type_, Fn):
        type_ = Fn(type_.params[len(given) :], type_.result, PURE)
    if cx.typing is not None and call is not None:
        cx.typing.types[call] = cx.typing.types[node] = type_
    return type_


def refuse_unasked(cx: Context, argument: tree.Expr) -> None:
    """For a message that is sent with its `ReplyTo` left out, as only `request` may do."""
    mention, call = _applied(cx, bare_expr(argument))
    if mention is None or mention.symbol is None or mention.symbol.kind != "constructor":
        return
    value, given = value_named(cx, mention.symbol), 0 if call is None else len(call.args)
    if value is not None and value.replies and given == value.arity - 1:
        name = mention.name
        message = f"`{name}` ends with a `ReplyTo`, which only `request` fills in"
        help = f"write `request(pid, {name}{'(…)' if given else ''})`, or pass on a `ReplyTo`"
        cx.fail(at(argument, "C0043", message, "its ReplyTo is missing", help))


def _applied(cx: Context, node: tree.Expr) -> tuple[Mention | None, tree.Call | None]:
    """The name that an expression consists of, and the arguments that may follow it."""
    if not isinstance(node, tree.Postfix):
        return cx.names.mentions.get(node), None
    last = node.suffixes[-1]
    call = last if isinstance(last, tree.Call) else None
    head = (node.base, *node.suffixes)[: -1 if call else None]
    if len(head) > 2 or (len(head) == 2 and not isinstance(head[1], tree.Name)):
        return None, None
    return cx.names.mentions.get(head[-1]), call


def _no_constructor(cx: Context, argument: tree.Expr, mention: Mention | None) -> Diagnostic:
    message = "the second argument of `request` must be a message constructor"
    if mention is not None and mention.symbol is None:
        if mention.qualifier is not None or hidden_constructor(cx, argument, "C0022", mention.name):
            return unresolved(cx, mention, False)
        message += f", and `{mention.name}` is not defined"
    help = "write a constructor whose last field is a `ReplyTo`, with its other fields: `Get(key)`"
    return at(argument, "C0042", message, "not a constructor in scope", help)


def _misfit(cx: Context, where: tree.Node, name: str, type_: Fn, given: int) -> Diagnostic | None:
    *fields, last = type_.params
    if not (is_reply_to(last) or isinstance(last, Var) or last is UNKNOWN):
        if not any(holds_reply_to(cx.db, field) for field in type_.params):
            message = f"`request` waits for an answer, but `{name}` has no `ReplyTo`"
            help = f"`send` it, or give it a last field for the answer: `{name}(…, ReplyTo<…>)`"
        else:
            message = (
                f"`request` fills in a message's last field, but `{name}` has no `ReplyTo` there"
            )
            help = f"declare it as `{name}(…, ReplyTo<…>)`"
        return at(where, "C0044", message, "cannot be requested", help)
    if given == len(fields):
        return None
    message = (
        f"`{name}` has {counted(len(fields), 'field')} before its `ReplyTo`, but is given {given}"
    )
    shape = f"{name}({', '.join(['…'] * len(fields))})" if fields else name
    help = f"write `request(pid, {shape})`: the `ReplyTo` is filled in for you"
    return at(where, "C0045", message, "the wrong number of fields", help)
