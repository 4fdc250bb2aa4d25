"""Hirð patterns as Erlang patterns."""

from collections.abc import Iterator, Sequence
from typing import Final, assert_never

from hird_codegen.erlang import literals, names
from hird_codegen.erlang.frame import Frame, Template, Variable
from hird_queries.ir import nodes as ir
from hird_queries.types.terms import Record

_Path = list[tuple[str, int]]
"""The heads of a pattern's parts from left to right, each with the index at which its part ends."""
_Trie = dict[str, "_Trie"]
_ANYTHING: Final = "_"


def template(pattern: ir.Pattern, frame: Frame, tests: list[str]) -> Template:
    """Translate a pattern, binding its variables from left to right.

    What no Erlang pattern can say becomes a variable, with a condition in `tests` for `guard`: a
    float zero, since from OTP 27 on no pattern matches both, and alternatives that are constants.
    """
    match pattern:
        case ir.BindPattern():
            return [frame.bind(pattern.name)]
        case ir.LiteralPattern() if literals.literal(pattern.literal) == literals.FLOAT_ZERO:
            zero = frame.fresh("Zero").name
            tests.append(f"{zero} == 0")
            return [zero]
        case ir.LiteralPattern():
            return [literals.literal(pattern.literal)]
        case ir.ConstructorPattern() if pattern.fields:
            return ["{", names.tag(pattern.name), ", ", *_each(pattern.fields, frame, tests), "}"]
        case ir.ConstructorPattern():
            return [names.tag(pattern.name)]
        case ir.TuplePattern():
            return ["{", *_each(pattern.elems, frame, tests), "}"] if pattern.elems else ["ok"]
        case ir.ListPattern():
            elems, rest = pattern.elems, pattern.rest
            while isinstance(rest, ir.ListPattern):
                elems, rest = elems + rest.elems, rest.rest
            front = _each(elems, frame, tests)
            return [
                "[",
                *front,
                *(() if rest is None else (" | ", *template(rest, frame, tests))),
                "]",
            ]
        case ir.RecordPattern():
            pieces: list[str | Variable] = []
            for label, field in pattern.fields:
                pieces += [", ", f"{names.atom(label)} := ", *template(field, frame, tests)]
            return ["#{", *pieces[1:], "}"]
        case ir.OrPattern():
            choice = frame.fresh("Choice").name
            tests.append(" orelse ".join(f"{choice} == {it}" for it in _constants(pattern)))
            return [choice]
        case ir.WildcardPattern():
            return ["_"]
        case _:
            assert_never(pattern)


def guard(tests: Sequence[str]) -> str:
    return " when " + ", ".join(tests) if tests else ""


def reachable_arms(arms: Sequence[ir.Arm]) -> Iterator[ir.Arm]:
    """Leave out each arm that one above it covers, since Erlang would warn of it."""
    above: _Trie = {}
    for arm in arms:
        path: _Path = []
        _flatten(arm.pattern, path)
        if not _covers(above, path, 0):
            yield arm
            node = above
            for head, _ in path if arm.guard is None else ():
                node = node.setdefault(head, {})


def _flatten(pattern: ir.Pattern, path: _Path) -> None:
    start = len(path)
    path.append((_ANYTHING, 0))
    parts: Sequence[ir.Pattern] = ()
    match pattern:
        case ir.LiteralPattern():
            head = literals.literal(pattern.literal)
        case ir.ConstructorPattern():
            head, parts = pattern.name, pattern.fields
        case ir.TuplePattern():
            head, parts = "()", pattern.elems
        case ir.ListPattern() if pattern.elems:
            rest = ir.ListPattern(pattern.type, pattern.elems[1:], pattern.rest)
            head, parts = "[|]", (pattern.elems[0], rest if rest.elems else rest.rest or rest)
        case ir.ListPattern():
            head = "[]"
        case ir.RecordPattern():
            assert isinstance(pattern.type, Record)
            written, anything = dict(pattern.fields), ir.WildcardPattern(pattern.type)
            head, parts = "{}", [written.get(label, anything) for label in pattern.type.labels]
        case ir.OrPattern():
            head = " | ".join(_constants(pattern))
        case ir.WildcardPattern() | ir.BindPattern():
            head = _ANYTHING
        case _:
            assert_never(pattern)
    for part in parts:
        _flatten(part, path)
    path[start] = (head, len(path))


def _covers(node: _Trie, path: _Path, position: int) -> bool:
    if position == len(path):
        return True
    head, end = path[position]
    if _ANYTHING in node and _covers(node[_ANYTHING], path, end):
        return True
    return head != _ANYTHING and head in node and _covers(node[head], path, position + 1)


def _constants(pattern: ir.OrPattern) -> Iterator[str]:
    """`conditions` leaves no other alternatives in a clause."""
    for option in pattern.alternatives:
        if isinstance(option, ir.LiteralPattern):
            yield literals.literal(option.literal)
        else:
            assert isinstance(option, ir.ConstructorPattern) and not option.fields
            yield names.tag(option.name)


def _each(patterns: Sequence[ir.Pattern], frame: Frame, tests: list[str]) -> Template:
    pieces: list[str | Variable] = []
    for pattern in patterns:
        pieces += [", ", *template(pattern, frame, tests)]
    return pieces[1:]
