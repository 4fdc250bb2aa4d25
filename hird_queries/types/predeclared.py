"""The types and values that belong to no module."""

from __future__ import annotations

from typing import Final

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.ids import DeclId
from hird_queries.resolve.symbols import BUILTIN_TYPES, PREDECLARED_HEADS, Symbol
from hird_queries.sources import is_standard
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_type
from hird_queries.syntax.parse import parse
from hird_queries.types.signatures import AdtInfo, CtorInfo, Value
from hird_queries.types.terms import BOOL, PURE, Con, Effect, Fn, Param, Row, builtin

_A: Final = Param("a")
_E: Final = Param("e")

PREDECLARED_ADTS: Final = {
    "Bool": AdtInfo("Bool", (), BOOL, (CtorInfo("True", ()), CtorInfo("False", ()))),
    "Option": AdtInfo(
        "Option", ("a",), builtin("Option", _A), (CtorInfo("Some", (_A,)), CtorInfo("None", ()))
    ),
    "Next": AdtInfo(
        "Next", ("a",), builtin("Next", _A), (CtorInfo("Continue", (_A,)), CtorInfo("Stop", ()))
    ),
}
PREDECLARED_OWNERS: Final = {
    ctor.name: adt for adt in PREDECLARED_ADTS.values() for ctor in adt.constructors
}


def constructor_value(adt: AdtInfo, ctor: CtorInfo, decl: DeclId | None) -> Value:
    type_ = Fn(ctor.fields, adt.type, PURE) if ctor.fields else adt.type
    return Value(Symbol("constructor", ctor.name, decl), type_, len(ctor.fields), ctor.replies)


RAISE: Final = Value(Symbol("function", "raise", None), Fn((_E,), _A, Row((Effect("Exn", (_E,)),))))
DEBUG: Final = Value(Symbol("function", "debug", None), Fn((_A,), _A, PURE))
PREDECLARED_VALUES: Final = {
    "not": Value(Symbol("function", "not", None), Fn((BOOL,), BOOL, PURE)),
    "raise": RAISE,
    "debug": DEBUG,
    **{
        ctor.name: constructor_value(adt, ctor, None)
        for adt in PREDECLARED_ADTS.values()
        for ctor in adt.constructors
    },
}


PREDECLARED_NAMES: Final = frozenset(
    [("value", name) for name in PREDECLARED_VALUES]
    + [("type", name) for name in (*BUILTIN_TYPES, *PREDECLARED_ADTS)]
    + [("effect", name) for name in PREDECLARED_HEADS]
)
"""Each with its namespace."""


def is_standard_tool(effect: Effect) -> bool:
    """Whether it calls a tool of `Std`, which has a built-in handler."""
    tool = effect.args[0] if effect.head == "Tool" else None
    return isinstance(tool, Con) and is_standard(tool.module)


def is_typed_primitive(module: str, name: str) -> bool:
    """Whether an extern is a primitive that is passed the shape of its own type at each call."""
    return name.startswith("typed_") and is_standard(module)


def needs_a_handler(effect: Effect) -> bool:
    """Whether an effect is the call of a tool that nothing serves unless the program does."""
    return effect.head == "Tool" and not is_standard_tool(effect)


def type_module(db: Database, decl: DeclId, name: str) -> str:
    """The module that identifies a declared type: none, if it repeats a predeclared one."""
    return "" if name in PREDECLARED_ADTS and repeats_predeclared(db, decl) else decl.module


@firewall(ranks.OUTLINE)
def repeats_predeclared(db: Database, decl: DeclId) -> bool:
    node = parse(db, decl)
    if not isinstance(node, tree.TypeDecl) or node.opaque:
        return False
    adt = PREDECLARED_ADTS.get(node.name.text)
    if adt is None or len(node.params) != len(adt.params):
        return False
    written = [(ctor.name.text, [_bare_name(f) for f in ctor.fields]) for ctor in node.ctors]
    params = [param.text for param in node.params]
    return written == [(ctor.name, params if ctor.fields else []) for ctor in adt.constructors]


def _bare_name(node: tree.TypeExpr) -> str | None:
    node = bare_type(node)
    bare = isinstance(node, tree.TypeName) and node.qualifier is None and not node.args
    return node.name.text if bare and isinstance(node, tree.TypeName) else None
