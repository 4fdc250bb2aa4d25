"""The syntax tree of one declaration.

Spans count code points from the declaration's first token, and ends are exclusive. Nodes are
immutable by convention and compare by identity: `==` on a deep tree would overflow the stack.
Whatever the language lets grow without nesting is flat here (`Chain`, `Operators`, `Postfix`,
`Pipeline`). `sugar.py` knows the nodes that stand for something unwritten.

`TypeExpr`, `Expr`, `Step`, `Pattern`, `Member` and `Decl` are closed unions. End a `match` on one
with `assert_never`, so that mypy lists the places that a new node must be taught to.
"""

from __future__ import annotations

from typing import Literal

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
class TypeName(Node):
    """`a`, `Int`, `Q.T<a>`; in a row, an effect or the tail."""

    qualifier: Name | None
    name: Name
    args: tuple[TypeExpr, ...]


@define(eq=False, weakref_slot=False)
class TypeParen(Node):
    inner: TypeExpr


@define(eq=False, weakref_slot=False)
class TypeTuple(Node):
    elems: tuple[TypeExpr, ...]


@define(eq=False, weakref_slot=False)
class TypedName(Node):
    """`name: type`, as a parameter or a record type's field."""

    name: Name
    type: TypeExpr


@define(eq=False, weakref_slot=False)
class TypeRecord(Node):
    fields: tuple[TypedName, ...]


@define(eq=False, weakref_slot=False)
class RowExpr(Node):
    """`! { … }`, from the `!`. A type's argument and an effect alias's body have only braces."""

    entries: tuple[TypeExpr, ...]
    inferred: bool
    """Whether it is `! {..}`."""


@define(eq=False, weakref_slot=False)
class TypeArrow(Node):
    """A whole arrow chain. Of its rows, only the first counts."""

    params: tuple[TypeExpr, ...]
    result: TypeExpr
    rows: tuple[RowExpr, ...]


TypeExpr = TypeName | TypeParen | TypeTuple | TypeRecord | TypeArrow | RowExpr


# Expressions


@define(eq=False, weakref_slot=False)
class Var(Node):
    """A bare name of either case. `Q.x` is a `Postfix` on one, until names are resolved."""

    name: str


@define(eq=False, weakref_slot=False)
class IntLit(Node):
    text: str


@define(eq=False, weakref_slot=False)
class FloatLit(Node):
    text: str


@define(eq=False, weakref_slot=False)
class StringLit(Node):
    text: str
    """As written, with its quotes."""
    value: str


@define(eq=False, weakref_slot=False)
class Interpolation(Node):
    """A string with holes. Its parts are a `StringLit`, an expression, a `StringLit`, and so on.

    The `text` of each `StringLit` has the `\\{` and the `}` on either side of it.
    """

    parts: tuple[Expr, ...]


@define(eq=False, weakref_slot=False)
class Paren(Node):
    inner: Expr


@define(eq=False, weakref_slot=False)
class TupleExpr(Node):
    elems: tuple[Expr, ...]


@define(eq=False, weakref_slot=False)
class ListExpr(Node):
    elems: tuple[Expr, ...]
    tail: Expr | None


@define(eq=False, weakref_slot=False)
class Entry(Node):
    """`label: value`, in a record literal or a supervisor. In `{ x }`, both have one span."""

    label: Name
    value: Expr


@define(eq=False, weakref_slot=False)
class RecordExpr(Node):
    entries: tuple[Entry, ...]
    base: Expr | None


@define(eq=False, weakref_slot=False)
class Lambda(Node):
    params: tuple[Name | Pattern, ...]
    body: Expr


@define(eq=False, weakref_slot=False)
class MatchArm(Node):
    pattern: Pattern
    guard: Expr | None
    body: Expr


@define(eq=False, weakref_slot=False)
class Match(Node):
    scrutinee: Expr
    arms: tuple[MatchArm, ...]


@define(eq=False, weakref_slot=False)
class Negate(Node):
    operand: Expr


@define(eq=False, weakref_slot=False)
class Operators(Node):
    """Two or more operands joined by operators of one precedence level, grouping to the left."""

    operands: tuple[Expr, ...]
    operators: tuple[Name, ...]
    """One fewer than the operands. `∧` and `∨` have that text however they were written."""


@define(eq=False, weakref_slot=False)
class Call(Node):
    """The suffix `(a, b)`, or a juxtaposed atom. `f(a)` and `f(a,)` hold `a` with no `Paren`."""

    args: tuple[Expr, ...]


@define(eq=False, weakref_slot=False)
class Postfix(Node):
    """An operand with one or more calls and `.label`s, each label a `Name`."""

    base: Expr
    suffixes: tuple[Call | Name, ...]


@define(eq=False, weakref_slot=False)
class Piped(Node):
    """What comes down a pipe, as a stage's first argument. It has the span of the left side."""


@define(eq=False, weakref_slot=False)
class Pipeline(Node):
    """`first |> stage |> …`. Each stage is a form or ends in a call, and holds one `Piped`.

    A stage that is written without a call, as in `x |> f`, has one of no width.
    """

    first: Expr
    stages: tuple[Postfix | Form, ...]


Keyword = Literal[
    "spawn", "send", "request", "reply", "schedule", "supervise",
    "child", "stand", "clock", "self", "crash", "panic",
]  # fmt: skip
"""`hird_queries/forms.py` describes each."""


@define(eq=False, weakref_slot=False)
class Form(Node):
    """A keyword form, such as `send(p, m)`, `clock()` or `crash!(m)`."""

    keyword: Keyword
    names: tuple[Name, ...]
    """The leading arguments that are not expressions: an actor, a supervisor, a child id."""
    args: tuple[Expr, ...]


@define(eq=False, weakref_slot=False)
class LetStep(Node):
    """`let pattern: annotation = value in`"""

    pattern: Pattern
    annotation: TypeExpr | None
    value: Expr


@define(eq=False, weakref_slot=False)
class SeqStep(Node):
    """`value;`"""

    value: Expr


@define(eq=False, weakref_slot=False)
class IfStep(Node):
    """`if condition then value else`"""

    condition: Expr
    value: Expr


@define(eq=False, weakref_slot=False)
class HandlerArm(Node):
    head: TypeExpr
    handler: Expr


@define(eq=False, weakref_slot=False)
class HandleStep(Node):
    """`handle { arms } in`, or `install { arms } in`"""

    install: bool
    arms: tuple[HandlerArm, ...]


Step = LetStep | SeqStep | IfStep | HandleStep
"""A link of a `Chain`. Its span ends with its own last token: `in`, `else` or `;`."""


@define(eq=False, weakref_slot=False)
class Chain(Node):
    """One or more steps, each governing the rest of the chain. `last` is never itself a `Chain`."""

    steps: tuple[Step, ...]
    last: Expr


Expr = (
    Var
    | IntLit
    | FloatLit
    | StringLit
    | Interpolation
    | Paren
    | TupleExpr
    | ListExpr
    | RecordExpr
    | Lambda
    | Match
    | Negate
    | Operators
    | Postfix
    | Pipeline
    | Piped
    | Form
    | Chain
)


# Patterns


@define(eq=False, weakref_slot=False)
class WildcardPat(Node):
    pass


@define(eq=False, weakref_slot=False)
class BindPat(Node):
    name: str


@define(eq=False, weakref_slot=False)
class LiteralPat(Node):
    negative: bool
    literal: IntLit | FloatLit | StringLit


@define(eq=False, weakref_slot=False)
class CtorPat(Node):
    qualifier: Name | None
    name: Name
    fields: tuple[Pattern, ...]


@define(eq=False, weakref_slot=False)
class ParenPat(Node):
    inner: Pattern


@define(eq=False, weakref_slot=False)
class TuplePat(Node):
    elems: tuple[Pattern, ...]


@define(eq=False, weakref_slot=False)
class ListPat(Node):
    elems: tuple[Pattern, ...]
    rest: Pattern | None


@define(eq=False, weakref_slot=False)
class FieldPat(Node):
    """`label: pattern`. In `{ x }`, both have one span."""

    label: Name
    pattern: Pattern


@define(eq=False, weakref_slot=False)
class RecordPat(Node):
    fields: tuple[FieldPat, ...]
    rest: Name | None
    """The `..` that leaves out the other fields."""


@define(eq=False, weakref_slot=False)
class OrPat(Node):
    alternatives: tuple[Pattern, ...]


Pattern = (
    WildcardPat | BindPat | LiteralPat | CtorPat | ParenPat | TuplePat | ListPat | RecordPat | OrPat
)


# Declarations


@define(eq=False, weakref_slot=False)
class ModuleLine(Node):
    name: Name


@define(eq=False, weakref_slot=False)
class UseDecl(Node):
    path: tuple[Name, ...]
    alias: Name | None
    members: tuple[Name, ...] | None


@define(eq=False, weakref_slot=False)
class ExternModuleDecl(Node):
    path: StringLit


@define(eq=False, weakref_slot=False)
class _Named(Node):
    public: bool
    name: Name


@define(eq=False, weakref_slot=False)
class Signature(Node):
    """From the `(` of the parameters to the last token of the row, result or parameters."""

    params: tuple[TypedName, ...]
    result: TypeExpr | None
    row: RowExpr | None


@define(eq=False, weakref_slot=False)
class FnDecl(_Named):
    signature: Signature
    body: Expr


@define(eq=False, weakref_slot=False)
class TestDecl(FnDecl):
    """`test "name" = body`: a function that nothing can name.

    Its signature is `() → () ! {..}`, with no width. Its name has the span of the string.
    """


@define(eq=False, weakref_slot=False)
class ExternDecl(_Named):
    signature: Signature
    module: StringLit | None
    function: StringLit | None


@define(eq=False, weakref_slot=False)
class Ctor(Node):
    name: Name
    fields: tuple[TypeExpr, ...]


@define(eq=False, weakref_slot=False)
class TypeDecl(_Named):
    opaque: bool
    params: tuple[Name, ...]
    ctors: tuple[Ctor, ...]


@define(eq=False, weakref_slot=False)
class AliasDecl(_Named):
    """A `type alias`, or with a `RowExpr` for its body an `effect alias`."""

    params: tuple[Name, ...]
    body: TypeExpr


@define(eq=False, weakref_slot=False)
class EffectDecl(_Named):
    params: tuple[Name, ...]


@define(eq=False, weakref_slot=False)
class ToolDecl(_Named):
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


Member = FnMember | TypeMember | HandlerMember


@define(eq=False, weakref_slot=False)
class ActorDecl(_Named):
    members: tuple[Member, ...]
    row: RowExpr | None


@define(eq=False, weakref_slot=False)
class SupervisorDecl(_Named):
    entries: tuple[Entry, ...]


@define(eq=False, weakref_slot=False)
class BrokenDecl(Node):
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


NamedDecl = (
    FnDecl | ExternDecl | TypeDecl | AliasDecl | EffectDecl | ToolDecl | ActorDecl | SupervisorDecl
)
Decl = ModuleLine | UseDecl | ExternModuleDecl | NamedDecl | BrokenDecl
