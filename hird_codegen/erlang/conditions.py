"""Guards and alternatives, which Erlang's clauses have only in part.

A simple one becomes an Erlang guard. Any other arm becomes two plain matches: the first tries it
and gives its variables or `false`, and the second runs its body or goes on to the arms below.
Nothing is written twice, and each body stays in tail position. Nodes made here have no true types.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Final, assert_never

from attrs import evolve

from hird_codegen.erlang.ordering import is_total
from hird_queries.ir import nodes as ir
from hird_queries.ir.walk import bound_names, descendants, subpatterns
from hird_queries.types.terms import BOOL, UNIT, Fn

_MOST_IN_A_GUARD: Final = 32
_SUBJECT: Final = "subject@"
_ANYTHING: Final = ir.WildcardPattern(UNIT)
_NO_MATCH: Final = ir.Constructor(0, BOOL, "", "Bool", "False", 0, ())
_TRUE: Final = ir.ConstructorPattern(BOOL, "", "Bool", "True", ())


def is_plain(arm: ir.Arm) -> bool:
    """Whether one Erlang clause can stand for the arm."""
    return fits_a_clause(arm.pattern) and (arm.guard is None or _fits_a_guard(arm.guard))


def fits_a_clause(pattern: ir.Pattern) -> bool:
    if isinstance(pattern, ir.OrPattern):
        options = pattern.alternatives
        return len(options) <= _MOST_IN_A_GUARD and all(map(_is_constant, options))
    return all(map(fits_a_clause, subpatterns(pattern)))


def with_plain_arms(match: ir.Match) -> ir.Match:
    """The same match, as one whose own arms are plain. Matches inside it may not be so yet."""
    at, subject = match.offset, _local(match.offset, _SUBJECT)
    below: list[ir.Arm] = []  # last first
    for arm in reversed(match.arms):
        if is_plain(arm):
            below.append(arm)
            continue
        names = bound_names(arm.pattern)
        taken = ir.Arm(_names_pattern(names), arm.body)
        passed = ir.Arm(_ANYTHING, _going_on(subject, below))
        attempt = _attempt(subject, arm, names)
        below = [ir.Arm(_ANYTHING, ir.Match(at, match.type, attempt, (taken, passed)))]
    whole = ir.Arm(ir.BindPattern(UNIT, _SUBJECT), _going_on(subject, below))
    return evolve(match, arms=(whole,))


def plain_binding(binding: ir.Binding) -> ir.Binding:
    """The same binding without alternatives, since `=` has no guard."""
    if not _has_alternatives(binding.pattern):
        return binding
    at, names = binding.value.offset, bound_names(binding.pattern)
    arm = ir.Arm(binding.pattern, _names_value(at, names))
    return ir.Binding(_names_pattern(names), ir.Match(at, UNIT, binding.value, (arm,)))


def plain_handler(handler: ir.MessageHandler) -> ir.MessageHandler:
    """The same handler, with patterns that fit the head of a clause."""
    patterns = (*handler.message.fields, handler.state)
    if all(map(fits_a_clause, patterns)):
        return handler
    names = [f"arg@{nth}" for nth in range(len(patterns))]
    *fields, state = _names_pattern(names).elems
    arm = ir.Arm(ir.TuplePattern(UNIT, patterns), handler.body)
    body = ir.Match(handler.offset, handler.body.type, _names_value(handler.offset, names), (arm,))
    message = evolve(handler.message, fields=tuple(fields))
    return evolve(handler, message=message, state=state, body=body)


def _going_on(subject: ir.Local, below: Sequence[ir.Arm]) -> ir.Expr:
    if below and isinstance(below[-1].pattern, ir.WildcardPattern) and below[-1].guard is None:
        return below[-1].body
    return ir.Match(subject.offset, UNIT, subject, tuple(reversed(below)))


def _attempt(subject: ir.Local, arm: ir.Arm, names: Sequence[str]) -> ir.Expr:
    """Gives the values of `names` if the arm applies, and otherwise `false`."""
    at = subject.offset
    choices: dict[str, ir.OrPattern] = {}
    binders: dict[str, str | None] = {}
    outline = _outline(arm.pattern, choices, binders)
    result: ir.Expr = _names_value(at, names)
    if arm.guard is not None:
        result = _or_no_match(arm.guard, [ir.Arm(_TRUE, result)])
    for name, choice in reversed(choices.items()):
        own = [it for it in bound_names(choice) if binders[it] == name]
        options = [ir.Arm(it, _names_value(at, own)) for it in choice.alternatives]
        chosen = _or_no_match(_local(at, name), options)
        result = _or_no_match(chosen, [ir.Arm(_names_pattern(own), result)])
    return _or_no_match(subject, [ir.Arm(outline, result)])


def _outline(
    pattern: ir.Pattern, choices: dict[str, ir.OrPattern], binders: dict[str, str | None]
) -> ir.Pattern:
    """The pattern with a variable for each of its `choices`, which no clause can hold.

    `binders` gets, for each name, the choice that binds it last, or None if the outline does.
    """
    if isinstance(pattern, ir.OrPattern) and not fits_a_clause(pattern):
        name = f"choice@{len(choices)}"
        choices[name] = pattern
        binders.update(dict.fromkeys(bound_names(pattern), name))
        return ir.BindPattern(pattern.type, name)
    parts = tuple([_outline(part, choices, binders) for part in subpatterns(pattern)])
    match pattern:
        case ir.BindPattern():
            binders[pattern.name] = None
            return pattern
        case ir.WildcardPattern() | ir.LiteralPattern() | ir.OrPattern():
            return pattern
        case ir.ConstructorPattern():
            return evolve(pattern, fields=parts)
        case ir.TuplePattern():
            return evolve(pattern, elems=parts)
        case ir.ListPattern():
            rest = None if pattern.rest is None else parts[-1]
            return evolve(pattern, elems=parts[: len(pattern.elems)], rest=rest)
        case ir.RecordPattern():
            labels = [label for label, _ in pattern.fields]
            return evolve(pattern, fields=tuple(zip(labels, parts, strict=True)))
        case _:
            assert_never(pattern)


def _or_no_match(scrutinee: ir.Expr, arms: Sequence[ir.Arm]) -> ir.Match:
    return ir.Match(scrutinee.offset, UNIT, scrutinee, (*arms, ir.Arm(_ANYTHING, _NO_MATCH)))


def _local(at: int, name: str) -> ir.Local:
    return ir.Local(at, UNIT, name)


def _names_value(at: int, names: Sequence[str]) -> ir.Tuple:
    return ir.Tuple(at, UNIT, tuple([_local(at, name) for name in names]))


def _names_pattern(names: Sequence[str]) -> ir.TuplePattern:
    return ir.TuplePattern(UNIT, tuple([ir.BindPattern(UNIT, name) for name in names]))


def _has_alternatives(pattern: ir.Pattern) -> bool:
    return isinstance(pattern, ir.OrPattern) or any(map(_has_alternatives, subpatterns(pattern)))


def _is_constant(pattern: ir.Pattern) -> bool:
    is_atom = isinstance(pattern, ir.ConstructorPattern) and not pattern.fields
    return is_atom or isinstance(pattern, ir.LiteralPattern)


def _fits_a_guard(guard: ir.Expr) -> bool:
    """Erlang's guards call no function, and take a crash for `false`. `true` draws a warning."""
    if isinstance(guard, ir.Constructor):
        return False
    nodes = list(islice(descendants(guard), _MOST_IN_A_GUARD + 1))
    return len(nodes) <= _MOST_IN_A_GUARD and all(map(_is_guard_step, nodes))


def _is_guard_step(node: ir.Expr) -> bool:
    if isinstance(node, ir.Operator):
        return is_total(node) and node.symbol != "++"
    is_data = isinstance(node, ir.Literal | ir.Local | ir.Field | ir.Constructor)
    return is_data and not isinstance(node.type, Fn)
