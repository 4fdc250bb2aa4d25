"""The syntax tree of one declaration.

Spans count code points from the declaration's first token, and ends are exclusive. Nodes are
immutable by convention and compare by identity: `==` on a deep tree would overflow the stack.
Whatever the language lets grow without nesting is flat here (`Chain`, `Operators`, `Postfix`).
"""

from __future__ import annotations

from attrs import define

from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclKind


@define(eq=False, weakref_slot=False)
class Node:
    start: int
    end: int


@define(eq=False, weakref_slot=False)
class Name(Node):
    """A name or label that is not by itself an expression or a pattern."""

    text: str


# Types


@define(eq=False, weakref_slot=False)
class TypeExpr(Node):
    pass


@define(eq=False, weakref_slot=False)
class TypeName(TypeExpr):
    """`a`, `Int`, `Q.T<a>`; in a row, an effect or the tail."""

    qualifier: Name | None
    name: Name
    args: tuple[TypeExpr, ...]


@define(eq=False, weakref_slot=False)
class TypeParen(TypeExpr):
    inner: TypeExpr


@define(eq=False, weakref_slot=False)
class TypeTuple(TypeExpr):
    elems: tuple[TypeExpr, ...]


@define(eq=False, weakref_slot=False)
class TypedName(Node):
    """`name: type`, as a parameter or a record type's field."""

    name: Name
    type: TypeExpr


@define(eq=False, weakref_slot=False)
class TypeRecord(TypeExpr):
    fields: tuple[TypedName, ...]


@define(eq=False, weakref_slot=False)
class RowExpr(Node):
    """`! { … }`, from the `!`."""

    entries: tuple[TypeExpr, ...]


@define(eq=False, weakref_slot=False)
class TypeArrow(TypeExpr):
    """A whole arrow chain. Of its rows, only the first counts."""

    params: tuple[TypeExpr, ...]
    result: TypeExpr
    rows: tuple[RowExpr, ...]


# Expressions


@define(eq=False, weakref_slot=False)
class Expr(Node):
    pass


@define(eq=False, weakref_slot=False)
class Var(Expr):
    """A bare name of either case. `Q.x` is a `Postfix` on one, until names are resolved."""

    name: str


@define(eq=False, weakref_slot=False)
class IntLit(Expr):
    text: str


@define(eq=False, weakref_slot=False)
class FloatLit(Expr):
    text: str


@define(eq=False, weakref_slot=False)
class StringLit(Expr):
    text: str
    """As written, with its quotes."""
    value: str


@define(eq=False, weakref_slot=False)
class Paren(Expr):
    inner: Expr


@define(eq=False, weakref_slot=False)
class TupleExpr(Expr):
    elems: tuple[Expr, ...]


@define(eq=False, weakref_slot=False)
class ListExpr(Expr):
    elems: tuple[Expr, ...]
    tail: Expr | None


@define(eq=False, weakref_slot=False)
class Entry(Node):
    """`label: value`, in a record literal or a supervisor."""

    label: Name
    value: Expr


@define(eq=False, weakref_slot=False)
class RecordExpr(Expr):
    entries: tuple[Entry, ...]
    base: Expr | None


@define(eq=False, weakref_slot=False)
class Lambda(Expr):
    params: tuple[Name, ...]
    body: Expr


@define(eq=False, weakref_slot=False)
class MatchArm(Node):
    pattern: Pattern
    body: Expr


@define(eq=False, weakref_slot=False)
class Match(Expr):
    scrutinee: Expr
    arms: tuple[MatchArm, ...]


@define(eq=False, weakref_slot=False)
class Negate(Expr):
    operand: Expr


@define(eq=False, weakref_slot=False)
class Operators(Expr):
    """Two or more operands joined by operators of one precedence level, grouping to the left."""

    operands: tuple[Expr, ...]
    operators: tuple[Name, ...]
    """One fewer than the operands. `∧` and `∨` have that text however they were written."""


@define(eq=False, weakref_slot=False)
class Call(Node):
    """The suffix `(a, b)`, or a juxtaposed atom. `f(a)` and `f(a,)` hold `a` with no `Paren`."""

    args: tuple[Expr, ...]


@define(eq=False, weakref_slot=False)
class Postfix(Expr):
    """An operand with one or more calls and `.label`s, each label a `Name`."""

    base: Expr
    suffixes: tuple[Call | Name, ...]


@define(eq=False, weakref_slot=False)
class Form(Expr):
    """A keyword form, such as `send(p, m)`, `clock()` or `crash!(m)`."""

    keyword: str
    """`spawn supervise child stand self send reply request schedule clock crash panic`."""
    names: tuple[Name, ...]
    """The leading arguments that are not expressions: an actor, a supervisor, a child id."""
    args: tuple[Expr, ...]


@define(eq=False, weakref_slot=False)
class Step(Node):
    """A link of a `Chain`. Its span ends with its own last token: `in`, `else` or `;`."""


@define(eq=False, weakref_slot=False)
class LetStep(Step):
    """`let pattern: annotation = value in`"""

    pattern: Pattern
    annotation: TypeExpr | None
    value: Expr


@define(eq=False, weakref_slot=False)
class SeqStep(Step):
    """`value;`"""

    value: Expr


@define(eq=False, weakref_slot=False)
class IfStep(Step):
    """`if condition then value else`"""

    condition: Expr
    value: Expr


@define(eq=False, weakref_slot=False)
class HandlerArm(Node):
    head: TypeExpr
    handler: Expr


@define(eq=False, weakref_slot=False)
class HandleStep(Step):
    """`handle { arms } in`, or `install { arms } in`"""

    install: bool
    arms: tuple[HandlerArm, ...]


@define(eq=False, weakref_slot=False)
class Chain(Expr):
    """One or more steps, each governing the rest of the chain. `last` is never itself a `Chain`."""

    steps: tuple[Step, ...]
    last: Expr


# Patterns


@define(eq=False, weakref_slot=False)
class Pattern(Node):
    pass


@define(eq=False, weakref_slot=False)
class WildcardPat(Pattern):
    pass


@define(eq=False, weakref_slot=False)
class BindPat(Pattern):
    name: str


@define(eq=False, weakref_slot=False)
class LiteralPat(Pattern):
    negative: bool
    literal: IntLit | FloatLit | StringLit


@define(eq=False, weakref_slot=False)
class CtorPat(Pattern):
    qualifier: Name | None
    name: Name
    fields: tuple[Pattern, ...]


@define(eq=False, weakref_slot=False)
class ParenPat(Pattern):
    inner: Pattern


@define(eq=False, weakref_slot=False)
class TuplePat(Pattern):
    elems: tuple[Pattern, ...]


@define(eq=False, weakref_slot=False)
class ListPat(Pattern):
    elems: tuple[Pattern, ...]
    rest: Pattern | None


# Declarations


@define(eq=False, weakref_slot=False)
class Decl(Node):
    pass


@define(eq=False, weakref_slot=False)
class ModuleLine(Decl):
    name: Name


@define(eq=False, weakref_slot=False)
class UseDecl(Decl):
    path: tuple[Name, ...]
    alias: Name | None
    members: tuple[Name, ...] | None


@define(eq=False, weakref_slot=False)
class ExternModuleDecl(Decl):
    path: StringLit


@define(eq=False, weakref_slot=False)
class NamedDecl(Decl):
    public: bool
    name: Name


@define(eq=False, weakref_slot=False)
class Signature(Node):
    """From the `(` of the parameters to the last token of the row, result or parameters."""

    params: tuple[TypedName, ...]
    result: TypeExpr | None
    row: RowExpr | None


@define(eq=False, weakref_slot=False)
class FnDecl(NamedDecl):
    signature: Signature
    body: Expr


@define(eq=False, weakref_slot=False)
class ExternDecl(NamedDecl):
    signature: Signature
    module: StringLit | None
    function: StringLit | None


@define(eq=False, weakref_slot=False)
class Ctor(Node):
    name: Name
    fields: tuple[TypeExpr, ...]


@define(eq=False, weakref_slot=False)
class TypeDecl(NamedDecl):
    opaque: bool
    params: tuple[Name, ...]
    ctors: tuple[Ctor, ...]


@define(eq=False, weakref_slot=False)
class AliasDecl(NamedDecl):
    params: tuple[Name, ...]
    body: TypeExpr


@define(eq=False, weakref_slot=False)
class EffectDecl(NamedDecl):
    params: tuple[Name, ...]


@define(eq=False, weakref_slot=False)
class ToolDecl(NamedDecl):
    params: tuple[Name, ...]
    input: TypeExpr
    output: TypeExpr
    row: RowExpr | None


@define(eq=False, weakref_slot=False)
class FnMember(Node):
    """`init: fn(…) = body`"""

    name: Name
    signature: Signature
    body: Expr


@define(eq=False, weakref_slot=False)
class TypeMember(Node):
    """`state: T`, or `message: M = ctors`"""

    name: Name
    type: TypeExpr
    ctors: tuple[Ctor, ...] | None


@define(eq=False, weakref_slot=False)
class HandlerMember(Node):
    message: Pattern
    state: Pattern
    row: RowExpr | None
    body: Expr


@define(eq=False, weakref_slot=False)
class ActorDecl(NamedDecl):
    members: tuple[FnMember | TypeMember | HandlerMember, ...]
    row: RowExpr | None


@define(eq=False, weakref_slot=False)
class SupervisorDecl(NamedDecl):
    entries: tuple[Entry, ...]


@define(eq=False, weakref_slot=False)
class BrokenDecl(Decl):
    """A piece with a syntax error, and the names that can still be read from it."""

    error: Diagnostic
    kind: DeclKind
    public: bool
    name: Name | None
    """The name after the keyword."""
    signature: Signature | None = None
    """Of a `fn` that parses up to and including its `=`."""
    message: Name | None = None
    """The message type of an actor."""
    names: tuple[Name, ...] = ()
    """The constructors of a type or actor; every name in a `use`."""
