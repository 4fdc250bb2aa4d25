"""Hirð patterns as Erlang patterns."""

from collections.abc import Callable, Iterator, Sequence

from hird_codegen.erlang import literals, names
from hird_codegen.erlang.frame import Template, Variable, render
from hird_queries.ir import nodes as ir

Binder = Callable[[str], str | Variable]


def template(pattern: ir.Pattern, bind: Binder) -> Template:
    """Translate a pattern, calling `bind` on its variables from left to right."""
    match pattern:
        case ir.BindPattern():
            return [bind(pattern.name)]
        case ir.LiteralPattern():
            return [literals.literal(pattern.literal)]
        case ir.ConstructorPattern() if pattern.fields:
            return ["{", names.tag(pattern.name), ", ", *_each(pattern.fields, bind), "}"]
        case ir.ConstructorPattern():
            return [names.tag(pattern.name)]
        case ir.TuplePattern():
            return ["{", *_each(pattern.elems, bind), "}"] if pattern.elems else ["ok"]
        case ir.ListPattern():
            elems, rest = pattern.elems, pattern.rest
            while isinstance(rest, ir.ListPattern):
                elems, rest = elems + rest.elems, rest.rest
            front = _each(elems, bind)
            return ["[", *front, *(() if rest is None else (" | ", *template(rest, bind))), "]"]
    return ["_"]


def distinct_arms(arms: Sequence[ir.Arm]) -> Iterator[ir.Arm]:
    """Leave out the arms that Erlang would call unreachable: repeats, and all after a catch-all."""
    seen = set()
    for arm in arms:
        outline = render(template(arm.pattern, lambda _: "_"))
        if outline not in seen:
            yield arm
        if outline == "_":
            return
        seen.add(outline)


def _each(patterns: Sequence[ir.Pattern], bind: Binder) -> Template:
    pieces: list[str | Variable] = []
    for pattern in patterns:
        pieces += [", ", *template(pattern, bind)]
    return pieces[1:]
