"""The nodes of the typed IR.

`lower` gives IR only for what checks without an error. Types are fully resolved, but may hold a
`Param`, or a `Var` that nothing constrained. `offset` is where the construct starts, in code points
from its declaration's first token. Nodes compare by identity. Bindings are flat (`Block`); operator
and `else if` chains nest, so walk the IR on a deep stack.

`Expr`, `Pattern` and `Decl` are closed unions: end a `match` on one with `assert_never`.
"""

from __future__ import annotations

from typing import Literal as OneOf

from attrs import define

from hird_queries.ids import DeclId
from hird_queries.resolve.extern_modules import Language
from hird_queries.syntax.tree import Keyword
from hird_queries.types.signatures import CtorInfo
from hird_queries.types.terms import Con, Effect, Fn, Row, Type


@define(eq=False)
class _Expr:
    offset: int
    type: Type


@define(eq=False)
class _Pattern:
    type: Type


@define(eq=False)
class Parameter:
    """A function or lambda parameter. `_` is an ordinary name here, and a later one hides it."""

    name: str
    type: Type


@define(eq=False)
class Literal(_Expr):
    kind: OneOf["Int", "Float", "Str"]
    text: str
    """As written. In a pattern, a number may start with `-`."""
    value: str
    """A string's characters; for a number, its text."""


@define(eq=False)
class Interpolation(_Expr):
    """The texts of its parts, joined. Each is a `String`, an `Int`, a `Float` or a `Bool`."""

    parts: tuple[Expr, ...]


@define(eq=False)
class Local(_Expr):
    """A name with an `@` is made up: for a value in a pipe, or a parameter that is a pattern."""

    name: str
    type_arguments: tuple[Type, ...] = ()
    """What it gives for the `type_parameters` of its binding."""


@define(eq=False)
class FunctionRef(_Expr):
    """A top-level function. `type` is a `Fn`, as instantiated here."""

    module: str
    name: str
    pure: bool
    """Whether the function's own row, before instantiation, is closed and empty."""
    type_arguments: tuple[Type, ...] = ()
    """What it gives for the function's `type_parameters`."""


@define(eq=False)
class ToolRef(_Expr):
    """A tool's function. `type` is a `Fn` whose parameter and result are wire types."""

    module: str
    tool: str
    name: str
    errors: tuple[Type, ...]
    """The `E` of each `Exn<E>` at this use, in display order."""
    generic: bool


@define(eq=False)
class ExternRef(_Expr):
    """An extern. A `Primitive` aside, it occurs only as the whole handler of a tool arm."""

    module: str
    name: str
    language: Language
    target_module: str
    target_function: str


@define(eq=False)
class Primitive(ExternRef):
    """An extern of a standard module, which that module calls as it would a function."""


BuiltinName = OneOf["not", "raise", "debug"]


@define(eq=False)
class Builtin(_Expr):
    """A predeclared function. What `raise` raises, or `debug` shows, has its parameter's type."""

    name: BuiltinName


@define(eq=False)
class Constructor(_Expr):
    """A constructor with all its fields, or with none of them as a function value.

    In a `request` it has all but the last, and the type of a function from that one.
    """

    module: str
    type_name: str
    name: str
    arity: int
    args: tuple[Expr, ...]


@define(eq=False)
class App(_Expr):
    func: Expr
    args: tuple[Expr, ...]


@define(eq=False)
class Operator(_Expr):
    """`+ - * / % ++ == != < <= > >= ∧ ∨` on two operands, or `-` on one."""

    symbol: str
    args: tuple[Expr, ...]


@define(eq=False)
class Lambda(_Expr):
    """`type` is a `Fn`."""

    params: tuple[Parameter, ...]
    body: Expr


@define(eq=False)
class Binding:
    """`let pattern = value in`; `value;` has a wildcard. The pattern always matches."""

    pattern: Pattern
    value: Expr
    type_parameters: tuple[Type, ...] = ()
    """The variables that the value, a lambda or a name, needs from each use at run time."""


@define(eq=False)
class Block(_Expr):
    bindings: tuple[Binding, ...]
    body: Expr


@define(eq=False)
class Arm:
    pattern: Pattern
    body: Expr
    guard: Expr | None = None


@define(eq=False)
class Match(_Expr):
    """Also `if`, as a `True` arm and then a `False` arm."""

    scrutinee: Expr
    arms: tuple[Arm, ...]


@define(eq=False)
class HandlerArm:
    effect: Effect
    """`Tool<T>` with `T` a `Con` naming the tool and its module, `Exn<E>`, or a declared head."""
    handler: Expr
    type_parameters: tuple[Type, ...] = ()
    """The variables of a generic tool's handler that it needs from each call at run time."""


@define(eq=False)
class Handle(_Expr):
    """A `handle` or `install` block."""

    install: bool
    arms: tuple[HandlerArm, ...]
    body: Expr
    row: Row
    """What the whole block performs."""
    discharged: tuple[Effect, ...]
    """The effects of the body that the arms remove."""
    by_handlers: tuple[Effect, ...]
    """What the handlers of an `install` perform, which is not in its row."""


@define(eq=False)
class Tuple(_Expr):
    elems: tuple[Expr, ...]


@define(eq=False)
class List(_Expr):
    elems: tuple[Expr, ...]
    tail: Expr | None


@define(eq=False)
class Record(_Expr):
    fields: tuple[tuple[str, Expr], ...]
    """In the order written. All are evaluated, and of a repeated label the last counts."""
    base: Expr | None


@define(eq=False)
class Field(_Expr):
    receiver: Expr
    label: str


@define(eq=False)
class Form(_Expr):
    """A keyword form. `hird_queries/forms.py` says what its arguments are."""

    keyword: Keyword
    args: tuple[Expr, ...]
    owner: DeclId | None
    """The actor or supervisor that it names."""
    child_id: str
    """Empty unless it names one."""


@define(eq=False)
class Error(_Expr):
    """What an error keeps from being lowered. Only `lower_partly` gives these."""

    names: DeclId | None
    """The broken function, extern or tool that it is the name of."""
    parts: tuple[Expr, ...]


Expr = (
    Literal
    | Interpolation
    | Local
    | FunctionRef
    | ToolRef
    | ExternRef
    | Builtin
    | Constructor
    | App
    | Operator
    | Lambda
    | Block
    | Match
    | Handle
    | Tuple
    | List
    | Record
    | Field
    | Form
    | Error
)


@define(eq=False)
class WildcardPattern(_Pattern):
    pass


@define(eq=False)
class BindPattern(_Pattern):
    """Of two with one name in a pattern, the later hides the earlier."""

    name: str


@define(eq=False)
class LiteralPattern(_Pattern):
    literal: Literal


@define(eq=False)
class ConstructorPattern(_Pattern):
    """`type_name` is empty if an error hides it."""

    module: str
    type_name: str
    name: str
    fields: tuple[Pattern, ...]


@define(eq=False)
class TuplePattern(_Pattern):
    elems: tuple[Pattern, ...]


@define(eq=False)
class ListPattern(_Pattern):
    elems: tuple[Pattern, ...]
    rest: Pattern | None


@define(eq=False)
class RecordPattern(_Pattern):
    fields: tuple[tuple[str, Pattern], ...]
    """Those that are written, in that order."""


@define(eq=False)
class OrPattern(_Pattern):
    """The first alternative that matches binds the names, which are the same in each."""

    alternatives: tuple[Pattern, ...]


Pattern = (
    WildcardPattern
    | BindPattern
    | LiteralPattern
    | ConstructorPattern
    | TuplePattern
    | ListPattern
    | RecordPattern
    | OrPattern
)


@define(eq=False)
class _Decl:
    name: str


@define(eq=False)
class Function(_Decl):
    params: tuple[Parameter, ...]
    result: Type
    row: Row
    body: Expr
    type_parameters: tuple[Type, ...] = ()
    """The type variables that it needs from its callers at run time. Most functions need none."""


@define(eq=False)
class Adt(_Decl):
    params: tuple[str, ...]
    constructors: tuple[CtorInfo, ...]
    opaque: bool


@define(eq=False)
class Tool(_Decl):
    params: tuple[str, ...]
    input: Type
    output: Type
    row: Row
    """The trailing row, without the tool's own `Tool<…>`."""


@define(eq=False)
class Extern(_Decl):
    type: Fn
    language: Language
    target_module: str
    target_function: str


@define(eq=False)
class ExternModule(_Decl):
    """`name` is the module's atom."""

    path: str
    language: Language


@define(eq=False)
class Init:
    offset: int
    params: tuple[Parameter, ...]
    row: Row
    body: Expr


@define(eq=False)
class Migrate:
    offset: int
    params: tuple[Parameter, ...]
    body: Expr


@define(eq=False)
class MessageHandler:
    """Of one message. `handle A | B` gives two, which share the rest."""

    offset: int
    message: ConstructorPattern
    state: Pattern
    row: Row
    body: Expr


@define(eq=False)
class Actor(_Decl):
    state: Type
    message: Adt
    init: Init
    handlers: tuple[MessageHandler, ...]
    migrate: Migrate | None
    row: Row


@define(eq=False)
class ChildSpec:
    id: str
    decl: DeclId
    """Its actor or supervisor. The module is empty if that is missing or broken."""
    start_args: Expr | None
    key: Type | None
    """Of a family."""
    restart: str
    offset: int
    """Of the actor's or supervisor's name."""


@define(eq=False)
class Supervisor(_Decl):
    strategy: str
    intensity: int
    period: int
    children: tuple[ChildSpec, ...]
    row: Row


Decl = Function | Adt | Tool | Extern | ExternModule | Actor | Supervisor


def tool_of(arm: HandlerArm) -> Con | None:
    """The marker type of the tool that an arm serves, if it serves one."""
    if arm.effect.head == "Tool" and isinstance(marker := arm.effect.args[0], Con):
        return marker
    return None
