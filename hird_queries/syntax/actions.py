"""What each rule of the grammar builds.

An action takes the span of its rule, then the values of the rule's parts: a tuple for a
repetition, None for an absent option, nothing for a quoted token. A rule of one token passes its
text. A rule without an action has the value of its one valued part.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, cast

from hird_queries.syntax import tree
from hird_queries.syntax.lexer import UNICODE_SPELLINGS
from hird_queries.syntax.strings import string_value
from hird_queries.syntax.sugar import piped_into
from hird_queries.syntax.tree import Expr, Member, Name, Pattern, RowExpr, TypeExpr

Names = tuple[Name, ...]
Types = tuple[TypeExpr, ...]
Exprs = tuple[Expr, ...]
Patterns = tuple[Pattern, ...]
Steps = tuple[tree.Step, ...]
Ctors = tuple[tree.Ctor, ...]
Arms = tuple[tree.HandlerArm, ...]
Arrow = tuple[TypeExpr, RowExpr | None]
Binding = tuple[tree.StringLit, tree.StringLit]
Operand = tuple[Name, Expr]
Sequel = tuple[Name, Steps, Expr]

# Declarations


def public(start: int, end: int, decl: tree.NamedDecl) -> tree.NamedDecl:
    decl.start, decl.public = start, True
    return decl


def opaque_type(start: int, end: int, decl: tree.TypeDecl) -> tree.TypeDecl:
    decl.opaque = True
    return decl


def use(start: int, end: int, first: Name, rest: Names, tail: Name | Names | None) -> tree.UseDecl:
    if isinstance(tail, Name):
        return tree.UseDecl(start, end, (first, *rest), tail, None)
    return tree.UseDecl(start, end, (first, *rest), None, tail)


def function(
    start: int, end: int, name: Name, signature: tree.Signature, body: Expr
) -> tree.FnDecl:
    return tree.FnDecl(start, end, False, name, signature, body)


def test(start: int, end: int, title: tree.StringLit, body: Expr) -> tree.FnDecl:
    at = title.end
    signature = tree.Signature(at, at, (), tree.TypeTuple(at, at, ()), RowExpr(at, at, (), True))
    return tree.TestDecl(start, end, False, Name(title.start, at, title.value), signature, body)


def data_type(
    start: int, end: int, name: Name, params: Names | None, ctors: Ctors
) -> tree.TypeDecl:
    return tree.TypeDecl(start, end, False, name, False, params or (), ctors)


def alias(start: int, end: int, name: Name, params: Names | None, body: TypeExpr) -> tree.AliasDecl:
    return tree.AliasDecl(start, end, False, name, params or (), body)


def ctors(start: int, end: int, first: tree.Ctor, rest: Ctors) -> Ctors:
    return (first, *rest)


def ctor(start: int, end: int, name: Name, fields: Types | None) -> tree.Ctor:
    return tree.Ctor(start, end, name, fields or ())


def effect(start: int, end: int, name: Name, params: Names | None) -> tree.EffectDecl:
    return tree.EffectDecl(start, end, False, name, params or ())


def effect_alias(
    start: int, end: int, name: Name, params: Names | None, body: RowExpr
) -> tree.AliasDecl:
    return alias(start, end, name, params, body)


def tool(
    start: int,
    end: int,
    name: Name,
    params: Names | None,
    takes: TypeExpr,
    gives: TypeExpr,
    row: RowExpr | None,
) -> tree.ToolDecl:
    return tree.ToolDecl(start, end, False, name, params or (), takes, gives, row)


def extern(
    start: int, end: int, name: Name, signature: tree.Signature, bound: Binding | None
) -> tree.ExternDecl:
    if bound is None:
        return tree.ExternDecl(start, end, False, name, signature, None, None)
    return tree.ExternDecl(start, end, False, name, signature, bound[0], bound[1])


def module_line(start: int, end: int, first: Name, rest: Names) -> tree.ModuleLine:
    path = ".".join([segment.text for segment in (first, *rest)])
    return tree.ModuleLine(start, end, Name(first.start, end, path))


def binding(start: int, end: int, module: tree.StringLit, name: tree.StringLit) -> Binding:
    return module, name


def actor(
    start: int, end: int, name: Name, members: tuple[Member, ...], row: RowExpr | None
) -> tree.ActorDecl:
    return tree.ActorDecl(start, end, False, name, members, row)


def init_signature(
    start: int, end: int, params: tuple[tree.TypedName, ...], row: RowExpr | None
) -> tree.Signature:
    return tree.Signature(start, end, params, None, row)


def supervisor(
    start: int, end: int, name: Name, entries: tuple[tree.Entry, ...]
) -> tree.SupervisorDecl:
    return tree.SupervisorDecl(start, end, False, name, entries)


# Types


def arrow_chain(start: int, end: int, first: TypeExpr, arrows: tuple[Arrow, ...]) -> TypeExpr:
    params = (first, *[target for target, _ in arrows[:-1]])
    rows = tuple([written for _, written in arrows if written is not None])
    return tree.TypeArrow(start, end, params, arrows[-1][0], rows)


def arrow(start: int, end: int, target: TypeExpr, row: RowExpr | None) -> Arrow:
    return target, row


def row(start: int, end: int, braces: RowExpr) -> RowExpr:
    braces.start = start
    return braces


def row_entries(start: int, end: int, entries: Types) -> RowExpr:
    return RowExpr(start, end, entries, False)


def inferred_row(start: int, end: int) -> RowExpr:
    return RowExpr(start, end, (), True)


def qualified_type(
    start: int, end: int, qualifier: Name, name: Name, args: Types | None
) -> TypeExpr:
    return tree.TypeName(start, end, qualifier, name, args or ())


def type_name(start: int, end: int, name: Name, args: Types | None) -> TypeExpr:
    return tree.TypeName(start, end, None, name, args or ())


def type_parens(start: int, end: int, first: TypeExpr | None, rest: Types | None) -> TypeExpr:
    if first is None:
        return tree.TypeTuple(start, end, ())
    if rest is None:
        return tree.TypeParen(start, end, first)
    return tree.TypeTuple(start, end, (first, *rest))


# Expressions


def chain(start: int, end: int, steps: Steps, last: Expr, sequels: tuple[Sequel, ...]) -> Expr:
    links = list(steps)
    for semicolon, more, following in sequels:
        links.append(tree.SeqStep(last.start, semicolon.end, last))
        links.extend(more)
        last = following
    return tree.Chain(start, end, tuple(links), last)


def sequence(start: int, end: int, first: Expr, sequels: tuple[Sequel, ...]) -> Expr:
    return chain(start, end, (), first, sequels)


def sequel(start: int, end: int, semicolon: Name, steps: Steps, last: Expr) -> Sequel:
    return semicolon, steps, last


def handle_step(start: int, end: int, arms: Arms) -> tree.HandleStep:
    return tree.HandleStep(start, end, False, arms)


def install_step(start: int, end: int, arms: Arms) -> tree.HandleStep:
    return tree.HandleStep(start, end, True, arms)


def operators(start: int, end: int, first: Expr, rest: tuple[Operand, ...]) -> Expr:
    if len(rest) == 1:
        operator, second = rest[0]
        return tree.Operators(start, end, (first, second), (operator,))
    operands = (first, *[operand for _, operand in rest])
    return tree.Operators(start, end, operands, tuple([operator for operator, _ in rest]))


def operand(start: int, end: int, operator: Name, value: Expr) -> Operand:
    return operator, value


def pipeline(start: int, end: int, first: Expr, written: Exprs) -> Expr:
    stages: list[tree.Postfix | tree.Form] = []
    for stage in written:
        stages.append(piped_into(stage, tree.Piped(start, stages[-1].end if stages else first.end)))
    return tree.Pipeline(start, end, first, tuple(stages))


def logical_op(start: int, end: int, text: str) -> Name:
    return Name(start, end, UNICODE_SPELLINGS.get(text, text))


def juxtaposed(start: int, end: int, atom: Expr, fields: Names) -> tree.Call:
    return tree.Call(start, end, (tree.Postfix(start, end, atom, fields) if fields else atom,))


def parens(start: int, end: int, first: Expr | None, rest: Exprs | None) -> Expr:
    if first is None:
        return tree.TupleExpr(start, end, ())
    if rest is None:
        return tree.Paren(start, end, first)
    return tree.TupleExpr(start, end, (first, *rest))


def string(start: int, end: int, text: str) -> tree.StringLit:
    return tree.StringLit(start, end, text, string_value(text))


def interpolation(
    start: int, end: int, first: Expr, hole: Expr, later: tuple[Exprs, ...], last: Expr
) -> Expr:
    return tree.Interpolation(start, end, (first, hole, *[p for it in later for p in it], last))


def later_hole(start: int, end: int, text: Expr, hole: Expr) -> Exprs:
    return text, hole


def short_entry(start: int, end: int, label: Name) -> tree.Entry:
    return tree.Entry(start, end, label, tree.Var(start, end, label.text))


def form(start: int, end: int, word: Name, *parts: Name | Expr | None) -> Expr:
    """A keyword form. An optional argument that is absent is None."""
    names = tuple([part for part in parts if isinstance(part, Name)])
    args = tuple([part for part in parts if part is not None and not isinstance(part, Name)])
    return tree.Form(start, end, cast(tree.Keyword, word.text), names, args)


def spawn(start: int, end: int, actor: Name, args: Exprs) -> Expr:
    return tree.Form(start, end, "spawn", (actor,), args)


# Patterns


def pattern(start: int, end: int, first: Pattern, others: Patterns) -> Pattern:
    return tree.OrPat(start, end, (first, *others))


def short_field(start: int, end: int, label: Name) -> tree.FieldPat:
    return tree.FieldPat(start, end, label, tree.BindPat(start, end, label.text))


def qualified_pattern(
    start: int, end: int, qualifier: Name, name: Name, fields: Patterns | None
) -> Pattern:
    return tree.CtorPat(start, end, qualifier, name, fields or ())


def ctor_pattern(start: int, end: int, name: Name, fields: Patterns | None) -> Pattern:
    return tree.CtorPat(start, end, None, name, fields or ())


def wildcard(start: int, end: int, text: str) -> Pattern:
    return tree.WildcardPat(start, end)


def literal_pattern(
    start: int, end: int, literal: tree.IntLit | tree.FloatLit | tree.StringLit
) -> Pattern:
    return tree.LiteralPat(start, end, False, literal)


def negative_pattern(start: int, end: int, literal: tree.IntLit | tree.FloatLit) -> Pattern:
    return tree.LiteralPat(start, end, True, literal)


def pattern_parens(start: int, end: int, first: Pattern | None, rest: Patterns | None) -> Pattern:
    if first is None:
        return tree.TuplePat(start, end, ())
    if rest is None:
        return tree.ParenPat(start, end, first)
    return tree.TuplePat(start, end, (first, *rest))


_NAMED_AFTER_THEIR_RULE: Final[tuple[Callable[..., object], ...]] = (
    *(public, opaque_type, use, function, data_type, alias, ctors, ctor, effect, tool, extern),
    *(binding, actor, init_signature, supervisor, arrow, qualified_type, type_name, type_parens),
    *(module_line, test, effect_alias, row, row_entries, inferred_row),
    *(chain, sequence, sequel, handle_step, install_step, juxtaposed, parens, string, spawn),
    *(qualified_pattern, ctor_pattern, literal_pattern, negative_pattern, pattern_parens),
    *(wildcard, pattern, short_field, short_entry, pipeline, interpolation, later_hole),
)

ACTIONS: Final[dict[str, Callable[..., object]]] = {
    **{action.__name__: action for action in _NAMED_AFTER_THEIR_RULE},
    **dict.fromkeys(("name", "ctor_name", "label", "field_label", "semicolon", "dots"), Name),
    **dict.fromkeys(("bare_word", "message_word", "crash_word", "clock_word", "child_word"), Name),
    **dict.fromkeys(("request_word", "schedule_word", "supervise_word"), Name),
    **dict.fromkeys(("clock", "bare_form", "message_form", "crash"), form),
    **dict.fromkeys(("request", "schedule", "supervise", "child"), form),
    **dict.fromkeys(("compare_op", "append_op", "add_op", "multiply_op"), Name),
    **dict.fromkeys(("or_op", "and_op"), logical_op),
    **dict.fromkeys(("disjunction", "conjunction", "comparison"), operators),
    **dict.fromkeys(("concatenation", "addition", "product"), operators),
    **dict.fromkeys(("or_operand", "and_operand", "compared"), operand),
    **dict.fromkeys(("appended", "term", "factor"), operand),
    **dict.fromkeys(("piped_message", "piped_request", "piped_schedule", "piped_crash"), form),
    **dict.fromkeys(("string_start", "string_middle", "string_end"), string),
    "extern_module": tree.ExternModuleDecl,
    "signature": tree.Signature,
    "param": tree.TypedName,
    "handler_member": tree.HandlerMember,
    "fn_member": tree.FnMember,
    "type_member": tree.TypeMember,
    "setting": tree.Entry,
    "type": arrow_chain,
    "type_record": tree.TypeRecord,
    "type_field": tree.TypedName,
    "let_step": tree.LetStep,
    "if_step": tree.IfStep,
    "handler_arm": tree.HandlerArm,
    "postfix": tree.Postfix,
    "call": tree.Call,
    "list": tree.ListExpr,
    "record": tree.RecordExpr,
    "long_entry": tree.Entry,
    "match": tree.Match,
    "match_arm": tree.MatchArm,
    "lambda": tree.Lambda,
    "negate": tree.Negate,
    "var": tree.Var,
    "int": tree.IntLit,
    "float": tree.FloatLit,
    "bind": tree.BindPat,
    "list_pattern": tree.ListPat,
    "record_pattern": tree.RecordPat,
    "long_field": tree.FieldPat,
    "ctor_parameter": ctor_pattern,
}
