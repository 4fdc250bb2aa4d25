"""The slips that `repairs.py` makes. Each kind yields every place where it can be made.

They are found in the syntax alone, with no regard to what a repair can mend.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_variable
from hird_queries.syntax.visit import descendants

N = TypeVar("N", bound=tree.Node)


class Slip(NamedTuple):
    """Replaces a range of a declaration's text."""

    start: int
    end: int
    text: str = ""


class Declaration(NamedTuple):
    node: tree.Decl
    text: str

    def all(self, kind: type[N]) -> list[N]:
        return [node for node in descendants(self.node) if isinstance(node, kind)]

    def text_of(self, node: tree.Node) -> str:
        return self.text[node.start : node.end]

    def rows(self) -> list[tree.RowExpr]:
        """Those of the function, or of the actor's members."""
        if not isinstance(self.node, tree.FnDecl | tree.ActorDecl):
            return []
        owners = [*self.all(tree.Signature), *self.all(tree.HandlerMember)]
        return [row for owner in owners if (row := getattr(owner, "row", None))]

    def summary(self) -> list[tree.RowExpr]:
        return [self.node.row] if isinstance(self.node, tree.ActorDecl) and self.node.row else []


Slips = Iterator[Slip]


def without(items: Sequence[tree.Node], index: int) -> Slip:
    """Take an item, and one comma, out of a list."""
    if index + 1 < len(items):
        return Slip(items[index].start, items[index + 1].start)
    return Slip(items[index - 1].end if index else items[index].start, items[index].end)


def without_an_effect(rows: list[tree.RowExpr]) -> Slips:
    for row in rows:
        for index, entry in enumerate(row.entries):
            if bare_variable(entry) is None:
                yield without(row.entries, index)


def misspelt(decl: Declaration, names: Sequence[tree.Node]) -> Slips:
    """Drop, double or swap a letter other than the first."""
    for name in names:
        word = decl.text_of(name)
        if len(word) > 2:
            chance = random.Random(f"{word} {name.start}")
            at = chance.randrange(1, len(word) - 1)
            first, second = word[at], word[at + 1]
            text = chance.choice([second, first + first + second, second + first])
            yield Slip(name.start + at, name.start + at + 2, text)


def dropped_effect(decl: Declaration) -> Slips:
    return without_an_effect(decl.rows())


def dropped_summary_effect(decl: Declaration) -> Slips:
    return without_an_effect(decl.summary())


def extra_effect(decl: Declaration) -> Slips:
    for row in decl.rows() + decl.summary():
        end = row.entries[-1].end if row.entries else row.end - 1
        yield Slip(end, end, ", Install" if row.entries else "Install")


def dropped_import(decl: Declaration) -> Slips:
    for use in decl.all(tree.UseDecl):
        members = use.members or ()
        if len(members) < 2:
            yield Slip(use.start, use.end)
        else:
            yield from (without(members, index) for index in range(len(members)))


def dropped_pub(decl: Declaration) -> Slips:
    if decl.text.startswith("pub "):
        yield Slip(0, len("pub "))


def dropped_function(decl: Declaration) -> Slips:
    if isinstance(decl.node, tree.FnDecl) and not decl.node.public:
        yield Slip(0, len(decl.text))


def dropped_arm(decl: Declaration) -> Slips:
    for match in decl.all(tree.Match):
        if len(match.arms) > 1:
            yield from (without(match.arms, index) for index in range(len(match.arms)))


def dropped_handler(decl: Declaration) -> Slips:
    for actor in decl.all(tree.ActorDecl):
        for index, member in enumerate(actor.members):
            if isinstance(member, tree.HandlerMember):
                yield without(actor.members, index)


def dropped_comma(decl: Declaration) -> Slips:
    """At the end of a line."""
    return (Slip(*comma.span()) for comma in re.finditer(r",$", decl.text, re.MULTILINE))


def dropped_equals(decl: Declaration) -> Slips:
    for nodes in (decl.all(tree.FnDecl), decl.all(tree.FnMember), decl.all(tree.HandlerMember)):
        for node in nodes:
            at = decl.text.rfind(" =", node.start, node.body.start)
            if at >= 0:
                yield Slip(at, at + 2)


def dropped_continue(decl: Declaration) -> Slips:
    for call in decl.all(tree.Postfix):
        argument = call.suffixes[0]
        if decl.text_of(call.base) == "Continue" and isinstance(argument, tree.Call):
            yield Slip(call.start, argument.end, decl.text_of(argument.args[0]))


def bare_record_argument(decl: Declaration) -> Slips:
    for call in decl.all(tree.Call):
        if len(call.args) == 1 and isinstance(call.args[0], tree.RecordExpr):
            yield Slip(call.start, call.end, " " + decl.text_of(call.args[0]))


def handler_result_type(decl: Declaration) -> Slips:
    for handler in decl.all(tree.HandlerMember):
        yield Slip(handler.state.end, handler.state.end, " → Next<State>")


def plus_on_strings(decl: Declaration) -> Slips:
    for chain in decl.all(tree.Operators):
        if all(operator.text == "++" for operator in chain.operators):
            yield Slip(chain.start, chain.end, " + ".join(map(decl.text_of, chain.operands)))


def semicolon_for_let(decl: Declaration) -> Slips:
    for step in decl.all(tree.LetStep):
        if isinstance(step.pattern, tree.WildcardPat):
            yield Slip(step.start, step.end, decl.text_of(step.value) + ";")


def camel(name: str) -> str:
    return re.sub(r"(?<=[a-z])_([a-z])", lambda found: found[1].upper(), name)


def camel_case_once(decl: Declaration) -> Slips:
    for use in decl.all(tree.Var):
        if camel(use.name) != use.name:
            yield Slip(use.start, use.end, camel(use.name))


def camel_case_local(decl: Declaration) -> Slips:
    """Where a local is bound, and in all its uses."""
    params = [param for signature in decl.all(tree.Signature) for param in signature.params]
    names = [param.name.text for param in params] + [bind.name for bind in decl.all(tree.BindPat)]
    for name in dict.fromkeys(names):
        if camel(name) != name:
            yield Slip(0, len(decl.text), re.sub(rf"\b{name}\b", camel(name), decl.text))


def typo_in_value(decl: Declaration) -> Slips:
    return misspelt(decl, decl.all(tree.Var))


def typo_in_type(decl: Declaration) -> Slips:
    return misspelt(decl, [type_.name for type_ in decl.all(tree.TypeName)])


def typo_after_dot(decl: Declaration) -> Slips:
    suffixes = [suffix for node in decl.all(tree.Postfix) for suffix in node.suffixes]
    return misspelt(decl, [suffix for suffix in suffixes if isinstance(suffix, tree.Name)])


def typo_in_module_name(decl: Declaration) -> Slips:
    return misspelt(decl, [line.name for line in decl.all(tree.ModuleLine)])


KINDS: dict[str, Callable[[Declaration], Slips]] = {
    "effect dropped from a row": dropped_effect,
    "effect dropped from a summary": dropped_summary_effect,
    "effect too many": extra_effect,
    "import dropped": dropped_import,
    "`pub` dropped": dropped_pub,
    "function dropped": dropped_function,
    "match arm dropped": dropped_arm,
    "handler dropped": dropped_handler,
    "comma dropped at a line's end": dropped_comma,
    "`=` dropped": dropped_equals,
    "`Continue` dropped": dropped_continue,
    "record argument without parentheses": bare_record_argument,
    "result type on a handler": handler_result_type,
    "`+` for `++`": plus_on_strings,
    "`;` for `let _ =`": semicolon_for_let,
    "camelCase for a local": camel_case_local,
    "camelCase in one use of a name": camel_case_once,
    "typo in a value": typo_in_value,
    "typo in a type or effect": typo_in_type,
    "typo after a dot": typo_after_dot,
    "typo in the module's name": typo_in_module_name,
}
