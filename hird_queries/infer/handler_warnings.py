"""Warnings about blocks whose arms reach further, or last less long, than their text suggests."""

from __future__ import annotations

from hird_queries.diagnostic import Diagnostic
from hird_queries.infer.context import Context, Performed
from hird_queries.problems import at
from hird_queries.resolve.exports import own_name
from hird_queries.resolve.import_graph import import_closure
from hird_queries.syntax import tree
from hird_queries.types.display import show_effect
from hird_queries.types.reach import reachable
from hird_queries.types.terms import Effect, Fn, Param, Row, RowVar, Term, Type
from hird_queries.types.walk import SOLVED, final_tail, parts


def hides_in_tail(cx: Context, step: tree.HandleStep, body: Performed, effect: Effect) -> bool:
    """Whether the body calls a function with an open row that does not list the effect."""
    tail = final_tail(body.tail)
    if not isinstance(tail, RowVar):
        return False
    sites = [SOLVED.row(row) for row, _, _ in body.sites]
    if any(row.tail is tail and effect not in row.effects for row in sites):
        return True
    # A lambda may have joined the callback's row to an effect of its own.
    fixed = [local for local in cx.names.locals_at(step) if local not in cx.quantified]
    work: list[Term] = [SOLVED.type(cx.local_types[local]) for local in fixed]
    while work:
        term = work.pop()
        if isinstance(term, Row) and term.tail is tail and effect in term.effects:
            return False
        work += [part for part in parts(term) if not part.ground]
    return True


def captured(head: tree.Node, effect: Effect, tail: RowVar) -> Diagnostic | None:
    """Asked once all types are known, since the open row may have been closed by then."""
    passed_on = SOLVED.row(Row((), tail))
    if passed_on.tail is None and effect not in passed_on.effects:
        return None
    text = show_effect(effect)
    message = f"this arm also takes the `{text}` of a callback, whose row leaves that to the caller"
    help = f"call the callback outside the block, or add `{text}` to the callback's row"
    return at(head, "C0108", message, "captures more than the rows say", help)


def foreign_label(cx: Context, head: tree.Node, label: str) -> Diagnostic | None:
    """A row knows a label by its name alone, so an arm removes every namesake."""
    for module in import_closure(cx.db, [cx.module])[1:]:
        if any(
            it.symbol.kind == "effect" and not it.public for it in own_name(cx.db, module, label)
        ):
            message = f"this arm also removes the private effect `{label}` of module `{module}`"
            help = f"rename one of them; or make that of `{module}` `pub`, and use it here"
            return at(head, "C0109", message, "the same name", help)
    return None


def outlives_install(
    cx: Context, handler: tree.Node, tool: Effect, result: Type, row: Row
) -> Diagnostic | None:
    """`handler` is in a lambda, and calls a tool of the `install` with this result and row."""
    sent = [effect for effect in SOLVED.row(row).effects if effect.head != "Await"]
    leaving = [result, *[type_ for effect in sent for type_ in effect.args]]
    held = [part for root in leaving for part, _ in reachable(cx.db, root)]
    if not any(isinstance(part, Fn | Param) for part in held):
        return None
    text = show_effect(tool)
    message = (
        f"this handler needs the `install` of `{text}`, but is in a lambda that can leave that"
        " block and be called after it has ended"
    )
    help = f"move the `install` of `{text}` inside the lambda"
    return at(handler, "C0110", message, "may find no handler", help)
