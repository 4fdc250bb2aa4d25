"""Hirð patterns as Erlang patterns."""

from collections.abc import Iterator, Sequence
from typing import Final, assert_never

from hird_codegen.erlang import literals, names
from hird_codegen.erlang.frame import Frame, Template, Variable
from hird_queries.ir import nodes as ir

_Path = list[tuple[str, int]]
"""The heads of a pattern's parts from left to right, each with the index at which its part ends."""
_Trie = dict[str, "_Trie"]
_ANYTHING: Final = "_"


def template(pattern: ir.Pattern, frame: Frame, zeros: list[str]) -> Template:
    """Translate a pattern, binding its variables from left to right.

    From OTP 27 on, no pattern matches both float zeros. So one becomes a variable, which is added
    to `zeros` for `guard`.
    """
    match pattern:
        case ir.BindPattern():
            return [frame.bind(pattern.name)]
        case ir.LiteralPattern() if literals.literal(pattern.literal) == literals.FLOAT_ZERO:
            zeros.append(frame.fresh("Zero").name)
            return [zeros[-1]]
        case ir.LiteralPattern():
            return [literals.literal(pattern.literal)]
        case ir.ConstructorPattern() if pattern.fields:
            return ["{", names.tag(pattern.name), ", ", *_each(pattern.fields, frame, zeros), "}"]
        case ir.ConstructorPattern():
            return [names.tag(pattern.name)]
        case ir.TuplePattern():
            return ["{", *_each(pattern.elems, frame, zeros), "}"] if pattern.elems else ["ok"]
        case ir.ListPattern():
            elems, rest = pattern.elems, pattern.rest
            while isinstance(rest, ir.ListPattern):
                elems, rest = elems + rest.elems, rest.rest
            front = _each(elems, frame, zeros)
            return [
                "[",
                *front,
                *(() if rest is None else (" | ", *template(rest, frame, zeros))),
                "]",
            ]
        case ir.WildcardPattern():
            return ["_"]
        case _:
            assert_never(pattern)


def guard(zeros: Sequence[str]) -> str:
    return " when " + ", ".join(f"{zero} == 0" for zero in zeros) if zeros else ""


def reachable_arms(arms: Sequence[ir.Arm]) -> Iterator[ir.Arm]:
    """Leave out each arm that one above it covers, since Erlang would warn of it."""
    above: _Trie = {}
    for arm in arms:
        path: _Path = []
        _flatten(arm.pattern, path)
        if not _covers(above, path, 0):
            yield arm
            node = above
            for head, _ in path:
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


def _each(patterns: Sequence[ir.Pattern], frame: Frame, zeros: list[str]) -> Template:
    pieces: list[str | Variable] = []
    for pattern in patterns:
        pieces += [", ", *template(pattern, frame, zeros)]
    return pieces[1:]
