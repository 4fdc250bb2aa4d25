"""Whether a body's computed `let`s are generic, where a type that they leave open may be needed.

What a callee needs at run time is known only once bodies are inferred, so a `let` must guess. It
gives such a variable one type, which is right if it is needed. If the body then checks less far
than with the variable generic, it is generic, and `type_needs` says if it was needed after all.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence

from hird_db import Database, query
from hird_queries.diagnostic import Diagnostic
from hird_queries.infer.declarations import infer_bodies
from hird_queries.infer.functions import check_group, new_context
from hird_queries.infer.groups import Group, is_inferred
from hird_queries.syntax.parse import parse
from hird_queries.types.terms import Fn
from hird_queries.types.walk import open_parts


@query
def lets_stay_generic(db: Database, unit: Group) -> bool:
    """For one declaration, or a group of inferred functions. Few edits of a body change it."""
    return _trial(db, unit, True) > _trial(db, unit, False)


def _trial(db: Database, unit: Group, generic: bool) -> tuple[list[int], int]:
    """How far each member checks, and how many variables of their parameters stay apart."""
    node = parse(db, unit[0])
    if node is not None and not is_inferred(node):
        cx = new_context(db, unit[0], node, None)
        cx.generic_lets = generic
        infer_bodies(cx, unit[0], node)
        return [_first_error(cx.diagnostics)], 0
    results = check_group(db, unit, None, generic).values()
    params = [param for it in results if isinstance(it.type, Fn) for param in it.type.params]
    variables = {part for param in params for part in open_parts(param)}
    return [_first_error(it.diagnostics) for it in results], len(variables)


def _first_error(diagnostics: Sequence[Diagnostic]) -> int:
    return min([it.start for it in diagnostics if it.severity == "error"], default=sys.maxsize)
