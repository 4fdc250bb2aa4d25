"""The values that a string inserts with `\\{…}`."""

from __future__ import annotations

from typing import Final

from hird_queries.infer import messages
from hird_queries.infer.context import Context
from hird_queries.problems import at
from hird_queries.syntax import tree
from hird_queries.types.terms import BOOL, FLOAT, INT, STRING, Fn, Type, Var
from hird_queries.types.walk import find, holds_unknown

_INSERTABLE: Final = (STRING, INT, FLOAT, BOOL)


def infer_interpolation(cx: Context, node: tree.Interpolation) -> Type:
    for part in node.parts:
        type_ = find(cx.infer(part))
        if isinstance(type_, Var):
            type_.level = 0  # The code for a hole depends on its type, so no `let` may vary it.
            cx.open_holes.append((part, type_))
        else:
            _check(cx, part, type_)
    return STRING


def settle_holes(cx: Context) -> None:
    """Check the holes whose types were not known at first. One that is still open is a `String`."""
    for part, variable in cx.open_holes:
        type_ = find(variable)
        if isinstance(type_, Var):
            cx.unifier.unify(STRING, type_)
        else:
            _check(cx, part, type_)


def _check(cx: Context, part: tree.Expr, type_: Type) -> None:
    if type_ in _INSERTABLE or holds_unknown(type_):
        return
    text = messages.brief(messages.printer(cx.row_names, type_).type(type_))
    message = f"a string can insert a `String`, `Int`, `Float` or `Bool`, but this is `{text}`"
    help = "turn it into one of those first, with a function or a `match`"
    if isinstance(type_, Fn):
        help = "this is a function: to get its result, call it"
    cx.diagnostics.append(at(part, "C0144", message, "cannot be inserted", help))
