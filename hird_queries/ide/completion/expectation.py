"""The type that the surroundings want of an expression. Inference works outwards and cannot say."""

from __future__ import annotations

from itertools import pairwise

from hird_queries.forms import FORMS
from hird_queries.ide.completion.cursor import Cursor, operand_before
from hird_queries.syntax import tree
from hird_queries.types.terms import BOOL, UNKNOWN, Con, Fn, Record, Type, builtin
from hird_queries.types.walk import find


def expected_type(cursor: Cursor, depth: int) -> Type:
    """What is wanted of the node at an index of the cursor's path; unknown if nothing is."""
    wanted: Type = UNKNOWN
    for index in range(len(cursor.path) - 1, depth, -1):
        wanted = find(_wanted_of_child(cursor, index, wanted))
    return wanted


def _wanted_of_child(cursor: Cursor, index: int, wanted: Type) -> Type:
    node, child = cursor.path[index], cursor.path[index - 1]
    if isinstance(node, tree.FnDecl):
        function = cursor.type_of(node.name)
        return function.result if isinstance(function, Fn) else UNKNOWN
    if isinstance(node, tree.ActorDecl):
        states = [m.state for m in node.members if isinstance(m, tree.HandlerMember)]
        return cursor.type_of(states[0]) if states else UNKNOWN
    if isinstance(node, tree.HandlerMember):
        return builtin("Next", wanted)
    if isinstance(node, tree.LetStep):
        return UNKNOWN if node.annotation is None else cursor.type_of(node.pattern)
    if isinstance(node, tree.IfStep):
        return BOOL if child is node.condition else wanted
    if isinstance(node, tree.Match):
        return UNKNOWN if child is node.scrutinee else wanted
    if isinstance(node, tree.MatchArm) and child is node.guard:
        return BOOL
    if isinstance(node, tree.Pipeline):
        return wanted if child is node.stages[-1] else UNKNOWN
    if isinstance(node, tree.Postfix):
        return wanted if child is node.suffixes[-1] else UNKNOWN
    if isinstance(node, tree.Call):
        return _argument(cursor, index, node, wanted)
    if isinstance(node, tree.Form):
        return _content(cursor, node, child)
    if isinstance(node, tree.RecordExpr):
        return wanted if node.base is None or child is node.base else cursor.type_of(node.base)
    if isinstance(node, tree.Entry) and child is node.value:
        fields = (
            zip(wanted.labels, wanted.fields, strict=True) if isinstance(wanted, Record) else ()
        )
        return dict(fields).get(node.label.text, UNKNOWN)
    if isinstance(node, tree.ListExpr) and child is not node.tail:
        return wanted.args[0] if isinstance(wanted, Con) and wanted.args else UNKNOWN
    if isinstance(node, tree.Operators) and child is not node.operands[0]:
        return cursor.type_of(node.operands[0])
    passes_on = tree.FnMember | tree.Chain | tree.MatchArm | tree.Paren | tree.Entry | tree.ListExpr
    return wanted if isinstance(node, passes_on) else UNKNOWN


def _argument(cursor: Cursor, index: int, call: tree.Call, result: Type) -> Type:
    postfix = cursor.path[index + 1]
    assert isinstance(postfix, tree.Postfix)
    callee = cursor.type_of(operand_before(postfix, call))
    position = call.args.index(cursor.path[index - 1])
    if not isinstance(callee, Fn) or position >= len(callee.params):
        return UNKNOWN
    param = callee.params[position]
    # In `Continue(…)` the parameter is a variable, which the wanted result fixes.
    if isinstance(made := callee.result, Con) and isinstance(result, Con) and not param.ground:
        for variable, argument in zip(made.args, result.args, strict=False):
            if variable is param and made.name == result.name:
                return argument
    return param


def _content(cursor: Cursor, form: tree.Form, child: tree.Node) -> Type:
    """What the address before an argument takes: a `Pid`'s message, or a `ReplyTo`'s answer."""
    pairs = zip(FORMS[form.keyword].arguments, pairwise(form.args), strict=False)
    for argument, (address, following) in pairs:
        if following is child and isinstance(argument.type, Con) and argument.type.args:
            found = cursor.type_of(address)
            return found.args[0] if isinstance(found, Con) and found.args else UNKNOWN
    return UNKNOWN
