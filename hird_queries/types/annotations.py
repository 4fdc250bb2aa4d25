"""From written types and rows to terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, NamedTuple, assert_never

from hird_db import Database
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.names import is_variable
from hird_queries.problems import Stop, at, type_too_large, wrong_count
from hird_queries.resolve.lookup import lookup, member_of, no_member
from hird_queries.resolve.symbols import BUILTIN_HEADS, BUILTIN_TYPES, Namespace, Symbol
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_type
from hird_queries.types import terms
from hird_queries.types.predeclared import PREDECLARED_ADTS, type_module
from hird_queries.types.terms import UNKNOWN, UNKNOWN_ROW, Effect, Row, Type, TypeTooLargeError
from hird_queries.types.walk import Substitution, make_row

_SCALARS: Final[dict[str, Type]] = {
    scalar.name: scalar for scalar in (terms.INT, terms.FLOAT, terms.STRING, terms.BOOL)
}
_OTHER_SPELLINGS: Final = {
    "Integer": "Int",
    "Number": "Int",
    "Double": "Float",
    "Str": "String",
    "Text": "String",
    "Boolean": "Bool",
    "Unit": "()",
    "Void": "()",
    "Nil": "()",
    "Array": "List<a>",
    "Vec": "List<a>",
    "Maybe": "Option<a>",
    "Optional": "Option<a>",
}


class Alias(NamedTuple):
    params: tuple[str, ...]
    body: Type


class TypeReader:
    """Reads the annotations of one scope. Its methods raise `Stop` at the first fault.

    `closed` gives the only variables allowed; without it, any may be used. With `mentions`, each
    name's meaning is recorded there, and faults read as unknown instead of stopping.
    """

    def __init__(
        self,
        db: Database,
        module: str,
        alias_of: Callable[[DeclId, tree.TypeName], Alias | None],
        closed: Sequence[str] | None = None,
        mentions: dict[tree.Node, Symbol] | None = None,
    ) -> None:
        self.db = db
        self.module = module
        self.alias_of = alias_of
        self.closed = closed
        self.mentions = mentions
        self.capabilities: dict[str, Type] = {}
        self.variables: list[tree.Name] = []
        """The type variables read so far."""

    def params(self, params: tuple[tree.TypedName, ...]) -> tuple[Type, ...]:
        """Read parameter types. From then on each name may stand for its type in an effect."""
        types: list[Type] = []
        for param in params:
            types.append(self.type(param.type))
            self.capabilities[param.name.text] = types[-1]
        return tuple(types)

    def type(self, node: tree.TypeExpr) -> Type:
        try:
            if isinstance(node, tree.TypeName):
                return self._named(node)
            if isinstance(node, tree.TypeRecord):
                return terms.record_of({f.name.text: self.type(f.type) for f in node.fields})
            if isinstance(node, tree.TypeArrow):
                params = tuple([self.type(param) for param in node.params])
                result = self.type(node.result)
                return terms.Fn(params, result, self.row(node.rows[0] if node.rows else None))
            if isinstance(node, tree.TypeParen):
                return self.type(node.inner)
            if isinstance(node, tree.TypeTuple):
                elems = tuple([self.type(elem) for elem in node.elems])
                return terms.Tuple(elems) if elems else terms.UNIT
            assert_never(node)
        except TypeTooLargeError:
            return self._fail(type_too_large(node))

    def row(self, node: tree.RowExpr | None) -> Row:
        if node is None or not node.entries:
            return terms.PURE
        effects: list[Effect] = []
        tail: str | None = None
        unknown = False
        for entry in node.entries:
            variable = bare_variable(entry)
            if variable is None:
                effect = self.effect(entry)
                unknown = unknown or effect is None
                effects += [] if effect is None else [effect]
            elif self.closed is not None:
                message = f"the row variable `{variable}` cannot be used here"
                help = "only a function's signature can have one; list the effects instead"
                self._fail(at(entry, "C0012", message, "not allowed in this declaration", help))
            elif tail is not None and tail != variable:
                message = f"a row can have only one variable, and this one already has `{tail}`"
                help = f"use `{tail}` for both, or list the effects"
                self._fail(at(entry, "C0029", message, "a second variable", help))
            else:
                tail = variable
        if unknown:
            return UNKNOWN_ROW
        try:
            return make_row(effects, None if tail is None else terms.RowParam(tail))
        except TypeTooLargeError:
            raise Stop(type_too_large(node)) from None

    def effect(self, entry: tree.TypeExpr) -> Effect | None:
        """Read a row entry or an arm's head. None if its head is broken."""
        node = bare_type(entry)
        if not isinstance(node, tree.TypeName) or _is_variable(node):
            message = "an effect was expected here, such as `Tool<Name>` or `Exn<Error>`"
            if isinstance(node, tree.TypeName):
                message = f"`{node.name.text}` is a variable, not an effect"
            self._fail(at(entry, "C0027", message, "not an effect"))
            return None
        args = tuple([self._effect_argument(arg) for arg in node.args])
        head = node.name.text
        arity = BUILTIN_HEADS.get(head) if node.qualifier is None else None
        if arity is None:
            symbol = self._symbol(node, "effect", "C0027")
            if symbol is None:
                self._fail(self._unknown_effect(node))
            if symbol is None or symbol.kind == "broken":
                return None
            arity = symbol.arity
        if len(args) != arity:
            subject = f"the effect `{head}`"
            help = _write_with_arguments(head, arity)
            self._fail(wrong_count(entry, "C0028", subject, "argument", arity, len(args), help))
            return None
        return Effect(head, args)

    def _effect_argument(self, node: tree.TypeExpr) -> Type:
        capability = self.capabilities.get(bare_variable(node) or "")
        return self.type(node) if capability is None else capability

    def _named(self, node: tree.TypeName) -> Type:
        name = node.name.text
        args = tuple([self.type(arg) for arg in node.args]) if node.args else ()
        if _is_variable(node):
            return self._variable(node)
        symbol = self._symbol(node, "type", "C0004")
        if symbol is None:
            adt = PREDECLARED_ADTS.get(name)
            arity = BUILTIN_TYPES.get(name) if adt is None else len(adt.params)
            if arity is None:
                return self._fail(_unknown_type(node))
            if len(args) != arity:
                return self._wrong_arity(node, arity)
            return _SCALARS.get(name) or terms.Con("", name, args)
        decl = symbol.decl
        if symbol.kind == "broken" or decl is None:
            return UNKNOWN
        alias = self.alias_of(decl, node) if symbol.kind == "alias" else None
        if symbol.kind == "alias" and alias is None:
            return UNKNOWN
        if len(args) != symbol.arity:
            return self._wrong_arity(node, symbol.arity)
        if alias is not None:
            return Substitution(dict(zip(alias.params, args, strict=True))).type(alias.body)
        return terms.Con(type_module(self.db, decl, name), name, args)

    def _variable(self, node: tree.TypeName) -> Type:
        name = node.name.text
        if node.args:
            message = f"`{name}` is a type variable, which takes no arguments"
            help = "the name of a type starts with a capital, as in `List<Int>`"
            return self._fail(at(node, "C0004", message, "not a type", help))
        if self.closed is not None and name not in self.closed:
            help = f"a lower-case name is a variable: declare it as a parameter, `<{name}>`"
            if name.capitalize() in _SCALARS:
                help = f"the type is written `{name.capitalize()}`"
            message = f"the type variable `{name}` is not declared"
            return self._fail(at(node, "C0012", message, "not a parameter here", help))
        self.variables.append(node.name)
        return terms.Param(name)

    def _symbol(self, node: tree.TypeName, namespace: Namespace, code: str) -> Symbol | None:
        name, written = node.name.text, node.qualifier
        if written is None:
            symbol = lookup(self.db, self.module, namespace, name)
        else:
            qualifier = lookup(self.db, self.module, "qualifier", written.text)
            if qualifier is None:
                self._fail(unknown_qualifier(node, code, written.text, name))
                return Symbol("broken", name, None)
            if self.mentions is not None:
                self.mentions[written] = qualifier
            symbol = member_of(self.db, qualifier, namespace, name)
            if symbol is None:
                where = tree.Node(written.start, node.name.end)
                self._fail(no_member(self.db, where, written.text, qualifier, namespace, name))
                return Symbol("broken", name, None)
        if self.mentions is not None and symbol is not None:
            self.mentions[node.name] = symbol
        return symbol

    def _unknown_effect(self, node: tree.TypeName) -> Diagnostic:
        name = node.name.text
        same_name = lookup(self.db, self.module, "type", name)
        help = f"import it, or declare it with `effect {name}`"
        if same_name is not None and same_name.kind == "tool":
            help = f"calling that tool is the effect `Tool<{name}>`"
        elif same_name is not None:
            help = f"raising an error of that type is the effect `Exn<{name}>`"
        return at(node, "C0027", f"the effect `{name}` is not defined", "not in scope", help)

    def _wrong_arity(self, node: tree.TypeName, arity: int) -> Type:
        name = node.name.text
        help = _write_with_arguments(name, arity)
        subject, given = f"the type `{name}`", len(node.args)
        return self._fail(wrong_count(node, "C0005", subject, "argument", arity, given, help))

    def _fail(self, diagnostic: Diagnostic) -> Type:
        if self.mentions is None:
            raise Stop(diagnostic)
        return UNKNOWN


def bare_variable(node: tree.TypeExpr) -> str | None:
    node = bare_type(node)
    if isinstance(node, tree.TypeName) and _is_variable(node) and not node.args:
        return node.name.text
    return None


def unknown_qualifier(node: tree.Node, code: str, qualifier: str, name: str) -> Diagnostic:
    message = f"`{qualifier}`, in `{qualifier}.{name}`, is not an imported module"
    return at(node, code, message, "not in scope", f"import the module with `use {qualifier}`")


def _write_with_arguments(name: str, arity: int) -> str:
    return f"write `{name}<{', '.join(['…'] * arity)}>`" if arity else f"write `{name}`"


def _is_variable(node: tree.TypeName) -> bool:
    return node.qualifier is None and is_variable(node.name.text)


def _unknown_type(node: tree.TypeName) -> Diagnostic:
    name = node.name.text
    help = f"declare it with `type`, or import it with `use Module.{{{name}}}`"
    if name in _OTHER_SPELLINGS:
        help = f"Hirð writes this type `{_OTHER_SPELLINGS[name]}`"
    elif name == "_" or len(name) == 1:
        help = "a type variable is a lower-case name, such as `a`"
    return at(node, "C0004", f"the type `{name}` is not defined", "not in scope", help)
